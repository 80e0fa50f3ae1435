import { baseOf, requireTip } from '../../core/base-branch.js';
import { now, type Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { sweepLogs } from '../../core/store/sweep.js';
import type { Transaction } from '../../core/transaction.js';
import { landingRequirements } from '../../model/gates.js';
import { branchOf, newId } from '../../model/names.js';
import { fieldsOf, type Phase } from '../../model/phase.js';
import { whyNotReady } from '../../model/readiness.js';
import { AGAIN, advice, RESUME, Refusal } from '../../model/refusal.js';
import { mergeBase } from '../../platform/git/commits.js';
import { previousBranch } from '../../platform/git/refs.js';
import { readStatus } from '../../platform/git/status.js';
import { requireNotInOtherCheckout } from '../../work/attempt/claims.js';
import { RunningPhases } from '../../work/attempt/running.js';
import { nextAttemptNumber } from '../../work/ledger/ledger.js';
import { workspaceFor } from '../../work/workspace/select.js';
import { freeBranch, freeSlot, worktreePath } from '../../work/workspace/worktrees/pool.js';
import { requirePhaseLock } from '../../work/workspace/worktrees/removal.js';

/** What is decided anew at each start, for a parked attempt too. */
type Placed = Pick<Attempt, 'stage' | 'executor' | 'base' | 'slot' | 'worktree' | 'alone' | 'active_at'>;

async function newAttempt(tx: Transaction, phase: Phase, placed: Placed): Promise<Attempt> {
  const { project, rules } = tx;
  return {
    id: newId(),
    phase: fieldsOf(phase),
    number: await nextAttemptNumber(project, tx, phase),
    started_at: placed.active_at,
    branch: branchOf(phase.id, rules.branch_prefix),
    prepared: false,
    controls_from: '',
    ignored: [],
    copied: [],
    root_dirty: [],
    allowed: [],
    gates: tx.state.owed.find((owed) => owed.phase === phase.id)?.gates ?? landingRequirements(rules, phase),
    ...placed,
  };
}

/** Picks up a workspace that is on the phase's branch, although the local store has lost its attempt. */
async function adopt(project: Project, draft: Attempt): Promise<Attempt | undefined> {
  const attempt = await workspaceFor(project, draft).adopt();
  const checkout = attempt && (await workspaceFor(project, attempt).checkout());
  if (!checkout) return undefined;
  const { ignored } = await readStatus(checkout, { ignored: true });
  const controls_from = await mergeBase(checkout, await requireTip(project, attempt.base), 'HEAD');
  return { ...attempt, prepared: true, ignored, controls_from };
}

/** Under `base_branch: HEAD`, a root that is on the phase's own branch, with no record of the attempt, came from the base. */
async function baseFor(tx: Transaction, phase: Phase): Promise<string> {
  const base = await baseOf(tx.project, tx);
  if (base !== branchOf(phase.id, tx.rules.branch_prefix)) return base;
  const earlier = await previousBranch(tx.project.checkout);
  if (earlier && phase.status === 'in_progress') return earlier;
  const message = `Phase "${phase.id}" would have the branch ${base}, which is also the one that it is to land on.`;
  throw new Refusal('BRANCH_EXISTS', message, 'Set another branch_prefix in SPEC.md, or rename the branch.');
}

/** Gives an attempt its workspace: on its branch if that exists, else on a new one from the base. */
async function openWorkspace(tx: Transaction, attempt: Attempt, from?: string): Promise<Attempt> {
  const { checkout, layout } = tx.project;
  const baseTip = from ?? (await workspaceFor(tx.project, attempt).requireStartingPoint());
  const branch = await freeBranch(tx, attempt);
  const branchTip = await checkout.tipOf(branch);
  const holder = branchTip && (await checkout.siblingOn(branch));
  if (holder) {
    const message = `The branch ${branch} is checked out in ${holder.top}.`;
    throw new Refusal('BRANCH_EXISTS', message, advice`Switch that checkout to another branch, then ${AGAIN}.`);
  }
  const based_on = branchTip
    ? (attempt.based_on ?? (attempt.controls_from || (await mergeBase(checkout, baseTip, branchTip))))
    : baseTip;
  tx.afterwards.push(async () => sweepLogs(layout));
  const workspace = workspaceFor(tx.project, { ...attempt, branch, controls_from: baseTip, based_on });
  return workspace.open(tx, baseTip, branchTip);
}

/** Decides between the root and a worktree. */
async function place(tx: Transaction, phase: Phase, executor: string): Promise<Placed> {
  const { workspace } = tx.rules;
  const base = await baseFor(tx, phase);
  const inWorktree = phase.parallel || workspace === 'worktree' || (workspace === 'auto' && !!tx.call.caller.isRun);
  const slot = freeSlot(tx, phase.id, inWorktree);
  const worktree = inWorktree ? worktreePath(tx, phase.id, slot) : undefined;
  return { stage: 'running', executor, base, slot, worktree, alone: !phase.parallel, active_at: now() };
}

/** A branch that exists already is the phase's own only when `adopting`. */
async function openNew(tx: Transaction, attempt: Attempt, adopting: boolean): Promise<Attempt> {
  const { project } = tx;
  const adopted = adopting && (await adopt(project, attempt));
  if (adopted) return adopted;
  const baseTip = await workspaceFor(project, attempt).requireStartingPoint();
  const branch = await freeBranch(tx, attempt);
  if (!adopting && (await project.checkout.tipOf(branch))) {
    const hint = advice`If it holds this phase's work, ${RESUME}. Otherwise rename it: git branch -m ${branch} <new name>`;
    throw new Refusal('BRANCH_EXISTS', `The branch ${branch} exists already, and was not touched.`, hint);
  }
  return openWorkspace(tx, { ...attempt, branch }, baseTip);
}

/**
 * Starts a new attempt, or a parked one on its branch. `adopting` takes a branch that the local store does not know of
 * for the phase's own: the store was deleted, or the work came from another clone.
 */
export async function beginAttempt(
  tx: Transaction,
  phase: Phase,
  executor: string,
  adopting: boolean,
): Promise<Attempt> {
  const { project, rules } = tx;
  requireNotInOtherCheckout(project, tx, phase.id);
  const obstacle = whyNotReady(tx.plan, rules, phase);
  if (obstacle) throw obstacle();
  await new RunningPhases(project, tx).requireRoomFor(phase);
  if (tx.state.closing.some(({ attempt }) => attempt.phase.id === phase.id)) requirePhaseLock(tx, phase.id);
  const placed = await place(tx, phase, executor);
  const parked = attemptOf(tx.state, phase.id);
  const attempt = parked
    ? await openWorkspace(tx, { ...parked, ...placed })
    : await openNew(tx, await newAttempt(tx, phase, placed), adopting);
  if (phase.parallel && phase.file_scope.length === 0) {
    tx.warnings.push(`Phase "${phase.id}" has no file_scope, so conflicts with other phases cannot be foreseen.`);
  }
  tx.state = { ...tx.state, owed: tx.state.owed.filter((owed) => owed.phase !== phase.id) };
  tx.setStatus(phase, 'in_progress');
  return attempt;
}

/** Takes a running attempt over, and gives it a workspace or a base if its own is gone. */
export async function reenterAttempt(tx: Transaction, running: Attempt, executor?: string): Promise<Attempt> {
  const base = (await tx.project.checkout.tipOf(running.base)) ? running.base : await baseOf(tx.project, tx);
  const attempt = { ...running, base, executor: executor ?? running.executor, active_at: now() };
  if (attempt.executor !== running.executor)
    tx.logLines({ action: 'taken over', phase: attempt.phase.id, by: executor, note: `from ${running.executor}` });
  const workspace = workspaceFor(tx.project, attempt);
  if (await workspace.checkout()) {
    if (workspace.isRoot || !attempt.by_run || tx.call.caller.isRun) return attempt;
    // `run` notes none of the root's changes, and they are not the new agent's doing.
    return { ...attempt, root_dirty: (await readStatus(tx.project.checkout)).entries.map(({ path }) => path) };
  }
  await workspace.requireNothingStranded();
  return openWorkspace(tx, attempt);
}
