/** The remote versions of `Publisher` and `DirectRemote`: how phases, reverts and rewinds reach a shared base. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { attemptOf } from '../../../core/store/state.js';
import { preview, transact } from '../../../core/transact.js';
import { readProject } from '../../../core/view.js';
import { settleRecord } from '../../../files/audit-log/seal-record.js';
import { composeMessage } from '../../../files/commit-message.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { commitTree } from '../../../platform/git/commit-tree.js';
import { claimsElsewhere } from '../../../work/attempt/claims-elsewhere.js';
import { unsafeCommitsRefusal } from '../../../work/attempt/commit/branch-guards.js';
import { requireNotTakenOver } from '../../../work/attempt/running.js';
import { availableNow, describeLanding } from '../../../work/landing/completion.js';
import type { DirectCandidate, DirectRemote } from '../../../work/landing/direct/change.js';
import type { Batch } from '../../../work/landing/landing.js';
import { buildLandings, type LandingCommit, type Publisher } from '../../../work/landing/publish.js';
import { isIgnoredControlFile } from '../../../work/records/kept-out-of-git.js';
import { endClaims, ifReachable, publishAttempt } from '../claims/publish.js';
import { releaseClaims } from '../claims/release.js';
import { requireBasePushed } from '../local-base/unpushed-commits.js';
import { publishBranch, waitingReply } from '../protected-base/publish-branch.js';
import { openPullRequest } from '../protected-base/pull-requests.js';
import { withRevertRecorded } from '../protected-base/record-file.js';
import { Remote } from '../remote/connection.js';
import { fetchDenials } from '../remote/questions.js';
import { catchUp, pull } from './catch-up.js';
import { takeLease } from './lease.js';

type Landings = readonly [LandingCommit, ...LandingCommit[]];
type Published = Awaited<ReturnType<Publisher['publish']>>;

/** Works the landings out without carrying them out, so that the project's lock is free while the remote is asked. */
async function previewLandings(remote: Remote, batch: Batch): Promise<Landings | undefined> {
  const { project, call } = remote;
  for (const { attempt } of batch)
    if (!attempt.team) await publishAttempt(remote, await readProject(project, call), attempt);
  requireNotTakenOver(attemptOf(project.state.read(), batch[0].phase.id));
  if (!batch.every(({ phase }) => remote.ownClaimOn(phase.id))) return undefined;
  // Hand edits are logged for real first, or the preview and the landing would each log them.
  await transact(project, call, async () => ({}));
  return preview(project, call, (tx) => buildLandings(tx, batch));
}

/** Noted before the push, so that any later call which finds the landing on the remote can end the attempt. */
async function notePushing(
  { project, call }: Remote,
  { work, commit, entry }: LandingCommit,
  place: number,
): Promise<void> {
  const { attempt, files, submodules } = work;
  const local = (await isIgnoredControlFile(project, commit, 'log')) ? settleRecord(entry) : undefined;
  const pushing = { commit, verified: work.commit, files: files.length, submodules, saved_ref: entry.saved_ref, place };
  await project.updateAttempt(call, attempt, { team: { entry: local, pushing } });
}

/**
 * Lands on the remote first, by a plain push that also gives the claims up, so that a phase that was taken over cannot
 * land. The local base then follows. Where the base may not be pushed, the branch is published instead.
 */
async function pushLandings(remote: Remote, landings: Landings): Promise<Published> {
  const { project, call } = remote;
  const [{ work, commit, entry }] = landings;
  const tip = landings.at(-1)?.commit;
  for (const [place, built] of landings.entries()) await notePushing(remote, built, place);
  call.progress(`Pushing to ${remote.name}`);
  const claims = landings.flatMap((built) => remote.ownClaimOn(built.work.phase.id) ?? []);
  const result = await endClaims(remote, claims, undefined, [{ ref: branchRef(remote.base), to: tip }]);
  // A random pause, so that two clones which collided do not collide again.
  if (result.outcome === 'raced') return sleep(Math.random() * 150, 'overtaken' as const);
  if (result.outcome !== 'pushed') {
    if (landings.length > 1) return 'one by one';
    call.warn(`"${remote.name}" does not accept pushes to ${remote.base}: ${result.output}`);
    return publishBranch(remote, work, entry);
  }
  remote.remember({ tip });
  await catchUp(remote);
  const view = await readProject(project, call);
  await ifReachable(remote, () => releaseClaims(remote, view));
  return { ...describeLanding(work.phase.id, commit, work.files.length), available: await availableNow(project, view) };
}

