import { mergedWork } from '../../attempt/landed-work.js';
import type { Transaction } from '../../engine/transaction.js';
import { parentsOf } from '../../git/commits.js';
import type { TurnLanding } from '../../history/turn.js';
import { recordsNewestFirst } from '../../store/archives.js';
import { rewindConflict } from './rewind-guards.js';

/**
 * Whether the landing's commit is the phase's work, which is so for every merge of phaseline's. A pull request may have
 * changed nothing, or have been rebased onto the base, and then undoing that one commit would undo the wrong thing.
 */
export async function holdsWork(tx: Transaction, { phase, commit }: TurnLanding): Promise<boolean> {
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
    throw inPart({ phase, commit });
  }
  return true;
}

function inPart({ phase, commit }: TurnLanding): Error {
  return rewindConflict(
    `Phase "${phase}" was merged by a pull request, and commit ${commit.slice(0, 12)} may hold only part of it.`,
    'Undo its commits with git revert, and set it to pending in PLAN.md.',
    { phase_id: phase },
  );
}

/** Of a pull request that was rebased, the commit that brought its record file holds none of the work. */
export async function requireWhole({ project, log }: Transaction, landing: TurnLanding, tip: string): Promise<void> {
  for (const entry of recordsNewestFirst(project.layout, log?.records ?? [])) {
    const merged = entry.type === 'attempt' && entry.phase === landing.phase && (await mergedWork(project, tip, entry));
    if (merged && merged.carrier === landing.commit && !merged.isWhole) throw inPart(landing);
  }
}
