import { z } from 'zod';
import { lastFinish, noteFinish, pastAttempts } from '../../attempt/past.js';
import { text } from '../../engine/arguments.js';
import { commitWithControlFiles } from '../../engine/control-commit.js';
import { saveComments } from '../../engine/save-comments.js';
import { preview, transact } from '../../engine/transact.js';
import type { Transaction } from '../../engine/transaction.js';
import { type Rewound, rewindTrailers } from '../../files/audit/seal.js';
import { type Passage, passage } from '../../history/difference.js';
import { findTurn } from '../../history/tree.js';
import { isJsonObject } from '../../plan/json.js';
import { newId, some } from '../../plan/names.js';
import { type PlanEdit, subjectsOf } from '../../plan/phase.js';
import { defineOperation } from '../define.js';
import { damageWarnings, requireHistory, requireTurns } from './open.js';
import { type RewoundCode, rewindCode } from './rewind-code.js';
import { requireNoRunningDependent, requirePassable } from './rewind-guards.js';
import type { Kept } from './rewind-plan.js';
import { retracePlan } from './rewind-revisions.js';

export type Rewind = {
  to: string;
  label: string;
  /** Phases whose landed work goes, latest first, and those whose work comes back. */
  undone: string[];
  redone: string[];
  /** Phases whose entries in PLAN.md change. */
  changed: string[];
  added: string[];
  removed: string[];
  files: string[];
  kept: Kept[];
  /** Rewinding to this turn takes the rewind back. */
  previous_head: string;
  dry_run?: true;
  already?: true;
  head?: string;
  commit?: string;
};

function describe({ label, undone, redone, changed, added, removed }: Rewind): string {
  const landed = new Set([...undone, ...redone]);
  const parts = { undid: undone, redid: redone, reset: changed.filter((id) => !landed.has(id)), added, removed };
  const done = Object.entries(parts).flatMap(([verb, ids]) => (ids.length > 0 ? [`${verb} ${some(ids, 20)}`] : []));
  return `to "${label}"${done.length > 0 ? `: ${done.join('; ')}` : ''}`;
}

/** A repeated complete_phase must name the merge that is in force again, while attempt numbers go on from the last. */
function noteRedone(tx: Transaction, { entered }: Passage): void {
  for (const { landed, result } of entered) {
    if (!landed) continue;
    const { phase, commit } = landed;
    const files_changed = isJsonObject(result) ? result.files_changed : undefined;
    const reply = { phase_id: phase, status: 'completed', merge_commit: commit, files_changed };
    noteFinish(tx, phase, { attempt: lastFinish(tx.project, phase)?.attempt ?? 0, reply });
  }
}

/** Only the last landing of a batch was checked as it stands. */
function warnOfSplitBatch(tx: Transaction, id: string | undefined, undone: readonly string[]): void {
  const phase = id === undefined ? undefined : tx.plan.byId.get(id);
  const company =
    phase &&
    pastAttempts(tx.project, tx, phase)
      .at(-1)
      ?.checked_with?.filter((other) => undone.includes(other));
  if (company?.length)
    tx.warn(
      `Phase "${id}" was checked only together with ${some(company)}, which this undoes. Run the checks on the result.`,
    );
}

async function publish(
  tx: Transaction,
  rewound: RewoundCode,
  landings: readonly Rewound[],
  what: string,
): Promise<string> {
  const { base, tip, code, strays, status } = rewound;
  const { commit, controls } = await commitWithControlFiles(tx, {
    code,
    parents: [tip],
    strays,
    status,
    message: { subject: `Rewind ${what}`, trailers: rewindTrailers(landings) },
  });
  tx.commitAt({ do: 'advance', branch: base, from: tip, to: commit, controls });
  return commit;
}

async function rewindTo(tx: Transaction, name: string, dryRun: boolean): Promise<Rewind> {
  const tree = requireTurns(requireHistory(tx.project, tx.rules).treeJoining([name]));
  damageWarnings(tree).forEach(tx.call.warn);
  const target = findTurn(tree, name);
  const way = passage(tree, tree.head, target.id);
  requirePassable(tx, way);
  const before = tx.plan;
  const { edits, kept } = await retracePlan(tx, way);
  requireNoRunningDependent(tx, before, way);
  const code = way.moves.length > 0 ? await rewindCode(tx, way) : undefined;

  const edited = (...ops: PlanEdit['op'][]): string[] => [
    ...new Set(edits.filter(({ op }) => ops.includes(op)).flatMap((edit) => subjectsOf(edit).slice(-1))),
  ];
  const reply: Rewind = {
    to: target.id,
    label: target.label,
    undone: [...new Set(way.undone.map(({ phase }) => phase))],
    redone: [...new Set(way.redone.map(({ phase }) => phase))],
    changed: edited('set', 'rename', 'move'),
    added: edited('add'),
    removed: edited('remove'),
    files: code?.files ?? [],
    kept,
    previous_head: tree.head,
    already: way.left.length + way.entered.length === 0 || undefined,
  };
  warnOfSplitBatch(tx, target.landed?.phase, reply.undone);
  if (dryRun) return { ...reply, dry_run: true };
  if (reply.already) return { ...reply, head: tree.head };

  tx.decide({ action: 'rewound', note: describe(reply) });
  noteRedone(tx, way);
  saveComments(tx, before.bytes);
  const commit = code && (await publish(tx, code, way.moves, describe(reply)));
  const head = newId();
  tx.turn = { id: head, parent: target.id, label: `rewind to ${target.label}`, ...(commit && { base: commit }) };
  return { ...reply, head, commit };
}

export const rewind = defineOperation({
  name: 'rewind',
  description:
    'Take plan and code to a turn or checkpoint, by a new commit. Rewinding to previous_head redoes the work.',
  destructive: true,
  input: z.strictObject({ to: text.describe('Turn id or label'), dry_run: z.boolean().optional() }),
  run: ({ to, dry_run = false }, project, call): Promise<Rewind> =>
    (dry_run ? preview : transact)(project, call, (tx) => rewindTo(tx, to, dry_run)),
});
