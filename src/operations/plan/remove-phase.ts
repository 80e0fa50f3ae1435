import { requireNotRunning } from '../../attempt/revision.js';
import { unmergedBranch, warnOfFreed } from '../../attempt/status-change.js';
import { saveComments } from '../../engine/save-comments.js';
import type { Transaction } from '../../engine/transaction.js';
import { advice, toolNamed } from '../../plan/advice.js';
import { isLocked } from '../../plan/gates.js';
import { relink } from '../../plan/links.js';
import { removalNote } from '../../plan/loosening.js';
import type { Phase } from '../../plan/phase.js';
import { lockedRefusal } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { commandFor } from '../../plan/shell-words.js';

/** A new phase of the same id would come without the gates, the checks and the failures of this one. */
function requireNoGatesLost(tx: Transaction, phase: Phase): void {
  if (isLocked(phase, tx.rules)) throw lockedRefusal(phase);
  // A scope is judged if the phase is added again.
  const lost = removalNote({ ...tx.rules, scope: 'warn' }, phase);
  if (!lost && !tx.state.owed.some((owed) => owed.phase === phase.id)) return;
  const message = `Only a person may remove phase "${phase.id}": it would be ${lost ?? 'rid of checks that it still owes'}.`;
  const hint = advice`Set it to skipped with ${toolNamed('update_phase')}, or ask the person to run: ${commandFor('remove', phase.id)}`;
  throw new Refusal('INVALID_ARGUMENT', message, hint);
}

/** Takes a phase out of the list. What waited for it now waits for what it waited for. */
export async function removePhase(tx: Transaction, phase: Phase, reason?: string): Promise<void> {
  const { id, depends_on, parent } = phase;
  if (phase.status === 'completed') {
    const hint = 'To clear finished phases from the plan, run: phaseline archive';
    throw new Refusal('INVALID_TRANSITION', `Phase "${id}" is completed, and stays on record.`, hint);
  }
  requireNotRunning(tx, phase, 'removed');
  const branch = await unmergedBranch(tx.project, tx, phase);
  if (branch) {
    const hint = advice`Set it to skipped with ${toolNamed('update_phase')}, which keeps the branch.`;
    throw new Refusal('INVALID_TRANSITION', `Phase "${id}" has work on ${branch}, which is not merged.`, hint);
  }
  if (!tx.call.isPerson) requireNoGatesLost(tx, phase);
  warnOfFreed(tx, phase, id, 'removing');
  const before = tx.plan;
  const links = relink(
    before,
    (other) => (other !== id ? undefined : phase.status === 'skipped' ? [] : depends_on),
    (other) => (other === id ? [parent ?? []].flat() : undefined),
  );
  tx.edit([...links, { op: 'remove', id }]);
  saveComments(tx, before.bytes);
  tx.decide({ action: 'removed', phase: id, note: reason });
  const lost = removalNote(tx.rules, phase);
  if (lost) tx.decide({ action: 'checks changed', phase: id, note: lost });
}
