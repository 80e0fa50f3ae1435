import { copyFileSync, existsSync, mkdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Checkout } from './checkout.js';
import { mergeTrees, noteParent } from './commits.js';
import { readConfig } from './config.js';
import type { GitOptions } from './run.js';
import { scratchPath } from './scratch.js';
import { MOST_ARGUMENTS, resetPaths, stage, untrack } from './staging.js';
import { checksumOf, indexHolding, type StatusEntry } from './status.js';

/** How long a signing program may stay silent before we take it to be waiting for a passphrase. */
export const SIGNING_TIMEOUT = 15_000;

export type NewFile = { path: string; bytes: Buffer; mode?: number } | { path: string; link: string };

/** Runs `work` with an index of its own, so that what a person has staged is neither used nor disturbed. */
export async function withScratchIndex<T>(
  checkout: Checkout,
  work: (options: GitOptions, folder: string) => Promise<T>,
): Promise<T> {
  const folder = scratchPath(checkout, 'index');
  mkdirSync(folder);
  try {
    // This index is deleted straight away, so only the objects need to reach the disk.
    const config = ['core.fsync=committed', 'core.splitIndex=false', 'core.fsmonitor=false', 'core.safecrlf=false'];
    return await work({ env: { GIT_INDEX_FILE: join(folder, 'index') }, config }, folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Starts a scratch index as a copy of the real one. Its time is kept, since Git's change detection depends on it. */
export function copyIndex(checkout: Checkout, folder: string): void {
  const index = join(checkout.gitDir, 'index');
  if (!existsSync(index)) return;
  const { atime, mtimeMs } = statSync(index);
  copyFileSync(index, join(folder, 'index'));
  utimesSync(join(folder, 'index'), atime, Math.floor(mtimeMs / 1000));
}

function asEdits(paths: readonly string[]): StatusEntry[] {
  return paths.map((path) => ({ path, staged: '.', unstaged: 'M' }));
}

interface TreeRecipe {
  /** A commit or tree to start from. */
  from: string;
  /** Paths to take from another commit. */
  take?: { commit: string; paths: readonly string[] };
  /** Files to put in, through the repository's filters and line-end rules. */
  files?: readonly NewFile[];
}

export function buildTree(checkout: Checkout, { from, take, files = [] }: TreeRecipe): Promise<string> {
  return withScratchIndex(checkout, async (options, folder) => {
    const checksum = files.length <= MOST_ARGUMENTS ? indexHolding(checkout, from) : undefined;
    if (checksum) copyIndex(checkout, folder);
    const copied = checksum !== undefined && checksum === checksumOf(join(folder, 'index'));
    if (!copied) {
      rmSync(join(folder, 'index'), { force: true });
      await checkout.git(['read-tree', from], options);
    }
    if (take) await resetPaths(checkout, take.commit, take.paths, options);
    for (const file of files) {
      const path = join(folder, file.path);
      mkdirSync(dirname(path), { recursive: true });
      if ('link' in file) symlinkSync(file.link, path);
      else writeFileSync(path, file.bytes, { mode: file.mode });
    }
    const inScratch = { ...options, env: { ...options.env, GIT_WORK_TREE: folder } };
    const paths = files.map(({ path }) => `./${path}`);
    // A copied entry may be marked assume-unchanged, which only removing it gets past.
    const anew = ['update-index', '--force-remove', ...paths, '--no-force-remove', '--add', '--replace', ...paths];
    if (copied && files.length > 0) await checkout.git(anew, inScratch);
    else await stage(checkout, asEdits(files.map(({ path }) => path)), inScratch);
    return checkout.git(['write-tree'], options);
  });
}

/** A commit's tree, with these paths as they are on disk. */
export function treeOnDisk(checkout: Checkout, commit: string, paths: readonly string[]): Promise<string> {
  return withScratchIndex(checkout, async (options) => {
    await checkout.git(['read-tree', commit], options);
    await stage(checkout, asEdits(paths), options);
    return checkout.git(['write-tree'], options);
  });
}

/** Makes a commit that no ref points at yet. It is signed if the user signs, unless it is only a safety copy. */
export async function commitTree(
  checkout: Checkout,
  tree: string,
  parents: readonly string[],
  message: string,
  { unsigned = false, env }: { unsigned?: boolean; env?: Record<string, string> } = {},
): Promise<string> {
  const sign = !unsigned && (await readConfig(checkout)).isOn('commit.gpgsign');
  const args = ['commit-tree', ...(sign ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  const commit = await checkout.git(args, {
    env,
    input: `${message}\n`,
    ...(sign && { hooks: true, timeout: SIGNING_TIMEOUT }),
  });
  if (parents[0]) noteParent(commit, parents[0]);
  return commit;
}

/** An unsigned commit that only carries a message, with `parent`'s files or none. */
export async function commitMessageOnly(checkout: Checkout, message: string, parent?: string): Promise<string> {
  // Git knows the empty tree without storing it, but `git fsck` then reports it missing.
  const tree = parent ? `${parent}^{tree}` : await checkout.git(['mktree']);
  return commitTree(checkout, tree, parent ? [parent] : [], message, { unsigned: true });
}

export interface SnapshotRecipe {
  entries: readonly StatusEntry[];
  /** Tracked or staged paths to leave out. */
  without?: readonly string[];
  /** Paths to take from another commit. */
  take?: { commit: string; paths: readonly string[] };
}

/** The tree of the checkout with its uncommitted changes, made without changing the checkout. */
export function snapshotTree(checkout: Checkout, { entries, without = [], take }: SnapshotRecipe): Promise<string> {
  return withScratchIndex(checkout, async (options, folder) => {
    copyIndex(checkout, folder);
    await stage(checkout, entries, options);
    await untrack(checkout, without, options);
    if (take) await resetPaths(checkout, take.commit, take.paths, options);
    return checkout.git(['write-tree'], options);
  });
}

/** A commit on top of `parents` with all uncommitted work. A staged version that differs from the file is kept too. */
export async function snapshotCommit(
  checkout: Checkout,
  recipe: SnapshotRecipe,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const { entries } = recipe;
  let tips = parents;
  if (entries.some(({ staged, unstaged }) => 'AMT'.includes(staged) && unstaged !== '.')) {
    const staged = await snapshotTree(checkout, { ...recipe, entries: entries.filter((entry) => entry.conflict) });
    tips = [await commitTree(checkout, staged, parents, `${message} (staged)`, { unsigned: true })];
  }
  return commitTree(checkout, await snapshotTree(checkout, recipe), tips, message, { unsigned: true });
}

const SCRATCH = { unsigned: true };

/** The tree of `onto` with the change from `from` to `to` made in it. No checkout is touched. */
export async function replayChange(
  checkout: Checkout,
  onto: string,
  from: string,
  to: string,
): ReturnType<typeof mergeTrees> {
  // Git 2.39 cannot be told a merge base, so both sides are made children of it.
  const side = (tree: string, parents: string[]): Promise<string> =>
    commitTree(checkout, `${tree}^{tree}`, parents, 'scratch', SCRATCH);
  const base = await side(from, []);
  return mergeTrees(checkout, await side(onto, [base]), await side(to, [base]));
}

/** A commit of `tree` on `parent`, with another commit's author and message. */
export async function copyCommitOnto(
  checkout: Checkout,
  commit: string,
  tree: string,
  parent: string,
): Promise<string> {
  const format = '--format=%an%x00%ae%x00%aI%x00%B';
  const fields = await checkout.git(['log', '-1', '--no-show-signature', '--encoding=UTF-8', format, commit, '--']);
  const [GIT_AUTHOR_NAME = '', GIT_AUTHOR_EMAIL = '', GIT_AUTHOR_DATE = '', message = ''] = fields.split('\0');
  return commitTree(checkout, tree, [parent], message.trimEnd(), {
    env: { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE },
  });
}
