// Replays a series of changes onto a tree. Changes that follow on from each other are joined, and take one merge.
import { changesInEach, type TreeChange, type TreeRange } from './batch.js';
import { withScratchIndex } from './build.js';
import type { Checkout } from './checkout.js';
import { replayChange } from './replay.js';

const FOLDER = '040000';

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

  /** Applies all of the changes if each finds its file as it expects it and no file where it needs a folder, else none. */
  apply(changes: readonly TreeChange[]): boolean {
    const folders = changes.flatMap(({ path }) =>
      Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index)),
    );
    // A name that is not UTF-8 did not survive being read, so only Git can handle it.
    if (changes.some(({ path, before }) => this.entries.get(path) !== before || path.includes('\ufffd'))) return false;
    if (folders.some((folder) => (this.entries.get(folder) ?? FOLDER) !== FOLDER)) return false;
    for (const folder of folders) this.entries.set(folder, FOLDER);
    for (const { path, before = '', after } of changes) {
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
export type ReplayResult<Change> = { tree: string; failed?: { change: Change; conflicts: string[] } };

/** The tree of `onto` with each change made in it, in order. What becomes of the paths that `isIgnored` is not defined. */
export async function replayAll<Change extends TreeRange>(
  checkout: Checkout,
  onto: string,
  changes: readonly Change[],
  isIgnored: (path: string) => boolean,
): Promise<ReplayResult<Change>> {
  // The first is merged as it is, so only the others' files need to be known.
  const diffs = [[], ...(await changesInEach(checkout, changes.slice(1)))];
  const filesOf = (index: number): TreeChange[] => (diffs[index] ?? []).filter(({ path }) => !isIgnored(path));
  let tree = onto;
  let longest = changes.length;
  for (let start = 0; start < changes.length; ) {
    const change = changes[start] as Change;
    const limit = Math.min(start + longest, changes.length);
    const draft = start + 1 < limit ? await TreeDraft.of(checkout, change.to) : undefined;
    let end = start + 1;
    while (end < limit && draft?.apply(filesOf(end))) end++;
    const merged = await replayChange(checkout, tree, change.from, (await draft?.write()) ?? change.to);
    const conflicts = merged.conflicts.filter((path) => !isIgnored(path));
    if (conflicts.length === 0) [tree, start, longest] = [merged.tree, end, longest * 2];
    // Halving finds the change that is at fault, or a way by which all merge cleanly.
    else if (end - start > 1) longest = (end - start) >> 1;
    else return { tree, failed: { change, conflicts } };
  }
  return { tree };
}
