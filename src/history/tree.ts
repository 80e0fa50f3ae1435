import { advice, toolNamed } from '../plan/advice.js';
import type { JsonObject } from '../plan/json.js';
import { Refusal } from '../plan/refusal.js';
import { didYouMean } from '../plan/suggest.js';
import type { Capsule, Turn } from './turn.js';

export type Tree = {
  session: string;
  created?: string;
  /** The model that was named last. */
  model?: string;
  /** The active turn. */
  head: string | undefined;
  /** In the order written, so a parent comes before its children. */
  turns: readonly Turn[];
  byId: ReadonlyMap<string, Turn>;
  /** The `status` records, such as refusals, as written. */
  statuses: readonly JsonObject[];
  /** Capsules from the session before, which hold until this one has its own. */
  carried: readonly Capsule[];
  /** The numbers of the lines that are not JSON objects. */
  damagedLines: readonly number[];
};

type Turns = Pick<Tree, 'turns' | 'byId'>;

/** The turns from the root to `id`, both included; empty if there is no such turn. */
export function lineTo({ byId }: Turns, id: string): Turn[] {
  const line: Turn[] = [];
  for (let turn = byId.get(id); turn; turn = turn.parent === undefined ? undefined : byId.get(turn.parent))
    line.push(turn);
  return line.reverse();
}

/** The way from one turn to another: back through `undone` (latest first) to `ancestor`, then on through `redone`. */
export function route(tree: Turns, from: string, to: string) {
  const [back, forward] = [lineTo(tree, from), lineTo(tree, to)];
  let shared = 0;
  while (shared < back.length && back[shared] === forward[shared]) shared++;
  return { ancestor: back[shared - 1], undone: back.slice(shared).reverse(), redone: forward.slice(shared) };
}

/** The latest turn on both lines. A turn is its own ancestor. */
export function commonAncestor(tree: Turns, a: string, b: string): Turn | undefined {
  return route(tree, a, b).ancestor;
}

export function turnOrCheckpoint({ turns, byId }: Turns, name: string): Turn | undefined {
  const wanted = name.trim();
  return byId.get(wanted) ?? turns.findLast(({ checkpoints }) => checkpoints.some((label) => label.trim() === wanted));
}

/**
 * By id, else the latest checkpoint of that name, else the latest turn of that label, else the start of an id. Names
 * come before prefixes so that a checkpoint called `1` or `db` is never mistaken for one.
 */
export function findTurn({ turns, byId }: Turns, name: string): Turn {
  const wanted = name.trim();
  const named =
    turnOrCheckpoint({ turns, byId }, wanted) ?? turns.findLast(({ label }) => wanted !== '' && label === wanted);
  if (named) return named;
  // A shorter prefix is more likely a mistyped name, and a rewind must not go to a turn by chance.
  const [first, ...others] = wanted.length < 4 ? [] : turns.filter(({ id }) => id.startsWith(wanted));
  if (first && others.length === 0) return first;
  const shown = JSON.stringify(wanted.slice(0, 100));
  if (first) {
    const ids = [first, ...others.slice(0, 4)].map(({ id }) => id).join(', ');
    const message = `${others.length + 1} turn ids start with ${shown}, such as ${ids}.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Give more of the id.');
  }
  const labels = turns.flatMap(({ checkpoints }) => checkpoints);
  const message = `No turn or checkpoint is called ${shown}.${didYouMean(wanted, labels)}`;
  const hint = advice`List them with ${toolNamed('get_history')} or \`phaseline history tree\`.`;
  throw new Refusal('INVALID_ARGUMENT', message, hint);
}
