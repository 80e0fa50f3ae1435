import { renamePhase } from '../../attempt/revision.js';
import type { Transaction } from '../../engine/transaction.js';
import { type Passage, passageThrough } from '../../history/difference.js';
import type { Turn } from '../../history/turn.js';
import { isJsonObject } from '../../plan/json.js';
import { idsFreedBy, renameIn } from '../../plan/lineage.js';
import type { PlanEdit } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';
import { recordsNewestFirst } from '../../store/archives.js';
import { rewindConflict } from './rewind-guards.js';
import { type Kept, rewindPlan } from './rewind-plan.js';

/** What the reply of `revise_plan` tells a rewind. */
type Revision = { phase_id: string; from?: string; before?: string | null; was_before?: string | null };

type Stop = { turn: Turn; isLeft: boolean };

function revisionOf({ tool, result }: Turn): Revision | undefined {
  return tool === 'revise_plan' && isJsonObject(result) && !result.already ? (result as Revision) : undefined;
}

/** The part of a passage that goes through these turns. */
function through(way: Passage, stops: readonly Stop[]): Passage {
  const [left = [], entered = []] = [true, false].map((side) =>
    stops.filter(({ isLeft }) => isLeft === side).map(({ turn }) => turn),
  );
  return passageThrough(way.ancestor, left, entered);
}

/** An archive is final, and another clone's rename is no turn here. Past either, the turns' ids name other phases. */
function requireSameIds(tx: Transaction, stops: readonly Stop[]): void {
  const refuse = (why: string): Refusal =>
    rewindConflict(why, 'Rewind to a later turn, or undo the work with git revert or a new phase.');
  if (stops.some(({ turn }) => turn.tool === 'archive')) throw refuse('A rewind cannot go back past an archive.');
  const own = new Set(
    stops.flatMap(({ turn }) => revisionOf(turn) ?? []).flatMap(({ from, phase_id }) => (from ? [from, phase_id] : [])),
  );
  const touchedAt = new Map<string, number>();
  for (const { turn } of stops)
    for (const { id } of turn.changes)
      touchedAt.set(id, Math.min(Date.parse(turn.timestamp), touchedAt.get(id) ?? Infinity));
  if (touchedAt.size === 0) return;
  for (const record of recordsNewestFirst(tx.project.layout, tx.log?.records ?? [])) {
    const isSince = (id: string): boolean => {
      const time = touchedAt.get(id);
      // The log's times are cut to the second, so within one it counts whether the id is still there.
      return time !== undefined && Date.parse(record.date) > time - (tx.plan.byId.has(id) ? 0 : 1000);
    };
    const isRetraced = (id: string): boolean => renameIn(record) !== undefined && (own.has(id) || tx.plan.byId.has(id));
    const gone = idsFreedBy(record).find((id) => isSince(id) && !isRetraced(id));
    if (gone !== undefined && record.type === 'decision')
      throw refuse(`Phase "${gone}" has been ${record.action} since.`);
  }
}

async function retraceRename(tx: Transaction, from: string, to: string): Promise<PlanEdit[]> {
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

/** The turns do not hold the order of the list, but a revision's reply says where its phase stood. */
function retracePlace(tx: Transaction, { phase_id: id, ...places }: Revision, isLeft: boolean): PlanEdit[] {
  const before = isLeft ? places.was_before : places.before;
  const { plan } = tx;
  const edits: PlanEdit[] = before === undefined ? [] : [{ op: 'move', id, before: before ?? undefined }];
  tx.edit(edits);
  return tx.plan === plan ? [] : edits;
}

/** Takes the plan along a passage, from one revision to the next, since each stretch has ids of its own. */
export async function retracePlan(tx: Transaction, way: Passage): Promise<{ edits: PlanEdit[]; kept: Kept[] }> {
  const stops = [
    ...way.left.map((turn) => ({ turn, isLeft: true })),
    ...way.entered.map((turn) => ({ turn, isLeft: false })),
  ];
  requireSameIds(tx, stops);
  const done: Awaited<ReturnType<typeof retracePlan>>[] = [];
  let stretch: Stop[] = [];
  for (const stop of stops) {
    const revision = revisionOf(stop.turn);
    if (!revision?.from) stretch.push(stop);
    if (!revision) continue;
    done.push(await rewindPlan(tx, through(way, stretch)));
    stretch = [];
    const { from, phase_id: to } = revision;
    const renaming = from && (stop.isLeft ? retraceRename(tx, to, from) : retraceRename(tx, from, to));
    done.push({ edits: renaming ? await renaming : retracePlace(tx, revision, stop.isLeft), kept: [] });
  }
  done.push(await rewindPlan(tx, through(way, stretch)));
  return { edits: done.flatMap(({ edits }) => edits), kept: done.flatMap(({ kept }) => kept) };
}
