/** Publishes a phase's verified branch for a pull request, in place of landing it. */

import { withoutAttempt } from '../../../core/store/state.js';
import { transact } from '../../../core/transact.js';
import { readProject } from '../../../core/view.js';
import { settleRecord } from '../../../files/audit-log/seal-record.js';
import { AGAIN, advice, calling } from '../../../model/advice.js';
import type { AttemptRecord } from '../../../model/audit/record.js';
import { Refusal } from '../../../model/refusal.js';
import type { Claim } from '../../../work/attempt/claims.js';
import { sameCode } from '../../../work/attempt/review/gate.js';
import type { Waiting } from '../../../work/landing/completion.js';
import type { Candidate } from '../../../work/landing/landing.js';
import { saveWork } from '../../../work/workspace/saving/save-work.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { claimFor, hasBranchMoved, pushWithBranch } from '../claims/publish.js';
import type { Remote } from '../remote/connection.js';
import { resetLocalBase } from './local-commits.js';
import { commitRecordFile } from './record-file.js';

export function waitingReply(
  remote: Remote,
  { phase, branch, head, changed }: Pick<Claim, 'phase' | 'branch' | 'head' | 'changed'>,
): Waiting {
  const step =
    changed.length > 0 || remote.forge
      ? `Open a pull request into ${remote.base}; once it is merged, the phase is completed, and phaseline sync brings that here.`
      : 'It has no changes, so it needs no pull request: phaseline sync completes the phase.';
  const next = `The verified branch ${branch} is on "${remote.name}". ${step}`;
  return { phase_id: phase, status: 'waiting', branch, commit: head, next };
}

/** Pushes verified work for a pull request, and frees its workspace. Overtaken when the claim or the base has changed. */
export async function publishBranch(
  remote: Remote,
  work: Candidate,
  entry: AttemptRecord,
): Promise<Waiting | 'overtaken'> {
  const { project } = remote;
  const { attempt } = work;
  // Commits of the control files would make this pull request conflict with the next.
  if (await resetLocalBase(remote)) return 'overtaken';
  // The forge decides how the branch is merged.
  const published = settleRecord({ ...entry, saved_ref: undefined });
  // Without changes there is nothing to merge, unless the forge is to open a pull request for the record alone.
  const hasPullRequest = work.files.length > 0 || remote.forge !== undefined;
  const claim = {
    ...(await claimFor(remote, await readProject(project, remote.call), attempt)),
    stage: 'published',
    head: hasPullRequest ? await commitRecordFile(remote, work, published) : work.commit,
    entry: published,
  } as const;
  const result = await pushWithBranch(remote, claim);
  if (result.outcome !== 'pushed') {
    if (result.outcome === 'raced' && !hasBranchMoved(result)) return 'overtaken';
    const hint = advice`If someone else pushed to ${claim.branch} there, merge or rename their branch; then ${AGAIN}.`;
    throw new Refusal(
      result.outcome === 'raced' ? 'BRANCH_EXISTS' : 'GIT_FAILED',
      `The remote did not take the branch ${claim.branch}: ${result.output}`,
      hint,
    );
  }
  return transact(project, remote.call, async (tx) => {
    const shelf = await saveWork(tx, attempt, `Uncommitted work of phase ${claim.phase}`);
    if (shelf.snapshot !== claim.head && !(await sameCode(project, shelf.snapshot, claim.head ?? ''))) {
      throw new Refusal(
        'DIRTY_TREE',
        'The workspace changed while its branch was pushed.',
        advice`${calling('complete_phase')} again to verify and publish those changes too.`,
      );
    }
    // No commit point is named: the remote has the work already.
    await workspaceFor(tx.project, attempt).vacate(tx, shelf, [], false);
    tx.state = withoutAttempt(tx.state, claim.phase);
    return waitingReply(remote, remote.claimOn(claim.phase) ?? claim);
  });
}
