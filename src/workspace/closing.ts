import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import type { Checkout } from '../git/checkout.js';
import { runStep } from '../git/steps/steps.js';
import { unlinkSubmodules, unsharedCommits } from '../git/submodule-clones.js';
import { wipeWorktree } from '../git/wipe.js';
import { removeWorktree, worktreeAt } from '../git/worktrees.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { readTickets } from '../store/queue.js';
import { noteSetup, setupOf } from '../store/setup-record.js';
import type { Closing } from '../store/state.js';
import { awakeSince } from '../system/awake.js';
import { isDiskFull } from '../system/disk.js';
import { isAlive } from '../system/process-name.js';
import { asIdle, isReusable } from './idle.js';
import { Keeper } from './keeper.js';
import { leftoversOf } from './leftovers.js';
import { weedMade } from './made.js';
import { keepLeftCommits } from './off-branch.js';
import { teardownSite } from './provision.js';
import { workspaceFor } from './select.js';
import { runTeardown } from './setup.js';
import { trashOf } from './workspace.js';

/** Has the worktree removed, or wiped for reuse, once the transaction is done. Teardown can be slow, so it runs outside the lock. */
export function scheduleClosing(
  tx: Transaction,
  closing: Omit<Closing, 'reuse' | 'teardown' | 'seconds' | 'closer' | 'since'>,
): void {
  workspaceFor(tx.project, closing.attempt).release(tx, { drop_tip: undefined, ...closing });
}

async function tearDown(project: Project, call: Call, worktree: Checkout, closing: Closing): Promise<void> {
  const [site, setup] = [workspaceFor(project, closing.attempt).commandSite(closing.seconds), setupOf(worktree)];
  // After a crash, it must not pass for one that is set up.
  if (setup && closing.reuse === 'wanted')
    noteSetup(worktree, project.layout.stateDir, { ...setup, commit: undefined });
  if (existsSync(site.cwd)) await runTeardown(call, teardownSite(site, setup), closing.teardown);
}

async function keepSubmodules(
  project: Project,
  call: Call,
  worktree: Checkout,
  closing: Closing,
  keeper: Keeper,
): Promise<void> {
  const unshared = await unsharedCommits(project.checkout, worktree);
  if (closing.keep_modules || unshared.length > 0) {
    await unlinkSubmodules(worktree);
    keeper.keep('.git-modules', join(worktree.gitDir, 'modules'));
  }
  if (unshared.length === 0) return;
  const { attempt } = closing;
  call.warn(
    `Submodules of phase "${attempt.phase.id}" had commits of their own: ${some(unshared)}. To get a branch back, run in the submodule: git fetch ${project.layout.local(trashOf(attempt), '.git-modules')}/<submodule> <branch>`,
  );
}

/** Saves all that only the worktree holds. Gives it as an idle one if it was then wiped, and is to stay. */
async function empty(
  project: Project,
  call: Call,
  worktree: Checkout,
  closing: Closing,
  keeper: Keeper,
): Promise<Closing | undefined> {
  const stays = await isReusable(worktree, closing);
  if (!stays) await tearDown(project, call, worktree, closing);
  const { leftovers, made } = await leftoversOf(project, worktree, closing);
  for (const path of leftovers) keeper.keep(path);
  weedMade(worktree, made, keeper.keep);
  await keepLeftCommits(project, call, worktree, closing.attempt);
  await keepSubmodules(project, call, worktree, closing, keeper);
  if (!stays) return undefined;
  try {
    await unlinkSubmodules(worktree);
    const wipe = (): Promise<void> => wipeWorktree(worktree, closing.saved, made);
    // A Git that was killed is no reason to throw the setup away.
    await wipe().catch(wipe);
    return asIdle(closing, made);
  } catch (error) {
    // The next call tries again, when there may be room.
    if (isDiskFull(error) || (error instanceof Refusal && error.code === 'WRITE_FAILED')) throw error;
    call.warn(`The worktree ${worktree.top} cannot be reused: ${(error as Error).message}`);
    await tearDown(project, call, worktree, closing);
    return undefined;
  }
}

async function close(project: Project, call: Call, closing: Closing, path: string): Promise<string | undefined> {
  const { attempt, drop_tip } = closing;
  const [worktree, keeper] = [worktreeAt(project.checkout, path), new Keeper(project, attempt)];
  const idle = worktree && (await empty(project, call, worktree, closing, keeper));
  if (!worktree) keeper.keep('worktree', path);
  await project.exclusively(call, async () => {
    if (!idle) await removeWorktree(project.checkout, path);
    if (drop_tip) await runStep(project.checkout, { do: 'deleteBranch', branch: attempt.branch, tip: drop_tip });
    const state = project.state.read();
    project.state.write({
      ...state,
      closing: state.closing.filter((other) => other.attempt.worktree !== path),
      idle: idle ? [...(state.idle ?? []), idle] : state.idle,
    });
  });
  if (drop_tip && (await project.checkout.tipOf(attempt.branch)))
    call.warn(`The branch ${attempt.branch} has newer commits, so it was kept.`);
  return keeper.tell(call, `What Git does not hold of phase "${attempt.phase.id}"`);
}

/** Finishes the closing of a phase's worktrees, if it has any. The caller holds the phase's lock. */
export async function closeWorktree(project: Project, call: Call, id: string): Promise<string | undefined> {
  let trash: string | undefined;
  for (const closing of project.state.read().closing) {
    const { phase, worktree } = closing.attempt;
    if (phase.id === id && worktree) trash = (await close(project, call, closing, worktree)) ?? trash;
  }
  return trash;
}

/** Attempts whose worktree this process failed to remove; its next call tries again. */
const givenUp = new Set<string>();

/** Closes the worktrees that this call ended, and any that a dead process left. */
export async function closeWorktrees(project: Project, call: Call): Promise<{ trash?: string }> {
  let trash: string | undefined;
  for (const { attempt, closer, since } of project.state.read().closing) {
    const { id } = attempt.phase;
    // A call that holds one phase may not wait for another.
    if (call.locks.inTheWayOf('phase') && !project.holdsPhase(call, id)) continue;
    // A phase that landed in another's batch has a call of its own in the queue, which should hear what was left.
    if (call.args.phase_id !== id && readTickets(project.layout).some(({ phase }) => phase === id)) continue;
    const own = call.closes.delete(id);
    // A closing is its owner's to finish and to report, unless that process has died or given up.
    const attended = !givenUp.has(attempt.id) && isAlive(closer) !== false && awakeSince(since) < 5000;
    const holder = own ? undefined : project.phaseLock(id).holder();
    if (!own && (attended || (holder && isAlive(holder) !== false))) continue;
    try {
      const moved = await project.holdPhase(call, id, () => closeWorktree(project, call, id));
      if (own) trash = moved;
      givenUp.delete(attempt.id);
    } catch (error) {
      givenUp.add(attempt.id);
      call.warn(`The worktree ${attempt.worktree} could not be removed yet: ${(error as Error).message}`);
    }
  }
  return trash ? { trash } : {};
}
