// Commits that `git revert` made, as their messages tell.
import type { Checkout } from './checkout.js';
import { type Commit, commitsNamed, isFullHash, readCommits } from './log.js';

/** Behind a revert of a revert, `target` is the first commit and `isUndo` is false. */
export type GitRevert = Commit & { target: Commit; isUndo: boolean };

const MARK = 'This reverts commit ';

/** The reverts up to `tip` and after `seen`, oldest first. `seen` may have left the clone. */
export function revertsIn(checkout: Checkout, tip: string, seen: string | undefined): Promise<Commit[]> {
  const revisions = isFullHash(seen) ? ['--ignore-missing', tip, `^${seen}`] : [tip];
  return readCommits(checkout, { revisions, mentioning: MARK, merges: false, topoOrder: true, oldestFirst: true });
}

/** What a commit reverts. A squash may tell of several, and a line that is quoted is someone else's words. */
export async function undoneBy(checkout: Checkout, revert: Commit): Promise<GitRevert[]> {
  const lines = revert.message.matchAll(new RegExp(`^\\s*${MARK}([0-9a-f]{7,64})\\b`, 'gm'));
  const hashes = Array.from(lines, ([, hash = '']) => hash);
  const found: GitRevert[] = [];
  for (const target of await commitsNamed(checkout, hashes)) {
    const behind = await undoneBy(checkout, target);
    found.push(...behind.map((each) => ({ ...revert, target: each.target, isUndo: !each.isUndo })));
    if (behind.length === 0 && target.parents.length > 0) found.push({ ...revert, target, isUndo: true });
  }
  return found;
}
