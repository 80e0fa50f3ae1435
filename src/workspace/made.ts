import { readdirSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../git/checkout.js';
import { indexFiles } from '../git/index-files.js';
import { within } from '../git/status.js';
import { inventoryOf, type SetupRecord, type Stamps } from '../store/setup-record.js';
import { ifPossible } from '../system/if-possible.js';
import { statOf } from '../system/trash.js';
import { DEPENDENCY_FOLDER, RECEIPT } from '../toolchains/index.js';
import { MOST_EDITS } from './build-cache.js';
import { isDependencyCache, sortIgnored } from './disposable.js';

/** Not the time of the last change of status: pnpm and uv link one file into many worktrees, which alters that. */
function stampOf(stats: Stats): string {
  return stats.isDirectory() ? 'folder' : `${stats.mode} ${stats.size} ${stats.mtimeMs}`;
}

/** Goes through `paths`, and into each folder for which `visit` says so. */
function walk(top: string, paths: readonly string[], visit: (path: string, stamp: string) => boolean): void {
  for (const path of paths) {
    const stats = ifPossible(() => statOf(`${top}/${path}`));
    if (!stats || !visit(path, stampOf(stats)) || !stats.isDirectory()) continue;
    const inner = (ifPossible(() => readdirSync(`${top}/${path}`)) ?? []).map((name) => `${path}/${name}`);
    walk(top, inner, visit);
  }
}

export function stampsOf({ top }: Checkout, paths: readonly string[]): Stamps {
  const stamps: Stamps = new Map();
  walk(top, paths, (path, stamp) => Boolean(stamps.set(path, stamp)));
  return stamps;
}

/** What `setup` made, but for paths in which Git has come to track something. */
export async function stillMade(worktree: Checkout, setup: SetupRecord | undefined): Promise<string[]> {
  if (!setup || setup.made.length === 0) return [];
  const tracked = (await indexFiles(worktree)).map(({ path }) => path).filter(within(setup.made));
  return setup.made.filter((path) => !tracked.some(within([path])));
}

/** Of the paths that differ from what `setup` left, what may be someone's work. */
function workAmong({ top }: Checkout, added: readonly string[], changed: readonly string[]): string[] {
  const folderOf = (path: string): string | undefined => DEPENDENCY_FOLDER.exec(path)?.[0];
  const installed = new Set([...added, ...changed].filter((path) => RECEIPT.test(path)).map(folderOf));
  // The inventory shows an edit to a package even where its time does not, as after a later install.
  const edits = changed.filter((path) => folderOf(path) && !RECEIPT.test(path) && !isDependencyCache(path));
  const isByInstall = (path: string): boolean => edits.length > MOST_EDITS && installed.has(folderOf(path));
  const patches = new Set(edits.filter((path) => !isByInstall(path)));
  const others = [...added, ...changed].filter((path) => !patches.has(path));
  return [...patches, ...sortIgnored(top, others).kept];
}

/**
 * Takes out of the paths `made` all that was written since `setup`, and hands to `keep` what may be someone's work.
 * Returns whether what remains is all that `setup` made.
 */
export function weedMade(worktree: Checkout, made: readonly string[], keep: (path: string) => void): boolean {
  if (made.length === 0) return true;
  const inventory = inventoryOf(worktree);
  const [added, changed] = [[] as string[], [] as string[]];
  let same = 0;
  walk(worktree.top, made, (path, stamp) => {
    const known = inventory.get(path);
    if (known === stamp) same++;
    else (known ? changed : added).push(path);
    return known === stamp;
  });
  for (const path of workAmong(worktree, added, changed)) keep(path);
  // Receipts go last: after a crash, they still tell whose the rest is.
  const receiptsLast = [...added, ...changed].sort((a, b) => Number(RECEIPT.test(a)) - Number(RECEIPT.test(b)));
  for (const path of receiptsLast) rmSync(join(worktree.top, path), { recursive: true, force: true });
  return same > 0 && same === inventory.size;
}
