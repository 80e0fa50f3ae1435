import { existsSync, rmSync } from 'node:fs';
import type { z } from 'zod';
import { setAside, statOf } from '../../disk/disk.js';
import { branchRef, type Checkout } from '../checkout.js';
import { leftFilesUnwritten, undoHalfCheckout } from '../half-checkout.js';
import { tryCheckout } from '../hooks.js';
import { gitFailure } from '../run.js';
import {
  addEmptyWorktree,
  checkoutAt,
  cryptKeysOf,
  lockWorktree,
  markOwner,
  removeWorktree,
  worktreeAt,
} from '../worktrees/worktrees.js';
import { checkoutFailure } from './advance.js';
import { deleteBranch } from './refs.js';
import { defineStep } from './step.js';

/** Where a branch is to stand, and where it stood; without `was` it is new. */
export type BranchMove = { branch: string; at: string; was?: string };

const placement = (text: z.ZodString) => ({ branch: text, at: text, was: text.optional() });

async function putBack(root: Checkout, { branch, at, was }: BranchMove): Promise<void> {
  if (was === undefined) await deleteBranch.run(root, { branch, tip: at });
  else if (was !== at && (await root.tipOf(branch)) === at) await root.git(['update-ref', branchRef(branch), was, at]);
}

/** Switches the root, or the idle worktree at `top`, from the commit `from` to a phase's branch. */
export const enterBranch = defineStep((text) => ({ ...placement(text), from: text, top: text.optional() }), {
  async run(root, { branch, at, was, from, top }) {
    const inside = checkoutAt(root, top);
    if (!inside) throw new Error(`The worktree ${top} is gone.`);
    if ((await inside.branch()) === branch) {
      if (at !== from && (await inside.resolve('HEAD')) === at) await undoHalfCheckout(inside, from, at, []);
      return;
    }
    // Without a start point Git does not look at the files at all.
    const place = [was === undefined ? '-c' : '-C', branch, ...(at === from ? [] : [at])];
    const reusing = top ? ['--no-recurse-submodules', '--ignore-other-worktrees'] : [];
    const args = ['switch', '-q', '--no-track', '--no-overwrite-ignore', ...reusing, ...place];
    const result = await tryCheckout(root, args, { inside, fills: top });
    if (result.code !== 0 || leftFilesUnwritten(result)) throw checkoutFailure(args, result, top);
  },
  happened: async (root, { branch, top }) => (await checkoutAt(root, top)?.branch()) === branch,
  async undo(root, step, since) {
    const inside = checkoutAt(root, step.top);
    if (inside && step.at !== step.from && (await root.hasCommit(step.at)))
      await undoHalfCheckout(inside, step.from, step.at, [], since);
    await putBack(root, step);
  },
});

async function makeWorktree(root: Checkout, path: string, place: readonly string[]): Promise<void> {
  const add = ['worktree', 'add', '-q', '-f', '-f'];
  const fill = async (args: readonly string[], inside?: Checkout): Promise<void> => {
    const result = await tryCheckout(root, args, { inside, fills: path });
    if (result.code !== 0) throw gitFailure(add, result);
  };
  if (!cryptKeysOf(root)) return fill([...add, ...place]);
  const worktree = await addEmptyWorktree(root, path, place);
  await fill(['read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD'], worktree);
}

/** Makes a worktree for a phase's branch at `path`. */
export const addWorktree = defineStep(
  (text) => ({
    ...placement(text),
    path: text,
    owner: text,
    /** Where the stale folder that is at `path` goes. */
    stale: text.optional(),
    /** Where Git still believes the worktree to be. */
    former: text.optional(),
  }),
  {
    async run(root, { branch, at, was, path, owner, stale, former }) {
      if (stale && !statOf(stale)) setAside(path, stale);
      if (former) await removeWorktree(root, former);
      if (!worktreeAt(root, path)) {
        // Twice forced, it replaces the registration of a worktree that was deleted by hand.
        const place = at === was ? [path, branch] : ['--no-track', was === undefined ? '-b' : '-B', branch, path, at];
        if (was !== undefined) await removeWorktree(root, path);
        await makeWorktree(root, path, place);
      }
      const worktree = worktreeAt(root, path);
      if (!worktree) return;
      lockWorktree(worktree);
      markOwner(worktree, owner);
    },
    happened: async (root, { path, stale }) =>
      (!stale || statOf(stale) !== undefined) && worktreeAt(root, path) !== undefined,
    async undo(root, step) {
      // What is at the path may still be the stale folder.
      if (step.stale) setAside(step.path, step.stale);
      else if (existsSync(step.path)) rmSync(step.path, { recursive: true });
      await removeWorktree(root, step.path);
      await putBack(root, step);
    },
  },
);

/** Turns the commit that parked unfinished work back into uncommitted changes, so that hooks and guards see them. */
export const uncommit = defineStep((text) => ({ path: text, tip: text, to: text }), {
  async run(root, { path, tip, to }) {
    const checkout = path === root.top ? root : worktreeAt(root, path);
    if ((await checkout?.resolve('HEAD')) === tip) await checkout?.git(['reset', '-q', to, '--']);
  },
});
