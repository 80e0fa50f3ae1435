/** How phases, reverts and rewinds reach a shared base. */

import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { attemptOf } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { preview, transact } from '../../../core/transaction.js';
import { settleRecord } from '../../../files/audit-log/seal-record.js';
import { composeMessage } from '../../../files/commit-message.js';
import { newId, slugOf } from '../../../model/names.js';
import { Refusal, refusalOf } from '../../../model/refusal.js';
import { awakeTime } from '../../../platform/awake-clock.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { commitMessageOnly, commitTree } from '../../../platform/git/commit-tree.js';
import { refsUnder } from '../../../platform/git/remote.js';
import { isAlive, processName } from '../../../platform/live-processes.js';
import { claimsElsewhere } from '../../../work/attempt/claims.js';
import { unsafeCommitsRefusal } from '../../../work/attempt/commit/unsafe-files.js';
import { requireNotTakenOver } from '../../../work/attempt/running.js';
import type { DirectCandidate, DirectRemote } from '../../../work/landing/direct/change.js';
import type { Batch } from '../../../work/landing/landing-call.js';
import type { ReleaseLease, TakeLease } from '../../../work/landing/merge-queue.js';
import {
  buildLandings,
  type LandingCommits,
  type Publisher,
  type PublishOutcome,
  replyForLanding,
} from '../../../work/landing/publish.js';
import { isIgnoredControlFile } from '../../../work/records/control-commit.js';
import { endClaims, ifReachable, publishAttempt, releaseClaims } from '../claims/publish.js';
import { requireBasePushed } from '../local-base/unpushed-commits.js';
import { withRevertRecorded } from '../protected-base/local-commits.js';
import { openPullRequest, publishBranch, waitingReply } from '../protected-base/pull-requests.js';
import { Remote } from '../remote/connection.js';
import { fetchDenials } from '../remote/questions.js';
import { catchUp, pull } from './catch-up.js';

/** The lease is a ref on the remote that lets one clone at a time check work for the shared base. */
const LEASES = 'refs/phaseline/turns/';
const FETCHED_LEASES = 'refs/phaseline/remote/turns/';
/** A holder renews its lease this often, in milliseconds. Clocks differ, so a waiter times the expiry itself. */
const RENEW_EVERY = 15_000;
const EXPIRES_AFTER = 4 * RENEW_EVERY;

function leaseCommit({ checkout }: Remote): Promise<string> {
  return commitMessageOnly(checkout, `phaseline turn\n\n${hostname()} ${processName()} ${newId()}`);
}

function holdLease(remote: Remote, ref: string, first: string): ReleaseLease {
  let held = Promise.resolve(first);
  const renew = async (expect: string): Promise<string> => {
    const to = await leaseCommit(remote);
    return (await remote.push([{ ref, to, expect }])).outcome === 'pushed' ? to : expect;
  };
  const renewing = setInterval(() => {
    held = held.then((expect) => renew(expect).catch(() => expect));
  }, RENEW_EVERY).unref();
  return async () => {
    clearInterval(renewing);
    // A lease that cannot be given back expires.
    await refusalOf(remote.push([{ ref, expect: await held }]));
  };
}

/**
 * Waits until no other clone is checking work for the base. The lease only saves checks: what keeps the base right is
 * the push's own compare-and-swap, so it may be taken from a silent holder, or done without.
 * Undefined when `keepWaiting` says to stop.
 */
async function takeLease(remote: Remote, keepWaiting: (holder: string) => boolean): ReturnType<TakeLease> {
  const name = slugOf(remote.base);
  const [ref, to] = [LEASES + name, await leaseCommit(remote)];
  let seen = { commit: '', since: 0 };
  for (let expect: string | undefined = '', races = 0, pause = 100; races < 5; pause = Math.min(pause * 1.5, 2000)) {
    const outcome = expect === undefined ? undefined : (await remote.push([{ ref, to, expect }])).outcome;
    if (outcome === 'pushed') return holdLease(remote, ref, to);
    if (outcome === 'declined') break;
    await remote.fetchAside(`+${LEASES}*:${FETCHED_LEASES}*`);
    const [lease] = await refsUnder(remote.checkout.top, FETCHED_LEASES + name);
    const [machine = '', process = ''] = lease?.body.split(' ') ?? [];
    if (lease?.commit !== seen.commit) seen = { commit: lease?.commit ?? '', since: awakeTime() };
    const isFree = !lease || isAlive(process) === false || awakeTime() - seen.since > EXPIRES_AFTER;
    expect = isFree ? seen.commit : undefined;
    races = isFree ? races + 1 : 0;
    if (isFree) continue;
    if (!keepWaiting(machine.slice(0, 100))) return undefined;
    await sleep(pause);
  }
  return async () => {};
}

/** Works a change out without carrying it out, so that the project's lock is free while the remote is asked. */
async function rehearse<T>({ project, call }: Remote, build: (tx: Transaction) => Promise<T>): Promise<T> {
  // Hand edits are logged for real first, or the preview and the catching up would each log them.
  await transact(project, call, async () => ({}));
  return preview(project, call, build);
}

