// `revert_phase`: takes one landing off the base, or also those that depend on it, by a new commit.
import { withOtherClones } from '../../attempt/elsewhere.js';
import type { Ledger, PhaseLandings } from '../../attempt/ledger.js';
import type { Transaction } from '../../engine/transaction.js';
import { advice, toolNamed } from '../../plan/advice.js';
import { dependentsAmong } from '../../plan/builds-on.js';
import { some } from '../../plan/names.js';
import type { Phase } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';
import { archivedPhases } from '../../store/archived-phases.js';
import { runningAttempts } from '../../store/state.js';

const END_IT = advice`End it with ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}, or park it with ${toolNamed('update_phase')} (status: pending), then revert.`;

const quoted = (ids: readonly string[]): string => some(ids.map((id) => `"${id}"`));

function requireNothingRunsOn(tx: Transaction, id: string, dependents: readonly Phase[]): void {
  const running = dependents.find(({ status }) => status === 'in_progress');
  if (running)
    throw new Refusal('INVALID_TRANSITION', `Phase "${running.id}" is running, and depends on "${id}".`, END_IT, {
      dependents: [running.id],
    });
  const inRoot = runningAttempts(tx.state).find(({ worktree }) => !worktree);
  if (inRoot) throw new Refusal('SEQUENTIAL_CONFLICT', `Phase "${inRoot.phase.id}" has the root checkout.`, END_IT);
}

function requireUnarchived({ project, plan }: Transaction, id: string): void {
  const archived = plan.byId.has(id) ? undefined : archivedPhases(project.layout).findLast((each) => each.id === id);
  if (!archived) return;
  const message = `Phase "${id}" has left the plan for the archive ${archived.archive}.`;
  throw new Refusal('PHASE_NOT_FOUND', message, 'Add a phase that takes its work out.');
}

/** The phases that go, with the landings that they have, latest first. Undefined if the phase was reverted already. */
export function chooseRevert(
  tx: Transaction,
  ledger: Ledger,
  id: string,
  withDependents: boolean,
): { ids: string[]; landings: PhaseLandings[] } | undefined {
  requireUnarchived(tx, id);
  const { status } = tx.phase(id);
  const latest = new Map(ledger.phases().flatMap((each) => (each.archive ? [] : [[each.id, each] as const])));
  if (status !== 'completed' && latest.get(id)?.isReverted) return undefined;
  if (status !== 'completed' || !latest.has(id))
    throw new Refusal(
      'INVALID_TRANSITION',
      `Phase "${id}" is ${status}${status === 'completed' ? ', but no landing of it is in the log' : ''}, so there is nothing to revert.`,
      status === 'completed'
        ? 'Undo its commits with git revert, and set it to pending in PLAN.md.'
        : advice`Name a phase that has landed. To discard a running phase's work, use ${toolNamed('fail_phase')}.`,
    );
  const dependents = dependentsAmong(withOtherClones(tx.project, tx).plan.phases)(id);
  requireNothingRunsOn(tx, id, dependents);
  const completed = dependents.filter((phase) => phase.status === 'completed').map((phase) => phase.id);
  if (completed.length > 0 && !withDependents)
    throw new Refusal(
      'INVALID_TRANSITION',
      `Completed phases depend on "${id}": ${quoted(completed)}. Nothing was changed.`,
      'Revert those first, or all at once with with_dependents: true (--with-dependents).',
      { dependents: completed },
    );
  const going = new Set([id, ...completed]);
  const landings = [...latest.values()].filter((each) => going.has(each.id));
  const unlanded = completed.filter((other) => !latest.has(other));
  if (unlanded.length > 0) tx.warn(`The log has no landing of ${quoted(unlanded)}, so only the status goes back.`);
  return { ids: [...landings.map((each) => each.id), ...unlanded], landings };
}
