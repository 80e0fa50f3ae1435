import type { Project } from '../core/project.js';
import type { Transaction } from '../core/transaction.js';
import { branchRef, type Checkout } from '../platform/git/checkout.js';
import { changesBetween } from '../platform/git/commits.js';
import { listCommits, readCommits } from '../platform/git/log.js';
import { readReflog } from '../platform/git/refs.js';
import { mergeInControlFiles } from '../work/records/control-commit.js';

/** Where a ref stood before each rebase, whose first or last `step` its reflog names. */
async function tipsBefore(checkout: Checkout, ref: string, step: string): Promise<string[]> {
  const reflog = await readReflog(checkout, ref);
  const tips = reflog.flatMap(
    ({ message }, at) => (message.split(':', 1)[0]?.endsWith(step) && reflog[at + 1]?.commit) || [],
  );
  return [...new Set(tips)];
}

/** Whether every file of code that a merge changed differs, at HEAD, from how it was before. */
async function seemsPresent({ checkout, layout }: Project, merge: string): Promise<boolean> {
  const isControl = layout.controlTest();
  const differing = new Set((await changesBetween(checkout, `${merge}^1`, 'HEAD')).map(({ path }) => path));
  const changes = await changesBetween(checkout, `${merge}^1`, merge);
  return changes.every(({ path }) => isControl(path) || differing.has(path));
}

/**
 * Commit 9f6a4de put the changes to the control files inside each landing's merge, where a rebase drops them. This merges
 * them in again from the reflog, for each such merge whose work is on the branch. Each is restored once.
 */
export async function restoreDroppedMerges(tx: Transaction): Promise<void> {
  const { checkout, store } = tx.project;
  const ownTips = await tipsBefore(checkout, branchRef(tx.loaded.key), '(finish)');
  const tips = [...ownTips, ...(await tipsBefore(checkout, 'HEAD', '(start)'))];
  if (tips.length === 0) return;
  // A rebase keeps a commit's author time and subject.
  const asAuthored = async (range: string): Promise<string[]> =>
    (await readCommits(checkout, { revisions: [range], merges: false })).map((it) => `${it.authoredAt} ${it.subject}`);
  const present = new Set(await asAuthored('HEAD'));
  const list = store.text('restored-merges');
  let restored = list.read() ?? '';
  const walk = { merges: true, mentioning: /^Phaseline-Outcome: completed/, topoOrder: true, oldestFirst: true };
  const dropped = (from: string[]): Promise<string[]> =>
    listCommits(checkout, { ...walk, revisions: [...from, '^HEAD'] });
  const fromThisBranch = new Set(ownTips.length > 0 ? await dropped(ownTips) : []);
  for (const merge of await dropped(tips)) {
    if (restored.includes(merge) || (await changesBetween(checkout, `${merge}^2`, merge)).length === 0) continue;
    const isKept = (await asAuthored(`${merge}^1..${merge}^2`)).some((commit) => present.has(commit));
    if (!isKept && !fromThisBranch.has(merge)) continue;
    if (isKept || (await seemsPresent(tx.project, merge))) await mergeInControlFiles(tx, `${merge}^1`, merge);
    else {
      const look = `git diff ${merge.slice(0, 12)}^! -- '*.md'`;
      tx.call.warn(
        `A rebase dropped a landing along with its work, so its changes to the three files were left out too. To see them: ${look}`,
      );
      continue;
    }
    restored += `${merge}\n`;
    tx.put(list, restored);
  }
  // The branch does not hold these archives.
  tx.committedArchives.clear();
}
