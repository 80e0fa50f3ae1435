import { posix } from 'node:path';
import type { Project } from '../../engine/project.js';
import { treeOnDisk } from '../../git/build.js';
import type { Checkout } from '../../git/checkout.js';
import { changesBetween, changesOnDisk } from '../../git/commits.js';
import type { Folder } from '../../toolchains/folder.js';
import { DEPENDENCY_FOLDER, isCode } from '../../toolchains/index.js';

/** The tree that the checks made of a commit, and the files in which it differs. */
export type Rewritten = { tree: string; files: readonly string[] };

/** A checkout after its checks. `untracked` are the files that they or `setup` wrote, and Git does not ignore. */
export interface AfterChecks {
  checkout: Checkout;
  commit: string;
  /** The project's folder, with the commit's files. */
  folder: Folder;
  untracked: readonly string[];
  /** Files that Git called changed before anything had run. */
  unstable: readonly string[];
}

const kindOf = (path: string): string => `${posix.dirname(path)}/*${posix.extname(path)}`;

/**
 * What a generator or a formatter has done to the commit's files. Reports and other output are no part of that, so a new
 * file counts only beside others of its kind: ones that were rewritten, or code in a folder of the project's. A clean-up
 * may take a tracked placeholder with it, so a deletion counts only if it is of code.
 */
export async function rewrittenIn({ layout }: Project, after: AfterChecks): Promise<Rewritten | undefined> {
  const { checkout, commit, folder, untracked, unstable } = after;
  const isControl = layout.controlTest();
  const changed = (await changesOnDisk(checkout, commit)).flatMap(({ path, kind, submodule }) =>
    submodule || isControl(path) || unstable.includes(path) || (kind === 'D' && !isCode(path)) ? [] : path,
  );
  const code = untracked.length > 0 ? folder.files.filter((path) => path.includes('/') && isCode(path)) : [];
  const kinds = new Set([...changed, ...code.map((path) => layout.prefix + path)].map(kindOf));
  const paths = [...changed, ...untracked.filter((path) => kinds.has(kindOf(path)) && !DEPENDENCY_FOLDER.test(path))];
  if (paths.length === 0) return undefined;
  const tree = await treeOnDisk(checkout, commit, paths);
  const files = (await changesBetween(checkout, commit, tree)).map(({ path }) => layout.fromTop(path));
  return files.length > 0 ? { tree, files } : undefined;
}
