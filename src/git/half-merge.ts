import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Checkout } from './checkout.js';
import { mergeTrees } from './commits.js';
import { ifPossible } from './process-name.js';
import type { GitResult } from './run.js';
import { abandonScratch, scratchPath } from './scratch.js';
import { undoHalfCheckout } from './steps/half-checkout.js';

type MergeNote = { top: string; head: string | undefined; commit: string };

/** Takes back what a merge that stopped halfway wrote, which would otherwise pass for the agent's own work. */
export async function undoHalfMerge(noteFile: string): Promise<void> {
  const note = ifPossible(() => JSON.parse(readFileSync(noteFile, 'utf8')) as MergeNote);
  const checkout = note && Checkout.at(note.top);
  if (!checkout || checkout.unfinished() || !note.head || (await checkout.resolve('HEAD')) !== note.head) return;
  const { tree } = await mergeTrees(checkout, 'HEAD', note.commit);
  await undoHalfCheckout(checkout, note.head, tree, [], statSync(noteFile).mtimeMs);
}

/** Runs a merge under a note from which it can be taken back, by this process or, if it dies, by the next. */
export async function guardMerge(
  checkout: Checkout,
  commit: string,
  merge: () => Promise<GitResult>,
): Promise<GitResult> {
  const noteFile = scratchPath(checkout, 'merge');
  const note: MergeNote = { top: checkout.top, head: await checkout.resolve('HEAD'), commit };
  writeFileSync(noteFile, JSON.stringify(note));
  const result = await merge();
  try {
    if (result.code !== 0) await undoHalfMerge(noteFile);
  } catch (error) {
    abandonScratch(noteFile);
    throw error;
  }
  rmSync(noteFile, { force: true });
  return result;
}
