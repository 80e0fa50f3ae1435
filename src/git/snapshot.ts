import { commitTree, copyIndex, withScratchIndex } from './build.js';
import type { Checkout } from './checkout.js';
import { resetPaths, stage, untrack } from './staging.js';
import type { StatusEntry } from './status.js';

export interface SnapshotRecipe {
  entries: readonly StatusEntry[];
  /** Tracked or staged paths to leave out. */
  without?: readonly string[];
  /** Paths to take from another commit. */
  take?: { commit: string; paths: readonly string[] };
}

/** The tree of the checkout with its uncommitted changes, made without changing the checkout. */
export function snapshotTree(checkout: Checkout, { entries, without = [], take }: SnapshotRecipe): Promise<string> {
  return withScratchIndex(checkout, async (options, folder) => {
    copyIndex(checkout, folder);
    await stage(checkout, entries, options);
    await untrack(checkout, without, options);
    if (take) await resetPaths(checkout, take.commit, take.paths, options);
    return checkout.git(['write-tree'], options);
  });
}

/** A commit on top of `parents` with all uncommitted work. A staged version that differs from the file is kept too. */
export async function snapshotCommit(
  checkout: Checkout,
  recipe: SnapshotRecipe,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const { entries } = recipe;
  let tips = parents;
  if (entries.some(({ staged, unstaged }) => 'AMT'.includes(staged) && unstaged !== '.')) {
    const staged = await snapshotTree(checkout, { ...recipe, entries: entries.filter((entry) => entry.conflict) });
    tips = [await commitTree(checkout, staged, parents, `${message} (staged)`, { unsigned: true })];
  }
  return commitTree(checkout, await snapshotTree(checkout, recipe), tips, message, { unsigned: true });
}
