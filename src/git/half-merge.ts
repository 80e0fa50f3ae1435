import { copyFileSync, linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPossible } from '../system/if-possible.js';
import { setAside, statOf } from '../system/trash.js';
import { Checkout } from './checkout.js';
import { mergeTrees } from './commits.js';
import type { GitResult } from './run.js';
import { abandonScratch, scratchPath } from './scratch.js';
import { readStatus } from './status.js';
import { isPartOf, undoHalfCheckout } from './steps/half-checkout.js';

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
