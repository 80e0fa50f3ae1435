import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withScratchIndex } from './build.js';
import type { Checkout } from './checkout.js';
import { DIFF } from './commits.js';
import { gitFailure, tryGit } from './run.js';

/** A readable patch between two commits or trees, without the given paths. Only its bytes make a file binary. */
export async function patchBetween(
  checkout: Checkout,
  from: string,
  to: string,
  without: readonly string[],
): Promise<string> {
  const paths = ['.', ...without.map((path) => `:(exclude,literal)${path}`)];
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
