import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../disk/disk.js';
import type { Checkout } from '../checkout.js';
import { clearIndexFlags, GITLINK, indexFiles } from '../staging.js';
import { underAnyOf, withoutSlash } from '../status.js';

const WHOLLY = { recursive: true, force: true };

/** Renamed first, since Git cannot read half a repository, and would be asked to after a crash. */
function removeModules({ gitDir }: Checkout): void {
  const [modules, doomed] = [join(gitDir, 'modules'), join(gitDir, 'modules.gone')];
  if (existsSync(doomed)) rmSync(doomed, WHOLLY);
  if (!existsSync(modules)) return;
  renameSync(modules, doomed);
  rmSync(doomed, WHOLLY);
}

/** Deletes these paths of the checkout at `top`, but for what is at or under those `kept`. */
export function removeAllBut(top: string, paths: readonly string[], kept: readonly string[]): void {
  const isKept = underAnyOf(kept);
  const remove = (path: string): void => {
    if (isKept(path)) return;
    if (kept.some((its) => its.startsWith(`${path}/`)) && statOf(join(top, path))?.isDirectory())
      for (const name of readdirSync(join(top, path))) remove(`${path}/${name}`);
    else rmSync(join(top, path), WHOLLY);
  };
  paths.forEach(remove);
}

/**
 * Leaves a worktree detached at `commit`, with that commit's files and the untracked paths `kept`, and nothing else: no
 * flag in the index, no reflog, no submodule. The caller has saved all the rest. Safe to repeat. `isClean` says that the
 * index and the tracked files are like that already, which spares two scans.
 */
export async function wipeWorktree(
  worktree: Checkout,
  commit: string,
  kept: readonly string[],
  isClean = false,
): Promise<void> {
  const files = isClean ? [] : await indexFiles(worktree);
  await clearIndexFlags(worktree, files);
  for (const { path, mode } of files) if (mode === GITLINK) rmSync(join(worktree.top, path), WHOLLY);
  removeModules(worktree);
  await worktree.git(['update-ref', '--no-deref', 'HEAD', commit], { hooks: true });
  if (!isClean) {
    // So that only the files which differ are written again.
    await worktree.try(['update-index', '-q', '--refresh']);
    await worktree.git(['reset', '-q', '--hard', '--no-recurse-submodules'], { hooks: true });
  }
  // Without ignore rules, this lists ignored files and empty folders too.
  removeAllBut(worktree.top, (await worktree.list(['ls-files', '-o', '--directory', '-z'])).map(withoutSlash), kept);
  rmSync(join(worktree.gitDir, 'logs', 'HEAD'), { force: true });
}
