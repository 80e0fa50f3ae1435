import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { ifPossible } from '../system/if-possible.js';
import { Checkout } from './checkout.js';
import { readConfig } from './config.js';
import { type GitResult, outputOf } from './run.js';
import { abandonScratch, scratchPath } from './scratch.js';
import { setIndexFlag } from './staging.js';

/** `top` is relative to the Git directory, so that it holds when the project is moved. `staged` is a tree. */
type HookNote = { top: string; hidden: string[]; branch?: string; head?: string; staged?: string };

/** The tracked files at or under the paths that have one of Git's tags: H is ordinary, and S is skip-worktree. */
async function tagged(checkout: Checkout, tag: 'H' | 'S', paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const listing = await checkout.git(['ls-files', '-t', '-z', '--', ...paths.map((path) => `:(literal)${path}`)]);
  return listing.split('\0').flatMap((line) => (line[0] === tag ? line.slice(2) : []));
}

async function reveal(checkout: Checkout, hidden: readonly string[]): Promise<void> {
  await setIndexFlag(checkout, '--no-skip-worktree', await tagged(checkout, 'S', hidden));
}

/** Clears up after a commit that died in its hooks, one of which may have had all the work in a stash just then. */
export async function undoHalfCommit(root: Checkout, file: string): Promise<void> {
  const note = ifPossible(() => JSON.parse(readFileSync(file, 'utf8')) as HookNote);
  const checkout = note && Checkout.at(resolve(root.commonDir, note.top));
  if (!checkout || checkout.commonDir !== root.commonDir) return;
  await reveal(checkout, note.hidden);
  if (!note.staged || (await checkout.unfinished())) return;
  if ((await checkout.branch()) !== note.branch || (await checkout.resolve('HEAD')) !== note.head) return;
  if ((await checkout.try(['diff-index', '--cached', '--quiet', 'HEAD', '--'])).code !== 0) return;
  // Git refuses this if it would overwrite anything that was written since.
  await checkout.try(['read-tree', '-m', '-u', 'HEAD', note.staged]);
}

/**
 * Runs a commit whose hooks may set changes aside and put the tree back, as lint-staged and pre-commit do. The `spared`
 * files may be written meanwhile, so they are marked skip-worktree, which stash, checkout and reset all pass over.
 */
export async function guardHooks(
  checkout: Checkout,
  spared: readonly string[],
  commit: (config: readonly string[]) => Promise<GitResult>,
): Promise<GitResult> {
  const hidden = await tagged(checkout, 'H', spared);
  const note: HookNote = {
    top: relative(checkout.commonDir, checkout.top),
    hidden,
    branch: await checkout.branch(),
    head: await checkout.resolve('HEAD'),
    staged: (await checkout.unfinished()) ? undefined : await checkout.git(['write-tree']),
  };
  // In a sparse checkout, Git drops the mark of every file that is on disk.
  const isSparse = hidden.length > 0 && (await readConfig(checkout)).isOn('core.sparsecheckout');
  const file = scratchPath(checkout, 'hooks');
  try {
    writeFileSync(file, JSON.stringify(note));
    await setIndexFlag(checkout, '--skip-worktree', hidden);
    let result = await commit(isSparse ? ['core.sparseCheckout=false'] : []);
    await reveal(checkout, hidden);
    // A hook that stages one of them by name fails on the mark.
    if (hidden.length > 0 && result.code === 1 && outputOf(result).includes('outside of your sparse-checkout'))
      result = await commit([]);
    rmSync(file);
    return result;
  } catch (error) {
    abandonScratch(file);
    throw error;
  }
}
