// Changes a phase by decision rather than by work, without letting an agent get round a gate.

import { isDeepStrictEqual } from 'node:util';
import { now, type Project } from '../../core/project.js';
import { attemptOf, runningAttempts } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { settleRecord } from '../../files/audit-log/seal-record.js';
import { renameIn, renameLine } from '../../model/audit/lineage.js';
import { carryApprovals } from '../../model/dependencies.js';
import { decidedByPerson, GATE_FLAGS, holdsApproval, isLocked, landingRequirements } from '../../model/gates.js';
import { describeHeld, type HeldChange, planLoosenings } from '../../model/held-changes.js';
import type { Json } from '../../model/json.js';
import { droppedGateNotes, looserGates, widensScope } from '../../model/loosening.js';
import { branchOf, clashes, faultOfId, quoted, shortList } from '../../model/names.js';
import { isFinished, isSession, type Phase, type Status } from '../../model/phase.js';
import {
  approvalRefusal,
  awaitsApproval,
  type BriefedPlan,
  canMove,
  deniedRefusal,
  dependentsOf,
  invalidTransition,
  isItem,
  lockedRefusal,
  whyPersonNeeded,
} from '../../model/readiness.js';
import {
  advice,
  askPersonTo,
  calling,
  describeProblem,
  Refusal,
  START_RESUMING,
  toolNamed,
  type Words,
} from '../../model/refusal.js';
import { resumeParent, type Session, sessionsOf } from '../../model/review-session.js';
import { branchRef } from '../../platform/git/checkout.js';
import { listBranches } from '../../platform/git/refs.js';
import { lastFinish, noteFinish, pastAttempts } from '../ledger/ledger.js';
import { park } from '../workspace/save-work.js';
import { claimsElsewhere, fetchedClaims, holderOf } from './claims.js';
import { describeSavedWork } from './end-attempt.js';
import { RunningPhases } from './running.js';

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
  if (landingRequirements(tx.rules, phase).review && !holdsApproval(phase, () => tx.plan.brief(phase.id))) {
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

function looseningRefusal(ways: readonly string[]): Refusal {
  const message = `While an agent is at work, only a person may loosen a gate: ${shortList(ways, 3, '; ')}.`;
  return new Refusal('APPROVAL_REQUIRED', message, 'Leave it as it is, and tell the person what should change.');
}

/** With an attempt running, a call that is not a person's may not get round a gate. */
export function refuseGateBypass({ call, loaded }: Transaction, ways: readonly string[]): void {
  if (ways.length > 0 && !call.isPerson && runningAttempts(loaded.state).length > 0) throw looseningRefusal(ways);
}

/**
 * Judges what the transaction has made of the plan since `before` by the table of keys. `isEarned` picks the changes that
 * the caller has vouched for.
 */
export function refuseLoosenings(
  tx: Transaction,
  before: BriefedPlan,
  isEarned: (change: HeldChange) => boolean = () => false,
): void {
  if (tx.call.isPerson) return;
  const { state } = tx.loaded;
  // A tool reopens a landed phase only by taking its work out.
  const plans = { before, now: tx.plan, rules: tx.rules, hasLanded: () => false, isHeld: () => false };
  const changes = planLoosenings(plans, state.removed).filter((change) => !isEarned(change));
  refuseGateBypass(tx, describeHeld(changes));
  // An agent can park or fail its own phase, so the scope of one that has begun stays bound with nothing running.
  const widened = changes.filter(
    ({ phase = '', key }) => key === 'file_scope' && (attemptOf(state, phase) || before.byId.get(phase)?.attempts),
  );
  if (widened.length > 0) throw looseningRefusal(describeHeld(widened));
}

/** Anyone may add a check or turn a gate on. Only a person may take one off. */
function changeGates(tx: Transaction, before: Phase, phase: Phase, because: string): void {
  const [from, to] = [before, phase].map(({ verify }) => verify.join(', ') || 'none');
  const changes = [
    ...(isDeepStrictEqual(before.verify, phase.verify) ? [] : [`verify ${from} → ${to}`]),
    ...GATE_FLAGS.flatMap((key) => (before[key] === phase[key] ? [] : `${key} ${phase[key] ? 'on' : 'off'}`)),
  ];
  if (changes.length === 0) return;
  // Judged without the project's checks too, which may not always be there to stand in for the phase's own.
  const looser = looserGates({ ...tx.rules, verify: [] }, before, phase);
  if (looser.length > 0 && !tx.call.isPerson) {
    const message = `Only a person may change verify or a gate so that it lets more through: ${shortList(looser)}.`;
    const hint =
      "To add a check, list it with the phase's present ones. For the rest, tell the person what should change.";
    throw new Refusal('INVALID_ARGUMENT', message, hint);
  }
  tx.logLines({ action: 'checks changed', phase: phase.id, note: changes.join('; ') + because });
}

/** For any field but the status. */
export async function changeFields(
  tx: Transaction,
  before: Phase,
  fields: Record<string, Json>,
  reason?: string,
): Promise<Phase> {
  const { id } = before;
  const { plan } = tx;
  const known = new Set(plan.warnings.map(({ message }) => message));
  const phase = tx.set(id, fields);
  tx.warnings.push(...tx.plan.warnings.filter(({ message }) => !known.has(message)).map(describeProblem));
  if (phase.parent !== before.parent) {
    // An item can be closed by a decision alone, so making a phase one would be a way round its checks.
    if (isItem(tx.plan, phase) && !isItem(tx.plan, before) && !tx.call.isPerson) {
      const message = `An agent cannot make phase "${phase.id}" an item of the review session "${phase.parent}".`;
      throw new Refusal('INVALID_ARGUMENT', message, 'Add a new item to the session, or ask the person to move it.');
    }
    for (const session of [before.parent, phase.parent]) tx.followSession(session);
  }
  const dropped = before.depends_on
    .filter((other) => !phase.depends_on.includes(other))
    .map((other) => tx.phase(other))
    .filter((other) => !isFinished(other));
  const locked = dropped.find((other) => isLocked(other, tx.rules));
  if (locked && !tx.call.isPerson) throw lockedRefusal(locked);
  const because = reason ? `: ${reason}` : '';
  changeGates(tx, before, phase, because);
  if (dropped.length > 0)
    tx.logLines({
      action: 'dependency dropped',
      phase: id,
      note: dropped.map((other) => other.id).join(', ') + because,
    });
  refuseLoosenings(tx, plan);
  const escaped = droppedGateNotes(tx.plan, tx.rules, before, phase);
  tx.warnings.push(...escaped.map((note) => `Phase "${id}" ${note}.`));
  if (widensScope(tx.rules, before, phase)) tx.warnings.push(`The enforced file_scope of phase "${id}" was widened.`);
  const attempt = attemptOf(tx.state, id);
  const binds = attempt !== undefined || (tx.rules.scope === 'enforce' && before.file_scope.length > 0);
  if (binds && !isDeepStrictEqual(before.file_scope, phase.file_scope)) {
    if (attempt?.stage === 'running') await new RunningPhases(tx.project, tx).requireNoFileConflict(phase);
    const [from, to] = [before, phase].map(({ file_scope }) => file_scope.join(', ') || 'none');
    tx.logLines({ action: 'scope changed', phase: id, note: `file_scope ${from} → ${to}${because}` });
  }
  return phase;
}

/** The ids under which the team's remote holds work, this clone's too. */
export function claimedIds({ project, rules }: Transaction): Set<string> {
  return new Set(fetchedClaims(project, rules).map(({ phase }) => phase));
}

/** Refuses while the phase is running or claimed, since its agent and its claim know it by its id. */
export function requireNotRunning(tx: Transaction, { id }: Phase, verb: string): void {
  const refusal = (why: string, hint: Words): Refusal =>
    new Refusal('ALREADY_RUNNING', `Phase "${id}" cannot be ${verb}: ${why}.`, hint, { phase_id: id });
  const claim = claimsElsewhere(tx.project, tx).find(({ phase }) => phase === id);
  if (claim) throw refusal(`${holderOf(claim)} has it`, 'Wait until it has landed or failed.');
  const ending = advice`End it with ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}`;
  if (claimedIds(tx).has(id)) throw refusal('it is claimed on the remote', advice`${ending}, or run: phaseline sync`);
  if (attemptOf(tx.state, id)?.stage === 'running')
    throw refusal('it is running', advice`${ending}, or park it with ${toolNamed('update_phase')} (status: pending).`);
}

function requireFreeId(tx: Transaction, from: string, to: string): void {
  const fault = tx.plan.byId.has(to) ? `There is a phase ${quoted(to)} already.` : faultOfId(to);
  if (fault) throw new Refusal('INVALID_ARGUMENT', fault, 'Choose another id.');
  if (attemptOf(tx.state, to) || claimedIds(tx).has(to)) {
    const message = `A phase ${quoted(to)} that has left the plan still has work on a branch.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Choose another id.');
  }
  const line = settleRecord({ type: 'decision', id: '', date: '2000-01-01', via: 'hand', ...renameLine(from, to) });
  if (renameIn(line)?.from === from) return;
  const message = `The log would mask ${quoted(from)} as a secret, so its records could not follow.`;
  throw new Refusal('INVALID_ARGUMENT', message, 'Keep the id, and change the name.');
}

/** A parked phase's branch takes the new name, by which it is found should the local state be lost. */
async function renameBranch(tx: Transaction, phase: Phase, to: string): Promise<string | undefined> {
  const { checkout } = tx.project;
  const old = await unmergedBranch(tx.project, tx, phase);
  const tip = old && (await checkout.tipOf(old));
  if (!old || !tip) return old;
  const branch = branchOf(to, tx.rules.branch_prefix);
  const inTheWay = (await listBranches(checkout)).find((other) => clashes(other, branch));
  if (inTheWay) {
    const message = `The work on ${old} cannot move to ${branch}: the branch ${inTheWay} is in the way.`;
    throw new Refusal('BRANCH_EXISTS', message, 'Choose another id.');
  }
  tx.follow(
    { do: 'setRefs', updates: [{ ref: branchRef(branch), to: tip }], reason: `rename ${old}` },
    { do: 'deleteBranch', branch: old, tip },
  );
  return branch;
}

/** Gives a phase another id. Its links, heading, approval, parked work and records follow. */
export async function renamePhase(tx: Transaction, phase: Phase, to: string, reason?: string): Promise<void> {
  const { id: from } = phase;
  requireNotRunning(tx, phase, 'renamed');
  requireFreeId(tx, from, to);
  const branch = await renameBranch(tx, phase, to);
  const before = tx.plan;
  tx.edit([{ op: 'rename', id: from, to }]);
  const affected = before.phases.find(({ id }) => {
    const brief = before.brief(id);
    return brief !== undefined && brief !== tx.plan.brief(id === from ? to : id);
  });
  if (affected) {
    const message = `With the id ${quoted(to)}, the headings of PLAN.md would give "${affected.id}" another brief.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Choose another id, or change the headings first.');
  }
  tx.edit(carryApprovals(before, tx.plan));
  const parked = attemptOf(tx.state, from);
  const moved = parked && { ...parked, phase: { ...parked.phase, id: to }, branch: branch ?? parked.branch };
  const attempts = tx.state.attempts.map((each) => (moved && each === parked ? moved : each));
  const owed = tx.state.owed.map((each) => (each.phase === from ? { ...each, phase: to } : each));
  tx.state = { ...tx.state, attempts, owed };
  const finish = lastFinish(tx.project, from);
  if (finish) noteFinish(tx, to, { ...finish, reply: { ...finish.reply, phase_id: to } });
  tx.logLines(renameLine(from, to, reason));
}
