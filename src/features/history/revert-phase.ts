import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import { runningAttempts } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { readProject } from '../../core/view.js';
import { rewindTrailers } from '../../files/audit-log/trailers.js';
import { dependentsAmong } from '../../model/dependencies.js';
import { commandFor, shortList, slugOf } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { advice, Refusal, toolNamed } from '../../model/refusal.js';
import { withOtherClones } from '../../work/attempt/claims.js';
import type { ChangePreview, DirectCandidate, DirectChange, DirectProgress } from '../../work/landing/direct/change.js';
import { landDirect } from '../../work/landing/direct/land.js';
import { Ledger } from '../../work/ledger/ledger.js';
import { moveOf, noteRevert } from '../../work/ledger/reverts.js';
import { archivedPhases } from '../../work/records/archived-phases.js';
import { defineOperation } from '../define-operation.js';
import { directRemoteOf } from '../team/shared-base/publishers.js';
import { rewindCode, wasReviewed } from './rewind-code.js';

const END_IT = advice`End it with ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}, or park it with ${toolNamed('update_phase')} (status: pending), then revert.`;

const quoted = (ids: readonly string[]): string => shortList(ids.map((id) => `"${id}"`));

function requireNothingRunsOn(tx: Transaction, id: string, dependents: readonly Phase[]): void {
  const running = dependents.find(({ status }) => status === 'in_progress');
  if (running)
    throw new Refusal('INVALID_TRANSITION', `Phase "${running.id}" is running, and depends on "${id}".`, END_IT, {
      dependents: [running.id],
    });
  const inRoot = runningAttempts(tx.state).find(({ worktree }) => !worktree);
  if (inRoot) throw new Refusal('SEQUENTIAL_CONFLICT', `Phase "${inRoot.phase.id}" has the root checkout.`, END_IT);
}

/** The phases that go, with the landings that they have, latest first. Undefined if the phase was reverted already. */
function chooseRevert(tx: Transaction, ledger: Ledger, id: string, withDependents: boolean) {
  const archived = !tx.plan.byId.has(id) && archivedPhases(tx.project.layout).findLast((each) => each.id === id);
  if (archived) {
    const message = `Phase "${id}" has left the plan for the archive ${archived.archive}.`;
    throw new Refusal('PHASE_NOT_FOUND', message, 'Add a phase that takes its work out.');
  }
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

export type Revert = Omit<DirectProgress, 'status'> & {
  phase_id: string;
  /** `waiting`: on `branch`, for a pull request. */
  status: 'pending' | 'completed' | 'verifying' | 'waiting';
  /** Latest landing first. */
  reverted: string[];
  files: string[];
  dry_run?: true;
  already?: true;
};

const AFTERWARDS = advice`The phase can be started again. If it is no longer wanted, skip it with ${toolNamed('update_phase')}.`;

async function proposeRevert(tx: Transaction, id: string, withDependents: boolean): Promise<ChangePreview<Revert>> {
  const ledger = Ledger.of(tx.project, tx);
  const chosen = chooseRevert(tx, ledger, id, withDependents);
  if (!chosen) {
    const reply: Revert = { phase_id: id, status: 'pending', reverted: [], files: [], already: true };
    return { reply, record: () => reply };
  }
  const { ids, landings } = chosen;
  const { tip } = await ledger.history();
  const found = await Promise.all(landings.map(({ last }) => ledger.workOf(last)));
  const moves = landings.map((landing, index) => moveOf(landing, found[index]?.work?.commit ?? tip));
  const phase = { ...tx.phase(id), category: 'revert' };
  const subject = ids.length > 1 ? `Revert phases ${shortList(ids)}` : `Revert phase ${id}: ${phase.name}`;
  const reviewed = landings.filter(({ last }) => wasReviewed(last)).map((landing) => landing.id);
  const candidate: DirectCandidate = {
    ...(await rewindCode(tx, ledger, { moves })),
    phases: ids.map((each) => ({ phase: each, ids: [each], undone: true, wasReviewed: reviewed.includes(each) })),
    message: { phase, subject, trailers: rewindTrailers(moves) },
    command: commandFor(ids.length > 1 ? 'revert --with-dependents' : 'revert', id),
    pullRequest: { branch: `revert/${slugOf(id)}`, reopens: [...new Set([id, ...ids])] },
  };
  const reply: Revert = { phase_id: id, status: 'completed', reverted: ids, files: candidate.files };
  function record(remark?: string): Revert {
    for (const each of ids) {
      const note = [each !== id && `with ${id}`, remark].filter(Boolean).join('; ');
      noteRevert(tx, each, true, note ? { note } : {});
    }
    tx.historyEntry = { reverts: moves };
    return { ...reply, status: 'pending', next: tx.call.word(AFTERWARDS) };
  }
  return { candidate, reply, record };
}

export const revertPhase = defineOperation({
  name: 'revert_phase',
  description: 'Undo one landed phase by a new commit, through the checks. Later work stays.',
  destructive: true,
  idempotent: true,
  input: z.strictObject({
    phase_id: phaseId,
    with_dependents: z.boolean().optional(),
    dry_run: z.boolean().optional(),
  }),
  async run({ phase_id, with_dependents = false, dry_run = false }, project, call): Promise<Revert> {
    const change: DirectChange<Revert> = {
      noun: 'revert',
      key: JSON.stringify([phase_id, with_dependents]),
      dryRun: dry_run,
      movesCode: true,
      propose: (tx) => proposeRevert(tx, phase_id, with_dependents),
      // A phase that has landed again is to be reverted again.
      isAnsweredBy: async () => (await readProject(project, call)).plan.byId.get(phase_id)?.status !== 'completed',
      meanwhile: { phase_id, status: 'verifying', reverted: [], files: [] },
      hints: {
        checksFailed: 'If later work needs this phase, add a phase that takes it out and mends the rest.',
        onceMerged: 'the phase is open again',
      },
    };
    const reply = await landDirect(project, call, change, directRemoteOf);
    return dry_run && !reply.already ? { ...reply, dry_run } : reply;
  },
});
