import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../../core/call.js';
import { PhaseLockNeeded } from '../../../core/lock-retry.js';
import type { Project } from '../../../core/project.js';
import { attemptOf, type WorktreeRemoval } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { shortList, slugOf } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { awakeSince } from '../../../platform/awake-clock.js';
import { isDiskFull, readIfThere, sameBytes, statOf, writeAtomically } from '../../../platform/disk/disk.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { isUnreferenced } from '../../../platform/git/refs.js';
import { GITLINK, type IndexFile, indexFiles, resetIndex } from '../../../platform/git/staging.js';
import { underAnyOf, withoutSlash } from '../../../platform/git/status.js';
import { runStep } from '../../../platform/git/steps/run-step.js';
import { submodulesOf } from '../../../platform/git/submodules.js';
import { unlinkSubmodules, unsharedCommits } from '../../../platform/git/worktrees/submodules.js';
import { wipeWorktree } from '../../../platform/git/worktrees/wipe.js';
import { removeWorktree } from '../../../platform/git/worktrees/worktrees.js';
import { isAlive } from '../../../platform/live-processes.js';
import { readTickets } from '../queue-tickets.js';
import { workspaceFor } from '../select.js';
import { checksLock, stopFile } from '../stop-checks.js';
import { sortIgnored, Trash, writtenAt } from '../trash.js';
import { WarmWorktree } from '../warm/warm-worktree.js';
import { isReusable } from './pool.js';

/** Tracked, yet not held by Git: a repository committed by accident, and files that Git was told not to look at. */
function unseenByStatus({ top }: Checkout, index: readonly IndexFile[]): string[] {
  return index.flatMap(({ path, mode, unwatched }) => {
    const isUnseen = mode === GITLINK ? statOf(join(top, path, '.git'))?.isDirectory() : unwatched;
    return isUnseen ? path : [];
  });
}

/** Files at or under a path that `setup` or `copy` made, and that someone has written since. */
function writtenSince(worktree: Checkout, path: string, since: number | undefined): string[] {
  if (since === undefined) return [];
  const stats = statOf(join(worktree.top, path));
  if (!stats?.isDirectory()) return stats && writtenAt(stats) > since ? [path] : [];
  return readdirSync(join(worktree.top, path)).flatMap((name) => writtenSince(worktree, `${path}/${name}`, since));
}

/**
 * What a worktree holds besides the commit that saved its work. `kept` may be someone's work, and `made` is the output of
 * `setup`. It `isClean` if its index and tracked files are the commit's, with no flag and no submodule.
 */
async function leftoversOf(warm: WarmWorktree, removal: WorktreeRemoval) {
  const { attempt, saved } = removal;
  const { project, checkout } = warm;
  const isAtSaved = (await checkout.resolve('HEAD')) === saved;
  const isMidway = !isAtSaved || (await checkout.unfinished()) !== undefined;
  // Parking moves the branch to the saved commit and leaves the index behind.
  if (removal.drop_tip === undefined || isMidway) await resetIndex(checkout, saved);
  const [{ entries, ignored }, index] = await Promise.all([warm.status(), indexFiles(checkout)]);
  const made = await warm.made(index);
  const [isMade, wasThere] = [underAnyOf(made), underAnyOf(attempt.ignored)];
  const isNew = (path: string): boolean => !wasThere(path) && !isMade(path);

  const changed = entries.filter(({ unstaged, staged }) =>
    unstaged === '.' ? isAtSaved && staged !== '.' : unstaged !== 'D',
  );
  const editedCopies = attempt.copied.filter((path) => {
    const copy = join(checkout.top, path);
    return statOf(copy)?.isFile() && !sameBytes(readIfThere(copy), readIfThere(join(project.checkout.top, path)));
  });
  const written = attempt.ignored
    .filter((path) => !isMade(path))
    .flatMap((path) => writtenSince(checkout, withoutSlash(path), attempt.prepared_at));
  const kept = [
    ...changed.map(({ path }) => path).filter(isNew),
    ...editedCopies.filter((path) => !isMade(path)),
    ...sortIgnored(checkout.top, [...ignored.map(withoutSlash).filter(isNew), ...written]).kept,
    ...unseenByStatus(checkout, index),
  ];
  for (const { path, checkout: inner } of submodulesOf(checkout))
    kept.push(...unseenByStatus(inner, await indexFiles(inner)).map((file) => `${path}/${file}`));
  const isPlain = index.every(({ mode, unwatched }) => mode !== GITLINK && !unwatched);
  return { kept, made, isClean: !isMidway && isPlain && entries.length + kept.length === 0 };
}

