import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { statOf } from '../disk/disk.js';
import type { Checkout } from './checkout.js';
import { literal } from './pathspec.js';
import type { GitOptions } from './run.js';
import { type StatusEntry, underAnyOf } from './status.js';

/** How many paths go on a command line, which is short on Windows. */
export const MOST_ARGUMENTS = 20;

function nulList(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join('');
}

/** Sets or clears one of the index's flags on these paths. */
export async function setIndexFlag(checkout: Checkout, flag: string, paths: readonly string[]): Promise<void> {
  if (paths.length > 0) await checkout.git(['update-index', flag, '-z', '--stdin'], { input: nulList(paths) });
}

/** Stages exactly these entries, so that nothing that appeared since they were checked slips in. */
export async function stage(checkout: Checkout, entries: readonly StatusEntry[], options?: GitOptions): Promise<void> {
  const changed = entries.filter((entry) => entry.unstaged !== '.');
  // A folder that became a file or a link takes its old contents with it, and naming those is an error.
  const replaced = underAnyOf(changed.filter((entry) => entry.unstaged === '?').map((entry) => entry.path));
  const paths = changed.filter((entry) => entry.unstaged !== 'D' || !replaced(entry.path)).map((entry) => entry.path);
  if (paths.length === 0) return;
  const args = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  await checkout.git(args, { ...options, input: nulList(paths) });
}

/** Takes paths out of the index and leaves them on disk. */
export async function untrack(checkout: Checkout, paths: readonly string[], options?: GitOptions): Promise<void> {
  if (paths.length === 0) return;
  await checkout.git(['update-index', '--force-remove', '-z', '--stdin'], { ...options, input: nulList(paths) });
}

/** Windows allows a command line of 32,000 characters. */
const LONGEST_LIST = 24_000;

function inBatches(words: readonly string[]): string[][] {
  const batches: string[][] = [];
  let length = LONGEST_LIST;
  for (const word of words) {
    length += word.length + 3;
    if (length > LONGEST_LIST) {
      batches.push([]);
      length = word.length;
    }
    batches.at(-1)?.push(word);
  }
  return batches;
}

/** Makes the index hold `commit`'s version of the paths, and leaves the files alone. */
export async function resetPaths(
  checkout: Checkout,
  commit: string,
  paths: readonly string[],
  options?: GitOptions,
): Promise<void> {
  // Never through stdin: if we died before writing it, Git would see no paths and move the whole branch.
  for (const batch of inBatches(paths.map(literal))) {
    await checkout.git(['reset', '-q', '--no-refresh', commit, '--', ...batch], options);
  }
}

/** Deletes a file, and the folders that this leaves empty, as Git does. */
export function removeFile(checkout: Checkout, path: string): void {
  if (statOf(join(checkout.top, path))?.isDirectory() === false) rmSync(join(checkout.top, path));
  try {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      rmdirSync(join(checkout.top, folder));
    }
  } catch {
    // The first folder that holds something else stays.
  }
}

/** Makes the files, too, what `commit` has, deleting those that it lacks. */
export async function restorePaths(checkout: Checkout, commit: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  await resetPaths(checkout, commit, paths);
  const tracked = new Set((await checkout.git(['ls-files', '-z'])).split('\0'));
  for (const path of paths) if (!tracked.has(path)) removeFile(checkout, path);
  const input = nulList(paths.filter((path) => tracked.has(path)));
  if (input) await checkout.git(['checkout-index', '-f', '-u', '-z', '--stdin'], { input });
}

/** Makes the index hold a commit or tree, and leaves the files alone. */
export async function resetIndex(checkout: Checkout, tree: string): Promise<void> {
  await checkout.git(['read-tree', '--reset', tree]);
}

/** Makes the index and the tracked files those of a commit or tree, and leaves HEAD alone. */
export async function resetFiles(checkout: Checkout, tree: string): Promise<void> {
  await checkout.git(['read-tree', '--reset', '-u', '--no-recurse-submodules', tree], { hooks: true });
}

