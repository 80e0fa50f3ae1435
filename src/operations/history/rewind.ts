import { z } from 'zod';
import { Ledger } from '../../attempt/ledger.js';
import { lastFinish, noteFinish } from '../../attempt/past.js';
import { text } from '../../engine/arguments.js';
import { saveComments } from '../../engine/save-comments.js';
import type { Transaction } from '../../engine/transaction.js';
import { rewindTrailers } from '../../files/audit/seal.js';
import { type HistoryPath, pathBetween } from '../../history/difference.js';
import type { ChangePreview, DirectChange, DirectProgress } from '../../landing/direct-change.js';
import { landDirect } from '../../landing/direct-pipeline.js';
import { AGAIN, advice } from '../../plan/advice.js';
import { isJsonObject } from '../../plan/json.js';
import { newId, some } from '../../plan/names.js';
import { type PlanEdit, subjectsOf } from '../../plan/phase.js';
import { commandFor } from '../../plan/shell-words.js';
import { directRemoteOf } from '../../team/direct.js';
import { defineOperation } from '../define.js';
import { movedPhase, rewindCode } from './rewind-code.js';
import { requireNoRunningDependent, requireRewindable } from './rewind-guards.js';
import type { Kept } from './rewind-plan.js';
import { rewindPlan } from './rewind-revisions.js';
import { askedRoute, currentRoute, lineIdOf, loggedRewinds, publishedFrom, type Route } from './rewind-route.js';

/** With a `status`, the rewind is not made yet. */
export type Rewind = DirectProgress & {
  to: string;
  label: string;
  /** Phases whose landed work goes, latest first, and those whose work comes back. */
  undone: string[];
  redone: string[];
  /** Phases whose fields in PLAN.md change. */
  changed: string[];
  added: string[];
  removed: string[];
  files: string[];
  kept: Kept[];
  /** Rewinding to this entry takes the rewind back. */
  previous_head: string;
  dry_run?: true;
  already?: true;
  head?: string;
};

function describe({ label, undone, redone, changed, added, removed }: Rewind): string {
  const landed = new Set([...undone, ...redone]);
  const parts = { undid: undone, redid: redone, reset: changed.filter((id) => !landed.has(id)), added, removed };
  const done = Object.entries(parts).flatMap(([verb, ids]) => (ids.length > 0 ? [`${verb} ${some(ids, 20)}`] : []));
  return `to "${label}"${done.length > 0 ? `: ${done.join('; ')}` : ''}`;
}

/** A repeated complete_phase must name the merge that is in force again, while attempt numbers go on from the last. */
function noteRedone(tx: Transaction, { entered }: HistoryPath): void {
  for (const { landed, result } of entered) {
    if (!landed) continue;
    const { phase, commit } = landed;
    const files_changed = isJsonObject(result) ? result.files_changed : undefined;
    const reply = { phase_id: phase, status: 'completed', merge_commit: commit, files_changed };
    noteFinish(tx, phase, { attempt: lastFinish(tx.project, phase)?.attempt ?? 0, reply });
  }
}

function emptyReply({ tree, target }: Route): Rewind {
  const lists = { undone: [], redone: [], changed: [], added: [], removed: [], files: [], kept: [] };
  return { to: target.id, label: target.label, ...lists, previous_head: tree.head };
}

/** `pushedFrom` is the head from which the base has the rewind already, so that only this clone has yet to follow. */
async function proposeRewind(tx: Transaction, asked: Route, pushedFrom?: string): Promise<ChangePreview<Rewind>> {
  const route = currentRoute(tx, asked);
  const { tree, target, path } = route;
  requireRewindable(tx, path);
  const from = path.moves.length > 0 ? (pushedFrom ?? publishedFrom(tx, route)) : undefined;
  const remaining = from ? pathBetween(tree, tree.head, from) : path;
  const ledger = Ledger.of(tx.project, tx);
  const phases = await Promise.all(remaining.moves.map((move) => movedPhase(ledger, move)));
  const before = tx.plan;
  const { edits, kept } = await rewindPlan(tx, path);
  requireNoRunningDependent(tx, before, path);
  const code = remaining.moves.length > 0 ? await rewindCode(tx, ledger, remaining) : undefined;

  const edited = (...ops: PlanEdit['op'][]): string[] => [
    ...new Set(edits.filter(({ op }) => ops.includes(op)).flatMap((edit) => subjectsOf(edit).slice(-1))),
  ];
  const reply: Rewind = {
    ...emptyReply(route),
    undone: [...new Set(path.undone.map(({ phase }) => phase))],
    redone: [...new Set(path.redone.map(({ phase }) => phase))],
    changed: edited('set', 'rename', 'move'),
    added: edited('add'),
    removed: edited('remove'),
    files: code?.files ?? [],
    kept,
    already: path.left.length + path.entered.length === 0 || undefined,
  };
  const candidate = code && {
    ...code,
    phases,
    message: { subject: `Rewind ${describe(reply)}`, trailers: rewindTrailers(remaining.moves) },
    command: commandFor('rewind', target.id),
    pullRequest: { branch: `rewind/${target.id}` },
  };
  function record(remark?: string): Rewind {
    if (reply.already) return { ...reply, head: tree.head };
    const line = { action: 'rewound', note: [describe(reply), remark].filter(Boolean).join('; ') };
    if (code) tx.decide({ ...line, id: lineIdOf(route) });
    else if (!from || !loggedRewinds(tx).has(lineIdOf(route, from))) tx.decide(line);
    noteRedone(tx, path);
    saveComments(tx, before.bytes);
    const head = newId();
    tx.historyEntry = { id: head, parent: target.id, label: `rewind to ${target.label}` };
    return { ...reply, head };
  }
  return { candidate, reply, record };
}

export const rewind = defineOperation({
  name: 'rewind',
  description:
    'Take plan and code to a turn or checkpoint, by a checked commit. Rewinding to previous_head redoes the work.',
  destructive: true,
  input: z.strictObject({ to: text.describe('Turn id or label'), dry_run: z.boolean().optional() }),
  async run({ to, dry_run = false }, project, call): Promise<Rewind> {
    const asked = await askedRoute(project, call, to);
    const change: DirectChange<Rewind> = {
      noun: 'rewind',
      key: to,
      dryRun: dry_run,
      movesCode: asked.path.moves.length > 0,
      propose: (tx) => proposeRewind(tx, asked),
      async afterPush(tx, pushed) {
        const { head, previous_head } = (await proposeRewind(tx, asked, pushed.previous_head)).record();
        return { ...pushed, head, previous_head };
      },
      // Whatever has happened since, a call that comes to collect must not take that back too.
      async isAnsweredBy({ head }) {
        if (head !== asked.tree.head)
          call.warn(advice`This rewind was made before the latest turns. To take those back too, ${AGAIN}.`);
        return true;
      },
      meanwhile: emptyReply(asked),
      hints: {
        checksFailed: 'Rewind to another turn, or add a phase that makes the change and mends the rest.',
        onceMerged: advice`${AGAIN}, which makes it a turn of the history`,
      },
    };
    const reply = await landDirect(project, call, change, directRemoteOf);
    return dry_run ? { ...reply, dry_run } : reply;
  },
});
