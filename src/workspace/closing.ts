import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { PhaseLockNeeded } from '../engine/restart.js';
import type { Transaction } from '../engine/transaction.js';
import { runStep } from '../git/steps/steps.js';
import { unlinkSubmodules, unsharedCommits } from '../git/submodule-clones.js';
import { wipeWorktree } from '../git/wipe.js';
import { removeWorktree } from '../git/worktrees.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { readTickets } from '../store/queue.js';
import type { WorktreeRemoval } from '../store/state.js';
import { attemptOf } from '../store/state.js';
import { awakeSince } from '../system/awake.js';
import { isDiskFull, writeAtomically } from '../system/disk.js';
import { isAlive } from '../system/process-name.js';
import { stopChecks, stopFile } from './activity.js';
import { asIdle, isReusable } from './idle.js';
import { Trash } from './keeper.js';
import { leftoversOf } from './leftovers.js';
import { keepDetachedCommits } from './off-branch.js';
import { workspaceFor } from './select.js';
import { WarmWorktree } from './worktree-setup.js';

/** Moves the submodules' repositories to the trash if they hold anything that no other does. */
async function keepSubmodules(
  project: Project,
  call: Call,
  { checkout, trash }: WarmWorktree,
  removal: WorktreeRemoval,
): Promise<void> {
  const unshared = await unsharedCommits(project.checkout, checkout);
  if (!removal.keep_modules && unshared.length === 0) return;
  await unlinkSubmodules(checkout);
  trash.keep('.git-modules', join(checkout.gitDir, 'modules'));
  if (unshared.length === 0) return;
  call.warn(
    `Submodules of phase "${removal.attempt.phase.id}" had commits of their own: ${some(unshared)}. To get a branch back, run in the submodule: git fetch ${project.layout.local(trash.path, '.git-modules')}/<submodule> <branch>`,
  );
}

/** Saves all that only the worktree holds. Gives it as an idle one if it was then wiped, and is to stay. */
async function emptyWorktree(
  project: Project,
  call: Call,
  warm: WarmWorktree,
  removal: WorktreeRemoval,
): Promise<WorktreeRemoval | undefined> {
  const { checkout, trash } = warm;
  const tearDown = (): Promise<void> => {
    if (removal.reuse === 'wanted') warm.markUnready();
    return warm.tearDown(removal.teardown);
  };
  const stays = await isReusable(checkout, removal);
  if (!stays) await tearDown();
  const { kept, made, isClean } = await leftoversOf(project, warm, removal);
  for (const path of kept) trash.keep(path);
  warm.resetToInventory(made, trash.keep);
  await keepDetachedCommits(project, call, checkout, removal.attempt);
  await keepSubmodules(project, call, warm, removal);
  if (!stays) return undefined;
  try {
    await unlinkSubmodules(checkout);
    // A Git that was killed is no reason to throw the setup away.
    await wipeWorktree(checkout, removal.saved, made, isClean).catch(() => wipeWorktree(checkout, removal.saved, made));
    return asIdle(removal, made);
  } catch (error) {
    // The next call tries again, when there may be room.
    if (isDiskFull(error) || (error instanceof Refusal && error.code === 'WRITE_FAILED')) throw error;
    call.warn(`The worktree ${checkout.top} cannot be reused: ${(error as Error).message}`);
    await tearDown();
    return undefined;
  }
}

/** Removes the worktree, or leaves it idle. Gives the trash, if anything went there. */
async function carryOut(project: Project, call: Call, removal: WorktreeRemoval): Promise<string | undefined> {
  const { attempt, drop_tip } = removal;
  const workspace = workspaceFor(project, attempt);
  const checkout = await workspace.checkout();
  const warm = checkout && new WarmWorktree(workspace, call, checkout, removal.seconds);
  const trash = warm?.trash ?? new Trash(workspace, call);
  const idle = warm && (await emptyWorktree(project, call, warm, removal));
  if (!warm) trash.keep('worktree', workspace.top);
  await project.withLock(call, async () => {
    if (!idle) await removeWorktree(project.checkout, workspace.top);
    if (drop_tip) await runStep(project.checkout, { do: 'deleteBranch', branch: attempt.branch, tip: drop_tip });
    const state = project.state.read();
    project.state.write({
      ...state,
      closing: state.closing.filter((other) => other.attempt.worktree !== workspace.top),
      idle: idle ? [...(state.idle ?? []), idle] : state.idle,
    });
  });
  if (drop_tip && (await project.checkout.tipOf(attempt.branch)))
    call.warn(`The branch ${attempt.branch} has newer commits, so it was kept.`);
  return trash.report(`What Git does not hold of phase "${attempt.phase.id}"`);
}

/** Carries out the removals of one phase, if it has any. The caller holds the phase's lock. */
async function finishRemovalsOf(project: Project, call: Call, id: string): Promise<string | undefined> {
  let trash: string | undefined;
  for (const removal of project.state.read().closing) {
    const { phase, worktree } = removal.attempt;
    if (phase.id === id && worktree) trash = (await carryOut(project, call, removal)) ?? trash;
  }
  return trash;
}

/** Attempts whose worktree this process failed to remove; its next call tries again. */
const givenUp = new Set<string>();

/** Removes the worktrees that this call released, and any that a dead process left. */
export async function finishWorktreeRemovals(project: Project, call: Call): Promise<{ trash?: string }> {
  let trash: string | undefined;
  for (const { attempt, closer, since } of project.state.read().closing) {
    const { id } = attempt.phase;
    // A call that holds one phase may not wait for another.
    if (call.locks.inTheWayOf('phase') && !project.holdsPhase(call, id)) continue;
    // A phase that landed in another's batch has a call of its own in the queue, which should hear what was left.
    if (call.args.phase_id !== id && readTickets(project.layout).some(({ phase }) => phase === id)) continue;
    const own = call.removals.delete(id);
    // A removal is its owner's to finish and to report, unless that process has died or given up.
    const isOwnerAtIt = !givenUp.has(attempt.id) && isAlive(closer) !== false && awakeSince(since) < 5000;
    const holder = own ? undefined : project.phaseLock(id).holder();
    if (!own && (isOwnerAtIt || (holder && isAlive(holder) !== false))) continue;
    try {
      const moved = await project.withPhaseLock(call, id, () => finishRemovalsOf(project, call, id));
      if (own) trash = moved;
      givenUp.delete(attempt.id);
    } catch (error) {
      givenUp.add(attempt.id);
      call.warn(`The worktree ${attempt.worktree} could not be removed yet: ${(error as Error).message}`);
    }
  }
  return trash ? { trash } : {};
}

/**
 * Declares that a transaction will change the phase's workspace. Unless the call has the phase's lock, the transaction
 * starts again once its `setup` and its checks are stopped, its last worktree is gone and its lock is taken.
 */
export function requirePhaseLock({ project, call, state }: Transaction, id: string): void {
  if (project.holdsPhase(call, id)) return;
  const stopSetup = attemptOf(state, id)?.prepared === false ? stopFile(project, id, 'setup') : undefined;
  throw new PhaseLockNeeded((work) => {
    if (stopSetup) writeAtomically(stopSetup, '');
    return project.withPhaseLock(call, id, async () => {
      if (stopSetup) rmSync(stopSetup, { force: true });
      await stopChecks(project, call, id);
      await finishRemovalsOf(project, call, id);
      return work();
    });
  });
}
