import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';
import type { GitOptions } from './run.js';
import { type StatusEntry, within } from './status.js';

function nulList(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join('');
}

/** Stages exactly these entries, so that nothing that appeared since they were checked slips in. */
export async function stage(checkout: Checkout, entries: readonly StatusEntry[], options?: GitOptions): Promise<void> {
  const changed = entries.filter((entry) => entry.unstaged !== '.');
  // A folder that became a file or a link takes its old contents with it, and naming those is an error.
  const replaced = within(changed.filter((entry) => entry.unstaged === '?').map((entry) => entry.path));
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

function pathspecs(paths: readonly string[]): string {
  return nulList(paths.map((path) => `:(literal)${path}`));
}

const FROM_STDIN = ['--pathspec-from-file=-', '--pathspec-file-nul'];

/** Makes the index hold `commit`'s version of the paths, and leaves the files alone. */
export async function resetPaths(
  checkout: Checkout,
  commit: string,
  paths: readonly string[],
  options?: GitOptions,
): Promise<void> {
  if (paths.length === 0) return;
  await checkout.git(['reset', '-q', '--no-refresh', ...FROM_STDIN, commit], { ...options, input: pathspecs(paths) });
}

/** Makes the files, too, what `commit` has, deleting those that it lacks. */
export async function restorePaths(checkout: Checkout, commit: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  await resetPaths(checkout, commit, paths);
  for (const path of paths) rmSync(join(checkout.top, path), { force: true });
  // It fails quietly for the paths that the commit lacks, and writes the others.
  await checkout.try(['checkout-index', '-q', '-f', '-u', '-z', '--stdin'], { input: nulList(paths) });
}
