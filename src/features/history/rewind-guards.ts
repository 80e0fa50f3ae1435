// What a rewind refuses.

import type { HistoryPath } from '../../core/history/tree.js';
import { attemptOf, runningAttempts } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { advice, toolNamed, type Words } from '../../model/advice.js';
import { isDeniedByPerson } from '../../model/gates.js';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import { isFinished, type Plan } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { commandFor } from '../../model/shell-words.js';

export function rewindConflict(message: string, hint: Words, details?: JsonObject): Refusal {
  return new Refusal('REWIND_CONFLICT', `${message} Nothing was changed.`, hint, details);
}

function runningConflict(id: string, why: string): Refusal {
  const hint = advice`End it with ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}, or park it with ${toolNamed('update_phase')} (status: pending), then rewind.`;
  return rewindConflict(`Phase "${id}" is running, and ${why}.`, hint, { phase_id: id });
}

/** Refuses a path that the history cannot vouch for, or that would disturb a running or parked phase or override a person's denial. */
export function requireRewindable(tx: Transaction, { left, entered, changes, undone, redone }: HistoryPath): void {
  const torn = [...left, ...entered].find(({ result }) => result === undefined);
  if (torn) {
    const message = `The record of turn ${torn.id} (${torn.label}) is damaged, so what it changed is not known.`;
    throw rewindConflict(message, 'Rewind to a later turn, or undo the work with git revert.');
  }
  const touched = new Set<unknown>([
    ...changes.map(({ id }) => id),
    ...left.map(({ tool, args }) => tool === 'commit_phase' && isJsonObject(args) && args.phase_id),
  ]);
  for (const { phase, worktree } of runningAttempts(tx.state)) {
    if (touched.has(phase.id)) throw runningConflict(phase.id, 'the rewind would change it');
    if (!worktree && undone.length + redone.length > 0) throw runningConflict(phase.id, 'has the root checkout');
  }
  for (const { phase: id } of redone) {
    const [phase, parked] = [tx.plan.byId.get(id), attemptOf(tx.state, id)];
    if (parked) {
      const message = `Phase "${id}" would be completed again, but has other work parked on ${parked.branch}.`;
      throw rewindConflict(
        message,
        advice`Take it up with ${toolNamed('start_phase')}, end it with ${toolNamed('fail_phase')}, which saves it, then rewind.`,
      );
    }
    if (isDeniedByPerson(phase) && !tx.call.isPerson) {
      const hint = `Ask the person to make this rewind, or to run: ${commandFor('approve', id)}`;
      throw rewindConflict(`The work of phase "${id}" would come back, but a person has denied it since.`, hint);
    }
  }
}

/** Refuses when a running phase builds, however indirectly, on work that goes or on a phase that opens again. */
export function requireNoRunningDependent(tx: Transaction, before: Plan, { undone }: HistoryPath): void {
  const going = new Set(undone.map(({ phase }) => phase));
  for (const { phase } of runningAttempts(tx.state)) {
    const needed = new Set(before.byId.get(phase.id)?.depends_on);
    for (const id of needed) {
      const [was, is] = [before.byId.get(id), tx.plan.byId.get(id)];
      if (going.has(id) || (was && is && isFinished(was) && !isFinished(is)))
        throw runningConflict(phase.id, `depends on "${id}", which the rewind would undo`);
      for (const further of was?.depends_on ?? []) needed.add(further);
    }
  }
}
