import { now, type Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import type { View } from '../engine/view.js';
import { gatesOf, holdsApproval, isDeniedByPerson, needsApproval, substanceOf } from '../plan/gates.js';
import { some } from '../plan/names.js';
import { type ApprovalMode, type ApprovalStatus, isFinished, isSession, type Phase } from '../plan/phase.js';
import { deniedRefusal, isItem } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { commandFor } from '../plan/shell-words.js';
import { type Attempt, attemptOf, withAttempt } from '../store/state.js';
import { checkoutOf, uncommittedWork } from '../workspace/workspace.js';
import { ControlChanges } from './control-changes.js';
import { describePhase, type PhaseDetails } from './describe-phase.js';
import { gatesDigest, reasonForReview } from './review.js';
import { lapseOf } from './review-standing.js';
import { decideStatus } from './status-change.js';

export interface Verdict {
  status: ApprovalStatus;
  mode?: ApprovalMode;
  note?: string;
  /** What the person was shown: a commit, or the digest of the phase. The verdict is refused if that has changed. */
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

async function recordReview(
  tx: Transaction,
  phase: Phase,
  attempt: Attempt,
  { status, note, seen }: Verdict,
): Promise<void> {
  const { project } = tx;
  const commit = (await project.checkout.tipOf(attempt.branch)) ?? '';
  const controls = new ControlChanges(project, attempt);
  // A denial lets nothing land, so the commit alone will do for it.
  if (seen !== undefined && (status === 'approved' || !commit.startsWith(seen)))
    requireAsSeen(phase, seen, await controls.seenWith(commit));
  const unnamed = seen === undefined && status === 'approved' ? await controls.beyond() : [];
  if (unnamed.length > 0)
    tx.warnings.push(
      `The review also covers changes to ${some(unnamed)}, which land with the phase. To see them: ${commandFor('diff', phase.id)}`,
    );
  const checkout = await checkoutOf(project, attempt);
  const work = await uncommittedWork(project, attempt, checkout);
  if (work.length > 0 && status === 'approved') {
    tx.warnings.push(
      `The review covers commit ${commit.slice(0, 12)}, not the uncommitted changes to ${some(work.map(({ path }) => project.layout.fromTop(path)))}.`,
    );
  }
  const { via } = tx.call.caller;
  const gates = gatesDigest(tx.rules, phase, attempt);
  // Saying the same again does not take back what was said with it.
  const earlier = attempt.review?.status === status && attempt.review.commit === commit ? attempt.review : undefined;
  const review =
    status === 'unreviewed'
      ? undefined
      : { status, commit, gates, controls: controls.digests(), by: nameOf(tx), via, note: note ?? earlier?.note };
  tx.state = withAttempt(tx.state, { ...attempt, review, review_wanted: undefined });
  const action = { approved: 'review approved', denied: 'review denied', unreviewed: 'review withdrawn' }[status];
  tx.decide({ action, phase: phase.id, note: `commit ${commit.slice(0, 12)}${note ? `: ${note}` : ''}` });
}

/** Whether only a person's word will do for this phase just now. */
export function isGated({ plan, rules, state }: View, phase: Phase): boolean {
  const attempt = attemptOf(state, phase.id);
  // What its files call for is known once it has tried to land.
  if (attempt?.stage === 'running') return Boolean(attempt.review_wanted ?? reasonForReview(rules, phase, attempt, []));
  if (isSession(phase) || phase.status === 'completed') return false;
  // An item can close without a commit to review; its approval then stands in for the review.
  return needsApproval(phase, rules) || (isItem(plan, phase) && gatesOf(rules, phase).review);
}

/** Whether a person has approved the phase as it is now, or while it runs, its latest commit under today's checks. */
export async function hasPersonsWord(project: Project, { plan, rules, state }: View, phase: Phase): Promise<boolean> {
  const attempt = attemptOf(state, phase.id);
  if (attempt?.stage !== 'running') return holdsApproval(phase, () => plan.brief(phase.id));
  const { review } = attempt;
  if (review?.status !== 'approved' || review.commit !== (await project.checkout.tipOf(attempt.branch))) return false;
  return !(await lapseOf(project, rules, phase, attempt));
}

export function requireSoundVerdict({ status, mode }: Verdict): void {
  if (!mode || status === 'approved') return;
  throw new Refusal('INVALID_ARGUMENT', 'approval_mode goes only with approval_status: approved.', 'Leave it out.');
}

function sessionRefusal({ id }: Phase): Refusal {
  const message = `"${id}" is a review session; its items are decided one by one.`;
  return new Refusal('INVALID_TRANSITION', message, `A person goes through them: ${commandFor('obo review -s', id)}`);
}

/**
 * Records a verdict in the caller's name, with its line in the audit log. A person's verdict on a running phase is its
 * review. An agent's can shut a gate, but never lifts a person's denial. The phase's status is the caller's business.
 */
export async function recordVerdict(tx: Transaction, phase: Phase, verdict: Verdict): Promise<Phase> {
  const { status, mode, note, seen } = verdict;
  const { isPerson, caller } = tx.call;
  if (isSession(phase)) throw sessionRefusal(phase);
  // An item's approval is immediate unless it says otherwise.
  const writtenMode = mode === 'immediate' && isItem(tx.plan, phase) ? null : (mode ?? null);
  const attempt = attemptOf(tx.state, phase.id);
  if (isPerson && attempt?.stage === 'running') {
    await recordReview(tx, phase, attempt, verdict);
    return phase;
  }
  const substance = substanceOf(phase, tx.plan.brief(phase.id));
  requireAsSeen(phase, seen, substance);
  const action = status === 'unreviewed' ? 'approval withdrawn' : status;
  const line = {
    action: status === 'approved' && mode === 'delayed' ? 'approved for later' : action,
    phase: phase.id,
    note,
  };
  if (!isPerson && isDeniedByPerson(phase)) {
    if (status !== 'denied') throw deniedRefusal(phase);
    return phase;
  }
  tx.decide(line);
  if (!isPerson && status === 'approved' && isGated(tx, phase) && !(await hasPersonsWord(tx.project, tx, phase))) {
    tx.warnings.push(
      `An agent's approval is recorded, but does not open the gate. The person runs: ${commandFor('approve', phase.id)}`,
    );
  }
  if (!isPerson && status === 'approved' && holdsApproval(phase, () => tx.plan.brief(phase.id))) {
    return mode ? tx.set(phase.id, { approval_mode: writtenMode }) : phase;
  }
  const [decided, approved] = [status !== 'unreviewed', status === 'approved'];
  const guarded = needsApproval(phase, tx.rules) || gatesOf(tx.rules, phase).review;
  return tx.set(phase.id, {
    approval_status: decided ? status : null,
    approval_mode: approved ? writtenMode : null,
    approval_note: note ?? null,
    approved_at: approved ? now() : null,
    approved_by: decided && isPerson ? nameOf(tx) : null,
    approved_via: decided ? caller.via : null,
    approved_for: approved && isPerson && guarded ? substance : null,
  });
}

/** Records a verdict, and the status that follows from it: a delayed approval defers, an immediate one takes up again. */
export async function applyVerdict(tx: Transaction, id: string, verdict: Verdict): Promise<PhaseDetails> {
  const before = tx.phase(id);
  const phase = await recordVerdict(tx, before, verdict);
  if (verdict.status === 'denied' && phase.status === 'completed')
    tx.warnings.push(`Phase "${id}" is completed already, and a denial does not undo that. A rewind does.`);
  if (attemptOf(tx.state, id)?.stage !== 'running' && !isFinished(phase) && verdict.status === 'approved') {
    if (verdict.mode === 'delayed') await decideStatus(tx, phase, 'deferred', 'update_phase');
    else if (phase.status === 'deferred' && (verdict.mode || before.approval_mode === 'delayed'))
      await decideStatus(tx, phase, 'pending', 'update_phase');
  }
  return describePhase(tx.project, tx, tx.phase(id));
}
