/** The replies of `complete_phase`, and the last step of a landing, which leaves the reply behind for a repeated call. */

import { RunningPhases } from '../attempt/neighbours.js';
import { noteFinish } from '../attempt/past.js';
import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import type { View } from '../engine/view.js';
import type { Step } from '../git/steps/steps.js';
import type { RefusalText } from '../plan/refusal.js';
import type { Attempt } from '../store/state.js';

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
export type Verifying = { phase_id: string; status: 'verifying'; next: string };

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
