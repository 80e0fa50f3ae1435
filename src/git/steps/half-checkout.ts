import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkout.js';
import { changesBetween, fileAt } from '../commits.js';
import { restorePaths } from '../staging.js';
import { readStatus, within } from '../status.js';
import { statOf } from '../trash.js';

/** Whether the file is missing, or is all or the start of what a checkout of `commit` was writing. */
export async function isCheckoutDebris(root: Checkout, commit: string, path: string): Promise<boolean> {
  const stats = statOf(join(root.top, path));
  if (!stats?.isFile()) return !stats;
  const bytes = readFileSync(join(root.top, path));
  return (await fileAt(root, commit, path))?.subarray(0, bytes.length).equals(bytes) ?? false;
}

/** Takes back a checkout from `from` to `to` that stopped halfway. A file that anyone else wrote is left alone. */
export async function undoHalfCheckout(
  root: Checkout,
  from: string,
  to: string,
  spare: readonly string[],
): Promise<void> {
  const dirty = new Set((await readStatus(root)).entries.map((entry) => entry.path));
  const spared = within(spare);
  const debris: string[] = [];
  for (const { path } of await changesBetween(root, from, to)) {
    if (dirty.has(path) && !spared(path) && (await isCheckoutDebris(root, to, path))) debris.push(path);
  }
  await restorePaths(root, from, debris);
}
