// Records that a phase's work was reverted, and notices when a person has done that with `git revert`.
import type { Transaction } from '../engine/transaction.js';
import type { WorkMove } from '../history/turn.js';
import type { Decision } from '../plan/audit-record.js';
import { attemptOf } from '../store/state.js';
import type { PhaseLandings } from './ledger.js';

export function moveOf({ id, last }: PhaseLandings, commit: string, undone = true): WorkMove {
  return { phase: id, commit, entry: last.id, undone };
}

/** Has the plan and the log say that a phase's work has left the base, or is back on it. */
export function noteRevert(tx: Transaction, id: string, undone: boolean, line: Partial<Decision> = {}): void {
  if (!attemptOf(tx.state, id)) tx.setStatus(tx.phase(id), undone ? 'pending' : 'completed');
  tx.decide({ action: undone ? 'reverted' : 'reapplied', phase: id, ...line });
}