/** Gives a ref to each commit that was left on a detached HEAD. Only the worktree's reflog knows them, and that goes with it. */
async function keepDetachedCommits({ project, call, checkout: worktree }: WarmWorktree, id: string): Promise<void> {
  const reflog = String(readIfThere(join(worktree.gitDir, 'logs', 'HEAD')) ?? '');
  // A reused worktree's reflog begins with our own move from where it stood idle.
  const moves = reflog.slice(reflog.indexOf('\n') + 1);
  for (const [, commit = ''] of [...moves.matchAll(/\tcheckout: moving from ([0-9a-f]{40,}) to /g)].reverse()) {
    if (!(await isUnreferenced(worktree, commit))) continue;
    const ref = `refs/phaseline/detached/${slugOf(id)}/${commit.slice(0, 12)}`;
    await runStep(project.checkout, { do: 'setRefs', updates: [{ ref, to: commit }], reason: 'detached' });
    call.warn(`Phase "${id}" left commits on a detached HEAD, which are not part of it. They are kept in ${ref}.`);
  }
}

/** Moves the submodules' repositories to the trash if they hold anything that no other does. */
async function keepSubmodules(warm: WarmWorktree, removal: WorktreeRemoval): Promise<void> {
  const { project, call, checkout, trash } = warm;
  const unshared = await unsharedCommits(project.checkout, checkout);
  if (!removal.keep_modules && unshared.length === 0) return;
  await unlinkSubmodules(checkout);
  trash.keep('.git-modules', join(checkout.gitDir, 'modules'));
  if (unshared.length === 0) return;
  call.warn(
    `Submodules of phase "${removal.attempt.phase.id}" had commits of their own: ${shortList(unshared)}. To get a branch back, run in the submodule: git fetch ${project.layout.local(warm.workspace.trash, '.git-modules')}/<submodule> <branch>`,
  );
}

/** Saves all that only the worktree holds. Gives it as an idle one if it was then wiped, and is to stay. */
async function emptyWorktree(warm: WarmWorktree, removal: WorktreeRemoval): Promise<WorktreeRemoval | undefined> {
  const { call, checkout, trash } = warm;
  const tearDown = (): Promise<void> => {
    if (removal.reuse === 'wanted') warm.markUnready();
    return warm.tearDown(removal.teardown);
  };
  const stays = await isReusable(checkout, removal);
  if (!stays) await tearDown();
  const { kept, made, isClean } = await leftoversOf(warm, removal);
  for (const path of kept) trash.keep(path);
  warm.resetToInventory(made, trash.keep);
  await keepDetachedCommits(warm, removal.attempt.phase.id);
  await keepSubmodules(warm, removal);
  if (!stays) return undefined;
  try {
    await unlinkSubmodules(checkout);
    // A Git that was killed is no reason to throw the setup away.
    await wipeWorktree(checkout, removal.saved, made, isClean).catch(() => wipeWorktree(checkout, removal.saved, made));
    // An idle worktree is stored as the removal that would retire it. That saves all but what `setup` made.
    const attempt = { ...removal.attempt, ignored: made, copied: [] };
    return { ...removal, attempt, drop_tip: undefined, keep_modules: false, reuse: 'idle', since: 0 };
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
  const idle = warm && (await emptyWorktree(warm, removal));
  if (!warm) trash.keep('worktree', workspace.top);
  await project.withLock(call, async () => {
    if (!idle) await removeWorktree(project.checkout, workspace.top);
    if (drop_tip) await runStep(project.checkout, { do: 'deleteBranch', branch: attempt.branch, tip: drop_tip });
    const state = project.state.read();
    const closing = state.closing.filter((other) => other.attempt.worktree !== workspace.top);
    project.state.write({ ...state, closing, idle: idle ? [...(state.idle ?? []), idle] : state.idle });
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
      const checks = checksLock(project, id);
      if (checks.holder()) {
        writeFileSync(stopFile(project, id, 'checks'), '');
        await checks.hold(call.locks, async () => {});
      }
      await finishRemovalsOf(project, call, id);
      return work();
    });
  });
}
