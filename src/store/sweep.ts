import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../git/checkout.js';
import { undoHalfMerge } from '../git/half-merge.js';
import { clearKilledLocks } from '../git/killed.js';
import { ifPossible, isAlive, makerOf, processName } from '../git/process-name.js';
import { isAbandoned, scratchFolder } from '../git/scratch.js';
import type { Layout } from './layout.js';
import { hasGitChild } from './processes.js';

type Remain = { path: string; pid: number };

/** Scratch files whose process has ended, and its Git commands with it. */
function remainsIn(checkout: Checkout): Remain[] {
  const folder = scratchFolder(checkout);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const [maker, path] = [makerOf(name), join(folder, name)];
    if (!maker) return [];
    const over = maker === processName() ? isAbandoned(path) : isAlive(maker) === false && !hasGitChild(maker);
    return over ? [{ path, pid: Number.parseInt(maker, 10) }] : [];
  });
}

export function hasRemains(checkout: Checkout): boolean {
  return remainsIn(checkout).length > 0;
}

/** Clears up after dead processes: their Git locks, their half merges, their scratch. The caller holds the lock. */
export async function sweep(root: Checkout): Promise<void> {
  const remains = remainsIn(root);
  for (const { path, pid } of remains) if (path.endsWith('.trace')) await clearKilledLocks(root, path, pid);
  for (const { path } of remains) {
    if (path.endsWith('.merge')) await undoHalfMerge(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** Deletes the files that dead processes were still writing. One that resists is no reason to stop. */
export function removeDeadDrafts({ root, stateDir }: Layout): void {
  // A draft is in the root only when the Git directory is on another disk.
  for (const folder of [stateDir, root]) {
    const names = ifPossible(() => readdirSync(folder, { recursive: folder === stateDir, encoding: 'utf8' })) ?? [];
    for (const name of names) {
      const maker = name.endsWith('.draft') && makerOf(name);
      if (maker && isAlive(maker) === false) ifPossible(() => rmSync(join(folder, name)));
    }
  }
}
