import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../system/trash.js';
import type { Checkout } from './checkout.js';
import { literal } from './pathspec.js';
import { setIndexFlag } from './staging.js';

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
