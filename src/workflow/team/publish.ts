import { branchRef } from '../../git/checkout.js';
import type { PushResult } from '../../git/remote.js';
import { Refusal } from '../../plan/refusal.js';
import { type Attempt, attemptOf } from '../../store/state.js';
import { changedFiles } from '../attempt/workspace.js';
import type { Call } from '../call/call.js';
import { now } from '../project/project.js';
import type { View } from '../project/view.js';
import { type Claim, holderOf, type KnownClaim } from './claim.js';
import type { Remote } from './remote.js';

const MOST_FILES = 2000;

/** What a local attempt's claim should say. Parked work that was never committed stays on this machine. */
export async function claimFor(
  remote: Remote,
  view: Pick<View, 'plan'>,
  attempt: Attempt,
): Promise<Omit<Claim, 'project' | 'machine' | 'clone'>> {
  const { project } = remote;
  const { phase, stage, executor, number, branch, started_at } = attempt;
  return {
    phase: phase.id,
    stage,
    executor,
    attempt: number,
    branch,
    started_at,
    active_at: now(),
    file_scope: [...(view.plan.byId.get(phase.id)?.file_scope ?? [])],
    changed: (await changedFiles(project, attempt)).slice(0, MOST_FILES),
    head: attempt.parked_work?.parent ?? (await project.checkout.tipOf(branch)),
    pushed: remote.claimOn(phase.id)?.pushed,
  };
}

/** Pushes a claim together with its branch. The branch is replaced only if it is as this claim last left it. */
export async function pushWithBranch(
  remote: Remote,
  claim: Omit<Claim, 'project' | 'machine' | 'clone'>,
): Promise<PushResult> {
  const branch =
    claim.head === claim.pushed ? [] : [{ ref: branchRef(claim.branch), to: claim.head, expect: claim.pushed ?? '' }];
  return remote.swapClaim(claim.phase, await remote.sign({ ...claim, pushed: claim.head }), branch);
}

/** Publishes an attempt's commits and state, claiming the phase if it began before team mode was on. */
export async function publishAttempt(remote: Remote, call: Call, view: View, attempt: Attempt): Promise<boolean> {
  const { id } = attempt.phase;
  const rival = remote.claimOn(id);
  if (attempt.team?.lost || (!remote.ownClaimOn(id) && (rival || attempt.team))) {
    call.warn(
      `Phase "${id}" was taken over by ${rival ? holderOf(rival) : 'another clone'}, so this work cannot land from here. fail_phase saves it and clears the workspace.`,
    );
    if (!attempt.team) await remote.project.annotate(call, attempt, { team: { lost: rival && holderOf(rival) } });
    return false;
  }
  const claim = await claimFor(remote, view, attempt);
  let result = await pushWithBranch(remote, claim);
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

function isOutdated(claim: KnownClaim | undefined, view: View, attempt: Attempt, head: string | undefined): boolean {
  const scope = view.plan.byId.get(attempt.phase.id)?.file_scope ?? [];
  return (
    claim?.stage !== attempt.stage ||
    claim.file_scope.join('\0') !== scope.join('\0') ||
    (claim.head !== undefined && claim.head !== head) ||
    (claim.head === undefined && head !== attempt.controls_from)
  );
}

/** Makes this clone's claims say what is true here. With `recorded`, the remote's base has all our finished attempts. */
export async function settleClaims(remote: Remote, call: Call, view: View, recorded: boolean): Promise<void> {
  for (const attempt of view.state.attempts) {
    const head = attempt.parked_work?.parent ?? (await remote.project.checkout.tipOf(attempt.branch));
    if (isOutdated(remote.ownClaimOn(attempt.phase.id), view, attempt, head))
      await publishAttempt(remote, call, view, attempt);
  }
  for (const claim of remote.seen.claims) {
    const status = view.plan.byId.get(claim.phase)?.status;
    const over =
      claim.stage === 'published'
        ? recorded && (status === 'completed' || status === 'skipped')
        : remote.ownClaimOn(claim.phase) && !attemptOf(view.state, claim.phase);
    if (over && (await remote.swapClaim(claim.phase, undefined)).outcome === 'pushed') await dropBranch(remote, claim);
  }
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
