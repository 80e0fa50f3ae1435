// The operations that complete, cancel or remove a review session.
import { z } from 'zod';
import { now, type Project } from '../../../core/project.js';
import type { Transaction } from '../../../core/transaction.js';
import { transact } from '../../../core/transaction.js';
import type { View } from '../../../core/view.js';
import { newId, shortList } from '../../../model/names.js';
import { fieldsOf, isFinished, type Phase } from '../../../model/phase.js';
import { advice, Refusal } from '../../../model/refusal.js';
import {
  countItems,
  handleOf,
  itemIdIn,
  resumeParent,
  type Session,
  sessionsOf,
} from '../../../model/review-session.js';
import { maskSecrets } from '../../../platform/secrets/mask.js';
import { cancelSession, unmergedBranch } from '../../../work/attempt/change-phase.js';
import { saveComments } from '../../../work/records/archived-phases.js';
import { transacting } from '../../define-operation.js';
import { badValue } from '../oboe/read-items.js';
import {
  BASE_DIR_ARG,
  defineReviewOperation,
  pausedRefusal,
  readIfPlanned,
  requireSession,
  reviewTool,
  SESSION_ARGS,
  sessionFilter,
  sessionName,
} from './find.js';

function complete(tx: Transaction, session: Session, resolution?: string): void {
  const { id, parent, status, phase } = session;
  if (status === 'paused') throw pausedRefusal(tx.call, session);
  if (status === 'cancelled') {
    const hint = advice`Adding items with ${reviewTool(tx.call, 'merge_items', 'merge')} opens it again.`;
    throw new Refusal('INVALID_TRANSITION', `The session "${id}" was cancelled.`, hint);
  }
  const open = session.items.filter((item) => !isFinished(item));
  if (open.length > 0) {
    const message = `The session "${id}" has open items: ${shortList(open.map((item) => `${itemIdIn(id, item.id)} (${item.status})`))}.`;
    throw new Refusal('INVALID_TRANSITION', message, 'Complete or skip each of them first.');
  }
  const { bytes } = tx.plan;
  if (phase.status !== 'completed') tx.set(id, { status: 'completed', completed_at: now() });
  tx.edit(resumeParent(tx.plan, session, resolution));
  tx.followSession(parent);
  if (!tx.plan.bytes.equals(bytes)) tx.logLines({ action: 'session completed', phase: id, note: resolution });
}

function cancel(tx: Transaction, session: Session, reason?: string, resolution?: string): void {
  if (session.status === 'cancelled') return;
  cancelSession(tx, session, reason, resolution);
  tx.logLines({ action: 'session cancelled', phase: session.id, note: reason });
}

export const completeSession = defineReviewOperation({
  name: 'obo_complete_session',
  description: 'Close a session whose items are all completed or skipped.',
  idempotent: true,
  input: z.strictObject(SESSION_ARGS),
  run: transacting(async ({ session_file }, tx) => {
    const session = requireSession(tx.plan, tx.call, session_file);
    complete(tx, session);
    const { completed, skipped, total } = countItems(session, tx.rules);
    const closed = { session_file: handleOf(session.id), session_status: 'completed' };
    return { status: 'ok', action: 'session_completed', ...closed, completed, skipped, total };
  }),
});

const childInput = z.strictObject({
  ...BASE_DIR_ARG,
  child_session_file: sessionName,
  resolution: z.string().optional(),
});
const oboeChildInput = childInput.extend({ disposition: z.enum(['completed', 'cancelled']).optional() });

export const completeChildSession = defineReviewOperation({
  name: 'obo_complete_child_session',
  description: 'Finish a nested session, which resumes its parent and the item that it came from.',
  idempotent: true,
  input: childInput,
  run: transacting(async (given: z.output<typeof oboeChildInput>, tx) => {
    const { child_session_file, resolution, disposition = 'completed' } = given;
    const child = requireSession(tx.plan, tx.call, child_session_file);
    if (!sessionsOf(tx.plan).has(child.parent ?? '')) {
      const hint = advice`Close it with ${reviewTool(tx.call, 'complete_session', 'complete-session')}.`;
      throw new Refusal('INVALID_ARGUMENT', `The session "${child.id}" has no parent session in the plan.`, hint);
    }
    if (disposition === 'cancelled') cancel(tx, child, resolution, resolution);
    else complete(tx, child, resolution);
    const parent = requireSession(tx.plan, tx.call, child.parent ?? '');
    return {
      status: 'ok',
      action: `child_${disposition}`,
      child_session_file: handleOf(child.id),
      child_status: disposition,
      parent_session_file: handleOf(parent.id),
      parent_status: parent.status,
      active_child_session: parent.activeChild === undefined ? null : handleOf(parent.activeChild),
    };
  }),
});

export const oboeCompleteChild = { ...completeChildSession, input: oboeChildInput };

export const oboeCancelSession = defineReviewOperation({
  name: 'oboe_cancel_session',
  description: 'Give a session up. Its open items stay in PLAN.md as they are.',
  idempotent: true,
  input: z.strictObject({ ...SESSION_ARGS, cancel_reason: z.string().optional() }),
  run: transacting(async ({ session_file, cancel_reason }, tx) => {
    const session = requireSession(tx.plan, tx.call, session_file);
    cancel(tx, session, cancel_reason && maskSecrets(cancel_reason));
    return {
      status: 'ok',
      action: 'session_cancelled',
      session_file: handleOf(session.id),
      session_status: 'cancelled',
      open_items_remaining: countItems(session, tx.rules).open,
      cancel_reason: cancel_reason ?? null,
    };
  }),
});

type Selection = { dropped: Session[]; retained: Session[]; held: Record<string, string> };

function createdBefore(before: string | undefined): (session: Session) => boolean {
  if (!before || before.trim().toLowerCase() === 'now') return () => true;
  const limit = /^\d{4}-\d\d-\d\d/.test(before) ? Date.parse(before) : Number.NaN;
  if (Number.isNaN(limit)) throw badValue('before', before, '"now" or a date such as 2026-03-01');
  return ({ phase }) => Date.parse(String(phase.extra.created)) < limit;
}

const phasesIn = ({ phase, items }: Session): Phase[] => [phase, ...items];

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
      tx.logLines({ action: 'sessions trimmed', note: shortList(choice.dropped.map(({ id }) => id)) });
      return { ...report(choice, false), saved: copy.path };
    });
  },
});
