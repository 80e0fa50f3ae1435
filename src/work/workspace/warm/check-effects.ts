import { posix } from 'node:path';
import type { Project } from '../../../core/project.js';
import { buildTree } from '../../../platform/git/commit-tree.js';
import { changesBetween } from '../../../platform/git/commits.js';
import { isCode } from '../../../toolchains/toolchains.js';

/** The tree that the checks made of a commit, and the files in which it differs. */
export type Rewritten = { tree: string; files: readonly string[] };

/** The files that a run has added, of kinds that the project commits, and the tracked ones that it has deleted. */
export type AddedAndDeleted = { added: readonly string[]; deleted: readonly string[] };

/** What the checks and `setup` have done to a commit's files. `tree` has the tracked ones as they left them. */
export type CheckEffects = AddedAndDeleted & { tree?: string };

export const NO_EFFECTS: AddedAndDeleted = { added: [], deleted: [] };

/** A scratch file's name may differ from run to run. */
const kindOf = (path: string): string => (isCode(path) ? posix.dirname(path) : '') + posix.extname(path);

export function oneOfEachKind(paths: readonly string[]): string[] {
  return [...new Map(paths.map((path) => [kindOf(path), path])).values()];
}

/** The added files of which the checks leave none alike on the base. */
export function addedByWork({ added }: AddedAndDeleted, onBase: AddedAndDeleted): string[] {
  const routine = new Set(onBase.added.map(kindOf));
  return added.filter((path) => !routine.has(kindOf(path)));
}

/** What a generator or a formatter has made of the tracked files. What they delete on the base too is only a clean-up. */
export async function rewrittenOf(
  { checkout, layout }: Project,
  commit: string,
  { tree: left, deleted }: CheckEffects,
  onBase: AddedAndDeleted,
): Promise<Rewritten | undefined> {
  if (!left) return undefined;
  const paths = deleted.filter((path) => onBase.deleted.includes(path));
  const tree = paths.length > 0 ? await buildTree(checkout, { from: left, take: { commit, paths } }) : left;
  const files = (await changesBetween(checkout, commit, tree)).map(({ path }) => layout.fromTop(path));
  return files.length > 0 ? { tree, files } : undefined;
}
