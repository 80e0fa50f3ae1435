// The history as a tree: finding an entry by name, and what changes on the path from one entry to another.
import { advice, toolNamed } from '../plan/advice.js';
import type { JsonObject } from '../plan/json.js';
import { Refusal } from '../plan/refusal.js';
import { didYouMean } from '../plan/suggest.js';
import type { Capsule, HistoryEntry } from './turn.js';

export type HistoryTree = {
  session: string;
  created?: string;
  /** The model that was named last. */
  model?: string;
  /** The active entry. */
  head: string | undefined;
  /** In the order written, so a parent comes before its children. */
  entries: readonly HistoryEntry[];
  byId: ReadonlyMap<string, HistoryEntry>;
  /** The `status` records, such as refusals, as written. */
  statuses: readonly JsonObject[];
  /** Capsules from the session before, which hold until this one has its own. */
  carried: readonly Capsule[];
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

/** The latest entry on both lines. An entry is its own ancestor. */
export function commonAncestor(tree: Entries, a: string, b: string): HistoryEntry | undefined {
  return route(tree, a, b).ancestor;
}

export function entryOrCheckpoint({ entries, byId }: Entries, name: string): HistoryEntry | undefined {
  const wanted = name.trim();
  return (
    byId.get(wanted) ?? entries.findLast(({ checkpoints }) => checkpoints.some((label) => label.trim() === wanted))
  );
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
