import { gatesOf, holdsApproval, isLocked } from '../plan/gates.js';
import type { Json } from '../plan/json.js';
import { commandFor } from '../plan/names.js';
import type { Phase, Status } from '../plan/phase.js';
import { approvalRefusal, awaitsApproval, deniedRefusal, lockedRefusal } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { canMove, invalidTransition } from '../plan/transitions.js';
import { attemptOf } from '../store/state.js';
import { park } from './attempt/shelve.js';
import type { Transaction } from './project/transaction.js';

/** Writes a status that the caller has the right to set. Every change of status by a tool goes through here. */
export function setStatus(tx: Transaction, phase: Phase, status: Status, fields: Record<string, Json> = {}): Phase {
  return tx.set(phase.id, { status, ...fields });
}

/** Closing without a branch must not be a way round what landing would have asked for. */
function requireOpenGates(tx: Transaction, phase: Phase): void {
  const attempt = attemptOf(tx.state, phase.id);
  if (attempt) {
    const message = `Phase "${phase.id}" has the branch ${attempt.branch}, which is not merged.`;
    throw new Refusal(
      'INVALID_TRANSITION',
      message,
      'Finish it with complete_phase, after start_phase if it is parked.',
    );
  }
  if (tx.call.isPerson) return;
  if (isLocked(phase, tx.rules)) throw lockedRefusal(phase);
  if (awaitsApproval(tx.plan, tx.rules, phase))
    throw phase.approval_status === 'denied' ? deniedRefusal(phase) : approvalRefusal(tx.plan, phase);
  if (gatesOf(tx.rules, phase).review && !holdsApproval(phase, () => tx.plan.brief(phase.id))) {
    const hint = `Ask the person to run this; it is theirs to run, not an agent's: ${commandFor('approve', phase.id)}`;
    throw new Refusal('REVIEW_REQUIRED', `Phase "${phase.id}" needs a person's review before it is completed.`, hint);
  }
}

/** Moves a phase to a status by decision rather than by work. Gates and locks hold, and a running phase is parked. */
export async function decideStatus(
  tx: Transaction,
  phase: Phase,
  status: Status,
  by: 'update_phase' | 'obo_*',
  fields: Record<string, Json> = {},
): Promise<Phase> {
  if (phase.status === status) return tx.set(phase.id, fields);
  if (!canMove(phase.status, status, by)) throw invalidTransition(phase, status, by);
  if (status === 'completed') requireOpenGates(tx, phase);
  if (status === 'skipped' && isLocked(phase, tx.rules) && !tx.call.isPerson) throw lockedRefusal(phase);
  const attempt = attemptOf(tx.state, phase.id);
  if (attempt?.stage === 'running') {
    await park(tx, attempt);
    tx.warnings.push(`Its work is parked on ${attempt.branch}; start_phase picks it up there.`);
  }
  return setStatus(tx, phase, status, fields);
}
