import { copyIndex, withScratchIndex } from '../git/build.js';
import type { Checkout } from '../git/checkout.js';
import type { StatusEntry } from '../git/status.js';

const PLAIN = ['--no-ext-diff', '--no-relative', '--no-color', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];

/** A checkout's uncommitted changes as a patch, new files included. Looking stores none of them in the repository. */
export function patchOfUncommitted(
  checkout: Checkout,
  entries: readonly StatusEntry[],
  without: readonly string[],
  against: readonly string[] = ['-M', 'HEAD'],
): Promise<string> {
  return withScratchIndex(checkout, async (options, folder) => {
    copyIndex(checkout, folder);
    const input = entries.flatMap(({ path, unstaged }) => (unstaged === '?' ? `:(literal)${path}\0` : [])).join('');
    if (input)
      await checkout.git(['add', '-N', '--pathspec-from-file=-', '--pathspec-file-nul'], { ...options, input });
    const paths = ['.', ...without.map((path) => `:(exclude,literal)${path}`)];
    const config = [...(options.config ?? []), 'core.quotePath=false'];
    return checkout.git(['diff', ...PLAIN, ...against, '--', ...paths], { ...options, config });
  });
}
