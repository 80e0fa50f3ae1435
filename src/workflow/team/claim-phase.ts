import { setTimeout as sleep } from 'node:timers/promises';
import { branchRef } from '../../git/checkout.js';
import { isAncestor } from '../../git/commits.js';
import { branchOf } from '../../plan/names.js';
import type { Phase } from '../../plan/phase.js';
import { obstacleOf, phaseOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { attemptOf } from '../../store/state.js';
import { choosePhase } from '../attempt/choose.js';
import { Neighbours } from '../attempt/neighbours.js';
import { nextNumber, pastAttempts } from '../attempt/past.js';
import type { Call } from '../call/call.js';
import { now } from '../project/project.js';
import { transact } from '../project/transact.js';
import { readProject, type View } from '../project/view.js';
import { abandon } from './abandon.js';
import { refresh, requireClaimHeld } from './catch-up.js';
import { holderOf, isOwnClaim, type KnownClaim } from './claim.js';
import { completeMerged, waitingReply } from './pull-request.js';
import { recordEnding } from './record.js';
import type { Remote } from './remote.js';
import { endingOf, releaseClaims } from './settle.js';

export interface Wish {
  phase_id?: string;
  executor: string;
  resume: boolean;
}

/** Earlier work to go on from, and whose it was. */
export type Handover = { head?: string; from?: string };

const MOST_ROUNDS = 60;
const LOST_RACE = ['FILE_CONFLICT', 'INVALID_TRANSITION', 'PHASE_LOCKED', 'ALREADY_RUNNING'];

async function requireClaimable(remote: Remote, view: View, phase: Phase, resume: boolean): Promise<void> {
  const obstacle = obstacleOf(view.plan, view.rules, phase);
  if (obstacle) throw obstacle();
  const claim = remote.claimOn(phase.id);
  if (claim?.stage === 'published' && !resume && !endingOf(remote, view, claim)) {
    throw new Refusal(
      'ALREADY_RUNNING',
      `Phase "${phase.id}" waits for its pull request. ${waitingReply(remote, claim).next}`,
      'To change the work, pass resume: true.',
    );
  }
  if (claim?.stage === 'running' && !remote.ownClaimOn(phase.id) && !resume) {
    const message = `Phase "${phase.id}" is already running: ${holderOf(claim)} has it, last active ${claim.active_at}.`;
    throw new Refusal(
      'ALREADY_RUNNING',
      message,
      'Take another phase. If it was abandoned, pass resume: true to take it over; its owner can then no longer land.',
    );
  }
  if (!resume && (await remote.strangeClaimOn(phase.id))) {
    throw new Refusal(
      'ALREADY_RUNNING',
      `Phase "${phase.id}" has a claim on "${remote.name}" that this version of phaseline cannot read.`,
      'Name another phase, or update phaseline. To replace the claim, pass resume: true.',
    );
  }
  await new Neighbours(remote.project, view).requireRoomFor(phase);
}

/** The work of a claim that is changing hands, with what reviewers added to its branch. */
async function workOf(remote: Remote, claim: KnownClaim): Promise<{ head?: string; pushed?: string }> {
  const pushed = claim.stage === 'published' && claim.pushed ? await remote.fetchBranch(claim.branch) : claim.pushed;
  const grown = pushed && claim.head && (await isAncestor(remote.project.checkout, claim.head, pushed));
  return grown ? { head: pushed, pushed } : { head: claim.head, pushed: pushed && claim.pushed };
}

/** Puts the branch of a taken-over phase here, unless one with other work has its name. Returns how to undo that. */
async function bringBranch(remote: Remote, branch: string, head: string): Promise<() => Promise<unknown>> {
  const { checkout } = remote.project;
  const here = await checkout.tipOf(branch);
  if (here && (await isAncestor(checkout, head, here))) return async () => {};
  if (here)
    throw new Refusal(
      'BRANCH_EXISTS',
      `The branch ${branch} exists here with other work, and was not touched.`,
      `Rename it: git branch -m ${branch} <new name>`,
    );
  await checkout.git(['update-ref', branchRef(branch), head, '']);
  return () => checkout.try(['update-ref', '-d', branchRef(branch), head]);
}

/** Deals with what other clones have done to a phase, before it is judged. Returns whether anything changed here. */
async function hearOf(remote: Remote, call: Call, view: View, { id }: Phase): Promise<boolean> {
  const [local, claim] = [attemptOf(view.state, id), remote.claimOn(id)];
  if (local?.team?.lost) {
    requireClaimHeld(local);
    const { saved_ref } = await transact(remote.project, call, (tx) => abandon(tx, local));
    call.warn(`${local.team.lost} took phase "${id}" while it was parked here. That work is saved in ${saved_ref}.`);
    return true;
  }
  if (local || claim?.stage !== 'failed' || !claim.entry || endingOf(remote, view, claim)) return false;
  await recordEnding(remote, call, claim.entry, claim.failures);
  return true;
}

/** Our claim on a phase, which carries on the work of the one that it replaces unless that attempt has ended. */
async function nextClaim(remote: Remote, view: View, phase: Phase, executor: string): Promise<KnownClaim> {
  const { project } = remote;
  const [local, before] = [attemptOf(view.state, phase.id), remote.claimOn(phase.id)];
  const goesOn = before && (local || !endingOf(remote, view, before));
  const { head, pushed } = goesOn ? await workOf(remote, before) : { head: undefined, pushed: before?.pushed };
  return remote.sign({
    phase: phase.id,
    stage: 'running',
    executor,
    attempt: local?.number ?? (await nextNumber(project, phase, pastAttempts(project, view, phase))),
    branch: before && pushed ? before.branch : (local?.branch ?? branchOf(phase.id, remote.prefix)),
    started_at: now(),
    active_at: now(),
    file_scope: [...phase.file_scope],
    changed: before && head ? before.changed : [],
    head,
    pushed,
  });
}

/** Claims a phase on the remote, then starts it here through `begin`. If that is refused, the claim is given back. */
export function claimPhase<T>(
  remote: Remote,
  call: Call,
  wish: Wish,
  begin: (id: string, handover?: Handover) => Promise<T>,
): Promise<T> {
  const { project } = remote;
  return remote.talk(async () => {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await sleep(Math.random() * Math.min(round * 40, 200));
      await refresh(remote, call);
      await completeMerged(remote, call);
      const view = await readProject(project, call);
      if (round === 0) await releaseClaims(remote, view);
      const phase =
        wish.phase_id === undefined
          ? await choosePhase(project, call, view, wish.resume)
          : phaseOf(view.plan, wish.phase_id);
      if (await hearOf(remote, call, view, phase)) continue;
      const local = attemptOf(view.state, phase.id);
      if (local?.stage === 'running') return begin(phase.id);
      await requireClaimable(remote, view, phase, wish.resume);

      const before = remote.claimOn(phase.id);
      const claim = await nextClaim(remote, view, phase, wish.executor);
      const head = local ? undefined : claim.head;
      if ((await remote.swapClaim(phase.id, claim, [], await remote.strangeClaimOn(phase.id))).outcome !== 'pushed')
        continue;

      let undo: (() => Promise<unknown>) | undefined;
      try {
        // The phase may have landed, or a rival with an overlapping scope been claimed, since we looked.
        await refresh(remote, call);
        if (!remote.ownClaimOn(phase.id)) continue;
        if (head) undo = await bringBranch(remote, branchOf(phase.id, remote.prefix), head);
        const from = before?.stage === 'running' && !isOwnClaim(project, before) ? holderOf(before) : undefined;
        return await begin(phase.id, { head, from });
      } catch (error) {
        await undo?.();
        await remote.swapClaim(phase.id, before).catch(() => {});
        if (!(error instanceof Refusal && LOST_RACE.includes(error.code))) throw error;
      }
    }
    throw new Refusal('REPO_BUSY', `Other clones keep claiming first on "${remote.name}".`, 'Call start_phase again.');
  });
}
