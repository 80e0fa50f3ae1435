/** The remote versions of `Publisher` and `DirectRemote`: how phases, reverts and rewinds reach a shared base. */
import { setTimeout as sleep } from 'node:timers/promises';
import { claimsElsewhere } from '../attempt/elsewhere.js';
import { unsafeCommitsRefusal } from '../attempt/own-commits.js';
import { requireNotTakenOver } from '../attempt/running.js';
import { isIgnoredControlFile } from '../engine/local-files.js';
import { preview, transact } from '../engine/transact.js';
import { readProject } from '../engine/view.js';
import { settleRecord } from '../files/audit/record.js';
import { branchRef } from '../git/checkout.js';
import { availableNow, describeLanding } from '../landing/completion.js';
import type { Batch } from '../landing/landing.js';
import type { LandingCommit } from '../landing/merge-commit.js';
import { buildLandings } from '../landing/merge-commit.js';
import type { Publisher } from '../landing/publisher.js';
import { attemptOf } from '../store/state.js';
import { catchUp } from './catch-up.js';
import { openPullRequest } from './follow.js';
import { requireBasePushed } from './outgoing.js';
import { publishBranch, waitingReply } from './pull-request.js';
import { fetchDenials } from './questions.js';
import type { Remote } from './remote.js';
import { releaseClaims } from './settle.js';
import { endClaims, ifReachable, publishAttempt } from './share.js';
import { takeLease } from './turn.js';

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
