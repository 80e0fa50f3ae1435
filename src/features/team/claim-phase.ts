import { setTimeout as sleep } from 'node:timers/promises';
import { now } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { transact } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { branchOf } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { phaseOf, whyNotReady } from '../../model/readiness.js';
import { advice, calling, RESUME, Refusal, type Words } from '../../model/refusal.js';
import { branchRef } from '../../platform/git/checkout.js';
import { isAncestor } from '../../platform/git/commits.js';
import { deleteRefs, updateRef } from '../../platform/git/refs.js';
import type { CommittedClaim } from '../../work/attempt/claims.js';
import { holderOf, isOwnClaim } from '../../work/attempt/claims.js';
import type { StartRequest, TakenOverWork } from '../../work/attempt/coordinator.js';
import { abandon } from '../../work/attempt/end-attempt.js';
import { isDueForRepair } from '../../work/attempt/pull-request-feedback.js';
import { choosePhase, RunningPhases, requireNotTakenOver } from '../../work/attempt/running.js';
import { nextAttemptNumber } from '../../work/ledger/ledger.js';
import { finalRecordOf, releaseClaims } from './claims/publish.js';
import { warnOfUnpushed } from './local-base/unpushed-commits.js';
import { followPullRequests, waitingReply, withFeedbackInHand } from './protected-base/pull-requests.js';
import type { Remote } from './remote/connection.js';
import { commitFinalRecord, fetchAndCatchUp, pull } from './shared-base/catch-up.js';

const MOST_ROUNDS = 60;
const LOST_RACE = ['FILE_CONFLICT', 'INVALID_TRANSITION', 'PHASE_LOCKED', 'ALREADY_RUNNING'];

/** Why another claim keeps this clone from starting a phase that it does not resume: the message, and the hint. */
function whyTaken(remote: Remote, view: View, id: string): [string, Words] | undefined {
  const claim = remote.claimOn(id);
  if (claim?.stage === 'published' && !finalRecordOf(remote, view, claim)) {
    const where = claim.pull_request?.url ?? waitingReply(remote, claim).next;
    return [`Phase "${id}" waits for its pull request. ${where}`, advice`To change the work, ${RESUME}.`];
  }
  if (claim?.stage === 'running' && !remote.ownClaimOn(id)) {
    const hint = advice`Take another phase. If it was abandoned, ${RESUME} to take it over; its owner can then no longer land.`;
    return [`Phase "${id}" is already running: ${holderOf(claim)} has it, last active ${claim.active_at}.`, hint];
  }
  if (!remote.unreadableClaimOn(id)) return undefined;
  const hint = advice`Name another phase, or update phaseline. To replace the claim, ${RESUME}.`;
  return [`Phase "${id}" has a claim on "${remote.name}" that this version of phaseline cannot read.`, hint];
}

/** Fetches the pull request's feedback first. A run resumes only what needs a repair, and never takes a phase over. */
async function mayResume(remote: Remote, { id }: Phase, { resume }: StartRequest): Promise<boolean> {
  const claim = remote.claimOn(id);
  const isTakenUp = claim?.stage === 'published' ? resume : claim?.pull_request && (resume || claim.stage === 'parked');
  if (claim && isTakenUp) await followPullRequests(remote, [claim], false);
  const heard = remote.claimOn(id);
  return resume && (!remote.call.caller.isRun || (heard !== undefined && isDueForRepair(remote.project, heard)));
}

/** The work of a claim that is changing hands, with what reviewers added to its branch. */
async function workOf(remote: Remote, claim: CommittedClaim): Promise<{ head?: string; pushed?: string }> {
  const pushed = claim.stage === 'published' && claim.pushed ? await remote.fetchBranch(claim.branch) : claim.pushed;
  const grown = pushed && claim.head && (await isAncestor(remote.project.checkout, claim.head, pushed));
  return grown ? { head: pushed, pushed } : { head: claim.head, pushed: pushed && claim.pushed };
}

/** Puts the branch of a taken-over phase here, unless one with other work has its name. Returns how to undo that. */
async function createBranch({ checkout }: Remote, branch: string, head: string): Promise<() => Promise<unknown>> {
  const here = await checkout.tipOf(branch);
  if (here && (await isAncestor(checkout, head, here))) return async () => {};
  const hint = `Rename it: git branch -m ${branch} <new name>`;
  if (here)
    throw new Refusal('BRANCH_EXISTS', `The branch ${branch} exists here with other work, and was not touched.`, hint);
  await updateRef(checkout, branchRef(branch), head, { from: '' });
  // A branch that has moved since is left alone.
  return () => deleteRefs(checkout, [{ ref: branchRef(branch), commit: head }]).catch(() => {});
}

