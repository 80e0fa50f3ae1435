import type { Project } from '../../engine/project.js';
import { changesBetween } from '../../git/commits.js';
import { hasCommit } from '../../git/replay.js';
import { type PhaseDifference, passage, phaseDifferences } from '../../history/difference.js';
import { findTurn, type Tree } from '../../history/tree.js';
import type { Turn } from '../../history/turn.js';
import { requireTurns } from './open.js';

type Named = { id: string; label: string };

export type Comparison = {
  a: Named;
  b: Named;
  /** Where their lines part. */
  ancestor?: Named;
  only_a: number;
  only_b: number;
  phases: PhaseDifference[];
  /** What differs on the base branch. Absent when its commits are not at hand. */
  files?: string[];
};

async function filesBetween({ checkout, layout }: Project, a: Turn, b: Turn): Promise<string[] | undefined> {
  if (!a.base || !b.base) return undefined;
  if (!(await hasCommit(checkout, a.base)) || !(await hasCommit(checkout, b.base))) return undefined;
  const isControl = layout.controlTest();
  const paths = (await changesBetween(checkout, a.base, b.base)).map(({ path }) => path);
  return paths.filter((path) => !isControl(path)).map(layout.fromTop);
}

/** How two turns differ. With one name, the other turn is the head. */
export async function compareTurns(
  tree: Tree | undefined,
  names: readonly string[],
  project?: Project,
): Promise<Comparison> {
  const whole = requireTurns(tree);
  const [a, b] = [findTurn(whole, names[0] ?? whole.head), findTurn(whole, names[1] ?? whole.head)];
  const way = passage(whole, a.id, b.id);
  const named = ({ id, label }: Turn): Named => ({ id, label });
  return {
    a: named(a),
    b: named(b),
    ancestor: way.ancestor && named(way.ancestor),
    only_a: way.left.length,
    only_b: way.entered.length,
    phases: phaseDifferences(way),
    files: project && (await filesBetween(project, a, b)),
  };
}
