// Reading the history: its latest entries, for `get_history` and the dashboard, and how two of them differ.
import type { Project } from '../../engine/project.js';
import { changesBetween } from '../../git/commits.js';
import { hasCommit } from '../../git/replay.js';
import { type PhaseDifference, pathBetween, phaseDifferences } from '../../history/difference.js';
import { findEntry, type HistoryTree } from '../../history/tree.js';
import type { HistoryEntry } from '../../history/turn.js';
import { requireEntries } from './open.js';

type EntryName = { id: string; label: string };

export type Comparison = {
  a: EntryName;
  b: EntryName;
  /** Where their lines part. */
  ancestor?: EntryName;
  only_a: number;
  only_b: number;
  phases: PhaseDifference[];
  /** What differs on the base branch. Absent when its commits are not at hand. */
  files?: string[];
};

async function filesBetween(
  { checkout, layout }: Project,
  a: HistoryEntry,
  b: HistoryEntry,
): Promise<string[] | undefined> {
  if (!a.base || !b.base) return undefined;
  if (!(await hasCommit(checkout, a.base)) || !(await hasCommit(checkout, b.base))) return undefined;
  const isControl = layout.controlTest();
  const paths = (await changesBetween(checkout, a.base, b.base)).map(({ path }) => path);
  return paths.filter((path) => !isControl(path)).map(layout.fromTop);
}

/** How two entries differ. With one name, the other entry is the head. */
export async function compareEntries(
  tree: HistoryTree | undefined,
  names: readonly string[],
  project?: Project,
): Promise<Comparison> {
  const whole = requireEntries(tree);
  const [a, b] = [findEntry(whole, names[0] ?? whole.head), findEntry(whole, names[1] ?? whole.head)];
  const between = pathBetween(whole, a.id, b.id);
  const named = ({ id, label }: HistoryEntry): EntryName => ({ id, label });
  return {
    a: named(a),
    b: named(b),
    ancestor: between.ancestor && named(between.ancestor),
    only_a: between.left.length,
    only_b: between.entered.length,
    phases: phaseDifferences(between),
    files: project && (await filesBetween(project, a, b)),
  };
}
