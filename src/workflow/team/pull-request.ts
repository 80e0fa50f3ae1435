import { settleRecord } from '../../files/audit/record.js';
import { isAncestor, mergeBase, mergeTrees, parentsOf } from '../../git/commits.js';
import type { AttemptEntry } from '../../plan/audit-record.js';
import { isFinished } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';
import { attemptOf, withoutAttempt } from '../../store/state.js';
import { sameCode } from '../attempt/review.js';
import { shelve, vacate } from '../attempt/shelve.js';
import type { Work } from '../attempt/work.js';
import type { Call } from '../call/call.js';
import { transact } from '../project/transact.js';
import { readProject } from '../project/view.js';
import type { Claim, KnownClaim } from './claim.js';
import { claimFor, isAboutBranch, pushWithBranch } from './publish.js';
import { recordEnding } from './record.js';
import type { Remote } from './remote.js';
import { endingOf } from './settle.js';

export type Waiting = { phase_id: string; status: 'waiting'; branch: string; commit?: string; next: string };

export function waitingReply(
  remote: Remote,
  { phase, branch, head }: Pick<Claim, 'phase' | 'branch' | 'head'>,
): Waiting {
  const next = `The verified branch ${branch} is on "${remote.name}". Open a pull request into ${remote.base}; once it is merged, phaseline sync completes the phase.`;
  return { phase_id: phase, status: 'waiting', branch, commit: head, next };
}

/** Pushes verified work for a pull request, and frees its workspace. Undefined when the claim changed meanwhile. */
export async function publishForReview(
  remote: Remote,
  call: Call,
  work: Work,
  entry: AttemptEntry,
): Promise<Waiting | undefined> {
  const { project } = remote;
  const { attempt } = work;
  const claim = {
    ...(await claimFor(remote, await readProject(project, call), attempt)),
    stage: 'published',
    entry: settleRecord(entry),
  } as const;
  const result = await pushWithBranch(remote, call, claim);
  if (result.outcome !== 'pushed') {
    if (result.outcome === 'raced' && !isAboutBranch(result)) return undefined;
    const hint = `If someone else pushed to ${claim.branch} there, merge or rename their branch; then call again.`;
    throw new Refusal(
      result.outcome === 'raced' ? 'BRANCH_EXISTS' : 'GIT_FAILED',
      `The remote did not take the branch ${claim.branch}: ${result.output}`,
      hint,
    );
  }
  return transact(project, call, async (tx) => {
    const shelf = await shelve(tx, attempt, `Uncommitted work of phase ${claim.phase}`);
    if (shelf.snapshot !== claim.head && !(await sameCode(project, shelf.snapshot, claim.head ?? ''))) {
      throw new Refusal(
        'DIRTY_TREE',
        'The workspace changed while its branch was pushed.',
        'Call complete_phase again to verify and publish those changes too.',
      );
    }
    // Nothing is at stake in the order of these steps, since the remote has the work.
    tx.steps.push({ do: 'setRefs', updates: [], reason: 'publish' });
    vacate(tx, attempt, shelf, [], false);
    tx.state = withoutAttempt(tx.state, claim.phase);
    return waitingReply(remote, remote.claimOn(claim.phase) ?? claim);
  });
}

/** The first commit of the base that holds the work, however it got there: by merge, squash or rebase. */
async function firstHolding(
  remote: Remote,
  tip: string,
  head: string,
  files: readonly string[],
): Promise<string | undefined> {
  const { checkout, layout } = remote.project;
  const merged = await isAncestor(checkout, head, tip);
  const paths = merged ? [] : files.slice(0, 100).map((path) => `:(literal)${layout.prefix}${path}`);
  const listed = await checkout.git(['rev-list', '--first-parent', '--reverse', tip, '--not', head, '--', ...paths]);
  const commits = listed.split('\n').filter(Boolean);
  if (merged && (!commits[0] || (await parentsOf(checkout, commits[0]))[0] === head)) return head;
  for (const commit of commits.slice(0, 200)) {
    const { tree, conflicts } = await mergeTrees(checkout, commit, head);
    if (conflicts.every(layout.controlTest()) && (await sameCode(remote.project, commit, tree))) return commit;
  }
  return merged ? head : undefined;
}

async function mergedAs(remote: Remote, claim: KnownClaim): Promise<string | undefined> {
  const { tip } = remote.seen;
  if (!tip || !claim.head) return undefined;
  // Every clone must name the same commit, since each may write the entry.
  if (claim.changed.length === 0) return mergeBase(remote.project.checkout, claim.head, tip);
  const merged = await firstHolding(remote, tip, claim.head, claim.changed);
  if (merged || (await isAncestor(remote.project.checkout, tip, claim.head))) return merged;
  // Reviewers may have added commits to the branch before it was squashed.
  const amended = await remote.fetchBranch(claim.branch);
  return amended && amended !== claim.head ? firstHolding(remote, tip, amended, claim.changed) : undefined;
}

/** Completes the phases whose pull requests have been merged, and gives their ids. */
export async function completeMerged(remote: Remote, call: Call): Promise<string[]> {
  const { project } = remote;
  const completed: string[] = [];
  for (const claim of remote.seen.claims.filter(({ stage }) => stage === 'published')) {
    const view = await readProject(project, call);
    const waiting = attemptOf(view.state, claim.phase) ? undefined : view.plan.byId.get(claim.phase);
    // An open phase whose entry is in the log was completed, and then rewound or reopened.
    if (!waiting || isFinished(waiting) || endingOf(remote, view, claim)) continue;
    const merged_as = await mergedAs(remote, claim).catch((error: unknown) => {
      // Work that shares no history with the base must not stop every other phase.
      if (!(error instanceof Refusal && error.code === 'GIT_FAILED')) throw error;
      call.warn(`Whether phase "${claim.phase}" is merged could not be told: ${error.message}`);
      return undefined;
    });
    if (!merged_as || !claim.entry) continue;
    await recordEnding(remote, call, { ...claim.entry, merged_as });
    completed.push(claim.phase);
  }
  return completed;
}