/** Lands on the remote's base, or under `land: push` publishes each phase's branch for a pull request. */
export function remotePublisher(remote: Remote, byPullRequest: boolean): Publisher {
  async function publish(batch: Batch): Promise<Published> {
    await requireBasePushed(remote);
    // Even phaseline's own commits may hold what a hook added, or an earlier version of a file.
    for (const { attempt, baseTip, commit } of batch) {
      const refusal = await unsafeCommitsRefusal(remote.project, attempt, { baseTip, head: commit });
      if (refusal && batch.length > 1) return 'one by one';
      if (refusal) throw refusal;
    }
    await fetchDenials(remote);
    const landings = await previewLandings(remote, batch);
    if (!landings) return 'overtaken';
    return byPullRequest ? publishBranch(remote, landings[0].work, landings[0].entry) : pushLandings(remote, landings);
  }

  return {
    takesBatches: !byPullRequest,
    takeLease: byPullRequest ? undefined : (keepWaiting) => takeLease(remote, keepWaiting),
    requireUsableBase: () => remote.withLock(() => requireBasePushed(remote)),
    waiting(view, id) {
      if (attemptOf(view.state, id)) return undefined;
      const claim = claimsElsewhere(remote.project, view).find(({ phase }) => phase === id);
      // A repeated call makes up for one that died between its push and opening the pull request.
      return claim?.stage === 'published' ? openPullRequest(remote, waitingReply(remote, claim)) : undefined;
    },
    async publish(_landing, batch) {
      const published = await remote.withLock(() => publish(batch));
      const isWaiting = typeof published === 'object' && published.status === 'waiting';
      return isWaiting ? openPullRequest(remote, published) : published;
    },
  };
}

/** Lands on the remote first, as a phase does. The local base then follows. */
async function pushToBase(remote: Remote, commit: string): Promise<'pushed' | 'raced' | 'declined'> {
  const { outcome } = await remote.push([{ ref: branchRef(remote.base), to: commit }]);
  if (outcome !== 'pushed') return outcome;
  remote.remember({ tip: commit });
  await catchUp(remote);
  return outcome;
}

/** Gives the branch, which is named for its code, so that the same change is pushed once. */
async function pushForReview(remote: Remote, rules: Rules, candidate: DirectCandidate, built: string): Promise<string> {
  const { tip, tree, message, pullRequest } = candidate;
  const branch = `${pullRequest.branch}-${tree.slice(0, 7)}`;
  if (await remote.fetchBranch(branch)) return branch;
  const recorded = pullRequest.reopens && (await withRevertRecorded(remote, tree, pullRequest.reopens));
  const commit = recorded
    ? await commitTree(remote.project.checkout, recorded, [tip], composeMessage(message, rules.commit_style))
    : built;
  const result = await remote.push([{ ref: branchRef(branch), to: commit }]);
  if (result.outcome === 'pushed') return branch;
  const hint = 'Nothing was changed. Make the pull request with git revert, which phaseline notices once it is merged.';
  throw new Refusal('GIT_FAILED', `The remote did not take the branch ${branch}: ${result.output}`, hint);
}

/** Where a team's reverts and rewinds go. Undefined when team mode is off. */
export async function directRemoteOf(project: Project, call: Call): Promise<DirectRemote | undefined> {
  const view = await readProject(project, call);
  const { rules } = view;
  const remote = await Remote.of(project, call, view);
  if (!remote) return undefined;
  const byPullRequest = rules.land === 'push';
  return {
    name: remote.name,
    refresh: async () => void (await remote.withLock(() => pull(remote))),
    // The lease only saves checks that a push of another clone would waste.
    takeLease: async (keepWaiting) =>
      byPullRequest || rules.verify.length === 0 ? async () => {} : takeLease(remote, keepWaiting),
    publish: (candidate, build) =>
      remote.withLock(async () => {
        await requireBasePushed(remote);
        const commit = await build();
        if (!commit) return undefined;
        const outcome = byPullRequest ? 'declined' : await pushToBase(remote, commit);
        if (outcome === 'declined') return { branch: await pushForReview(remote, rules, candidate, commit) };
        return outcome === 'pushed' ? { commit } : undefined;
      }),
  };
}
