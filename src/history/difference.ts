import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../plan/json.js';
import { type HistoryTree, route } from './tree.js';
import type { EntryLanding, HistoryEntry, PhaseChange, WorkMove } from './turn.js';

/** What happens on the way from one entry to another. */
export type HistoryPath = {
  ancestor: HistoryEntry | undefined;
  /** The entries that are left, latest first, and those that are entered. */
  left: HistoryEntry[];
  entered: HistoryEntry[];
  /** In the order to apply them; those of an entry that is left are reversed. */
  changes: PhaseChange[];
  /** In the order to make them; `undone` and `redone` are the same, sorted by kind. */
  moves: WorkMove[];
  undone: EntryLanding[];
  redone: EntryLanding[];
};

function movesOf({ landed, reverts = [] }: HistoryEntry): WorkMove[] {
  return landed ? [{ ...landed, undone: false }] : reverts;
}

/** A rename gives the phase another id, but leaves its landing. */
function isSameWork(a: WorkMove, b: WorkMove): boolean {
  return a.phase === b.phase || (a.entry && b.entry ? a.entry === b.entry : a.commit === b.commit);
}

/** Work that would come back only to go again is left alone. */
function netMoves(moves: readonly WorkMove[]): WorkMove[] {
  const net: WorkMove[] = [];
  for (const move of moves) {
    const back = move.undone ? net.findLastIndex((other) => !other.undone && isSameWork(other, move)) : -1;
    if (back < 0) net.push(move);
    else net.splice(back, 1);
  }
  return net;
}

/** A rewind's entry stands for its parent, so passing through one changes nothing. */
export function pathBetween(tree: HistoryTree, from: string, to: string): HistoryPath {
  const way = route(tree, from, to);
  const isWork = (entry: HistoryEntry): boolean => entry.abandoned === undefined;
  return pathThrough(way.ancestor, way.undone.filter(isWork), way.redone.filter(isWork));
}

export function pathThrough(
  ancestor: HistoryEntry | undefined,
  left: HistoryEntry[],
  entered: HistoryEntry[],
): HistoryPath {
  const reversed = ({ id, before, after }: PhaseChange): PhaseChange => ({ id, before: after, after: before });
  const moves = netMoves([
    ...left.flatMap((entry) => movesOf(entry).toReversed()).map((move) => ({ ...move, undone: !move.undone })),
    ...entered.flatMap(movesOf),
  ]);
  return {
    ancestor,
    left,
    entered,
    changes: [
      ...left.flatMap(({ changes }) => changes.map(reversed).reverse()),
      ...entered.flatMap(({ changes }) => changes),
    ],
    moves,
    undone: moves.filter(({ undone }) => undone),
    redone: moves.filter(({ undone }) => !undone),
  };
}

/** `a` and `b` hold the fields that differ, or are null where the phase does not exist. */
export type PhaseDifference = { id: string; a: JsonObject | null; b: JsonObject | null };

function differing(fields: JsonObject, other: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([key, value]) => !isDeepStrictEqual(value, other[key])));
}

/** The phases that differ between the two ends of a path. One that landed on both sides differs in `landed`. */
export function phaseDifferences({ changes, undone, redone }: HistoryPath): PhaseDifference[] {
  const phases = new Map<string, PhaseDifference>();
  for (const { id, before, after } of changes) {
    const { a, b } = phases.get(id) ?? { a: before, b: {} };
    phases.set(id, { id, a: a && { ...before, ...a }, b: after && { ...b, ...after } });
  }
  const land = (side: 'a' | 'b', { phase: id, commit }: EntryLanding): void => {
    const known = phases.get(id) ?? { id, a: {}, b: {} };
    phases.set(id, { ...known, [side]: { ...known[side], landed: commit } });
  };
  for (const landing of undone.toReversed()) land('a', landing);
  for (const landing of redone) land('b', landing);
  return [...phases.values()]
    .map(({ id, a, b }) => (a && b ? { id, a: differing(a, b), b: differing(b, a) } : { id, a, b }))
    .filter(({ a, b }) => !isDeepStrictEqual(a, b));
}
