/** The replies of `complete_phase`, and the last step of a landing, which leaves the reply behind for a repeated call. */

import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { some } from '../../model/names.js';
import type { RefusalText } from '../../model/refusal.js';
import type { StatusEntry } from '../../platform/git/status.js';
import type { Step } from '../../platform/git/steps/run-step.js';
import { notify } from '../attempt/notify.js';
import { RunningPhases } from '../attempt/running.js';
import { Ledger } from '../ledger/ledger.js';
import { lastFinish, noteFinish } from '../ledger/past-attempts.js';
import { workspaceFor } from '../workspace/select.js';
import { finishWorktreeRemovals } from '../workspace/worktrees/removal.js';
import type { Batch, Landing, Verified, Work } from './landing.js';

export type Landed = {
  phase_id: string;
  status: 'completed';
  /** Absent for a phase that was completed without a landing. */
  merge_commit?: string;
  files_changed?: number;
  note?: string;
  available: string[];
  already?: true;
  trash?: string;
};

/** What a person needs to open a pull request themselves. */
export type PullRequestToOpen = { title: string; body: string; command: string };

/** The verified branch was pushed for a pull request. */
export type Waiting = {
  phase_id: string;
  status: 'waiting';
  branch: string;
  commit?: string;
  /** With `forge`, the one that was opened. */
  pull_request?: Readable<{ number: number; url: string } | PullRequestToOpen>;
  forge_error?: RefusalText;
  next: string;
  trash?: string;
};

/** The landing goes on, and the same call joins it again. */
type Verifying = { phase_id: string; status: 'verifying'; next: string };

/** Lets any field of the union be read before `status` has been looked at. */
type Readable<T, Key extends PropertyKey = T extends unknown ? keyof T : never> = T extends unknown
  ? T & { [Absent in Exclude<Key, keyof T>]?: undefined }
  : never;

export type Completion = Readable<Landed | Waiting | Verifying>;

export function describeLanding(id: string, commit: string, files: number): Omit<Landed, 'available'> {
  const note = files === 0 ? 'The phase made no changes.' : undefined;
  return { phase_id: id, status: 'completed', merge_commit: commit, files_changed: files, note };
}

export async function availableNow(project: Project, view: View): Promise<string[]> {
  return (await new RunningPhases(project, view).available(20)).phases.map(({ id }) => id);
}

/** After a squash, the step that keeps the branch's own commits. It must come before the branch goes. */
export function keepCommits(ref: string | undefined, verified: string): Step[] {
  return ref ? [{ do: 'setRefs', updates: [{ ref, to: verified }], reason: 'squash' }] : [];
}

/** Tells the history, and a repeated call, of a landing. */
export function noteLanding(tx: Transaction, { phase, number }: Attempt, commit: string, files: number): void {
  const reply = describeLanding(phase.id, commit, files);
  const turn = { base: commit, landed: { phase: phase.id, commit } };
  if (tx.historyEntry?.landed)
    tx.laterEntries.push({
      ...turn,
      tool: 'complete_phase',
      args: { phase_id: phase.id },
      result: reply,
      label: `complete_phase ${phase.id}`,
    });
  else tx.historyEntry = turn;
  noteFinish(tx, phase.id, { attempt: number, reply });
}

function warnOfScope({ call }: Landing, { outside }: Work): void {
  if (outside.length > 0) call.warn(`Changed outside file_scope, as the audit record notes: ${some(outside)}.`);
}

export async function warnOfMisplaced(
  { project, call }: Pick<Landing, 'project' | 'call'>,
  { phase, attempt }: Work,
  rootStatus?: readonly StatusEntry[],
): Promise<void> {
  const files =
    phase.file_scope.length > 0 ? await workspaceFor(project, attempt).misplacedFiles(phase, rootStatus) : [];
  if (files.length > 0)
    call.warn(`Not part of the phase, because they are in the root and not in its worktree: ${some(files)}.`);
}

/** The last step of a landing: removes the worktree, and runs `notify`. */
export async function closeLanding(
  landing: Landing,
  batch: Batch,
  published: Landed | Waiting,
): Promise<Landed | Waiting> {
  const { project, call } = landing;
  const [own] = batch;
  warnOfScope(landing, own);
  for (const mark of own.evidence.marks ?? []) call.warn(`The audit record notes: ${mark}.`);
  const closed = await finishWorktreeRemovals(project, call);
  const tell = ({ rules, attempt, commit, report: { summary } }: Verified): Promise<void> => {
    if (published.status === 'waiting')
      return notify(project, call, rules, 'review_wanted', attempt, { commit, reason: published.next, summary });
    const { merge_commit } = lastFinish(project, attempt.phase.id)?.reply ?? {};
    return notify(project, call, rules, 'landed', attempt, { merge_commit, summary });
  };
  await Promise.all(batch.map(tell));
  return { ...published, ...closed };
}

/** For a phase that is completed already. If this call `offered` the work, it landed in a batch, and is no repeat. */
export async function closeCompleted(landing: Landing, view: View, offered: Work | undefined): Promise<Landed> {
  const { project, call, report } = landing;
  const id = report.phase_id;
  const { reply, attempt } = lastFinish(project, id) ?? {};
  const known =
    reply?.status === 'completed' ? reply : { merge_commit: (await Ledger.of(project, view).commitOf(id))?.commit };
  const available = await availableNow(project, view);
  const completed: Landed = { ...known, phase_id: id, status: 'completed', already: true, available };
  if (!offered || attempt !== offered.attempt.number) return completed;
  warnOfScope(landing, offered);
  await warnOfMisplaced(landing, offered);
  call.removals.add(id);
  return { ...completed, already: undefined, ...(await finishWorktreeRemovals(project, call)) };
}
