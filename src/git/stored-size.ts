// What Git stores of a file, which a filter such as Git LFS can make far smaller than the file on disk.
import type { Checkout } from './checkout.js';

/** The sizes of these objects, in their order, for one process. One that is missing has 0. */
export async function objectSizes(checkout: Checkout, objects: readonly string[]): Promise<number[]> {
  if (objects.length === 0) return [];
  const input = objects.map((object) => `${object}\n`).join('');
  const lines = await checkout.git(['cat-file', '--batch-check=%(objectsize)'], { input });
  return lines.split('\n').map((line) => Number(line) || 0);
}

export async function stagedSize(checkout: Checkout, path: string): Promise<number> {
  return Number(await checkout.git(['cat-file', '-s', `:0:${path}`]));
}

/** The filter that .gitattributes names for a path. Git passes over one that is not installed, without a word. */
export async function filterOf(
  checkout: Checkout,
  path: string,
): Promise<{ name: string; isInstalled: boolean } | undefined> {
  const [, , name] = (await checkout.git(['check-attr', '-z', 'filter', '--', path])).split('\0');
  if (!name || ['unspecified', 'unset', 'set'].includes(name)) return undefined;
  const commands = await Promise.all(
    ['clean', 'process'].map((key) => checkout.try(['config', '--get', `filter.${name}.${key}`])),
  );
  return { name, isInstalled: commands.some(({ stdout }) => String(stdout).trim() !== '') };
}

/** The size of the blob that staging the file would make. Only running its filter can tell. */
export async function filteredSize(checkout: Checkout, path: string): Promise<number> {
  const blob = await checkout.git(['hash-object', '-w', '--', path], { hooks: true });
  return Number(await checkout.git(['cat-file', '-s', blob]));
}
