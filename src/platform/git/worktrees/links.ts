import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { writeAtomically } from '../../disk/disk.js';
import { ifPossible } from '../../if-possible.js';
import { Checkout } from '../checkout.js';
import { declaredSubmodules } from '../submodules.js';

/** A worktree and its Git directory name each other by absolute paths, which a move or a copy of either leaves wrong. */
function pathIn(file: string): string | undefined {
  const text = ifPossible(() => readFileSync(file, 'utf8'));
  return text ? resolve(dirname(file), text.replace(/^gitdir:/, '').trim()) : undefined;
}

function isSame(a: string | undefined, b: string): boolean {
  return a !== undefined && ifPossible(() => realpathSync.native(a) === realpathSync.native(b)) === true;
}

/** The Git directory that the worktree at `top` names, whether or not that is there. */
export function linkOf(top: string): string | undefined {
  const gitDir = pathIn(join(top, '.git'));
  return gitDir && basename(dirname(gitDir)) === 'worktrees' ? gitDir : undefined;
}

/** Whether the worktree at `top` and this Git directory name each other. */
function arePaired(top: string, gitDir: string): boolean {
  return isSame(linkOf(top), gitDir) && isSame(pathIn(join(gitDir, 'gitdir')), join(top, '.git'));
}

/** The Git directory in `root`'s repository that the folder at `top` belongs with, unless either has another partner. */
export function gitDirFor(root: Checkout, top: string): string | undefined {
  const link = linkOf(top);
  const gitDir = link && join(root.commonDir, 'worktrees', basename(link));
  if (!link || !gitDir || !existsSync(gitDir)) return undefined;
  if (arePaired(top, gitDir)) return gitDir;
  const known = pathIn(join(gitDir, 'gitdir'));
  return arePaired(top, link) || (known && arePaired(dirname(known), gitDir)) ? undefined : gitDir;
}

/** A submodule's links are relative, and break when the worktree and the project do not move together. */
async function relinkSubmodules(checkout: Checkout, scratch: string): Promise<void> {
  for (const path of declaredSubmodules(checkout)) {
    const top = join(checkout.top, path);
    const link = pathIn(join(top, '.git'));
    const parts = link?.split(/[\\/]modules[\\/]/) ?? [];
    const gitDir = parts
      .map((_, at) => join(checkout.gitDir, 'modules', parts.slice(at + 1).join('/modules/')))
      .find((folder) => existsSync(join(folder, 'HEAD')));
    if (!gitDir) continue;
    if (gitDir !== link) {
      await checkout.git(['config', '-f', join(gitDir, 'config'), 'core.worktree', relative(gitDir, top)]);
      writeAtomically(join(top, '.git'), `gitdir: ${relative(top, gitDir)}\n`, { scratch });
    }
    const inner = Checkout.at(top);
    if (inner) await relinkSubmodules(inner, scratch);
  }
}

/** Makes the two name each other. `git worktree repair` would, in a copy, also take the original's other worktrees. */
export async function relink(top: string, gitDir: string, scratch: string): Promise<Checkout | undefined> {
  writeAtomically(join(top, '.git'), `gitdir: ${gitDir}\n`, { scratch });
  writeAtomically(join(gitDir, 'gitdir'), `${join(top, '.git')}\n`, { scratch });
  const worktree = Checkout.at(top);
  if (worktree) await relinkSubmodules(worktree, scratch);
  return worktree;
}
