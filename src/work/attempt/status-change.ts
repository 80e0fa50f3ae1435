// Changes a phase by decision rather than by work, without letting an agent get round a gate.
import { now, type Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { advice, askPersonTo, calling, START_RESUMING, toolNamed } from '../../model/advice.js';
import { decidedByPerson, gatesOf, holdsApproval, isLocked } from '../../model/gates.js';
import type { Json } from '../../model/json.js';
import { branchOf } from '../../model/names.js';
import { isFinished, isSession, type Phase, type Status } from '../../model/phase.js';
import {
  approvalRefusal,
  awaitsApproval,
  deniedRefusal,
  dependentsOf,
  lockedRefusal,
  whyPersonNeeded,
} from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { resumeParent, type Session, sessionsOf } from '../../model/review-session.js';
import { canMove, invalidTransition } from '../../model/transitions.js';
import { pastAttempts } from '../ledger/past-attempts.js';
import { park } from '../workspace/saving/park.js';
import { claimsElsewhere } from './claims-elsewhere.js';
import { describeSavedWork } from './discard.js';
import { refuseGateBypass } from './refuse-loosenings.js';

/** The branch that holds an unfinished phase's work, also when this checkout has no record of the attempt. */
export async function unmergedBranch(project: Project, view: View, phase: Phase): Promise<string | undefined> {
  const attempt =
    attemptOf(view.state, phase.id) ?? claimsElsewhere(project, view).find((its) => its.phase === phase.id);
  if (attempt) return attempt.branch;
  const branch = branchOf(phase.id, view.rules.branch_prefix);
  return (await project.checkout.tipOf(branch)) ? branch : undefined;
}

/** Closing without a branch must not be a way round what landing would have asked for. */
async function requireOpenGates(tx: Transaction, phase: Phase): Promise<void> {
  const branch = await unmergedBranch(tx.project, tx, phase);
  if (branch) {
    const message = `Phase "${phase.id}" has the branch ${branch}, which is not merged.`;
    const hint = advice`Finish it with ${toolNamed('complete_phase')}, after ${toolNamed('start_phase')} if it is not running.`;
    throw new Refusal('INVALID_TRANSITION', message, hint);
  }
  if (tx.call.isPerson) return;
  const gated = awaitsApproval(tx.plan, tx.rules, phase);
  if (phase.approval_status === 'denied' && (gated || decidedByPerson(phase))) throw deniedRefusal(phase);
  if (gated) throw approvalRefusal(tx.plan, phase);
  if (gatesOf(tx.rules, phase).review && !holdsApproval(phase, () => tx.plan.brief(phase.id))) {
    const message = `Phase "${phase.id}" needs a person's review before it is completed.`;
    throw new Refusal('REVIEW_REQUIRED', message, askPersonTo('approve', phase.id), { phase_id: phase.id });
  }
  if (phase.verify.length > 0) {
    const message = `Phase "${phase.id}" has checks of its own, which have not run.`;
    const hint = advice`${calling('start_phase')}, then ${toolNamed('complete_phase')}.`;
    throw new Refusal('INVALID_TRANSITION', message, hint);
  }
}

/** A skipped dependency counts as met, so by skipping, an agent could start what a person meant to hold back. */
export function warnOfFreed(tx: Transaction, held: Phase, skipped: string, act = 'skipping'): void {
  const hold = !tx.call.isPerson && whyPersonNeeded(tx.plan, tx.rules, held);
  const freed = hold && dependentsOf(tx.plan, skipped);
  if (!freed) return;
  refuseGateBypass(tx, [`"${held.id}" ${hold}, and ${act} "${skipped}" would free ${freed}`]);
  tx.warnings.push(
    `"${held.id}" ${hold}, and ${act} "${skipped}" frees what depended on it: ${freed}. Tell the person.`,
  );
}

/** Gives a session up. That frees what waits for it, so it must not hide a running or locked item. */
export function cancelSession(tx: Transaction, session: Session, reason?: string, resolution?: string): void {
  const refuse = (why: string, hint: string): Refusal =>
    new Refusal('INVALID_TRANSITION', `The session "${session.id}" ${why}.`, hint);
  if (session.status === 'completed' && sessionsOf(tx.plan).get(session.parent ?? '')?.activeChild !== session.id)
    throw refuse('is completed', 'Nothing is left to cancel.');
  if (session.activeChild) throw refuse(`waits for "${session.activeChild}"`, 'Finish or cancel that session first.');
  for (const item of session.items.filter((each) => !isFinished(each))) {
    if (isLocked(item, tx.rules) && !tx.call.isPerson) throw lockedRefusal(item);
    const branch = attemptOf(tx.state, item.id)?.branch;
    if (branch) throw refuse(`has work on ${branch}`, `Complete or skip "${item.id}" first.`);
    warnOfFreed(tx, item, session.id);
  }
  tx.edit(resumeParent(tx.plan, session, resolution));
  tx.set(session.id, { status: 'skipped', completed_at: null, cancelled_at: now(), cancel_reason: reason || null });
  tx.followSession(session.parent);
}

/** A session's status follows its items; all that can be decided is to cancel it, or to take that back. */
function decideSession(tx: Transaction, session: Session, status: Status): Phase {
  const { id } = session;
  if (status === 'skipped') cancelSession(tx, session);
  else if (status === 'pending' && (session.status === 'cancelled' || session.status === 'active')) {
    tx.set(id, { status: null, completed_at: null, cancelled_at: null, cancel_reason: null });
    tx.followSession(id);
  } else {
    const message = `"${id}" is a review session, whose status follows its items. It is ${session.status}.`;
    throw new Refusal('INVALID_TRANSITION', message, 'Change its items, or set it to skipped to cancel it.');
  }
  return tx.phase(id);
}

/** Its owner could still land it, whatever is decided here. */
function requireNotElsewhere(tx: Transaction, { id }: Phase): void {
  const claim = claimsElsewhere(tx.project, tx).find(({ phase, stage }) => phase === id && stage === 'running');
  if (!claim || claim.checkout) return;
  const message = `Phase "${id}" is running on another clone: ${claim.executor} has it, on ${claim.machine}.`;
  const hint = advice`Leave it to them. If it was abandoned, take it over first: ${START_RESUMING}.`;
  throw new Refusal('ALREADY_RUNNING', message, hint, { phase_id: id });
}

/** Gates and locks still hold, and a running phase is parked. */
export async function decideStatus(
  tx: Transaction,
  phase: Phase,
  status: Status,
  by: 'update_phase' | 'obo_*',
  fields: Record<string, Json> = {},
): Promise<Phase> {
  if (phase.status === status) return tx.set(phase.id, fields);
  if (isSession(phase)) return decideSession(tx, sessionsOf(tx.plan).get(phase.id) as Session, status);
  if (!canMove(phase.status, status, by)) throw invalidTransition(phase, status, by);
  // Only a decision can be taken back by another one; work that has landed needs a rewind.
  if (phase.status === 'completed' && pastAttempts(tx.project, tx, phase).at(-1)?.outcome === 'completed')
    throw invalidTransition(phase, status, by);
  const needsUnlock = status === 'skipped' || status === 'completed' || status === 'in_progress';
  if (needsUnlock && isLocked(phase, tx.rules) && !tx.call.isPerson) throw lockedRefusal(phase);
  if (status === 'completed') await requireOpenGates(tx, phase);
  if (status === 'skipped') warnOfFreed(tx, phase, phase.id);
  const attempt = attemptOf(tx.state, phase.id);
  if (!attempt && (status === 'skipped' || status === 'blocked')) requireNotElsewhere(tx, phase);
  if (attempt?.stage === 'running') {
    const saved = await park(tx, attempt);
    if (saved.root) await describeSavedWork(tx, attempt, saved, attempt.branch);
    // A run tells of that in its own way.
    if (!tx.call.caller.isRun)
      tx.warnings.push(advice`Its work is parked on ${attempt.branch}; ${toolNamed('start_phase')} picks it up there.`);
  }
  return tx.setStatus(phase, status, fields);
}
