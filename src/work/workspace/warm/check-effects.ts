/** What a run of the checks has added, deleted or rewritten among the files of the commit that it ran on. */
import { posix } from 'node:path';
import type { Project } from '../../../core/project.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { buildTree, treeOnDisk } from '../../../platform/git/commit-tree.js';
import { changesBetween, changesOnDisk } from '../../../platform/git/commits.js';
import type { Folder } from '../../../toolchains/folder.js';
import { checkOutputAround, DEPENDENCY_FOLDER, isCode } from '../../../toolchains/toolchains.js';

/** The tree that the checks made of a commit, and the files in which it differs. */
export type Rewritten = { tree: string; files: readonly string[] };

/** The files that a run has added, of kinds that the project commits, and the tracked ones that it has deleted. */
export type AddedAndDeleted = { added: readonly string[]; deleted: readonly string[] };

/** What the checks and `setup` have done to a commit's files. `tree` has the tracked ones as they left them. */
export type CheckEffects = AddedAndDeleted & { tree?: string };

/** A checkout after its checks. `untracked` are the files that they or `setup` wrote, and Git does not ignore. */
interface AfterChecks {
  checkout: Checkout;
  commit: string;
  /** The project's folder, with the commit's files. */
  folder: Folder;
  untracked: readonly string[];
  /** Files that Git called changed before anything had run. */
  unstable: readonly string[];
}

export const NO_EFFECTS: AddedAndDeleted = { added: [], deleted: [] };

export async function effectsIn({ layout }: Project, after: AfterChecks): Promise<CheckEffects> {
  const { checkout, commit, folder, untracked, unstable } = after;
  const isControl = layout.controlTest();
  const changed = (await changesOnDisk(checkout, commit)).filter(
    ({ path, submodule }) => !submodule && !isControl(path) && !unstable.includes(path),
  );
  const committed = new Set(untracked.length > 0 ? folder.files.map((path) => posix.extname(path)) : []);
  const mayBeSource = (path: string): boolean =>
    posix.extname(path) !== '' &&
    committed.has(posix.extname(path)) &&
    !DEPENDENCY_FOLDER.test(path) &&
    !checkOutputAround(layout.fromTop(path));
  const paths = changed.map(({ path }) => path);
  return {
    added: untracked.filter(mayBeSource),
    deleted: changed.flatMap(({ path, kind }) => (kind === 'D' ? path : [])),
    tree: paths.length > 0 ? await treeOnDisk(checkout, commit, paths) : undefined,
  };
}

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
