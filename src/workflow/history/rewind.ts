import { relative } from 'node:path';
import { z } from 'zod';
import { type Rewound, rewindTrailers } from '../../files/audit/seal.js';
import { type Passage, passage } from '../../history/difference.js';
import { findTurn } from '../../history/history.js';
import { isJsonObject } from '../../plan/json.js';
import { newId, some } from '../../plan/names.js';
import type { PlanEdit } from '../../plan/phase.js';
import { type Finish, lastFinish } from '../attempt/past.js';
import { text } from '../call/arguments.js';
import { defineOperation } from '../call/operation.js';
import { commitWithControlFiles } from '../project/control-commit.js';
import { transact } from '../project/transact.js';
import type { Transaction } from '../project/transaction.js';
import { saveComments } from '../save-comments.js';
import { damageWarnings, requireHistory, requireTurns } from './open.js';
import { type RewoundCode, rewindCode } from './rewind-code.js';
import { requireNoRunningDependent, requirePassable } from './rewind-guards.js';
import { type Kept, rewindPlan } from './rewind-plan.js';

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

/** Leaves the transaction before it writes, with what it would have answered. */
class DryRun extends Error {
  constructor(readonly reply: Rewind) {
    super('A dry run.');
  }
}

function describe({ label, undone, redone, changed, added, removed }: Rewind): string {
  const landed = new Set([...undone, ...redone]);
  const parts = { undid: undone, redid: redone, reset: changed.filter((id) => !landed.has(id)), added, removed };
  const done = Object.entries(parts).flatMap(([verb, ids]) => (ids.length > 0 ? [`${verb} ${some(ids, 20)}`] : []));
  return `to "${label}"${done.length > 0 ? `: ${done.join('; ')}` : ''}`;
}

/** A repeated complete_phase must name the merge that is in force again, while attempt numbers go on from the last. */
function noteRedone(tx: Transaction, { entered }: Passage): void {
  const { project } = tx;
  for (const { landed, result } of entered) {
    if (!landed) continue;
    const { phase, commit } = landed;
    const files_changed = isJsonObject(result) ? result.files_changed : undefined;
    const reply = { phase_id: phase, status: 'completed', merge_commit: commit, files_changed };
    const finish: Finish = { attempt: lastFinish(project, phase)?.attempt ?? 0, reply };
    tx.notes[relative(project.layout.stateDir, project.phaseFile('finished', phase, '.json'))] = JSON.stringify(finish);
  }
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
    subject: `Rewind ${what}`,
    trailers: rewindTrailers(landings),
  });
  tx.steps.push({ do: 'advance', branch: base, from: tip, to: commit, controls });
  return commit;
}

async function rewindTo(tx: Transaction, name: string, dryRun: boolean): Promise<Rewind> {
  const tree = requireTurns(requireHistory(tx.project, tx.rules).treeJoining([name]));
  damageWarnings(tree).forEach(tx.call.warn);
  const target = findTurn(tree, name);
  const way = passage(tree, tree.head, target.id);
  requirePassable(tx, way);
  const before = tx.plan;
  const { edits, kept } = await rewindPlan(tx, way);
  requireNoRunningDependent(tx, before, way);
  const landings = [
    ...way.undone.map((landing) => ({ ...landing, undone: true })),
    ...way.redone.map((landing) => ({ ...landing, undone: false })),
  ];
  const code = landings.length > 0 ? await rewindCode(tx, landings, way) : undefined;

  const edited = (op: PlanEdit['op']): string[] =>
    edits.filter((edit) => edit.op === op).map((edit) => (edit.op === 'add' ? edit.phase.id : edit.id));
  const reply: Rewind = {
    to: target.id,
    label: target.label,
    undone: [...new Set(way.undone.map(({ phase }) => phase))],
    redone: [...new Set(way.redone.map(({ phase }) => phase))],
    changed: edited('set'),
    added: edited('add'),
    removed: edited('remove'),
    files: code?.files ?? [],
    kept,
    previous_head: tree.head,
    already: way.left.length + way.entered.length === 0 || undefined,
  };
  if (dryRun) throw new DryRun({ ...reply, dry_run: true });
  if (reply.already) return { ...reply, head: tree.head };

  tx.decide({ action: 'rewound', note: describe(reply) });
  noteRedone(tx, way);
  saveComments(tx, before.bytes);
  const commit = code && (await publish(tx, code, landings, describe(reply)));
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
  async run({ to, dry_run = false }, project, call): Promise<Rewind> {
    try {
      return await transact(project, call, (tx) => rewindTo(tx, to, dry_run));
    } catch (error) {
      if (error instanceof DryRun) return error.reply;
      throw error;
    }
  },
});
