import { parentsOf } from '../../git/commits.js';
import type { Landing } from '../../history/history.js';
import { recordsNewestFirst } from '../../store/archives.js';
import type { Transaction } from '../project/transaction.js';
import { rewindConflict } from './rewind-guards.js';

/**
 * Whether the landing's commit is the phase's work, which is so for every merge of phaseline's. A pull request may have
 * changed nothing, or have been rebased onto the base, and then undoing that one commit would undo the wrong thing.
 */
export async function holdsWork(tx: Transaction, { phase, commit }: Landing): Promise<boolean> {
  const { checkout, layout } = tx.project;
  for (const entry of recordsNewestFirst(layout, tx.log?.records ?? [])) {
    if (entry.type !== 'attempt' || entry.phase !== phase || entry.merged_as !== commit) continue;
    if (entry.files.length === 0) return false;
    if ((await parentsOf(checkout, commit)).length > 1) return true;
    const args = [
      'rev-list',
      '--cherry-mark',
      '--right-only',
      '--end-of-options',
      `${commit}^1...${entry.commit}`,
      '--',
    ];
    const { code, stdout } = await checkout.try(args);
    if (code === 0 && entry.commit !== commit && !stdout.includes('=')) return true;
    throw rewindConflict(
      `Phase "${phase}" was merged by a pull request, and commit ${commit.slice(0, 12)} may hold only part of it.`,
      'Undo its commits with git revert, and set it to pending in PLAN.md.',
      { phase_id: phase },
    );
  }
  return true;
}
