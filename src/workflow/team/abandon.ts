import { attemptRef } from '../../plan/names.js';
import type { Status } from '../../plan/phase.js';
import { type Attempt, withoutAttempt } from '../../store/state.js';
import { freeNumber } from '../attempt/past.js';
import { type Shelf, shelve, vacate } from '../attempt/shelve.js';
import type { Transaction } from '../project/transaction.js';

export type Abandoned = {
  phase_id: string;
  status: Status;
  attempts: number;
  locked: false;
  saved_ref: string;
  next: string;
};

/** Plans the step that keeps shelved work under a ref, and gives its name. */
export async function keepShelved(tx: Transaction, attempt: Attempt, shelf: Shelf): Promise<string> {
  const { id } = attempt.phase;
  const ref = attemptRef(id, await freeNumber(tx.project, id, attempt.number));
  tx.steps.push({ do: 'setRefs', updates: [{ ref, to: shelf.snapshot }], reason: `abandon ${attempt.branch}` });
  return ref;
}

/** Clears away an attempt that another clone took over. Its work is saved; the phase and its count are not ours. */
export async function abandon(tx: Transaction, attempt: Attempt): Promise<Abandoned> {
  const { id, status, attempts } = tx.phase(attempt.phase.id);
  const shelf = await shelve(tx, attempt, `Uncommitted work of phase ${id}`);
  const saved_ref = await keepShelved(tx, attempt, shelf);
  vacate(tx, attempt, shelf, [], false);
  tx.state = withoutAttempt(tx.state, id);
  const next = `${attempt.team?.lost} has the phase now, so this does not count as a failure. Take another phase.`;
  return { phase_id: id, status, attempts, locked: false, saved_ref, next };
}
