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
