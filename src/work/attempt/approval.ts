// Records a decision at a gate: the approval of a phase before it starts, or the review of its work before it lands.
import { now, type Project } from '../../core/project.js';
import { type Attempt, attemptOf, withAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { cleanProse } from '../../files/audit-log/seal-record.js';
import { REVIEW_ACTIONS, REVIEW_BYTES, reviewNote } from '../../model/audit/record.js';
import {
  approvalDigest,
  holdsApproval,
  isDeniedByPerson,
  landingRequirements,
  needsApproval,
} from '../../model/gates.js';
import { commandFor, digest, newId, shortList } from '../../model/names.js';
import { type ApprovalMode, type ApprovalStatus, isFinished, isSession, type Phase } from '../../model/phase.js';
import { deniedRefusal, dependentsOf, isItem } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { changedFiles } from '../workspace/changed-files.js';
import { workspaceFor } from '../workspace/select.js';
import { pathsOf, uncommittedWork } from '../workspace/workspace.js';
import { decideStatus } from './change-phase.js';
import { claimedWork, claimsElsewhere, denyClaimedWork, holderOf } from './claims.js';
import { describePhase, type PhaseDetails } from './describe-phase.js';
import { ControlChanges } from './review/control-changes.js';
import { gatesDigest, reasonForReview, whyReviewLapsed } from './review/gate.js';
import { digestOfWork, isRepeatOf, loggedRounds, roundsOf } from './review/rounds.js';

export interface GateDecision {
  status: ApprovalStatus;
  mode?: ApprovalMode;
  note?: string;
  /** What the person was shown: a commit, or the digest of the phase. The decision is refused if that has changed. */
  seen?: string;
}

function requireAsSeen(phase: Phase, seen: string | undefined, current: string): void {
  if (seen === undefined || current.startsWith(seen)) return;
  const message = `Phase "${phase.id}" has changed since it was shown, so the decision was not recorded.`;
  throw new Refusal('INVALID_TRANSITION', message, `Look again (${commandFor('diff', phase.id)}), then decide.`);
}

function nameOf(tx: Transaction): string {
  return tx.call.caller.name ?? (tx.call.isPerson ? 'a person' : 'an agent');
}

/** The note as the log keeps it, which is where later attempts and other clones read it. */
function noteOfReview(tx: Transaction, typed = ''): string | undefined {
  if (Buffer.byteLength(typed) > REVIEW_BYTES)
    throw new Refusal('LIMIT_EXCEEDED', 'The note is over 64 KB, so nothing was recorded.', 'Send it in parts.');
  const note = cleanProse(typed);
  if (note.includes('[masked]'))
    tx.warnings.push('The log is committed, so what looks like a secret was masked, for the agent too.');
  return note || undefined;
}

const UNDECIDED = { approval_status: null, approval_note: null, approved_by: null, approved_via: null };

/** Adds a round of review to the attempt, and its line to the log. */
async function recordReview(tx: Transaction, phase: Phase, attempt: Attempt, decision: GateDecision): Promise<void> {
  const { status, seen } = decision;
  const { project } = tx;
  const note = noteOfReview(tx, decision.note);
  const commit = (await project.checkout.tipOf(attempt.branch)) ?? '';
  const controls = new ControlChanges(project, attempt);
  // A denial lets nothing land, so it may name just the commit, without the changes to the control files.
  if (seen !== undefined && (status === 'approved' || !commit.startsWith(seen)))
    requireAsSeen(phase, seen, await controls.seenWith(commit));
  const unnamed = seen === undefined && status === 'approved' ? await controls.beyond() : [];
  if (unnamed.length > 0)
    tx.warnings.push(
      `The review also covers changes to ${shortList(unnamed)}, which land with the phase. To see them: ${commandFor('diff', phase.id)}`,
    );
  const checkout = await workspaceFor(project, attempt).checkout();
  const work = await uncommittedWork(project, attempt, checkout);
  const files = shortList(pathsOf(work).map(project.layout.fromTop));
  if (work.length > 0 && status === 'approved')
    tx.warnings.push(`The review covers commit ${commit.slice(0, 12)}, not the uncommitted changes to ${files}.`);
  const said = { commit, work: status === 'denied' ? await digestOfWork(project, attempt) : undefined, note };
  const { review: last } = attempt;
  const gates = gatesDigest({ rules: tx.rules, phase, attempt });
  const terms = { gates, controls: controls.digests(), by: nameOf(tx) };
  // A repeated decision keeps its round, and so the note that came with it.
  const isSame = last !== undefined && status !== 'unreviewed' && isRepeatOf(last, { status, ...said });
  const isRepeat = isSame && status === 'denied' && digest({ ...last, ...terms }) === digest(last);
  const id = newId();
  if (!isRepeat) tx.logLines({ id, action: REVIEW_ACTIONS[status], phase: phase.id, note: reviewNote(said) });
  const { via } = tx.call.caller;
  const isWithdrawn = status === 'unreviewed';
  const review = isWithdrawn ? undefined : { ...(isSame ? last : { id, status, ...said }), ...terms, via };
  const earlier = isSame || !last ? attempt.earlier_reviews : roundsOf(attempt);
  const earlier_reviews = isWithdrawn ? undefined : earlier;
  tx.state = withAttempt(tx.state, { ...attempt, review, earlier_reviews, review_wanted: undefined });
}

/** Whether the phase is at a gate that only a person can open. */
export function isGated({ plan, rules, state }: View, phase: Phase): boolean {
  const attempt = attemptOf(state, phase.id);
  // Whether its changed files need a review is known only once it has tried to land.
  if (attempt?.stage === 'running') return Boolean(attempt.review_wanted ?? reasonForReview({ rules, phase, attempt }));
  if (isSession(phase) || phase.status === 'completed') return false;
  // An item can close without a commit to review; its approval then stands in for the review.
  return needsApproval(phase, rules) || (isItem(plan, phase) && landingRequirements(rules, phase).review);
}

/** Whether a person has approved the phase as it is now, or while it runs, its latest commit under today's checks. */
export async function isApprovedByPerson(project: Project, view: View, phase: Phase): Promise<boolean> {
  const attempt = attemptOf(view.state, phase.id);
  if (attempt?.stage !== 'running') return holdsApproval(phase, () => view.plan.brief(phase.id));
  const { review } = attempt;
  if (review?.status !== 'approved' || review.commit !== (await project.checkout.tipOf(attempt.branch))) return false;
  return !(await whyReviewLapsed(project, view.rules, phase, attempt));
}

export function requireValidDecision({ status, mode }: GateDecision): void {
  if (!mode || status === 'approved') return;
  throw new Refusal('INVALID_ARGUMENT', 'approval_mode goes only with approval_status: approved.', 'Leave it out.');
}

function setApprovalFields(tx: Transaction, phase: Phase, { status, mode, note }: GateDecision): Phase {
  const { isPerson, caller } = tx.call;
  // An item's approval is immediate unless it says otherwise.
  const writtenMode = mode === 'immediate' && isItem(tx.plan, phase) ? null : (mode ?? null);
  // An agent's approval does not replace a person's.
  if (!isPerson && status === 'approved' && holdsApproval(phase, () => tx.plan.brief(phase.id)))
    return mode ? tx.set(phase.id, { approval_mode: writtenMode }) : phase;
  const [decided, approved] = [status !== 'unreviewed', status === 'approved'];
  const guarded = needsApproval(phase, tx.rules) || landingRequirements(tx.rules, phase).review;
  return tx.set(phase.id, {
    approval_status: decided ? status : null,
    approval_mode: approved ? writtenMode : null,
    approval_note: note ?? null,
    approved_at: approved ? now() : null,
    approved_by: decided && isPerson ? nameOf(tx) : null,
    approved_via: decided ? caller.via : null,
    approved_for: approved && isPerson && guarded ? approvalDigest(phase, tx.plan.brief(phase.id)) : null,
  });
}

/**
 * Records a decision in the caller's name, with its line in the audit log. A person's decision on a running phase is its
 * review. An agent's can shut a gate, but never lifts a person's denial. The phase's status is the caller's business.
 */
export async function recordDecision(tx: Transaction, phase: Phase, decision: GateDecision): Promise<Phase> {
  const { status, mode, note, seen } = decision;
  const { id } = phase;
  const { isPerson } = tx.call;
  if (isSession(phase)) {
    const message = `"${id}" is a review session; its items are decided one by one.`;
    throw new Refusal('INVALID_TRANSITION', message, `A person goes through them: ${commandFor('obo review -s', id)}`);
  }
  const attempt = attemptOf(tx.state, phase.id);
  if (isPerson && attempt?.stage === 'running') {
    await recordReview(tx, phase, attempt, decision);
    if (status === 'approved' && note?.trim() && !dependentsOf(tx.plan, phase.id))
      tx.warnings.push(
        `No phase depends on "${phase.id}", so the note goes only to the audit log. To ask for changes: ${commandFor('deny', phase.id)}`,
      );
    // A denial from PLAN.md or from another clone holds the landing, and the review takes its place.
    return isDeniedByPerson(phase) ? tx.set(phase.id, UNDECIDED) : phase;
  }
  requireAsSeen(phase, seen, approvalDigest(phase, tx.plan.brief(id)));
  if (!isPerson && isDeniedByPerson(phase)) {
    if (status !== 'denied') throw deniedRefusal(phase);
    return phase;
  }
  const claim = isPerson && status === 'denied' && !isFinished(phase) ? claimedWork(tx, phase.id) : undefined;
  if (claim?.stage === 'running') {
    // As for work that runs here, the phase goes on and its agent gets the note.
    await denyClaimedWork(tx, claim, noteOfReview(tx, note));
    return phase;
  }
  const isRepeat = isDeniedByPerson(phase) && phase.approved_by === nameOf(tx) && phase.approval_note === note;
  const approval = mode === 'delayed' ? 'approved for later' : 'approved';
  const action = { approved: approval, denied: 'denied', unreviewed: 'approval withdrawn' }[status];
  if (status !== 'denied' || !isRepeat) tx.logLines({ action, phase: id, note });
  // An approval only lets a parked phase go on, so a denial of its work has to outlast that.
  const hasWork = async (parked: Attempt) => (await changedFiles(tx.project, tx, parked)).length > 0;
  if (isPerson && attempt && (status === 'denied' ? await hasWork(attempt) : status === 'unreviewed' && attempt.review))
    await recordReview(tx, phase, attempt, { status, note });
  else if (claim) await denyClaimedWork(tx, claim, noteOfReview(tx, note));
  else if (isPerson && status === 'unreviewed' && loggedRounds(tx.project, tx, [phase.id]).get(phase.id)?.since.length)
    tx.logLines({ action: REVIEW_ACTIONS.unreviewed, phase: phase.id, note: reviewNote({ commit: '', note }) });
  if (!isPerson && status === 'approved' && isGated(tx, phase) && !(await isApprovedByPerson(tx.project, tx, phase))) {
    tx.warnings.push(
      `An agent's approval is recorded, but does not open the gate. The person runs: ${commandFor('approve', phase.id)}`,
    );
  }
  return setApprovalFields(tx, phase, decision);
}

/** Records a decision, and the status that follows from it: a delayed approval defers, an immediate one takes up again. */
export async function applyDecision(tx: Transaction, id: string, decision: GateDecision): Promise<PhaseDetails> {
  const before = tx.phase(id);
  const phase = await recordDecision(tx, before, decision);
  if (decision.status === 'denied' && phase.status === 'completed')
    tx.warnings.push(`Phase "${id}" is completed already, and a denial does not undo that. A rewind does.`);
  const claim = decision.status === 'denied' && claimsElsewhere(tx.project, tx).find((its) => its.phase === id);
  if (claim && claim.stage === 'running' && phase.approval_status === 'denied')
    tx.warnings.push(
      `${holderOf(claim)} has phase "${id}", and can land it until the denial gets there. Deny it there${claim.checkout ? '' : ', or run phaseline sync'}.`,
    );
  if (attemptOf(tx.state, id)?.stage !== 'running' && !isFinished(phase) && decision.status === 'approved') {
    if (decision.mode === 'delayed') await decideStatus(tx, phase, 'deferred', 'update_phase');
    else if (phase.status === 'deferred' && (decision.mode || before.approval_mode === 'delayed'))
      await decideStatus(tx, phase, 'pending', 'update_phase');
  }
  return describePhase(tx.project, tx, tx.phase(id));
}