/**
 * Lands on the remote first, by a plain push that also gives the claims up, so that a phase that was taken over cannot
 * land. The local base then follows. Where the base may not be pushed, the branch is published instead.
 */
async function pushLandings(remote: Remote, landings: LandingCommits): Promise<PublishOutcome> {
  const { project, call } = remote;
  const tip = landings.at(-1)?.commit;
  // Noted before the push, so that any later call which finds the landing on the remote can end the attempt.
  for (const [place, { work, commit, entry }] of landings.entries()) {
    const { attempt, files, submodules, commit: verified } = work;
    const local = (await isIgnoredControlFile(project, commit, 'log')) ? settleRecord(entry) : undefined;
    const pushing = { commit, verified, files: files.length, submodules, saved_ref: entry.saved_ref, place };
    await project.updateAttempt(call, attempt, { team: { entry: local, pushing } });
  }
  call.progress(`Pushing to ${remote.name}`);
  const claims = landings.flatMap((built) => remote.ownClaimOn(built.work.phase.id) ?? []);
  const result = await endClaims(remote, claims, undefined, [{ ref: branchRef(remote.base), to: tip }]);
  // A random pause, so that two clones which collided do not collide again.
  if (result.outcome === 'raced') return sleep(Math.random() * 150, 'overtaken' as const);
  if (result.outcome !== 'pushed') {
    if (landings.length > 1) return 'one by one';
    call.warn(`"${remote.name}" does not accept pushes to ${remote.base}: ${result.output}`);
    return publishBranch(remote, landings[0]);
  }
  remote.remember({ tip });
  await catchUp(remote);
  const view = await remote.view();
  await ifReachable(remote, () => releaseClaims(remote, view));
  return replyForLanding(project, view, landings[0]);
}

/** Lands on the remote's base, or under `land: push` publishes each phase's branch for a pull request. */
export function remotePublisher(remote: Remote): Publisher {
  const byPullRequest = remote.rules.land === 'push';
  async function publish(batch: Batch): Promise<PublishOutcome> {
    await requireBasePushed(remote);
    // Even phaseline's own commits may hold what a hook added, or an earlier version of a file.
    for (const { attempt, baseTip, commit } of batch) {
      const refusal = await unsafeCommitsRefusal(remote.project, attempt, { baseTip, head: commit });
      if (refusal && batch.length > 1) return 'one by one';
      if (refusal) throw refusal;
    }
    await fetchDenials(remote);
    for (const { attempt } of batch) if (!attempt.team) await publishAttempt(remote, await remote.view(), attempt);
    requireNotTakenOver(attemptOf(remote.project.state.read(), batch[0].phase.id));
    if (!batch.every(({ phase }) => remote.ownClaimOn(phase.id))) return 'overtaken';
    const landings = await rehearse(remote, (tx) => buildLandings(tx, batch));
    if (!landings) return 'overtaken';
    return byPullRequest ? publishBranch(remote, landings[0]) : pushLandings(remote, landings);
  }

  return {
    takesBatches: !byPullRequest,
    refresh: () => remote.withLock(() => pull(remote)),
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

/** Gives the branch, which is named for its code, so that the same change is pushed once. */
async function pushForReview(remote: Remote, candidate: DirectCandidate, built: string): Promise<string> {
  const { tip, tree, message, pullRequest } = candidate;
  const branch = `${pullRequest.branch}-${tree.slice(0, 7)}`;
  if (await remote.fetchBranch(branch)) return branch;
  const recorded = pullRequest.reopens && (await withRevertRecorded(remote, tree, pullRequest.reopens));
  const commit = recorded
    ? await commitTree(remote.project.checkout, recorded, [tip], composeMessage(message, remote.rules.commit_style))
    : built;
  const result = await remote.push([{ ref: branchRef(branch), to: commit }]);
  if (result.outcome === 'pushed') return branch;
  const hint = 'Nothing was changed. Make the pull request with git revert, which phaseline notices once it is merged.';
  throw new Refusal('GIT_FAILED', `The remote did not take the branch ${branch}: ${result.output}`, hint);
}

/** Where a team's reverts and rewinds go. Undefined when team mode is off. */
export async function directRemoteOf(project: Project, call: Call): Promise<DirectRemote | undefined> {
  const remote = await Remote.of(project, call);
  if (!remote) return undefined;
  const byPullRequest = remote.rules.land === 'push';
  return {
    name: remote.name,
    refresh: () => remote.withLock(() => pull(remote)),
    // The lease only saves checks that a push of another clone would waste.
    takeLease: byPullRequest || remote.rules.verify.length === 0 ? undefined : (wait) => takeLease(remote, wait),
    publish: (candidate, build) =>
      remote.withLock(async () => {
        await requireBasePushed(remote);
        const [reply, warnings] = await rehearse(remote, async (tx) => [await build(tx), tx.warnings] as const);
        const to = reply?.commit;
        if (!to) return undefined;
        const result = byPullRequest ? undefined : await remote.push([{ ref: branchRef(remote.base), to }]);
        if (result?.outcome === 'raced') return undefined;
        if (result?.outcome !== 'pushed') return pushForReview(remote, candidate, to);
        remote.remember({ tip: to });
        await catchUp(remote);
        warnings.forEach(call.warn);
        return reply;
      }),
  };
}
