import { movingBase } from '../engine/base-elsewhere.js';
import { commitWithControlFiles } from '../engine/control-commit.js';
import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import { settleRecord } from '../files/audit/record.js';
import { readStatus } from '../git/status.js';
import type { Step } from '../git/steps/steps.js';
import { advice, askPersonTo, toolNamed } from '../plan/advice.js';
import type { Usage } from '../plan/audit-record.js';
import { gateLoosenings, gatesOf, isLocked } from '../plan/gates.js';
import { counted, digest } from '../plan/names.js';
import type { Phase, Status } from '../plan/phase.js';
import { latestUsage } from '../plan/usage.js';
import { type Attempt, withoutAttempt } from '../store/state.js';
import { workspaceFor } from '../workspace/select.js';
import { saveWork } from '../workspace/shelve.js';
import type { SavedWork } from '../workspace/workspace.js';
import { trashOf } from '../workspace/workspace.js';
import { outOfScope } from './commit-work.js';
import { auditRecordFor, recordMessage } from './entry.js';
import { notify } from './notify.js';
import { freeAttemptRef, noteFinish } from './past.js';
import { describeSavedWork, type SavedListing } from './put-away.js';
import { sameCode } from './review.js';

export type Failed = Partial<SavedListing> & {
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

export function nextAfterFailure({ call, rules }: Transaction, phase: Phase): string {
  if (isLocked(phase, rules)) return call.word(advice`The phase is locked. ${askPersonTo('unlock', phase.id)}`);
  const left = rules.max_attempts - phase.attempts;
  return call.word(
    advice`${toolNamed('start_phase')} retries it, with this error at hand (${counted(left, 'attempt')} left).`,
  );
}

/** Whether the attempt's last checks failed on the base too, and the base's code is still that. */
export async function isBaseToBlame(project: Project, { check, base }: Attempt): Promise<boolean> {
  const [judged, tip] = [check?.failure?.base, await project.checkout.tipOf(base)];
  return judged?.fails === true && tip !== undefined && sameCode(project, judged.commit, tip).catch(() => false);
}

/** Saves a running attempt to a ref, clears its workspace, and commits the failure to the base. */
export async function discard(tx: Transaction, running: Attempt, error: string, usage?: Usage): Promise<Failed> {
  const { project } = tx;
  const { id } = running.phase;
  const { number, ref: saved_ref } = await freeAttemptRef(project, tx, id, running.number);
  const attempt = { ...running, number };
  const saved = await saveWork(tx, attempt, `Uncommitted work of phase ${id}, attempt ${attempt.number}`);
  const { baseTip, snapshot, files } = saved;

  const before = tx.phase(id);
  const weakened = gateLoosenings(attempt.gates, gatesOf(tx.rules, before)).length > 0;
  tx.state = {
    ...withoutAttempt(tx.state, id),
    owed: [...tx.state.owed, ...(weakened ? [{ phase: id, gates: attempt.gates }] : [])],
  };
  const isExcused = await isBaseToBlame(project, attempt);
  if (isExcused) tx.warn('The base fails its checks too, so no attempt was spent.');
  const phase = tx.setStatus(before, 'failed', isExcused ? {} : { attempts: before.attempts + 1 });
  const outside = outOfScope(phase, tx.rules, files);
  const trash = saved.root?.nested.length ? trashOf(attempt) : undefined;
  const entry = auditRecordFor(tx, phase, attempt, {
    outcome: 'failed',
    error,
    problems: attempt.reported?.problems,
    usage: latestUsage(attempt.reported?.usage, usage),
    commit: snapshot,
    files,
    saved_ref,
    trash,
    marks: isExcused ? ['the base fails its checks too, so no attempt was spent'] : undefined,
    out_of_scope: outside.length > 0 ? outside : undefined,
  });
  tx.record([entry]);

  const status = saved.root?.status ?? (await readStatus(project.checkout)).entries;
  const { commit, controls } = await commitWithControlFiles(tx, {
    code: baseTip,
    parents: [baseTip],
    status,
    message: recordMessage(entry),
  });
  const move = await movingBase(project, {
    base: attempt.base,
    from: baseTip,
    to: commit,
    reason: `fail ${attempt.branch}`,
  });
  const saving = { ref: saved_ref, to: snapshot };
  // Twice, because Git can die between two refs, and the work must be saved before anything is removed.
  tx.commitAt(move.do === 'setRefs' ? { ...move, updates: [...move.updates, saving] } : move);
  tx.follow({ do: 'setRefs', updates: [saving], reason: 'save' });
  await workspaceFor(tx.project, attempt).vacate(tx, { ...saved, baseTip: commit }, controls, false);
  tx.historyEntry = { base: commit };

  const locked = isLocked(phase, tx.rules);
  const next = nextAfterFailure(tx, phase);
  const listing = await describeSavedWork(tx, attempt, saved, saved_ref);
  const reply = {
    phase_id: id,
    status: 'failed',
    attempts: phase.attempts,
    locked,
    saved_ref,
    ...listing,
    next,
  } as const;
  noteFinish(tx, id, { attempt: attempt.number, reply, error: digest(error) });
  tx.afterwards.push(async () => {
    const details = { error: settleRecord(entry).error, saved_ref, attempts: phase.attempts };
    await notify(project, tx.call, tx.rules, 'failed', attempt, details);
    if (locked) await notify(project, tx.call, tx.rules, 'locked', attempt, details);
  });
  return reply;
}

/** A free ref for the attempt's saved work, and the step that sets it. */
export async function refForSavedWork(
  tx: Transaction,
  attempt: Attempt,
  saved: SavedWork,
): Promise<{ ref: string; step: Step }> {
  const { id } = attempt.phase;
  const { ref } = await freeAttemptRef(tx.project, tx, id, attempt.number);
  return { ref, step: { do: 'setRefs', updates: [{ ref, to: saved.snapshot }], reason: `abandon ${attempt.branch}` } };
}

/** Clears away an attempt that another clone took over. Its work is saved; the phase and its count are not ours. */
export async function abandon(tx: Transaction, attempt: Attempt): Promise<Failed> {
  const { id, status, attempts } = tx.phase(attempt.phase.id);
  const saved = await saveWork(tx, attempt, `Uncommitted work of phase ${id}`);
  const { ref, step } = await refForSavedWork(tx, attempt, saved);
  tx.commitAt(step);
  await workspaceFor(tx.project, attempt).vacate(tx, saved, [], false);
  tx.state = withoutAttempt(tx.state, id);
  const next = `${attempt.team?.lost} has the phase now, so this does not count as a failure. Take another phase.`;
  return {
    phase_id: id,
    status,
    attempts,
    locked: false,
    saved_ref: ref,
    ...(await describeSavedWork(tx, attempt, saved, ref)),
    next,
  };
}
