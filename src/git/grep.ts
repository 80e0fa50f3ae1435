import type { Checkout } from './checkout.js';

/** Whether a file of one of the commits holds one of the texts. They go by stdin, which `ps` does not show. */
export async function commitsHold(
  checkout: Checkout,
  commits: readonly string[],
  texts: readonly string[],
): Promise<boolean> {
  // Git would look for each line alone, and the first line of a private key is that of every key.
  const lines = texts.filter((text) => !text.includes('\n'));
  if (commits.length === 0 || lines.length === 0) return false;
  const options = ['--quiet', '--fixed-strings', '--no-recurse-submodules', '-f', '-'];
  const input = `${lines.join('\n')}\n`;
  return (await checkout.try(['grep', ...options, ...new Set(commits), '--', ':/'], { input })).code === 0;
}
