// Diffs of many commits at once, for a number of processes that does not depend on how many.
import type { Checkout } from './checkout.js';
import { replayChange, withScratchIndex } from './commit-tree.js';

/** What differs between two commits or trees. */
export type TreeRange = { from: string; to: string };

/** A side is a mode and a hash, such as `100644 e69de29…`. It is absent where the file is. */
type TreeChange = { path: string; before?: string; after?: string };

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

export async function changesInEach(
  checkout: Checkout,
  ranges: readonly TreeRange[],
  { folders = false } = {},
): Promise<TreeChange[][]> {
  const diff = folders ? [...DIFF_TREE, '-t'] : DIFF_TREE;
  if (ranges.length > 1) {
    const names = ranges.map(({ from, to }) => `${from}^{tree}\n${to}^{tree}\n`).join('');
    const trees = await checkout.git(['cat-file', '--batch-check=%(objectname)'], { input: names });
    // If one is missing, the loop below has Git say which.
    if (!trees.includes(' ')) {
      const input = `${trees.replace(/(\w+)\n(\w+)/g, '$1 $2')}\n`;
      return parseDiffs(`${await checkout.git([...diff, '--stdin'], { input })}\n`);
    }
  }
  const diffs: TreeChange[][] = [];
  for (const { from, to } of ranges) diffs.push(parseDiffs(await checkout.git([...diff, from, to, '--'])).flat());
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

// Replays a series of changes onto a tree, each as its own merge would. Those that need no merge are made in memory.

const FOLDER = '040000';

const isFolder = ({ before, after }: TreeChange): boolean => (before ?? after ?? '').startsWith(FOLDER);

/** A tree in memory, to which changes are applied for as long as they need no merge. */
class TreeDraft {
  /** By path, as `update-index --index-info` takes them: mode 0 removes a file. */
  private readonly edits = new Map<string, string>();

  private constructor(
    private readonly checkout: Checkout,
    private readonly start: string,
    private readonly entries: Map<string, string | undefined>,
  ) {}

  static async of(checkout: Checkout, start: string): Promise<TreeDraft> {
    const listed = await checkout.git(['ls-tree', '-r', '-t', '-z', '--full-tree', start]);
    const rows = listed.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g);
    const entries = Array.from(
      rows,
      ([, mode, hash, path = '']) => [path, mode === FOLDER ? mode : `${mode} ${hash}`] as const,
    );
    return new TreeDraft(checkout, start, new Map(entries));
  }

  /** Whether a merge could only give the change's own result: no file differs, and no folder may have been renamed. */
  private fits(files: readonly TreeChange[], folders: readonly TreeChange[]): boolean {
    const { entries } = this;
    // A name that is not UTF-8 did not survive being read, so only Git can handle it.
    if (files.some(({ path, before }) => entries.get(path) !== before || path.includes('\ufffd'))) return false;
    const changed = new Set(files.map(({ path }) => path));
    const keepsOthers = (folder: string): boolean =>
      [...entries].some(
        ([path, entry]) => entry && entry !== FOLDER && path.startsWith(`${folder}/`) && !changed.has(path),
      );
    return folders.every(({ path, before, after }) => {
      if (!before) return (entries.get(path) ?? FOLDER) === FOLDER;
      return entries.get(path) === FOLDER && (after !== undefined || !keepsOthers(path));
    });
  }

  /** Applies all of a diff if it fits, else nothing. */
  apply(diff: readonly TreeChange[], isIgnored: (path: string) => boolean): boolean {
    const files = diff.filter((change) => !isFolder(change) && !isIgnored(change.path));
    const above = new Set(
      files.flatMap(({ path }) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index))),
    );
    const folders = diff.filter((change) => isFolder(change) && above.has(change.path));
    if (!this.fits(files, folders)) return false;
    for (const { path, after } of folders) this.entries.set(path, after && FOLDER);
    for (const { path, before = '', after } of files) {
      this.entries.set(path, after);
      this.edits.set(path, after ?? before.replace(/^\d+/, '0'));
    }
    return true;
  }

  async write(): Promise<string> {
    const { checkout, start, edits } = this;
    if (edits.size === 0) return start;
    const input = Array.from(edits, ([path, entry]) => `${entry}\t${path}\0`).join('');
    return withScratchIndex(checkout, async (options) => {
      await checkout.git(['read-tree', start], options);
      await checkout.git(['update-index', '-z', '--index-info'], { ...options, input });
      return checkout.git(['write-tree'], options);
    });
  }
}

/** `failed` is the first change that conflicts, with its paths. */
type ReplayResult<Change> = { tree: string; failed?: { change: Change; conflicts: string[] } };

/** The tree of `onto` with each change made in it, in order. What becomes of the paths that `isIgnored` is not defined. */
export async function replayAll<Change extends TreeRange>(
  checkout: Checkout,
  onto: string,
  changes: readonly Change[],
  isIgnored: (path: string) => boolean,
): Promise<ReplayResult<Change>> {
  const diffs = changes.length > 1 ? await changesInEach(checkout, changes, { folders: true }) : [];
  let tree = onto;
  let draft: TreeDraft | undefined;
  for (const [index, change] of changes.entries()) {
    const diff = diffs[index];
    if (diff) draft ??= await TreeDraft.of(checkout, tree);
    if (diff && draft?.apply(diff, isIgnored)) continue;
    tree = (await draft?.write()) ?? tree;
    const merged = await replayChange(checkout, tree, change.from, change.to);
    const conflicts = merged.conflicts.filter((path) => !isIgnored(path));
    if (conflicts.length > 0) return { tree, failed: { change, conflicts } };
    [tree, draft] = [merged.tree, undefined];
  }
  return { tree: (await draft?.write()) ?? tree };
}
