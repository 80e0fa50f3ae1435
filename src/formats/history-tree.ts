import { lineTo, type Tree } from '../history/tree.js';
import type { Turn } from '../history/turn.js';

/** A turn's row: the lines to draw before it, and whether it is on the way to the head. */
export type TreeRow = { turn: Turn; lines: string; current: boolean };

/** Deeper branches are not indented further, so that no file can make the drawing quadratic. */
const WIDEST = 60;

/** Lays the tree out from the top. A line of turns keeps its column; at a fork, the way to the head goes straight on. */
export function layOutTree(tree: Tree): TreeRow[] {
  const current = new Set(lineTo(tree, tree.head ?? ''));
  const children = new Map<string | undefined, Turn[]>();
  for (const turn of tree.turns) {
    const siblings = children.get(turn.parent) ?? [];
    children.set(turn.parent, siblings);
    siblings.push(turn);
  }
  const waiting: { turn: Turn; lines: string; below: string }[] = [];
  const branchOut = (parent: string | undefined, column: string): void => {
    const turns = children.get(parent) ?? [];
    const straight = turns.find((turn) => current.has(turn)) ?? turns.at(-1);
    if (straight) waiting.push({ turn: straight, lines: column, below: column });
    const below = column.length < WIDEST ? `${column}│ ` : column;
    for (const turn of turns.toReversed()) if (turn !== straight) waiting.push({ turn, lines: `${column}├─`, below });
  };
  const rows: TreeRow[] = [];
  branchOut(undefined, '');
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    rows.push({ turn: next.turn, lines: next.lines, current: current.has(next.turn) });
    branchOut(next.turn.id, next.below);
  }
  return rows;
}
