import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../disk/disk.js';
import type { Checkout } from './checkout.js';
import { changesBetween, type FileChange, fileAt } from './commits.js';
import type { GitResult } from './run.js';
import { removeFile, restorePaths } from './staging.js';
import { readStatus, underAnyOf } from './status.js';

/** `git switch` moves HEAD even when it could not write a file. */
export function leftFilesUnwritten({ stderr }: GitResult): boolean {
  return /^error: unable to (write|create|unlink)/m.test(stderr);
}

/** Whether the file is all or the start of what a checkout of `commit` was writing. */
export async function isPartOf(root: Checkout, commit: string, path: string): Promise<boolean> {
  const file = join(root.top, path);
  const bytes = statOf(file)?.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file);
  return (await fileAt(root, commit, path))?.subarray(0, bytes.length).equals(bytes) ?? false;
}

/** The files on disk that hold nothing but what a checkout of `commit`, with these changes, writes. */
export async function checkoutDebris(
  root: Checkout,
  commit: string,
  changes: readonly FileChange[],
): Promise<string[]> {
  const statsOf = (path: string) => statOf(join(root.top, path));
  const present = changes.filter(({ path, kind }) => kind !== 'D' && statsOf(path)?.isDirectory() === false);
  // One command recognises all the files that were written whole, however many they are.
  const plain = present.filter(({ path }) => statsOf(path)?.isFile() && !/^"|[\r\n]/.test(path));
  const input = plain.map(({ path }) => `${path}\n`).join('');
  const blobs = input ? (await root.git(['hash-object', '--stdin-paths'], { input })).split('\n') : [];
  const whole = new Set(plain.filter(({ blob }, index) => blob === blobs[index]));
  const debris: string[] = [];
  for (const change of present) {
    if (whole.has(change) || (await isPartOf(root, commit, change.path))) debris.push(change.path);
  }
  return debris;
}

/** A checkout makes a new file's folders before it writes the file. */
export function removeBareFolders(root: Checkout, changes: readonly FileChange[]): void {
  for (const { path, kind } of changes) if (kind === 'A' && !statOf(join(root.top, path))) removeFile(root, path);
}

/**
 * After a checkout from `from` to `to` that stopped halfway, makes the files that it touched what HEAD has. A file that
 * anyone else wrote, or that is older than `since`, is left alone.
 */
export async function undoHalfCheckout(
  root: Checkout,
  from: string,
  to: string,
  spare: readonly string[],
  since = 0,
): Promise<void> {
  const { entries } = await readStatus(root);
  const dirty = new Set(entries.map((entry) => entry.path));
  const spared = underAnyOf(spare);
  const changes = (await changesBetween(root, from, to)).filter(({ path, submodule }) => !submodule && !spared(path));
  // An added file may be one that Git ignores, and so does not list.
  const written = changes.filter(({ path, kind }) => {
    const isRecent = (statOf(join(root.top, path))?.ctimeMs ?? 0) >= since;
    return isRecent && (dirty.has(path) || (since > 0 && kind === 'A'));
  });
  const debris = await checkoutDebris(root, to, written);
  // An earlier try at this may itself have run out of room, which cuts a file off at the end of a block.
  for (const { path } of written) {
    const stats = statOf(join(root.top, path));
    if (stats?.isFile() && stats.size % 512 === 0 && (await isPartOf(root, 'HEAD', path))) debris.push(path);
  }
  // Removed first, since a new folder may stand where a file was.
  for (const path of debris) removeFile(root, path);
  removeBareFolders(root, changes);
  const missing = changes.filter(({ path }) => dirty.has(path) && !statOf(join(root.top, path)));
  await restorePaths(root, 'HEAD', [...new Set([...debris, ...missing.map(({ path }) => path)])]);
}