/** Applies another clone's takeover or failure of a phase, before it is claimed. Returns whether anything changed here. */
async function applyRemoteOutcome(remote: Remote, view: View, { id }: Phase): Promise<boolean> {
  const [local, claim] = [attemptOf(view.state, id), remote.claimOn(id)];
  if (local?.team?.lost) {
    requireNotTakenOver(local);
    const { saved_ref } = await transact(remote.project, remote.call, (tx) => abandon(tx, local));
    remote.call.warn(
      `${local.team.lost} took phase "${id}" while it was parked here. That work is saved in ${saved_ref}.`,
    );
    return true;
  }
  if (local || claim?.stage !== 'failed' || !claim.entry || finalRecordOf(remote, view, claim)) return false;
  await commitFinalRecord(remote, claim.entry, claim.failures);
  return true;
}

/** Our claim on a phase, which carries on the work of the one that it replaces unless that attempt has ended. */
async function nextClaim(remote: Remote, view: View, phase: Phase, executor: string): Promise<CommittedClaim> {
  const [local, before] = [attemptOf(view.state, phase.id), remote.claimOn(phase.id)];
  const goesOn = before && (local || !finalRecordOf(remote, view, before));
  const { head, pushed } = goesOn ? await workOf(remote, before) : { head: undefined, pushed: before?.pushed };
  return remote.commitClaim({
    phase: phase.id,
    stage: 'running',
    executor,
    attempt: local?.number ?? (await nextAttemptNumber(remote.project, view, phase)),
    branch: before && pushed ? before.branch : (local?.branch ?? branchOf(phase.id, remote.rules.branch_prefix)),
    started_at: now(),
    active_at: now(),
    file_scope: [...phase.file_scope],
    changed: before && head ? before.changed : [],
    head,
    pushed,
    offered: goesOn ? before.stage === 'published' || before.offered : undefined,
    pull_request: goesOn ? withFeedbackInHand(remote, before) : undefined,
  });
}

/** Puts back the claim that ours replaced. Failing that, the phase looks taken to the others, so the caller is warned. */
async function giveBack(remote: Remote, id: string, before: CommittedClaim | undefined): Promise<void> {
  const result = await remote.swapClaim(id, before).catch(({ message }: Error) => ({ output: message }));
  if (!('output' in result)) return;
  const what = `The claim on phase "${id}" could not be given back to "${remote.name}"`;
  remote.call.warn(`${what}; phaseline sync does that later. ${result.output}`);
}

/** Claims a phase on the remote, then starts it here through `open`. If that is refused, the claim is given back. */
export function claimPhase<T>(
  remote: Remote,
  request: StartRequest,
  open: (id: string, handover?: TakenOverWork) => Promise<T>,
): Promise<T> {
  const { project, call } = remote;
  const { phase_id: id, resume } = request;
  return remote.withLock(async () => {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await sleep(Math.random() * Math.min(round * 40, 200));
      await pull(remote);
      const view = await remote.view();
      if (round === 0) await releaseClaims(remote, view);
      const phase = id === undefined ? await choosePhase(project, call, view, resume) : phaseOf(view.plan, id);
      if (await applyRemoteOutcome(remote, view, phase)) continue;
      const local = attemptOf(view.state, phase.id);
      if (local?.stage === 'running') return open(phase.id);
      const resumes = await mayResume(remote, phase, request);
      const obstacle = whyNotReady(view.plan, view.rules, phase);
      if (obstacle) throw obstacle();
      const taken = !resumes && whyTaken(remote, view, phase.id);
      if (taken) throw new Refusal('ALREADY_RUNNING', ...taken);
      await new RunningPhases(project, view).requireRoomFor(phase);

      await warnOfUnpushed(remote);
      const before = remote.claimOn(phase.id);
      const claim = await nextClaim(remote, view, phase, request.executor);
      const head = local ? undefined : claim.head;
      if ((await remote.swapClaim(phase.id, claim, [], remote.unreadableClaimOn(phase.id))).outcome !== 'pushed')
        continue;

      let undo: (() => Promise<unknown>) | undefined;
      try {
        // The phase may have landed, or a rival with an overlapping scope been claimed, since we looked.
        await fetchAndCatchUp(remote);
        if (!remote.ownClaimOn(phase.id)) continue;
        if (head) undo = await createBranch(remote, branchOf(phase.id, remote.rules.branch_prefix), head);
        const from = before?.stage === 'running' && !isOwnClaim(project, before) ? holderOf(before) : undefined;
        return await open(phase.id, { head, from });
      } catch (error) {
        // A start that broke off past its commit point is finished by the next call, and needs its claim then.
        if (project.isInterrupted() || attemptOf(project.state.read(), phase.id)?.stage === 'running') throw error;
        await undo?.();
        await giveBack(remote, phase.id, before);
        if (!(error instanceof Refusal && LOST_RACE.includes(error.code))) throw error;
      }
    }
    const message = `Other clones keep claiming first on "${remote.name}".`;
    throw new Refusal('REPO_BUSY', message, advice`${calling('start_phase')} again.`);
  });
}
