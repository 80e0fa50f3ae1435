import { z } from 'zod';
import { phaseId, text, usage } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { readProject } from '../../core/view.js';
import type { Usage } from '../../model/audit/record.js';
import { digest } from '../../model/names.js';
import { withNews } from '../../work/attempt/briefing.js';
import { abandon, type Failed, failAttempt, nextAfterFailure } from '../../work/attempt/end-attempt.js';
import { isTakenOver, requireRunning } from '../../work/attempt/running.js';
import { lastFinish } from '../../work/ledger/ledger.js';
import { workspaceFor } from '../../work/workspace/select.js';
import { finishWorktreeRemovals } from '../../work/workspace/worktrees/removal.js';
import { defineOperation } from '../define-operation.js';
import { coordinatorOf } from '../team/mode.js';

const input = z.strictObject({
  phase_id: phaseId,
  error_log: text.describe('What went wrong; the next attempt reads it'),
  usage,
});

async function fail(tx: Transaction, id: string, error: string, used?: Usage): Promise<Failed> {
  const attempt = attemptOf(tx.state, id);
  if (attempt && isTakenOver(attempt)) return abandon(tx, attempt);
  const last = tx.phase(id).status === 'failed' ? lastFinish(tx.project, id) : undefined;
  if (last?.error === digest(error))
    return { ...(last.reply as Failed), next: nextAfterFailure(tx, tx.phase(id)), already: true };
  return failAttempt(tx, requireRunning(tx, id, 'failed', 'fail_phase'), error, used);
}

async function giveUp(args: z.output<typeof input>, project: Project, call: Call): Promise<Failed> {
  const { phase_id, error_log, usage: used } = args;
  const view = await readProject(project, call);
  const coordinator = await coordinatorOf(project, call, view);
  const live = attemptOf(view.state, phase_id);
  const end = async (): Promise<Failed> => {
    const reply = await transact(project, call, (tx) => fail(tx, phase_id, error_log, used));
    const removed = await finishWorktreeRemovals(project, call);
    const trash = removed.trash ?? (live && workspaceFor(project, live).reportTrash(call));
    return { ...reply, ...(trash && { trash }) };
  };
  if (live) return coordinator.shareEnding(end);
  // The call that this one repeats may have died before it told anyone.
  const reply = await end();
  await coordinator.shareOutcome();
  return reply;
}

export const failPhase = defineOperation({
  name: 'fail_phase',
  description:
    'Give up the running attempt. Its work is saved to a ref, then discarded. Too many failures lock the phase.',
  destructive: true,
  input,
  rest: 'git log --stat on saved_ref lists every commit and file.',
  run: (args, project, call) => withNews(project, call, args.phase_id, () => giveUp(args, project, call)),
});
