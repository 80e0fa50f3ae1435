import { copyFileSync, linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { setAside, statOf } from '../disk/disk.js';
import { ifPossible } from '../if-possible.js';
import { Checkout } from './checkout.js';
import { mergeTrees } from './commits.js';
import { readConfig } from './config.js';
import { isPartOf, undoHalfCheckout } from './half-checkout.js';
import { literal } from './pathspec.js';
import { type GitResult, outputOf } from './run.js';
import { abandonScratch, scratchPath } from './scratch.js';
import { setIndexFlag } from './staging.js';
import { readStatus } from './status.js';

/** `top` is relative to the Git directory, so that it holds when the project is moved. `staged` is a tree. */
type HookNote = { top: string; hidden: string[]; branch?: string; head?: string; staged?: string };

/** The tracked files at or under the paths that have one of Git's tags: H is ordinary, and S is skip-worktree. */
async function tagged(checkout: Checkout, tag: 'H' | 'S', paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const listing = await checkout.git(['ls-files', '-t', '-z', '--', ...paths.map(literal)]);
  return listing.split('\0').flatMap((line) => (line[0] === tag ? line.slice(2) : []));
}

async function reveal(checkout: Checkout, hidden: readonly string[]): Promise<void> {
  await setIndexFlag(checkout, '--no-skip-worktree', await tagged(checkout, 'S', hidden));
}

/** Clears up after a commit that died in its hooks, one of which may have had all the work in a stash just then. */
export async function undoHalfCommit(root: Checkout, file: string): Promise<void> {
  const note = ifPossible(() => JSON.parse(readFileSync(file, 'utf8')) as HookNote);
  const checkout = note && Checkout.at(resolve(root.commonDir, note.top));
  if (!checkout || checkout.commonDir !== root.commonDir) return;
  await reveal(checkout, note.hidden);
  if (!note.staged || (await checkout.unfinished())) return;
  if ((await checkout.branch()) !== note.branch || (await checkout.resolve('HEAD')) !== note.head) return;
  if ((await checkout.try(['diff-index', '--cached', '--quiet', 'HEAD', '--'])).code !== 0) return;
  // Git refuses this if it would overwrite anything that was written since.
  await checkout.try(['read-tree', '-m', '-u', 'HEAD', note.staged]);
}

/**
 * Runs a commit whose hooks may set changes aside and put the tree back, as lint-staged and pre-commit do. The `spared`
 * files may be written meanwhile, so they are marked skip-worktree, which stash, checkout and reset all pass over.
 */
export async function guardHooks(
  checkout: Checkout,
  spared: readonly string[],
  commit: (config: readonly string[]) => Promise<GitResult>,
): Promise<GitResult> {
  const hidden = await tagged(checkout, 'H', spared);
  const note: HookNote = {
    top: relative(checkout.commonDir, checkout.top),
    hidden,
    branch: await checkout.branch(),
    head: await checkout.resolve('HEAD'),
    staged: (await checkout.unfinished()) ? undefined : await checkout.git(['write-tree']),
  };
  // In a sparse checkout, Git drops the mark of every file that is on disk.
  const isSparse = hidden.length > 0 && (await readConfig(checkout)).isOn('core.sparsecheckout');
  const file = scratchPath(checkout, 'hooks');
  try {
    writeFileSync(file, JSON.stringify(note));
    await setIndexFlag(checkout, '--skip-worktree', hidden);
    let result = await commit(isSparse ? ['core.sparseCheckout=false'] : []);
    await reveal(checkout, hidden);
    // A hook that stages one of them by name fails on the mark.
    if (hidden.length > 0 && result.code === 1 && outputOf(result).includes('outside of your sparse-checkout'))
      result = await commit([]);
    rmSync(file);
    return result;
  } catch (error) {
    abandonScratch(file);
    throw error;
  }
}

/** The files at `edited` have uncommitted changes, and are kept beside the note under their index. */
type MergeNote = { top: string; head: string | undefined; commit: string; edited: string[] };

/** A failing `git merge` resets hard and applies a stash, and a full disk or a kill can come between the two. */
async function bringBackEdits(checkout: Checkout, folder: string, edited: readonly string[]): Promise<void> {
  for (const [index, path] of edited.entries()) {
    const [kept, file] = [join(folder, String(index)), join(checkout.top, path)];
    if (!statOf(kept)) continue;
    const found = ifPossible(() => readFileSync(file));
    const isCutShort = found && readFileSync(kept).subarray(0, found.length).equals(found);
    if (statOf(file)?.ino === statOf(kept)?.ino) continue;
    if (found && !isCutShort && !(await isPartOf(checkout, 'HEAD', path))) continue;
    rmSync(file, { force: true });
    setAside(kept, file);
  }
}

/** Takes back what a merge that stopped halfway wrote, which would otherwise pass for the agent's own work. */
export async function undoHalfMerge(folder: string): Promise<void> {
  const noteFile = join(folder, 'note.json');
  const note = ifPossible(() => JSON.parse(readFileSync(noteFile, 'utf8')) as MergeNote);
  const checkout = note && Checkout.at(note.top);
  if (!checkout || (await checkout.unfinished()) || !note.head || (await checkout.resolve('HEAD')) !== note.head)
    return;
  await bringBackEdits(checkout, folder, note.edited);
  const { tree } = await mergeTrees(checkout, 'HEAD', note.commit);
  await undoHalfCheckout(checkout, note.head, tree, note.edited, statSync(noteFile).mtimeMs);
}

/** A link needs no room on the disk, and Git replaces files rather than writing into them. */
function keep(file: string, copy: string): void {
  try {
    linkSync(file, copy);
  } catch {
    copyFileSync(file, copy);
  }
}

async function writeNote(checkout: Checkout, folder: string, commit: string, mayHaveEdits: boolean): Promise<void> {
  const entries = mayHaveEdits ? (await readStatus(checkout)).entries : [];
  const edited = entries.filter(({ unstaged, submodule }) => unstaged === 'M' && !submodule).map(({ path }) => path);
  const note: MergeNote = { top: checkout.top, head: await checkout.resolve('HEAD'), commit, edited };
  mkdirSync(folder);
  for (const [index, path] of edited.entries()) keep(join(checkout.top, path), join(folder, String(index)));
  writeFileSync(join(folder, 'note.json'), JSON.stringify(note));
}

/**
 * Runs a merge under a note from which it can be taken back, by this process or, if it dies, by the next. Only the root
 * `mayHaveEdits` at this point, to its control files.
 */
export async function guardMerge(
  checkout: Checkout,
  { commit, mayHaveEdits }: { commit: string; mayHaveEdits: boolean },
  merge: () => Promise<GitResult>,
): Promise<GitResult> {
  const folder = scratchPath(checkout, 'merge');
  try {
    await writeNote(checkout, folder, commit, mayHaveEdits);
    const result = await merge();
    if (result.code !== 0) await undoHalfMerge(folder);
    rmSync(folder, { recursive: true });
    return result;
  } catch (error) {
    abandonScratch(folder);
    throw error;
  }
}
