import type { Checkout } from './checkout.js';
import { gitFailure } from './run.js';

/** The names of what a commit has in a folder, which is given with its trailing slash. */
export async function namesAt(checkout: Checkout, commit: string, folder: string): Promise<string[]> {
  const listed = await checkout.git(['ls-tree', '-z', '--name-only', commit, '--', `:(literal)${folder}`]);
  return listed.split('\0').flatMap((path) => path.slice(folder.length) || []);
}

/** Many files of a commit as Git stores them, for one process. */
export function blobsAt(checkout: Checkout, commit: string, paths: readonly string[]): Promise<(Buffer | undefined)[]> {
  return blobsNamed(
    checkout,
    paths.map((path) => `${commit}:${path}`),
  );
}

export async function blobsNamed(checkout: Checkout, names: readonly string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const args = ['cat-file', '--batch'];
  const result = await checkout.try(args, { input: `${names.join('\n')}\n` });
  if (result.code !== 0) throw gitFailure(args, result);
  let at = 0;
  return names.map(() => {
    const start = result.stdout.indexOf('\n', at) + 1;
    const [, kind, size] = /^\w+ (\w+) (\d+)\n$/.exec(result.stdout.toString('latin1', at, start)) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    return kind === 'blob' ? result.stdout.subarray(start, at - 1) : undefined;
  });
}

/** The path of every file in a commit or tree. */
export async function pathsAt(checkout: Checkout, commit: string): Promise<string[]> {
  return await checkout.list(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]);
}

export async function hasObject(checkout: Checkout, hash: string): Promise<boolean> {
  return (await checkout.ask(['cat-file', '-e', hash])) !== undefined;
}

/** What a commit has directly in these folders, each of which ends in a slash. `row` also has the mode and the hash. */
export async function treeEntries(
  checkout: Checkout,
  commit: string,
  folders: readonly string[],
): Promise<{ path: string; row: string }[]> {
  const rows = await checkout.list(['--literal-pathspecs', 'ls-tree', '-z', commit, '--', ...folders]);
  return rows.map((row) => ({ path: row.slice(row.indexOf('\t') + 1), row }));
}

// What Git stores of a file, which a filter such as Git LFS can make far smaller than the file on disk.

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
