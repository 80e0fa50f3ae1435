import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../system/trash.js';
import type { Checkout } from './checkout.js';
import { GITLINK, indexFiles, watchAgain } from './index-files.js';
import { bare } from './status.js';

const WHOLLY = { recursive: true, force: true };

/** Renamed first, since Git cannot read half a repository, and would be asked to after a crash. */
function removeModules({ gitDir }: Checkout): void {
  const [modules, doomed] = [join(gitDir, 'modules'), join(gitDir, 'modules.gone')];
  if (existsSync(doomed)) rmSync(doomed, WHOLLY);
  if (!existsSync(modules)) return;
  renameSync(modules, doomed);
  rmSync(doomed, WHOLLY);
}

function removeBut(top: string, path: string, kept: readonly string[]): void {
  if (kept.includes(path)) return;
  if (kept.some((its) => its.startsWith(`${path}/`)) && statOf(join(top, path))?.isDirectory())
    for (const name of readdirSync(join(top, path))) removeBut(top, `${path}/${name}`, kept);
  else rmSync(join(top, path), WHOLLY);
}

/**
 * Leaves a worktree detached at `commit`, with that commit's files and the untracked paths `kept`, and nothing else: no
 * flag in the index, no reflog, no submodule. The caller has saved all the rest. Safe to repeat.
 */
export async function wipeWorktree(worktree: Checkout, commit: string, kept: readonly string[]): Promise<void> {
  const files = await indexFiles(worktree);
  await watchAgain(worktree, files);
  for (const { path, mode } of files) if (mode === GITLINK) rmSync(join(worktree.top, path), WHOLLY);
  removeModules(worktree);
  await worktree.git(['update-ref', '--no-deref', 'HEAD', commit], { hooks: true });
  // So that only the files which differ are written again.
  await worktree.try(['update-index', '-q', '--refresh']);
  await worktree.git(['reset', '-q', '--hard', '--no-recurse-submodules'], { hooks: true });
  // Without ignore rules, this lists ignored files and empty folders too.
  const others = await worktree.list(['ls-files', '-o', '--directory', '-z']);
  for (const path of others) removeBut(worktree.top, bare(path), kept);
  rmSync(join(worktree.gitDir, 'logs', 'HEAD'), { force: true });
}
