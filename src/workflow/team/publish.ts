import { branchRef } from '../../git/checkout.js';
import { isAncestor } from '../../git/commits.js';
import type { PushResult } from '../../git/remote.js';
import { Refusal } from '../../plan/refusal.js';
import type { Attempt } from '../../store/state.js';
import { changedFiles } from '../attempt/workspace.js';
import type { Call } from '../call/call.js';
import { now } from '../project/project.js';
import type { View } from '../project/view.js';
import { holderOf, type KnownClaim, type UnsignedClaim } from './claim.js';
import type { Remote } from './remote.js';

const MOST_FILES = 2000;

/** What a local attempt's claim should say. Parked work that was never committed stays on this machine. */
export async function claimFor(remote: Remote, view: Pick<View, 'plan'>, attempt: Attempt): Promise<UnsignedClaim> {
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
    changed: (await changedFiles(project, attempt)).slice(0, MOST_FILES),
    head: attempt.parked_work?.parent ?? (await project.checkout.tipOf(branch)),
    pushed: held?.pushed,
  };
}

/**
 * Pushes a claim together with its branch. The branch is replaced only if it is as this claim last left it. If the
 * claim has none yet and the name is taken by other work, the branch gets another name there.
 */
export async function pushWithBranch(remote: Remote, call: Call, claim: UnsignedClaim): Promise<PushResult> {
  const { phase, head, pushed } = claim;
  const push = async (branch: string, expect?: string): Promise<PushResult> => {
    const also = head === pushed ? [] : [{ ref: branchRef(branch), to: head, expect }];
    return remote.swapClaim(phase, await remote.sign({ ...claim, branch, pushed: head }), also);
  };
  let result = await push(claim.branch, pushed);
  // The branch was deleted there, or someone pushed it by hand.
  if (pushed && isAboutBranch(result)) result = await push(claim.branch);
  if (pushed || !isAboutBranch(result)) return result;
  const other = `${claim.branch}-${head?.slice(0, 7)}`;
  result = await push(other);
  if (result.outcome === 'pushed')
    call.warn(`"${remote.name}" has a branch ${claim.branch} with other work, so this one is ${other} there.`);
  return result;
}

/** Whether a push failed because a branch, rather than a claim, was not where we thought. */
export function isAboutBranch(result: PushResult): boolean {
  return result.outcome === 'raced' && result.refs.some((ref) => ref.startsWith('refs/heads/'));
}

/** Publishes an attempt's commits and state, claiming the phase if it began before team mode was on. */
export async function publishAttempt(remote: Remote, call: Call, view: View, attempt: Attempt): Promise<boolean> {
  const { id } = attempt.phase;
  const rival = remote.claimOn(id);
  const [landing, { tip }] = [attempt.team?.pushing?.commit, remote.seen];
  if (landing && tip && (await isAncestor(remote.project.checkout, landing, tip))) {
    call.warn(`Phase "${id}" has already landed on "${remote.name}". complete_phase clears its workspace.`);
    return false;
  }
  if (attempt.team?.lost || (!remote.ownClaimOn(id) && (rival || attempt.team))) {
    call.warn(
      `Phase "${id}" was taken over by ${rival ? holderOf(rival) : 'another clone'}, so this work cannot land from here. fail_phase saves it and clears the workspace.`,
    );
    if (!attempt.team) await remote.project.annotate(call, attempt, { team: { lost: rival && holderOf(rival) } });
    return false;
  }
  const claim = await claimFor(remote, view, attempt);
  let result = await pushWithBranch(remote, call, claim);
  if (result.outcome !== 'pushed' && claim.head !== claim.pushed) {
    const { output } = result;
    result = await remote.swapClaim(id, await remote.sign(claim));
    if (result.outcome === 'pushed')
      call.warn(
        `The remote did not take the branch ${claim.branch} (${output}). The work is published with the claim, so it can be resumed elsewhere.`,
      );
  }
  if (result.outcome === 'pushed' && !attempt.team) await remote.project.annotate(call, attempt, { team: {} });
  return result.outcome === 'pushed';
}

/** Removes the branch of a claim that is over, unless someone has pushed to it since. */
export async function dropBranch(remote: Remote, { branch, pushed }: KnownClaim): Promise<void> {
  if (pushed) await remote.push([{ ref: branchRef(branch), expect: pushed }]).catch(() => {});
}

/** For network work after a local change that stands whatever the remote says: its failure is only a warning. */
export async function ifReachable<T>(call: Call, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    call.warn(`Done here, but not published (${error.code}); phaseline sync does that later. ${error.message}`);
    return undefined;
  }
}

/** Publishes what `commit_phase` made. The commit stands whether or not that works. */
export async function publishCommits(remote: Remote, call: Call, view: View, attempt: Attempt): Promise<boolean> {
  const publish = async (): Promise<boolean> => {
    await remote.fetch();
    return publishAttempt(remote, call, view, attempt);
  };
  return (await ifReachable(call, () => remote.talk(publish))) ?? false;
}