/** Moves the current branch, and leaves the index and the files alone. */
export async function resetHead(checkout: Checkout, commit: string): Promise<void> {
  await checkout.git(['reset', '-q', '--soft', commit]);
}

/** Moves HEAD, and writes all of the commit's files, even where the checkout is sparse. No checkout hook runs. */
export async function resetHard(checkout: Checkout, commit: string): Promise<void> {
  const config = ['core.sparseCheckout=false', 'core.fsmonitor=false'];
  await checkout.git(['reset', '-q', '--hard', '--no-recurse-submodules', commit], { config, hooks: true });
}

/** Puts `branch` at a commit and switches to it. Says whether Git did, which it does not if a file is in the way. */
export async function trySwitch(checkout: Checkout, branch: string, commit: string): Promise<boolean> {
  const args = ['switch', '-q', '--no-track', '--no-overwrite-ignore', '-C', branch, commit];
  return (await checkout.try(args, { hooks: true })).code === 0;
}

export interface IndexFile {
  path: string;
  mode: string;
  blob: string;
  /** Marked assume-unchanged or skip-worktree, so that no status shows a change to it. Sparse checkouts aside. */
  unwatched: boolean;
}

export const GITLINK = '160000';

export async function indexFiles(checkout: Checkout): Promise<IndexFile[]> {
  const isSparse = existsSync(join(checkout.gitDir, 'info', 'sparse-checkout'));
  const lines = await checkout.list(['ls-files', '-s', '-v', '-z']);
  return lines.map((line) => {
    const [tag = '', mode = '', blob = ''] = line.split(' ', 3);
    const path = line.slice(line.indexOf('\t') + 1);
    const isSkipped = tag === 'S' && (!isSparse || statOf(join(checkout.top, path)) !== undefined);
    return { path, mode, blob, unwatched: isSkipped || /[a-z]/.test(tag) };
  });
}

/** The files that differ from the index although Git says nothing of them. Links and submodules are not looked into. */
export async function hiddenChanges(checkout: Checkout): Promise<string[]> {
  const files = (await indexFiles(checkout)).filter(({ unwatched, mode }) => unwatched && mode.startsWith('100'));
  const plain = files.filter(({ path }) => statOf(join(checkout.top, path))?.isFile() && !/[\r\n]/.test(path));
  const input = plain.map(({ path }) => `./${path}\n`).join('');
  const blobs = input ? (await checkout.git(['hash-object', '--stdin-paths'], { input })).split('\n') : [];
  const same = new Set(plain.filter(({ blob }, at) => blob === blobs[at]));
  return files.filter((file) => !same.has(file)).map(({ path }) => path);
}

/** Has Git look at these files again. It takes one flag at a time. */
export async function clearIndexFlags(checkout: Checkout, files: readonly IndexFile[]): Promise<void> {
  const paths = files.filter(({ unwatched }) => unwatched).map(({ path }) => path);
  for (const flag of ['--no-assume-unchanged', '--no-skip-worktree']) await setIndexFlag(checkout, flag, paths);
}

/** The tracked files, or `all` that Git does not ignore. */
export async function listFiles(checkout: Checkout, which: 'tracked' | 'all'): Promise<string[]> {
  const others = which === 'all' ? ['--others', '--exclude-standard'] : [];
  return await checkout.list(['ls-files', '-z', '--cached', '--deduplicate', ...others]);
}

export async function hasTrackedFiles(checkout: Checkout, folder: string): Promise<boolean> {
  return (await checkout.git(['ls-files', '--', literal(folder)])) !== '';
}

export async function hasIgnoredFiles(checkout: Checkout, folder: string): Promise<boolean> {
  return Boolean(await checkout.ask(['ls-files', '-o', '-i', '--exclude-standard', '--', literal(folder)]));
}
