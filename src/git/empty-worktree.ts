import { existsSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Checkout } from './checkout.js';

/** The folder of git-crypt's keys, in a repository that is unlocked. */
export function cryptKeysOf(root: Checkout): string | undefined {
  return [root.gitDir, root.commonDir].map((dir) => join(dir, 'git-crypt')).find(existsSync);
}

/** Makes a worktree that has no files yet, and in which git-crypt works. `place` is its path and what it is on. */
export async function addEmptyWorktree(root: Checkout, path: string, place: readonly string[]): Promise<Checkout> {
  await root.git(['worktree', 'add', '-q', '-f', '-f', '--no-checkout', ...place], { hooks: true });
  const [worktree, keys] = [Checkout.at(path), cryptKeysOf(root)];
  if (!worktree) throw new Error(`Git made no worktree at ${path}.`);
  // git-crypt looks for its keys in each worktree's own Git directory. A link leaves no copy of them behind.
  if (keys) symlinkSync(relative(worktree.gitDir, keys), join(worktree.gitDir, 'git-crypt'), 'junction');
  return worktree;
}
