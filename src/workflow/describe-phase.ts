import { hasLapsed, isLocked } from '../plan/gates.js';
import type { JsonObject } from '../plan/json.js';
import { fieldsOf, type Phase, type Status } from '../plan/phase.js';
import { priorityScore } from '../plan/priority.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { checksLock } from './attempt/checks.js';
import { workspaceOf } from './attempt/workspace.js';
import type { Project } from './project/project.js';
import type { View } from './project/view.js';

export type RunningRow = {
  id: string;
  phase_id: string;
  executor: string;
  attempt: number;
  branch: string;
  workspace?: string;
  started_at: string;
  last_activity: string;
  /** What it is held up by, if anything. */
  state?:
    | 'setting up'
    | 'verifying'
    | 'awaiting review'
    | 'changes requested'
    | 'checks failed'
    | 'parked'
    | 'awaiting pull request';
  /** For a phase that runs on another clone. */
  machine?: string;
  file_scope?: readonly string[];
  review_note?: string;
};

function stateOf(project: Project, attempt: Attempt): RunningRow['state'] {
  if (attempt.stage === 'parked') return 'parked';
  if (!attempt.prepared) return 'setting up';
  if (checksLock(project, attempt.phase.id).holder()) return 'verifying';
  if (attempt.review_wanted) return 'awaiting review';
  if (attempt.review?.status === 'denied') return 'changes requested';
  return attempt.check?.failure ? 'checks failed' : undefined;
}

export function describeRunning(project: Project, attempt: Attempt): RunningRow {
  const { phase, executor, number, branch, started_at, active_at, review } = attempt;
  return {
    id: phase.id,
    phase_id: phase.id,
    executor,
    attempt: number,
    branch,
    workspace: attempt.stage === 'running' ? workspaceOf(project, attempt) : undefined,
    started_at,
    last_activity: active_at,
    state: stateOf(project, attempt),
    review_note: review?.status === 'denied' ? review.note : undefined,
  };
}

export type PhaseDetails = JsonObject & {
  id: string;
  phase_id: string;
  name: string;
  status: Status;
  attempts: number;
  locked: boolean;
  running?: RunningRow;
};

/** A phase as replies give it: its fields, unknown ones too, and what follows from them. */
export function describePhase(project: Project, view: View, phase: Phase): PhaseDetails {
  const attempt = attemptOf(view.state, phase.id);
  const review = attempt?.review;
  // Keys of the person's own never pass for ours.
  const { error: _error, warnings: _warnings, ...fields } = fieldsOf(phase);
  return {
    ...fields,
    phase_id: phase.id,
    status: phase.status,
    depends_on: phase.depends_on,
    parallel: phase.parallel,
    file_scope: phase.file_scope,
    attempts: phase.attempts,
    approval_status: phase.approval_status ?? 'unreviewed',
    approval_lapsed: hasLapsed(phase, () => view.plan.brief(phase.id)) || undefined,
    locked: isLocked(phase, view.rules),
    priority_score: priorityScore(phase),
    running: attempt && describeRunning(project, attempt),
    review: review && {
      status: review.status,
      commit: review.commit,
      by: review.by,
      via: review.via,
      note: review.note,
    },
  };
}

/** A phase's own words: its description, then the prose under its heading. */
export function briefOf(view: View, phase: Phase): string {
  return [phase.description, view.plan.brief(phase.id)].filter(Boolean).join('\n\n');
}
