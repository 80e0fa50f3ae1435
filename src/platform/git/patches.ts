import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';
import { copyIndex, withScratchIndex } from './commit-tree.js';
import { DIFF } from './commits.js';
import { except } from './pathspec.js';
import { gitFailure, tryGit } from './run.js';
import type { StatusEntry } from './status.js';

/** A readable patch between two commits or trees, without the given paths. Only its bytes make a file binary. */
export async function patchBetween(
  checkout: Checkout,
  from: string,
  to: string,
  without: readonly string[],
): Promise<string> {
  const paths = except(without);
  const args = [...DIFF, '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/', '-M', from, to, '--', ...paths];
  const config = ['core.quotePath=false'];
  const patch = await checkout.git(args, { config });
  if (!patch.includes('\nBinary files ')) return patch;
  // A `-diff` in .gitattributes hides text too. From an empty working tree and index, Git finds no such file.
  return withScratchIndex(checkout, async (options, folder) => {
    const env = { ...options.env, GIT_DIR: checkout.gitDir, GIT_WORK_TREE: folder };
    const { code, stdout } = await tryGit(folder, args, { env, config: [...(options.config ?? []), ...config] });
    return code === 0 ? String(stdout).replace(/\n$/, '') : patch;
  });
}

/** Git's patch between two texts of the file at `path`. Neither is stored in the repository. */
export function patchOfTexts(checkout: Checkout, path: string, before: string, after: string): Promise<string> {
  return withScratchIndex(checkout, async (_options, folder) => {
    const [a, b] = [join(folder, 'a'), join(folder, 'b')];
    writeFileSync(a, before);
    writeFileSync(b, after);
    const args = ['diff', '--no-index', '--no-ext-diff', '--no-textconv', '--no-color', '--text', '--', a, b];
    const result = await checkout.try(args);
    if (result.code > 1) throw gitFailure(args, result);
    const [hunks] = /^@@.*/ms.exec(String(result.stdout).replace(/\n$/, '')) ?? [];
    return hunks ? `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunks}` : '';
  });
}

/** A form that no setting changes. One line of context tells a line that was moved, and a clean merge cannot change it. */
const STABLE = [
  '-U1',
  '--inter-hunk-context=0',
  '--diff-algorithm=myers',
  '--full-index',
  '--no-renames',
  '--no-textconv',
  '--submodule=short',
  '--no-prefix',
];

/** The patch of a range in that form, without the given paths. */
export function stablePatch(checkout: Checkout, range: string, without: readonly string[]): Promise<string> {
  return checkout.git([...DIFF, ...STABLE, range, '--', ...except(without)], { config: ['core.quotePath=false'] });
}

const PLAIN = ['--no-ext-diff', '--no-relative', '--no-color', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];

/**
 * A checkout's uncommitted changes as a patch, new files included; with `since`, all changes since that commit, in the
 * stable form. Looking stores none of them in the repository.
 */
export function patchOfUncommitted(
  checkout: Checkout,
  entries: readonly StatusEntry[],
  without: readonly string[],
  since?: string,
): Promise<string> {
  return withScratchIndex(checkout, async (options, folder) => {
    copyIndex(checkout, folder);
    const input = entries.flatMap(({ path, unstaged }) => (unstaged === '?' ? `:(literal)${path}\0` : [])).join('');
    if (input)
      await checkout.git(['add', '-N', '--pathspec-from-file=-', '--pathspec-file-nul'], { ...options, input });
    const against = since ? [...STABLE, since] : ['-M', 'HEAD'];
    const config = [...(options.config ?? []), 'core.quotePath=false'];
    return checkout.git(['diff', ...PLAIN, ...against, '--', ...except(without)], { ...options, config });
  });
}
