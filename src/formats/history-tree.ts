import { type HistoryTree, lineTo } from '../history/tree.js';
import type { HistoryEntry } from '../history/turn.js';
import { addTo } from '../plan/lazy.js';

/** An entry's row: the lines to draw before it, and whether it is on the way to the head. */
export type TreeRow = { entry: HistoryEntry; lines: string; current: boolean };

/** Deeper branches are not indented further, so that no file can make the drawing quadratic. */
const WIDEST = 60;

/** Lays the tree out from the top. A line of entries keeps its column; at a fork, the way to the head goes straight on. */
export function layOutTree(tree: HistoryTree): TreeRow[] {
  const current = new Set(lineTo(tree, tree.head ?? ''));
  const children = new Map<string | undefined, HistoryEntry[]>();
  for (const entry of tree.entries) addTo(children, entry.parent, entry);
  const waiting: { entry: HistoryEntry; lines: string; below: string }[] = [];
  const branchOut = (parent: string | undefined, column: string): void => {
    const entries = children.get(parent) ?? [];
    const straight = entries.find((entry) => current.has(entry)) ?? entries.at(-1);
    if (straight) waiting.push({ entry: straight, lines: column, below: column });
    const below = column.length < WIDEST ? `${column}│ ` : column;
    for (const entry of entries.toReversed())
      if (entry !== straight) waiting.push({ entry, lines: `${column}├─`, below });
  };
  const rows: TreeRow[] = [];
  branchOut(undefined, '');
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    rows.push({ entry: next.entry, lines: next.lines, current: current.has(next.entry) });
    branchOut(next.entry.id, next.below);
  }
  return rows;
}
