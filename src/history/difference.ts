import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../plan/json.js';
import { route, type Tree } from './tree.js';
import type { Landing, PhaseChange, Turn } from './turn.js';

/** What happens on the way from one turn to another. */
export type Passage = {
  ancestor: Turn | undefined;
  /** The turns that are left, latest first, and those that are entered. */
  left: Turn[];
  entered: Turn[];
  /** In the order to apply them; those of a turn that is left are reversed. */
  changes: PhaseChange[];
  undone: Landing[];
  redone: Landing[];
};

/** A rewind's turn stands for its parent, so passing through one changes nothing. */
export function passage(tree: Tree, from: string, to: string): Passage {
  const way = route(tree, from, to);
  const isWork = (turn: Turn): boolean => turn.abandoned === undefined;
  const [left, entered] = [way.undone.filter(isWork), way.redone.filter(isWork)];
  const reversed = ({ id, before, after }: PhaseChange): PhaseChange => ({ id, before: after, after: before });
  return {
    ancestor: way.ancestor,
    left,
    entered,
    changes: [
      ...left.flatMap(({ changes }) => changes.map(reversed).reverse()),
      ...entered.flatMap(({ changes }) => changes),
    ],
    undone: left.flatMap(({ landed }) => landed ?? []),
    redone: entered.flatMap(({ landed }) => landed ?? []),
  };
}

/** `a` and `b` hold the fields that differ, or are null where the phase does not exist. */
export type PhaseDifference = { id: string; a: JsonObject | null; b: JsonObject | null };

function differing(fields: JsonObject, other: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([key, value]) => !isDeepStrictEqual(value, other[key])));
}

/** The phases that differ between the two ends of a passage. One that landed on both sides differs in `landed`. */
export function phaseDifferences({ changes, undone, redone }: Passage): PhaseDifference[] {
  const phases = new Map<string, PhaseDifference>();
  for (const { id, before, after } of changes) {
    const { a, b } = phases.get(id) ?? { a: before, b: {} };
    phases.set(id, { id, a: a && { ...before, ...a }, b: after && { ...b, ...after } });
  }
  for (const [side, landings] of [
    ['a', undone.toReversed()],
    ['b', redone],
  ] as const) {
    for (const { phase: id, commit } of landings) {
      const known = phases.get(id) ?? { id, a: {}, b: {} };
      phases.set(id, { ...known, [side]: { ...known[side], landed: commit } });
    }
  }
  return [...phases.values()]
    .map(({ id, a, b }) => (a && b ? { id, a: differing(a, b), b: differing(b, a) } : { id, a, b }))
    .filter(({ a, b }) => !isDeepStrictEqual(a, b));
}
