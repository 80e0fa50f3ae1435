import { commitTree } from '../../git/build.js';
import { branchRef } from '../../git/checkout.js';
import { changesBetween } from '../../git/commits.js';
import { readStatus, type StatusEntry, within } from '../../git/status.js';
import type { AttemptEntry } from '../../plan/audit-record.js';
import { gatesOf } from '../../plan/gates.js';
import { digest, some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { type Attempt, attemptOf, withoutAttempt } from '../../store/state.js';
import { requireRootOnBase } from '../project/base.js';
import { commitWithControlFiles } from '../project/control-commit.js';
import type { Project } from '../project/project.js';
import type { Transaction } from '../project/transaction.js';
import type { View } from '../project/view.js';
import { setStatus } from '../status-change.js';
import { scheduleClosing } from './closing.js';
import { misplacedIn } from './commit-work.js';
import { entryFor, messageFor } from './entry.js';
import { Neighbours } from './neighbours.js';
import { noteFinish } from './past.js';
import type { Work } from './work.js';

export type Report = { summary: string; problems?: string; executor_name?: string };

export type Landed = {
  phase_id: string;
  status: 'completed';
  merge_commit: string;
  files_changed: number;
  note?: string;
  available: string[];
};

/** Thrown when something moved between the checks and the landing, so that the round starts again. */
export class Overtaken extends Error {}

/** Refuses when a person's changes in the root are in the way of the given paths. Git itself misses a deletion. */
export function requireClearWay(project: Project, status: readonly StatusEntry[], paths: readonly string[]): void {
  const isControl = project.layout.controlTest();
  const dirty = status.map(({ path }) => path).filter((path) => !isControl(path));
  const [isChanging, isDirty] = [within(paths), within(dirty)];
  const files = [...new Set([...dirty.filter(isChanging), ...paths.filter(isDirty)])].map(project.layout.fromTop);
  if (files.length === 0) return;
  const hint = 'Ask their owner to commit or move them, then call again. Nothing was changed.';
  throw new Refusal('DIRTY_TREE', `Uncommitted changes in the root are in the way: ${some(files, 20)}.`, hint, {
    files,
  });
}

/** Builds the merge commit for verified work, with the plan and the audit entry as they will be. No ref moves. */
export async function buildLanding(
  tx: Transaction,
  work: Work,
  verified: string,
  report: Report,
): Promise<{ commit: string; controls: string[]; entry: AttemptEntry }> {
  const { project } = tx;
  const { checkout } = project;
  const { baseTip, files } = work;
  const attempt = attemptOf(tx.state, work.phase.id);
  if (attempt?.id !== work.attempt.id || attempt.review?.status !== work.attempt.review?.status) throw new Overtaken();
  const { base, branch } = attempt;
  const tip = attempt.worktree ? await requireRootOnBase(project, base) : await checkout.tipOf(base);
  if (tip !== baseTip || (await checkout.tipOf(branch)) !== verified) throw new Overtaken();
  if (!attempt.worktree && attempt.controls_from !== baseTip) throw new Overtaken();
  const phase = tx.phase(work.phase.id);
  const gates = gatesOf(tx.rules, phase);
  if (digest(gates) !== digest(gatesOf(work.rules, work.phase))) throw new Overtaken();
  const status = attempt.worktree ? (await readStatus(checkout)).entries : work.status;
  if (attempt.worktree)
    requireClearWay(
      project,
      status,
      (await changesBetween(checkout, baseTip, verified)).map(({ path }) => path),
    );
  const misplaced = attempt.worktree && phase.file_scope.length > 0 ? misplacedIn(project, phase, attempt, status) : [];
  if (misplaced.length > 0)
    tx.call.warn(`Not part of the phase, because they are in the root and not in its worktree: ${some(misplaced)}.`);

  // Git makes no merge of a branch without commits, so one that changed nothing gets an empty commit.
  const second =
    verified === baseTip
      ? await commitTree(checkout, `${baseTip}^{tree}`, [baseTip], `No changes for ${branch}`)
      : verified;
  const entry = entryFor(phase, attempt, {
    outcome: 'completed',
    executor: report.executor_name ?? attempt.executor,
    summary: report.summary,
    problems: report.problems,
    commit: files.length > 0 ? work.head : second,
    files,
    out_of_scope: work.outside.length > 0 ? work.outside : undefined,
    checks: gates.verify.length > 0 ? (attempt.check?.results ?? []) : [],
  });
  tx.state = withoutAttempt(tx.state, phase.id);
  setStatus(tx, phase, 'completed');
  tx.record([entry]);
  const recipe = {
    code: verified,
    parents: [baseTip, second] as const,
    strays: work.strays,
    status,
    ...messageFor(entry),
  };
  return { ...(await commitWithControlFiles(tx, recipe)), entry };
}

function describeLanding(id: string, commit: string, files: number): Omit<Landed, 'available'> {
  const note = files === 0 ? 'The phase made no changes.' : undefined;
  return { phase_id: id, status: 'completed', merge_commit: commit, files_changed: files, note };
}

/** Tells the history, and a repeated call, of a landing. */
export function noteLanding(tx: Transaction, attempt: Attempt, commit: string, files: number): void {
  const { id } = attempt.phase;
  tx.turn = { base: commit, landed: { phase: id, commit } };
  noteFinish(tx, attempt, { reply: describeLanding(id, commit, files) });
}

export async function landedReply(project: Project, view: View, work: Work, commit: string): Promise<Landed> {
  const available = (await new Neighbours(project, view).available(20)).phases.map(({ id }) => id);
  return { ...describeLanding(work.phase.id, commit, work.files.length), available };
}

/** Puts verified work on the local base as one merge commit, and clears its workspace away. */
export async function land(tx: Transaction, work: Work, verified: string, report: Report): Promise<Landed> {
  const { commit, controls } = await buildLanding(tx, work, verified, report);
  const { attempt, baseTip } = work;
  const { base, branch } = attempt;
  if (attempt.worktree) {
    tx.steps.push({ do: 'advance', branch: base, from: baseTip, to: commit, controls });
    scheduleClosing(tx, { attempt, saved: verified, drop_tip: verified, keep_modules: work.submodules });
  } else {
    tx.steps.push(
      { do: 'setRefs', updates: [{ ref: branchRef(base), from: baseTip, to: commit }], reason: `land ${branch}` },
      { do: 'pointHead', branch, tip: verified, base, at: commit },
      { do: 'syncIndex', branch: base, paths: controls },
      { do: 'deleteBranch', branch, tip: verified },
    );
  }
  noteLanding(tx, attempt, commit, work.files.length);
  return landedReply(tx.project, tx, work, commit);
}
