// Diffs of many commits at once, for a number of processes that does not depend on how many.
import type { Checkout } from './checkout.js';

/** What differs between two commits or trees. */
export type TreeRange = { from: string; to: string };

/** A side is a mode and a hash, such as `100644 e69de29…`. It is absent where the file is. */
export type TreeChange = { path: string; before?: string; after?: string };

const DIFF_TREE = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none'];

/** The line with which `--stdin` opens each diff, or one file of a diff. */
const RAW_OUTPUT = /\w+ \w+\n|:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]*)\0/g;

function parseDiffs(output: string): TreeChange[][] {
  const diffs: TreeChange[][] = [];
  for (const [, oldMode, mode, oldHash, hash, kind, path] of output.matchAll(RAW_OUTPUT)) {
    const before = kind === 'A' ? undefined : `${oldMode} ${oldHash}`;
    const after = kind === 'D' ? undefined : `${mode} ${hash}`;
    if (path === undefined || diffs.length === 0) diffs.push([]);
    if (path !== undefined) diffs.at(-1)?.push({ path, before, after });
  }
  return diffs;
}

export async function changesInEach(checkout: Checkout, ranges: readonly TreeRange[]): Promise<TreeChange[][]> {
  if (ranges.length > 1) {
    const names = ranges.map(({ from, to }) => `${from}^{tree}\n${to}^{tree}\n`).join('');
    const trees = await checkout.git(['cat-file', '--batch-check=%(objectname)'], { input: names });
    // If one is missing, the loop below has Git say which.
    if (!trees.includes(' ')) {
      const input = `${trees.replace(/(\w+)\n(\w+)/g, '$1 $2')}\n`;
      return parseDiffs(`${await checkout.git([...DIFF_TREE, '--stdin'], { input })}\n`);
    }
  }
  const diffs: TreeChange[][] = [];
  for (const { from, to } of ranges) diffs.push(parseDiffs(await checkout.git([...DIFF_TREE, from, to, '--'])).flat());
  return diffs;
}

/** By commit, the paths in which it differs from any of the given parents. `pathspecs` narrow that down. */
export async function pathsChangedBy(
  checkout: Checkout,
  commits: readonly { commit: string; parents: readonly string[] }[],
  pathspecs: readonly string[] = [],
): Promise<Map<string, string[]>> {
  const paths = new Map(commits.map(({ commit }): [string, string[]] => [commit, []]));
  if (commits.length === 0) return paths;
  const input = commits.map(({ commit, parents }) => `${[commit, ...parents].join(' ')}\n`).join('');
  const output = await checkout.git([...DIFF_TREE, '--stdin', '--root', '-m', '--name-only', '--', ...pathspecs], {
    input,
  });
  let current: string[] | undefined;
  for (const field of output.split('\0')) {
    if (paths.has(field)) current = paths.get(field);
    else if (field !== '') current?.push(field);
  }
  return paths;
}
