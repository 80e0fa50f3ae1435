import { isDeepStrictEqual } from 'node:util';
import { attemptOf } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { GATE_FLAGS, isLocked } from '../../model/gates.js';
import type { Json } from '../../model/json.js';
import { droppedGateNotes, looserGates, widensScope } from '../../model/loosening.js';
import { some } from '../../model/names.js';
import { isFinished, type Phase } from '../../model/phase.js';
import { isItem, lockedRefusal } from '../../model/readiness.js';
import { describeProblem, Refusal } from '../../model/refusal.js';
import { refuseLoosenings } from './refuse-loosenings.js';
import { RunningPhases } from './running.js';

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
    const message = `Only a person may change verify or a gate so that it lets more through: ${some(looser)}.`;
    const hint =
      "To add a check, list it with the phase's present ones. For the rest, tell the person what should change.";
    throw new Refusal('INVALID_ARGUMENT', message, hint);
  }
  tx.decide({ action: 'checks changed', phase: phase.id, note: changes.join('; ') + because });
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
    tx.decide({ action: 'dependency dropped', phase: id, note: dropped.map((other) => other.id).join(', ') + because });
  refuseLoosenings(tx, plan);
  const escaped = droppedGateNotes(tx.plan, tx.rules, before, phase);
  tx.warnings.push(...escaped.map((note) => `Phase "${id}" ${note}.`));
  if (widensScope(tx.rules, before, phase)) tx.warnings.push(`The enforced file_scope of phase "${id}" was widened.`);
  const attempt = attemptOf(tx.state, id);
  const binds = attempt !== undefined || (tx.rules.scope === 'enforce' && before.file_scope.length > 0);
  if (binds && !isDeepStrictEqual(before.file_scope, phase.file_scope)) {
    if (attempt?.stage === 'running') await new RunningPhases(tx.project, tx).requireNoFileConflict(phase);
    const [from, to] = [before, phase].map(({ file_scope }) => file_scope.join(', ') || 'none');
    tx.decide({ action: 'scope changed', phase: id, note: `file_scope ${from} → ${to}${because}` });
  }
  return phase;
}
