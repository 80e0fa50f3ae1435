import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../platform/disk/disk.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { undoHalfCommit, undoHalfMerge } from '../../platform/git/interrupted.js';
import { isAbandoned, scratchFolder } from '../../platform/git/scratch.js';
import { clearKilledLocks } from '../../platform/git/stale-locks.js';
import { ifPossible } from '../../platform/if-possible.js';
import { hasGitChild, isAlive, makerOf, processName } from '../../platform/live-processes.js';
import type { Layout } from './layout.js';

/** Scratch files whose process has ended, and its Git commands with it. */
export function leftoversIn(checkout: Checkout): { path: string; pid: number }[] {
  const folder = scratchFolder(checkout);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const [maker, path] = [makerOf(name), join(folder, name)];
    if (!maker) return [];
    const over = maker === processName() ? isAbandoned(path) : isAlive(maker) === false && !hasGitChild(maker);
    return over ? [{ path, pid: Number.parseInt(maker, 10) }] : [];
  });
}

/** Clears up after dead processes: their Git locks, their half merges and commits, their scratch. The caller holds the lock. */
export async function sweep(root: Checkout): Promise<void> {
  const leftovers = leftoversIn(root);
  for (const { path, pid } of leftovers) if (path.endsWith('.trace')) await clearKilledLocks(root, path, pid);
  for (const { path } of leftovers) {
    if (path.endsWith('.merge')) await undoHalfMerge(path);
    if (path.endsWith('.hooks')) await undoHalfCommit(root, path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** Deletes the files that dead processes were still writing. One that resists is no reason to stop. */
export function removeDeadDrafts({ root, store }: Layout): void {
  // A draft is in the root only when the Git directory is on another disk.
  for (const folder of [store.dir, root]) {
    const names = ifPossible(() => readdirSync(folder, { recursive: folder === store.dir, encoding: 'utf8' })) ?? [];
    for (const name of names) {
      const maker = name.endsWith('.draft') && makerOf(name);
      if (maker && isAlive(maker) === false) ifPossible(() => rmSync(join(folder, name)));
    }
  }
}

const DAY = 86_400_000;
const MOST_LOG_BYTES = 100 * 2 ** 20;

/** Deletes the logs that are two weeks old, and the oldest of the rest beyond 100 MB. Those of the last day stay. */
export function sweepLogs({ store }: Layout): void {
  const logs = store.list('logs').flatMap((name) => {
    const path = store.path(name);
    const stats = statOf(path);
    return stats?.isFile() ? { path, size: stats.size, age: Date.now() - stats.mtimeMs } : [];
  });
  let bytes = 0;
  for (const { path, size, age } of logs.sort((a, b) => a.age - b.age)) {
    if (age > 14 * DAY || (age > DAY && bytes + size > MOST_LOG_BYTES)) ifPossible(() => rmSync(path));
    else bytes += size;
  }
}
