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
import { readProject, type View } from '../project/view.js';
import { refresh, requireClaimHeld } from './catch-up.js';
import { cloneId, holderOf, type KnownClaim } from './claim.js';
import { completeMerged, waitingReply } from './pull-request.js';
import type { Remote } from './remote.js';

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
  if (claim?.stage === 'published' && !resume) {
    throw new Refusal(
      'ALREADY_RUNNING',
      `Phase "${phase.id}" waits for its pull request. ${waitingReply(remote, claim).next}`,
      'To change the work, pass resume: true.',
    );
  }
  if (claim?.stage === 'running' && claim.clone !== cloneId(remote.project) && !resume) {
    const message = `Phase "${phase.id}" is already running: ${holderOf(claim)} has it, last active ${claim.active_at}.`;
    throw new Refusal(
      'ALREADY_RUNNING',
      message,
      'Take another phase. If it was abandoned, pass resume: true to take it over; its owner can then no longer land.',
    );
  }
  await new Neighbours(remote.project, view).requireRoomFor(phase);
}

/** The work of a claim that is changing hands, with what reviewers added to its branch. */
async function workOf(remote: Remote, claim: KnownClaim): Promise<{ head?: string; pushed?: string }> {
  const pushed = claim.stage === 'published' ? await remote.fetchBranch(claim.branch) : claim.pushed;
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
      const phase =
        wish.phase_id === undefined
          ? await choosePhase(project, call, view, wish.resume)
          : phaseOf(view.plan, wish.phase_id);
      const local = attemptOf(view.state, phase.id);
      requireClaimHeld(local);
      if (local?.stage === 'running') return begin(phase.id);
      await requireClaimable(remote, view, phase, wish.resume);

      const before = remote.claimOn(phase.id);
      // A claim of ours with no attempt behind it is left over from one that ended while the remote was away.
      const leftOver = before && !local && before.stage === 'running' && remote.ownClaimOn(phase.id) && !wish.resume;
      const work = before && !leftOver ? await workOf(remote, before) : { pushed: before?.pushed };
      const branch = local?.branch ?? branchOf(phase.id, view.rules.branch_prefix);
      const attempt = local?.number ?? (await nextNumber(project, phase, pastAttempts(project, view, phase)));
      const about = {
        phase: phase.id,
        stage: 'running',
        executor: wish.executor,
        attempt,
        branch,
        started_at: now(),
        active_at: now(),
      } as const;
      const claim = await remote.sign({
        ...about,
        file_scope: [...phase.file_scope],
        changed: work.head ? (before?.changed ?? []) : [],
        ...work,
      });
      if ((await remote.swapClaim(phase.id, claim)).outcome !== 'pushed') continue;

      let undo: (() => Promise<unknown>) | undefined;
      try {
        // The phase may have landed, or a rival with an overlapping scope been claimed, since we looked.
        await refresh(remote, call);
        if (!remote.ownClaimOn(phase.id)) continue;
        if (work.head && !local) undo = await bringBranch(remote, branch, work.head);
        const from = before?.stage === 'running' && before.clone !== claim.clone ? holderOf(before) : undefined;
        return await begin(phase.id, { head: local ? undefined : work.head, from });
      } catch (error) {
        await undo?.();
        await remote.swapClaim(phase.id, before).catch(() => {});
        if (!(error instanceof Refusal && LOST_RACE.includes(error.code))) throw error;
      }
    }
    throw new Refusal('REPO_BUSY', `Other clones keep claiming first on "${remote.name}".`, 'Call start_phase again.');
  });
}
