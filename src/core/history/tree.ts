// The history as a tree: finding an entry by name, and what changes on the path from one entry to another.
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../model/json.js';
import { advice, Refusal, toolNamed } from '../../model/refusal.js';
import { didYouMean } from '../../model/spellings.js';
import type { EntryLanding, HandoverNote, HistoryEntry, PhaseChange, WorkMove } from './entry.js';

export type HistoryTree = {
  session: string;
  created?: string;
  /** The model that was named last. */
  model?: string;
  head: string | undefined;
  /** In the order written, so a parent comes before its children. */
  entries: readonly HistoryEntry[];
  byId: ReadonlyMap<string, HistoryEntry>;
  /** The `status` records, such as refusals, as written. */
  statuses: readonly JsonObject[];
  /** Capsules from the session before, which hold until this one has its own. */
  carried: readonly HandoverNote[];
  /** The numbers of the lines that are not JSON objects. */
  damagedLines: readonly number[];
};

export function emptyTree(session: string): HistoryTree {
  return { session, head: undefined, entries: [], byId: new Map(), statuses: [], carried: [], damagedLines: [] };
}

type Entries = Pick<HistoryTree, 'entries' | 'byId'>;

/** An entry's line: the entries from the root to it, both included; empty if there is no such entry. */
export function lineTo({ byId }: Entries, id: string): HistoryEntry[] {
  const line: HistoryEntry[] = [];
  for (let entry = byId.get(id); entry; entry = entry.parent === undefined ? undefined : byId.get(entry.parent))
    line.push(entry);
  return line.reverse();
}

/** The way from one entry to another: back through `undone` (latest first) to `ancestor`, then on through `redone`. */
export function route(tree: Entries, from: string, to: string) {
  const [back, forward] = [lineTo(tree, from), lineTo(tree, to)];
  let shared = 0;
  while (shared < back.length && back[shared] === forward[shared]) shared++;
  return { ancestor: back[shared - 1], undone: back.slice(shared).reverse(), redone: forward.slice(shared) };
}

export function entryOrCheckpoint({ entries, byId }: Entries, name: string): HistoryEntry | undefined {
  const isWanted = (label: string): boolean => label.trim() === name.trim();
  return byId.get(name.trim()) ?? entries.findLast(({ checkpoints }) => checkpoints.some(isWanted));
}

/**
 * By id, else the latest checkpoint of that name, else the latest entry of that label, else the start of an id. Names
 * come before prefixes so that a checkpoint called `1` or `db` is never mistaken for one.
 */
export function findEntry({ entries, byId }: Entries, name: string): HistoryEntry {
  const wanted = name.trim();
  const named =
    entryOrCheckpoint({ entries, byId }, wanted) ?? entries.findLast(({ label }) => wanted !== '' && label === wanted);
  if (named) return named;
  // A shorter prefix is more likely a mistyped name, and a rewind must not go to an entry by chance.
  const [first, ...others] = wanted.length < 4 ? [] : entries.filter(({ id }) => id.startsWith(wanted));
  if (first && others.length === 0) return first;
  const shown = JSON.stringify(wanted.slice(0, 100));
  if (first) {
    const ids = [first, ...others.slice(0, 4)].map(({ id }) => id).join(', ');
    const message = `${others.length + 1} turn ids start with ${shown}, such as ${ids}.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Give more of the id.');
  }
  const labels = entries.flatMap(({ checkpoints }) => checkpoints);
  const message = `No turn or checkpoint is called ${shown}.${didYouMean(wanted, labels)}`;
  const hint = advice`List them with ${toolNamed('get_history')} or \`phaseline history tree\`.`;
  throw new Refusal('INVALID_ARGUMENT', message, hint);
}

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

/** Work that would come back only to go again is left alone. */
function netMoves(moves: readonly WorkMove[]): WorkMove[] {
  const net: WorkMove[] = [];
  for (const move of moves) {
    // A rename gives the phase another id, but leaves its landing.
    const isSameWork = ({ phase, entry, commit }: WorkMove): boolean =>
      phase === move.phase || (entry && move.entry ? entry === move.entry : commit === move.commit);
    const back = move.undone ? net.findLastIndex((other) => !other.undone && isSameWork(other)) : -1;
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
  const changes = [
    ...left.flatMap(({ changes }) => changes.map(reversed).reverse()),
    ...entered.flatMap(({ changes }) => changes),
  ];
  const [undone, redone] = [moves.filter(({ undone }) => undone), moves.filter(({ undone }) => !undone)];
  return { ancestor, left, entered, changes, moves, undone, redone };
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
