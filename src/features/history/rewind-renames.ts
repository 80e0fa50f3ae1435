// Takes the plan along a path of the history on which `revise_plan` may have renamed or moved phases.

import type { HistoryEntry } from '../../core/history/entry.js';
import { type HistoryPath, pathThrough } from '../../core/history/tree.js';
import { recordsNewestFirst } from '../../core/store/archives.js';
import type { Transaction } from '../../core/transaction.js';
import { idsFreedBy, renameIn } from '../../model/audit/lineage.js';
import { isJsonObject } from '../../model/json.js';
import type { PlanEdit } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { renamePhase } from '../../work/attempt/rename-phase.js';
import { rewindConflict } from './rewind-guards.js';
import { type PlanChanges, rewindStretch } from './rewind-plan.js';

/** What the reply of `revise_plan` tells a rewind. */
type Revision = { phase_id: string; from?: string; before?: string | null; was_before?: string | null };

/** An entry of the path. `isLeft`: it is undone, not redone. */
type PathStep = { entry: HistoryEntry; isLeft: boolean };

function revisionOf({ tool, result }: HistoryEntry): Revision | undefined {
  return tool === 'revise_plan' && isJsonObject(result) && !result.already ? (result as Revision) : undefined;
}

/** The part of a path that goes through these entries. */
function through(path: HistoryPath, steps: readonly PathStep[]): HistoryPath {
  const left = steps.flatMap(({ entry, isLeft }) => (isLeft ? entry : []));
  const entered = steps.flatMap(({ entry, isLeft }) => (isLeft ? [] : entry));
  return pathThrough(path.ancestor, left, entered);
}

/** Refuses to go back past an archiving, or past another clone's rename. The ids in older entries name other phases now. */
function requireSameIds(tx: Transaction, steps: readonly PathStep[]): void {
  const refuse = (why: string): Refusal =>
    rewindConflict(why, 'Rewind to a later turn, or undo the work with git revert or a new phase.');
  if (steps.some(({ entry }) => entry.tool === 'archive')) throw refuse('A rewind cannot go back past an archive.');
  const own = new Set(
    steps
      .flatMap(({ entry }) => revisionOf(entry) ?? [])
      .flatMap(({ from, phase_id }) => (from ? [from, phase_id] : [])),
  );
  const touchedAt = new Map<string, number>();
  for (const { entry } of steps)
    for (const { id } of entry.changes)
      touchedAt.set(id, Math.min(Date.parse(entry.timestamp), touchedAt.get(id) ?? Infinity));
  if (touchedAt.size === 0) return;
  for (const record of recordsNewestFirst(tx.project.layout, tx.log?.records ?? [])) {
    const isSince = (id: string): boolean => {
      const time = touchedAt.get(id);
      // The log's times are cut to the second, so within one it counts whether the id is still there.
      return time !== undefined && Date.parse(record.date) > time - (tx.plan.byId.has(id) ? 0 : 1000);
    };
    const isReplayed = (id: string): boolean => renameIn(record) !== undefined && (own.has(id) || tx.plan.byId.has(id));
    const gone = idsFreedBy(record).find((id) => isSince(id) && !isReplayed(id));
    if (gone !== undefined && record.type === 'decision')
      throw refuse(`Phase "${gone}" has been ${record.action} since.`);
  }
}

async function replayRename(tx: Transaction, from: string, to: string): Promise<PlanEdit[]> {
  const phase = tx.plan.byId.get(from);
  if (!phase) return [];
  try {
    await renamePhase(tx, phase, to, 'by a rewind');
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw rewindConflict(`The rewind would rename "${from}" to "${to}". ${error.message}`, 'Rewind to another turn.');
  }
  return [{ op: 'rename', id: from, to }];
}

/** The entries do not hold the order of the list, but a revision's reply says where its phase stood. */
function replayMove(tx: Transaction, { phase_id: id, ...places }: Revision, isLeft: boolean): PlanEdit[] {
  const before = isLeft ? places.was_before : places.before;
  const { plan } = tx;
  const edits: PlanEdit[] = before === undefined ? [] : [{ op: 'move', id, before: before ?? undefined }];
  tx.edit(edits);
  return tx.plan === plan ? [] : edits;
}

/** Takes the plan along a path, from one revision to the next, since each stretch has ids of its own. */
export async function rewindPlan(tx: Transaction, path: HistoryPath): Promise<PlanChanges> {
  const steps = [
    ...path.left.map((entry) => ({ entry, isLeft: true })),
    ...path.entered.map((entry) => ({ entry, isLeft: false })),
  ];
  requireSameIds(tx, steps);
  const done: PlanChanges[] = [];
  let stretch: PathStep[] = [];
  for (const step of steps) {
    const revision = revisionOf(step.entry);
    if (!revision?.from) stretch.push(step);
    if (!revision) continue;
    done.push(await rewindStretch(tx, through(path, stretch)));
    stretch = [];
    const { from, phase_id: to } = revision;
    const renaming = from && (step.isLeft ? replayRename(tx, to, from) : replayRename(tx, from, to));
    done.push({ edits: renaming ? await renaming : replayMove(tx, revision, step.isLeft), kept: [] });
  }
  done.push(await rewindStretch(tx, through(path, stretch)));
  return { edits: done.flatMap(({ edits }) => edits), kept: done.flatMap(({ kept }) => kept) };
}
