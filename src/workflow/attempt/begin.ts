import type { Checkout } from '../../git/checkout.js';
import { mergeBase } from '../../git/commits.js';
import { readStatus } from '../../git/status.js';
import { gatesOf } from '../../plan/gates.js';
import { branchOf, newId } from '../../plan/names.js';
import { fieldsOf, type Phase } from '../../plan/phase.js';
import { obstacleOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { type Attempt, attemptOf, runningAttempts, withoutAttempt } from '../../store/state.js';
import type { Call } from '../call/call.js';
import { baseOf, requireRootOnBase, requireTip } from '../project/base.js';
import { now, type Project } from '../project/project.js';
import { transact } from '../project/transact.js';
import type { Transaction } from '../project/transaction.js';
import { setStatus } from '../status-change.js';
import { closeWorktrees, scheduleClosing } from './closing.js';
import { Neighbours } from './neighbours.js';
import { openWorkspace, worktreePath } from './open.js';
import { nextNumber, pastAttempts } from './past.js';
import { freeBranch } from './places.js';
import { park } from './shelve.js';
import { checkoutOf } from './workspace.js';

function freeSlot({ state }: Transaction): number {
  const taken = new Set(
    [...runningAttempts(state), ...state.closing.map(({ attempt }) => attempt)].map(({ slot }) => slot),
  );
  let slot = 1;
  while (taken.has(slot)) slot++;
  return slot;
}

async function newAttempt(
  tx: Transaction,
  phase: Phase,
  base: string,
): Promise<Omit<Attempt, 'executor' | 'slot' | 'alone'>> {
  const { project, rules } = tx;
  const started_at = now();
  return {
    id: newId(),
    phase: fieldsOf(phase),
    number: await nextNumber(project, phase, pastAttempts(project, tx, phase)),
    stage: 'running',
    started_at,
    active_at: started_at,
    branch: branchOf(phase.id, rules.branch_prefix),
    base,
    prepared: false,
    controls_from: '',
    ignored: [],
    copied: [],
    root_dirty: [],
    allowed: [],
    gates: tx.state.owed.find((owed) => owed.phase === phase.id)?.gates ?? gatesOf(rules, phase),
  };
}

/** Picks up a workspace that is on the phase's branch, although the local state that knew of it is gone. */
async function adopt(tx: Transaction, attempt: Attempt, checkout: Checkout): Promise<Attempt> {
  const { ignored } = await readStatus(checkout, { ignored: true });
  const controls_from = await mergeBase(checkout, await requireTip(tx.project, attempt.base), 'HEAD');
  return { ...attempt, prepared: true, ignored, controls_from };
}

/**
 * Guards, then a workspace: for a new attempt, or for a parked one on its branch. `adopting` takes a branch that the
 * local state does not know of for the phase's own: that state was deleted, or the work came from another clone.
 */
export async function begin(tx: Transaction, phase: Phase, executor: string, adopting: boolean): Promise<Attempt> {
  const { project, rules } = tx;
  const obstacle = obstacleOf(tx.plan, rules, phase);
  if (obstacle) throw obstacle();
  await new Neighbours(project, tx).requireRoomFor(phase);
  if (tx.state.closing.some(({ attempt }) => attempt.phase.id === phase.id)) tx.seize(phase.id);
  const base = await baseOf(project, tx);
  const parked = attemptOf(tx.state, phase.id);
  const draft = parked ?? (await newAttempt(tx, phase, base));
  const inWorktree = phase.parallel || rules.workspace === 'worktree';
  const placed = {
    stage: 'running',
    executor,
    base,
    slot: freeSlot(tx),
    alone: !phase.parallel,
    active_at: now(),
  } as const;
  let attempt: Attempt = { ...draft, ...placed, worktree: inWorktree ? worktreePath(tx, phase.id) : undefined };
  const standing = adopting && !parked ? await checkoutOf(project, attempt) : undefined;
  if (standing) attempt = await adopt(tx, attempt, standing);
  else {
    const baseTip = await requireRootOnBase(project, base);
    if (!parked) attempt = { ...attempt, branch: await freeBranch(tx, attempt) };
    if (!parked && !adopting && (await project.checkout.tipOf(attempt.branch))) {
      const hint = `If it holds this phase's work, pass resume: true. Otherwise rename it: git branch -m ${attempt.branch} <new name>`;
      throw new Refusal('BRANCH_EXISTS', `The branch ${attempt.branch} exists already, and was not touched.`, hint);
    }
    attempt = await openWorkspace(tx, attempt, baseTip);
  }
  if (phase.parallel && phase.file_scope.length === 0) {
    tx.warnings.push(`Phase "${phase.id}" has no file_scope, so conflicts with other phases cannot be foreseen.`);
  }
  tx.state = { ...tx.state, owed: tx.state.owed.filter((owed) => owed.phase !== phase.id) };
  setStatus(tx, phase, 'in_progress');
  return attempt;
}

/** Takes a running attempt over, and gives it back its workspace if that is gone. */
export async function reenter(tx: Transaction, running: Attempt, executor: string | undefined): Promise<Attempt> {
  const attempt = { ...running, executor: executor ?? running.executor, active_at: now() };
  if (attempt.executor !== running.executor)
    tx.decide({ action: 'taken over', phase: attempt.phase.id, by: executor, note: `from ${running.executor}` });
  if (await checkoutOf(tx.project, attempt)) return attempt;
  return openWorkspace(tx, attempt, await requireRootOnBase(tx.project, attempt.base));
}

/** A start whose worktree cannot be set up is taken back; earlier work on the branch is parked again. */
export async function takeBack(
  project: Project,
  call: Call,
  attempt: Attempt,
  before: Phase,
  hadWork: boolean,
): Promise<void> {
  await transact(project, call, async (tx) => {
    const { id } = before;
    if (attemptOf(tx.state, id)?.id !== attempt.id) return {};
    const tip = await project.checkout.tipOf(attempt.branch);
    if (hadWork || !tip) await park(tx, attempt);
    else {
      tx.state = withoutAttempt(tx.state, id);
      scheduleClosing(tx, { attempt, saved: tip, drop_tip: tip, keep_modules: false });
    }
    setStatus(tx, tx.phase(id), before.status === 'in_progress' ? 'pending' : before.status);
    return { phase_id: id };
  });
  await closeWorktrees(project, call);
}
