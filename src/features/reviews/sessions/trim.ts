import { z } from 'zod';
import type { Project } from '../../../core/project.js';
import { transact } from '../../../core/transact.js';
import type { View } from '../../../core/view.js';
import { newId, some } from '../../../model/names.js';
import { fieldsOf, type Phase } from '../../../model/phase.js';
import { handleOf, type Session, sessionsOf } from '../../../model/review-session.js';
import { unmergedBranch } from '../../../work/attempt/status-change.js';
import { saveComments } from '../../../work/records/archived-phases.js';
import { badValue } from '../oboe/values.js';
import { BASE_DIR_ARG, defineReviewOperation, readIfPlanned, sessionFilter } from './find.js';

type Selection = { dropped: Session[]; retained: Session[]; held: Record<string, string> };

function createdBefore(before: string | undefined): (session: Session) => boolean {
  if (!before || before.trim().toLowerCase() === 'now') return () => true;
  const limit = /^\d{4}-\d\d-\d\d/.test(before) ? Date.parse(before) : Number.NaN;
  if (Number.isNaN(limit)) throw badValue('before', before, '"now" or a date such as 2026-03-01');
  return ({ phase }) => Date.parse(String(phase.extra.created)) < limit;
}

function phasesIn({ phase, items }: Session): Phase[] {
  return [phase, ...items];
}

/** What a session holds that removing it would lose or reset. */
async function reasonToKeep(project: Project, view: View, session: Session): Promise<string | undefined> {
  if (sessionsOf(view.plan).get(session.parent ?? '')?.activeChild === session.id) return 'its parent waits for it';
  for (const item of session.items.filter(({ status }) => status !== 'completed')) {
    if (item.attempts > 0) return `"${item.id}" has failed attempts`;
    const branch = await unmergedBranch(project, view, item);
    if (branch) return `"${item.id}" has the branch ${branch}`;
  }
  return undefined;
}

async function choose(project: Project, view: View, wanted: (session: Session) => boolean): Promise<Selection> {
  const all = [...sessionsOf(view.plan).values()];
  const held = new Map<string, string>();
  const going = new Map<string, Session>();
  for (const session of all.filter(wanted)) {
    const why = await reasonToKeep(project, view, session);
    if (why) held.set(handleOf(session.id), why);
    else for (const { id } of phasesIn(session)) going.set(id, session);
  }
  // A session stays if a phase that stays refers to it. Its own phases may then keep further sessions.
  const staying = view.plan.phases.filter(({ id }) => !going.has(id));
  for (const { id, depends_on, parent } of staying) {
    for (const needed of [...depends_on, parent ?? '']) {
      const session = going.get(needed);
      if (!session) continue;
      held.set(handleOf(session.id), `"${id}" refers to "${needed}"`);
      for (const phase of phasesIn(session)) if (going.delete(phase.id)) staying.push(phase);
    }
  }
  const dropped = all.filter(({ id }) => going.has(id));
  return { dropped, retained: all.filter(({ id }) => !going.has(id)), held: Object.fromEntries(held) };
}

function report({ dropped, retained, held }: Selection, dry_run: boolean) {
  return {
    status: 'ok',
    action: dry_run ? 'dry_run' : 'trimmed',
    deleted: dropped.map(({ id }) => handleOf(id)),
    retained: retained.map(({ id }) => handleOf(id)),
    held_back: held,
    dry_run,
    total_deleted: dropped.length,
    total_retained: retained.length,
  };
}

export const trimSessions = defineReviewOperation({
  name: 'oboe_trim_sessions',
  description: 'Remove old sessions from PLAN.md. One with a branch, failed attempts or dependents stays.',
  destructive: true,
  idempotent: true,
  input: z.strictObject({
    ...BASE_DIR_ARG,
    before: z.string().optional().describe('Only sessions created before this ISO date, or "now"'),
    status_filter: z.string().optional().describe('Default: completed'),
    dry_run: z.boolean().optional(),
  }),
  async run({ before, status_filter, dry_run = false }, project, call) {
    const [isOld, matches] = [createdBefore(before), sessionFilter(status_filter || 'completed')];
    const wanted = (session: Session): boolean => isOld(session) && matches(session);
    const view = await readIfPlanned(project, call);
    if (!view) return report({ dropped: [], retained: [], held: {} }, dry_run);
    if (dry_run) return report(await choose(project, view, wanted), true);
    return transact(project, call, async (tx) => {
      const choice = await choose(project, tx, wanted);
      const phases = choice.dropped.flatMap(phasesIn);
      if (phases.length === 0) return report(choice, false);
      const copy = project.store.text(`trimmed/${newId()}.json`);
      tx.put(copy, `${JSON.stringify({ phases: phases.map(fieldsOf) }, null, 2)}\n`);
      const { bytes } = tx.plan;
      tx.edit(phases.map(({ id }) => ({ op: 'remove', id })));
      saveComments(tx, bytes);
      tx.decide({ action: 'sessions trimmed', note: some(choice.dropped.map(({ id }) => id)) });
      return { ...report(choice, false), saved: copy.path };
    });
  },
});
