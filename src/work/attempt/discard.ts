// Ends an attempt that will not land: saves its work to a ref, says how to get that back, and clears its workspace.
import type { Project } from '../../core/project.js';
import { type Attempt, withoutAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { settleRecord } from '../../files/audit-log/seal-record.js';
import { advice, askPersonTo, toolNamed } from '../../model/advice.js';
import type { Usage } from '../../model/audit/record.js';
import { latestUsage } from '../../model/audit/usage.js';
import { gateLoosenings, gatesOf, isLocked } from '../../model/gates.js';
import { counted, digest, some } from '../../model/names.js';
import type { Phase, Status } from '../../model/phase.js';
import { readCommits } from '../../platform/git/log.js';
import { readStatus } from '../../platform/git/status.js';
import type { Step } from '../../platform/git/steps/run-step.js';
import { freeAttemptRef, noteFinish } from '../ledger/past-attempts.js';
import { commitWithControlFiles } from '../records/control-commit.js';
import { movingBase } from '../workspace/base-elsewhere.js';
import { saveWork } from '../workspace/saving/save-work.js';
import { workspaceFor } from '../workspace/select.js';
import { type SavedWork, trashOf } from '../workspace/workspace.js';
import { auditRecordFor, recordMessage } from './audit-record.js';
import { isGuarded } from './commit/branch-guards.js';
import { outOfScope } from './commit/commit-work.js';
import { notify } from './notify.js';
import { sameCode } from './review/gate.js';

export type SavedCommit = { commit: string; subject: string; author: string; by_commit_phase: boolean };

/** What left the workspace with an attempt. */
type SavedListing = { commits: SavedCommit[]; files: string[]; get_back?: string };

type Commits = Pick<SavedWork, 'baseTip' | 'tip' | 'head'>;

/** An attempt's own commits, newest first. Merges only bring in what is listed anyway, or what the base has. */
export async function attemptCommits(project: Project, attempt: Attempt, saved: Commits): Promise<SavedCommit[]> {
  const tips = [saved.tip, saved.head].flatMap((tip) => (tip && tip !== saved.baseTip ? tip : []));
  if (tips.length === 0) return [];
  const walk = { revisions: [...tips, `^${saved.baseTip}`], topoOrder: true };
  const commits = await readCommits(project.checkout, walk, 'Phaseline-Work');
  // A stored attempt's commits may lack the trailer. Those that the file guards have seen are ours too.
  const guarded = new Set<string>();
  return commits.flatMap(({ commit, parents, author, subject, trailer }) => {
    const wasGuarded = guarded.has(commit) || isGuarded(project, attempt, commit);
    if (wasGuarded) guarded.add(parents[0] ?? '');
    // A pull request's last commit holds no work, and whoever got it back would mark the phase completed.
    const isRecord = !trailer && subject.toLowerCase().endsWith(`record phase ${attempt.phase.id}`.toLowerCase());
    return parents.length > 1 || isRecord
      ? []
      : { commit, subject, author, by_commit_phase: wasGuarded || Boolean(trailer) };
  });
}

/** Lists what goes to `ref`, and warns of commits that a person may have made in the root, unaware of the phase. */
export async function describeSavedWork(
  tx: Transaction,
  attempt: Attempt,
  saved: SavedWork,
  ref: string,
): Promise<SavedListing> {
  const { files } = saved;
  const commits = await attemptCommits(tx.project, attempt, saved);
  const others = commits.filter(({ by_commit_phase }) => !by_commit_phase);
  if (saved.root && others.length > 0) {
    const named = some(others.map(({ commit, subject, author }) => `${commit.slice(0, 12)} "${subject}" by ${author}`));
    tx.warnings.push(
      advice`Commits that ${toolNamed('commit_phase')} did not make left the root with the phase: ${named}. They are in ${ref}. To get one back, run: git cherry-pick <commit>`,
    );
  }
  const ways = commits.length > 0 ? ['a commit: git cherry-pick <commit>'] : [];
  if (files.length > 0) ways.push(`a file: git restore --source ${ref} -- <file>`);
  return { commits, files, ...(ways.length > 0 && { get_back: `To get back ${ways.join('; ')}` }) };
}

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
  tx.state = withoutAttempt(tx.state, id);
  if (weakened) tx.state = { ...tx.state, owed: [...tx.state.owed, { phase: id, gates: attempt.gates }] };
  const isExcused = await isBaseToBlame(project, attempt);
  if (isExcused) tx.warn('The base fails its checks too, so no attempt was spent.');
  const phase = tx.setStatus(before, 'failed', isExcused ? {} : { attempts: before.attempts + 1 });
  const outside = outOfScope(phase, tx.rules, files);
  const entry = auditRecordFor(tx, phase, attempt, {
    outcome: 'failed',
    error,
    problems: attempt.reported?.problems,
    usage: latestUsage(attempt.reported?.usage, usage),
    commit: snapshot,
    files,
    saved_ref,
    trash: saved.root?.nested.length ? trashOf(attempt) : undefined,
    marks: isExcused ? ['the base fails its checks too, so no attempt was spent'] : undefined,
    out_of_scope: outside.length > 0 ? outside : undefined,
  });
  tx.record([entry]);

  const status = saved.root?.status ?? (await readStatus(project.checkout)).entries;
  const record = { code: baseTip, parents: [baseTip], status, message: recordMessage(entry) } as const;
  const { commit, controls } = await commitWithControlFiles(tx, record);
  const reason = `fail ${attempt.branch}`;
  const move = await movingBase(project, { base: attempt.base, from: baseTip, to: commit, reason });
  const saving = { ref: saved_ref, to: snapshot };
  // Twice, because Git can die between two refs, and the work must be saved before anything is removed.
  tx.commitAt(move.do === 'setRefs' ? { ...move, updates: [...move.updates, saving] } : move);
  tx.follow({ do: 'setRefs', updates: [saving], reason: 'save' });
  await workspaceFor(tx.project, attempt).vacate(tx, { ...saved, baseTip: commit }, controls, false);
  tx.historyEntry = { base: commit };

  const locked = isLocked(phase, tx.rules);
  const next = nextAfterFailure(tx, phase);
  const listing = await describeSavedWork(tx, attempt, saved, saved_ref);
  const { attempts } = phase;
  const reply = { phase_id: id, status: 'failed', attempts, locked, saved_ref, ...listing, next } as const;
  noteFinish(tx, id, { attempt: attempt.number, reply, error: digest(error) });
  tx.afterwards.push(async () => {
    const details = { error: settleRecord(entry).error, saved_ref, attempts };
    await notify(project, tx.call, tx.rules, 'failed', attempt, details);
    if (locked) await notify(project, tx.call, tx.rules, 'locked', attempt, details);
  });
  return reply;
}

export async function refForSavedWork(
  tx: Transaction,
  attempt: Attempt,
  saved: SavedWork,
): Promise<{ ref: string; step: Step }> {
  const { ref } = await freeAttemptRef(tx.project, tx, attempt.phase.id, attempt.number);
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
  const listing = await describeSavedWork(tx, attempt, saved, ref);
  return { phase_id: id, status, attempts, locked: false, saved_ref: ref, ...listing, next };
}
