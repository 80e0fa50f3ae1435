import { attemptOf, runningAttempts } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { describeHeld, type HeldChange, planLoosenings } from '../../model/held-changes.js';
import { some } from '../../model/names.js';
import type { BriefedPlan } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';

function looseningRefusal(ways: readonly string[]): Refusal {
  const message = `While an agent is at work, only a person may loosen a gate: ${some(ways, 3, '; ')}.`;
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
