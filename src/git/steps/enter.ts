import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { branchRef, type Checkout } from '../checkout.js';
import { markOwner, removeWorktree, worktreeAt } from '../worktrees.js';
import { checkoutFailure } from './advance.js';
import { leftFilesUnwritten, undoHalfCheckout } from './half-checkout.js';
import { deleteBranch } from './refs.js';
import type { StepKind } from './step.js';

/** Where a branch is to stand, and where it stood; without `was` it is new. */
export type Placement = { branch: string; at: string; was?: string };

async function putBack(root: Checkout, { branch, at, was }: Placement): Promise<void> {
  if (was === undefined) await deleteBranch.run(root, { branch, tip: at });
  else if (was !== at && (await root.tipOf(branch)) === at) await root.git(['update-ref', branchRef(branch), was, at]);
}

/** Switches the root from the commit `from` to a phase's branch. */
export const enterBranch: StepKind<Placement & { from: string }> = {
  async run(root, { branch, at, was, from }) {
    if ((await root.branch()) === branch) {
      if (at !== from && (await root.resolve('HEAD')) === at) await undoHalfCheckout(root, from, at, []);
      return;
    }
    // Without a start point Git does not look at the files at all.
    const place = [was === undefined ? '-c' : '-C', branch, ...(at === from ? [] : [at])];
    const args = ['switch', '-q', '--no-track', '--no-overwrite-ignore', ...place];
    const result = await root.try(args, { hooks: true, config: ['core.quotePath=false'] });
    if (result.code !== 0 || leftFilesUnwritten(result)) throw checkoutFailure(args, result);
  },
  happened: async (root, { branch }) => (await root.branch()) === branch,
  async undo(root, step, since) {
    if (step.at !== step.from) await undoHalfCheckout(root, step.from, step.at, [], since);
    await putBack(root, step);
  },
};

/** Makes a worktree for a phase's branch at `path`, where nothing may be. */
export const addWorktree: StepKind<Placement & { path: string; owner: string }> = {
  async run(root, { branch, at, was, path, owner }) {
    if (!worktreeAt(root, path)) {
      // Twice forced, it replaces the registration of a worktree that was deleted by hand.
      const place = at === was ? [path, branch] : ['--no-track', was === undefined ? '-b' : '-B', branch, path, at];
      if (was !== undefined) await removeWorktree(root, path);
      await root.git(['worktree', 'add', '-q', '-f', '-f', ...place], { hooks: true });
    }
    const worktree = worktreeAt(root, path);
    if (!worktree) return;
    // Git locks a worktree while it makes it, and may have been killed before the end.
    const lock = join(worktree.gitDir, 'locked');
    if (existsSync(lock)) rmSync(lock);
    markOwner(worktree, owner);
  },
  happened: async (root, { path }) => worktreeAt(root, path) !== undefined,
  async undo(root, step) {
    if (existsSync(step.path)) rmSync(step.path, { recursive: true });
    await removeWorktree(root, step.path);
    await putBack(root, step);
  },
};

/** Turns the commit that parked unfinished work back into uncommitted changes, so that hooks and guards see them. */
export const uncommit: StepKind<{ path: string; tip: string; to: string }> = {
  async run(root, { path, tip, to }) {
    const checkout = path === root.top ? root : worktreeAt(root, path);
    if ((await checkout?.resolve('HEAD')) === tip) await checkout?.git(['reset', '-q', to, '--']);
  },
};
