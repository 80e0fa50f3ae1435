import { z } from 'zod';
import { Ledger } from '../../attempt/ledger.js';
import { moveOf, noteRevert } from '../../attempt/reverts.js';
import { phaseId } from '../../engine/arguments.js';
import type { Transaction } from '../../engine/transaction.js';
import { readProject } from '../../engine/view.js';
import { rewindTrailers } from '../../files/audit/seal.js';
import type { ChangePreview, DirectCandidate, DirectChange, DirectProgress } from '../../landing/direct-change.js';
import { landDirect } from '../../landing/direct-pipeline.js';
import { advice, toolNamed } from '../../plan/advice.js';
import { slugOf, some } from '../../plan/names.js';
import { commandFor } from '../../plan/shell-words.js';
import { directRemoteOf } from '../../team/direct.js';
import { defineOperation } from '../define.js';
import { chooseRevert } from './revert-choice.js';
import { rewindCode, wasReviewed } from './rewind-code.js';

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
  const subject = ids.length > 1 ? `Revert phases ${some(ids)}` : `Revert phase ${id}: ${phase.name}`;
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
