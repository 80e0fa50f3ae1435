import { existsSync } from 'node:fs';
import { z } from 'zod';
import { settleRecord } from '../files/audit/record.js';
import { branchRef } from '../git/checkout.js';
import { readStatus } from '../git/status.js';
import { gatesOf, isLocked, weakenings } from '../plan/gates.js';
import { attemptRef, commandFor, digest } from '../plan/names.js';
import type { Status } from '../plan/phase.js';
import { type Attempt, attemptOf, withoutAttempt } from '../store/state.js';
import { closeWorktrees } from './attempt/closing.js';
import { outOfScope } from './attempt/commit-work.js';
import { entryFor, messageFor } from './attempt/entry.js';
import { notify } from './attempt/notify.js';
import { freeNumber, lastFinish, noteFinish } from './attempt/past.js';
import { shelve, vacate } from './attempt/shelve.js';
import { requireRunning, trashOf } from './attempt/workspace.js';
import { phaseId, text } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { commitWithControlFiles } from './project/control-commit.js';
import { transact } from './project/transact.js';
import type { Transaction } from './project/transaction.js';
import { readProject } from './project/view.js';
import { setStatus } from './status-change.js';
import { abandon } from './team/abandon.js';
import { refresh } from './team/catch-up.js';
import { ifReachable } from './team/publish.js';
import { Remote } from './team/remote.js';
import { shareOutcome } from './team/sync.js';

export type Failed = {
  phase_id: string;
  /** `failed`, unless another clone had taken the phase over. */
  status: Status;
  attempts: number;
  locked: boolean;
  saved_ref: string;
  next: string;
  already?: true;
  trash?: string;
};

async function discard(tx: Transaction, running: Attempt, error: string): Promise<Failed> {
  const { project } = tx;
  const { id } = running.phase;
  const attempt = { ...running, number: await freeNumber(project, id, running.number) };
  const shelf = await shelve(tx, attempt, `Uncommitted work of phase ${id}, attempt ${attempt.number}`);
  const { baseTip, snapshot, files } = shelf;
  const saved_ref = attemptRef(id, attempt.number);

  const before = tx.phase(id);
  const weakened = weakenings(attempt.gates, gatesOf(tx.rules, before)).length > 0;
  tx.state = {
    ...withoutAttempt(tx.state, id),
    owed: [...tx.state.owed, ...(weakened ? [{ phase: id, gates: attempt.gates }] : [])],
  };
  const phase = setStatus(tx, before, 'failed', { attempts: before.attempts + 1 });
  const outside = outOfScope(phase, tx.rules, files);
  const trash = shelf.root?.nested.length ? trashOf(attempt) : undefined;
  const entry = entryFor(phase, attempt, {
    outcome: 'failed',
    error,
    commit: snapshot,
    files,
    saved_ref,
    trash,
    out_of_scope: outside.length > 0 ? outside : undefined,
  });
  tx.record([entry]);

  const status = shelf.root?.status ?? (await readStatus(project.checkout)).entries;
  const { commit, controls } = await commitWithControlFiles(tx, {
    code: baseTip,
    parents: [baseTip],
    status,
    ...messageFor(entry),
  });
  const updates = [
    { ref: branchRef(attempt.base), from: baseTip, to: commit },
    { ref: saved_ref, to: snapshot },
  ];
  // Twice, because Git can die between two refs, and the work must be saved before anything is removed.
  tx.steps.push(
    { do: 'setRefs', updates, reason: `fail ${attempt.branch}` },
    { do: 'setRefs', updates, reason: 'save' },
  );
  vacate(tx, attempt, shelf, controls, false);
  tx.turn = { base: commit };

  const locked = isLocked(phase, tx.rules);
  const left = tx.rules.max_attempts - phase.attempts;
  const next = locked
    ? `The phase is locked. Tell the person; unlocking is theirs to do: ${commandFor('unlock', id)}`
    : `start_phase retries it, with this error at hand (${left} ${left === 1 ? 'attempt' : 'attempts'} left).`;
  const reply = { phase_id: id, status: 'failed', attempts: phase.attempts, locked, saved_ref, next } as const;
  noteFinish(tx, attempt, { reply, error: digest(error) });
  tx.afterwards = async () => {
    const details = { error: settleRecord(entry).error, saved_ref, attempts: phase.attempts };
    await notify(project, tx.call, tx.rules, 'failed', attempt, details);
    if (locked) await notify(project, tx.call, tx.rules, 'locked', attempt, details);
  };
  return reply;
}

export const failPhase = defineOperation({
  name: 'fail_phase',
  description:
    'Give up the running attempt. Its work is saved to a ref, then discarded. Too many failures lock the phase.',
  destructive: true,
  input: z.strictObject({ phase_id: phaseId, error_log: text.describe('What went wrong; the next attempt reads it') }),
  async run({ phase_id, error_log }, project, call): Promise<Failed> {
    const view = await readProject(project, call);
    const live = attemptOf(view.state, phase_id);
    const remote = live && (await Remote.of(project, view));
    const online = remote && (await ifReachable(call, () => remote.talk(() => refresh(remote, call).then(() => true))));
    const reply = await transact(project, call, async (tx): Promise<Failed> => {
      const attempt = attemptOf(tx.state, phase_id);
      if (attempt?.team?.lost) return abandon(tx, attempt);
      const last = tx.phase(phase_id).status === 'failed' ? lastFinish(project, phase_id) : undefined;
      if (last?.error === digest(error_log)) return { ...(last.reply as Failed), already: true };
      return discard(tx, requireRunning(tx, phase_id, 'failed', 'fail_phase'), error_log);
    });
    const closed = await closeWorktrees(project, call);
    if (online || reply.already) await shareOutcome(project, call);
    const trash = live && !live.worktree ? trashOf(live) : undefined;
    if (!trash || !existsSync(project.layout.local(trash))) return { ...reply, ...closed };
    call.warn(`What Git does not hold of phase "${phase_id}" was moved to ${trash}.`);
    return { ...reply, trash };
  },
});
