// Ends an attempt that will not land: saves its work to a ref, says how to get that back, and clears its workspace.
import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import { readCommits } from '../git/log.js';
import { advice, toolNamed } from '../plan/advice.js';
import { some } from '../plan/names.js';
import type { Attempt } from '../store/state.js';
import type { SavedWork } from '../workspace/workspace.js';
import { isGuarded } from './own-commits.js';

export type SavedCommit = { commit: string; subject: string; author: string; by_commit_phase: boolean };

/** What left the workspace with an attempt. */
export type SavedListing = { commits: SavedCommit[]; files: string[]; get_back?: string };

/** An attempt's own commits, newest first. Merges only bring in what is listed anyway, or what the base has. */
export async function attemptCommits(
  project: Project,
  attempt: Attempt,
  saved: Pick<SavedWork, 'baseTip'> & Partial<SavedWork>,
): Promise<SavedCommit[]> {
  const tips = [saved.tip, saved.head].flatMap((tip) => (tip && tip !== saved.baseTip ? tip : []));
  if (tips.length === 0) return [];
  const walk = { revisions: [...tips, `^${saved.baseTip}`], topoOrder: true };
  const commits = await readCommits(project.checkout, walk, 'Phaseline-Work');
  // A stored attempt's commits may lack the trailer. Those that the file guards have seen are ours too.
  const guarded = new Set<string>();
  return commits.flatMap(({ commit, parents, author, subject, trailer }) => {
    const wasGuarded = guarded.has(commit) || isGuarded(project, attempt, commit);
    if (wasGuarded) guarded.add(parents[0] ?? '');
    // A pull request's last commit holds no work, and whoever got it back would mark the phase completed.
    const isRecord = !trailer && subject.toLowerCase().endsWith(`record phase ${attempt.phase.id}`.toLowerCase());
    return parents.length > 1 || isRecord
      ? []
      : { commit, subject, author, by_commit_phase: wasGuarded || Boolean(trailer) };
  });
}

/** Lists what goes to `ref`, and warns of commits that a person may have made in the root, unaware of the phase. */
export async function describeSavedWork(
  tx: Transaction,
  attempt: Attempt,
  saved: SavedWork,
  ref: string,
): Promise<SavedListing> {
  const { files } = saved;
  const commits = await attemptCommits(tx.project, attempt, saved);
  const others = commits.filter(({ by_commit_phase }) => !by_commit_phase);
  if (saved.root && others.length > 0) {
    const named = some(others.map(({ commit, subject, author }) => `${commit.slice(0, 12)} "${subject}" by ${author}`));
    tx.warnings.push(
      advice`Commits that ${toolNamed('commit_phase')} did not make left the root with the phase: ${named}. They are in ${ref}. To get one back, run: git cherry-pick <commit>`,
    );
  }
  const ways = [
    ...(commits.length > 0 ? ['a commit: git cherry-pick <commit>'] : []),
    ...(files.length > 0 ? [`a file: git restore --source ${ref} -- <file>`] : []),
  ];
  return { commits, files, ...(ways.length > 0 && { get_back: `To get back ${ways.join('; ')}` }) };
}
