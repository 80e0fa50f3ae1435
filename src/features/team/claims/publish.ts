/** Pushes an attempt's claim and branch to the remote, and removes them. */

import { now } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { advice, toolNamed } from '../../../model/advice.js';
import { Refusal } from '../../../model/refusal.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { isAncestor } from '../../../platform/git/commits.js';
import type { PushResult, RefPush } from '../../../platform/git/remote.js';
import type { ClaimFields, CommittedClaim } from '../../../work/attempt/claims.js';
import { holderOf } from '../../../work/attempt/claims-elsewhere.js';
import { changedFiles } from '../../../work/workspace/changed-files.js';
import { refusalToPush } from '../local-base/unpushed-commits.js';
import type { Remote } from '../remote/connection.js';

const MOST_FILES = 2000;

/** What a local attempt's claim should say. Parked work that was never committed stays on this machine. */
export async function claimFor(remote: Remote, view: View, attempt: Attempt): Promise<ClaimFields> {
  const { project } = remote;
  const { phase, stage, executor, number, branch, started_at } = attempt;
  const held = remote.claimOn(phase.id);
  return {
    phase: phase.id,
    stage,
    executor,
    attempt: number,
    branch: held?.pushed ? held.branch : branch,
    started_at,
    active_at: now(),
    file_scope: [...(view.plan.byId.get(phase.id)?.file_scope ?? [])],
    changed: (await changedFiles(project, view, attempt)).slice(0, MOST_FILES),
    head: attempt.parked_work?.parent ?? (await project.checkout.tipOf(branch)),
    pushed: held?.pushed,
    offered: held?.offered,
    pull_request: held?.pull_request,
  };
}

/**
 * Pushes a claim together with its branch. The branch is replaced only if it is as this claim last left it. If the
 * claim has none yet and the name is taken by other work, the branch gets another name there.
 */
export async function pushWithBranch(remote: Remote, claim: ClaimFields): Promise<PushResult> {
  const { phase, head, pushed } = claim;
  if (claim.offered && claim.stage !== 'published') return remote.swapClaim(phase, await remote.commitClaim(claim));
  const push = async (branch: string, expect?: string): Promise<PushResult> => {
    const also = head === pushed ? [] : [{ ref: branchRef(branch), to: head, expect }];
    return remote.swapClaim(phase, await remote.commitClaim({ ...claim, branch, pushed: head }), also);
  };
  let result = await push(claim.branch, pushed);
  // The branch was deleted there, or someone pushed it by hand.
  if (pushed && hasBranchMoved(result)) result = await push(claim.branch);
  if (pushed || !hasBranchMoved(result)) return result;
  const other = `${claim.branch}-${head?.slice(0, 7)}`;
  result = await push(other);
  if (result.outcome === 'pushed')
    remote.call.warn(`"${remote.name}" has a branch ${claim.branch} with other work, so this one is ${other} there.`);
  return result;
}

/** Whether a push failed because a branch, rather than a claim, had moved. */
export function hasBranchMoved(result: PushResult): boolean {
  return result.outcome === 'raced' && result.refs.some((ref) => ref.startsWith('refs/heads/'));
}

/** Publishes an attempt's commits and state, claiming the phase if it began before team mode was on. */
export async function publishAttempt(remote: Remote, view: View, attempt: Attempt): Promise<boolean> {
  const { id } = attempt.phase;
  const rival = remote.claimOn(id);
  const [landing, { tip }] = [attempt.team?.pushing?.commit, remote.fetched];
  if (landing && tip && (await isAncestor(remote.project.checkout, landing, tip))) {
    remote.call.warn(
      advice`Phase "${id}" has already landed on "${remote.name}". ${toolNamed('complete_phase')} clears its workspace.`,
    );
    return false;
  }
  if (attempt.team?.lost || (!remote.ownClaimOn(id) && (rival || attempt.team))) {
    remote.call.warn(
      advice`Phase "${id}" was taken over by ${rival ? holderOf(rival) : 'another clone'}, so this work cannot land from here. ${toolNamed('fail_phase')} saves it and clears the workspace.`,
    );
    if (!attempt.team)
      await remote.project.updateAttempt(remote.call, attempt, { team: { lost: rival && holderOf(rival) } });
    return false;
  }
  const whole = await claimFor(remote, view, attempt);
  const refusal = whole.head && whole.head !== rival?.head && (await refusalToPush(remote, attempt, whole.head));
  if (refusal) remote.call.warn(advice`The work was not published. ${refusal.words.message} ${refusal.words.hint}`);
  // The claim then keeps the work that was published before.
  const claim = refusal ? { ...whole, head: rival?.head, changed: rival?.changed ?? [] } : whole;
  let result = await pushWithBranch(remote, claim);
  if (result.outcome !== 'pushed' && claim.head !== claim.pushed) {
    const { output } = result;
    result = await remote.swapClaim(id, await remote.commitClaim(claim));
    if (result.outcome === 'pushed')
      remote.call.warn(
        `The remote did not take the branch ${claim.branch} (${output}). The work is published with the claim, so it can be resumed elsewhere.`,
      );
  }
  if (result.outcome === 'pushed' && !attempt.team)
    await remote.project.updateAttempt(remote.call, attempt, { team: {} });
  return result.outcome === 'pushed' && !refusal;
}

/**
 * Gives up claims or replaces one, together with `also`. A branch that `next` does not keep goes in the same push, since
 * only the claim knows of it. It stays if someone has pushed to it since, or if the remote forbids deleting it.
 */
export async function endClaims(
  remote: Remote,
  claims: readonly CommittedClaim[],
  next: CommittedClaim | undefined,
  also: readonly RefPush[] = [],
): Promise<PushResult> {
  const ids = claims.map(({ phase }) => phase);
  const branches = claims.flatMap(({ branch, pushed }) =>
    pushed && !next?.pushed ? { ref: branchRef(branch), expect: pushed } : [],
  );
  if (branches.length > 0) {
    const result = await remote.swapClaim(ids, next, [...also, ...branches]);
    if (result.outcome === 'pushed') return result;
    if (result.outcome === 'raced' && result.refs.includes(branchRef(remote.base))) return result;
  }
  return remote.swapClaim(ids, next, also);
}

/** For network work after a local change that stands whatever the remote says: its failure is only a warning. */
export async function ifReachable<T>(remote: Remote, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    remote.call.warn(`Done here, but not published (${error.code}); phaseline sync does that later. ${error.message}`);
    return undefined;
  }
}
