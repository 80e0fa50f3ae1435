import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { hasLapsed, isLocked } from '../../model/gates.js';
import type { JsonObject } from '../../model/json.js';
import { type ApprovalStatus, fieldsOf, isFinished, type Phase } from '../../model/phase.js';
import { priorityScore } from '../../model/readiness.js';
import { workspaceFor } from '../workspace/select.js';
import { checksLock } from '../workspace/stop-checks.js';
import { claimsElsewhere } from './claims-elsewhere.js';
import { type PullRequestReply, pullRequestOf, pullRequestSummary } from './pull-request-feedback.js';
import { type QueueStatus, queueOf } from './queue-status.js';
import { describeRound, notesText, openDenials, type ReviewRound } from './review/rounds.js';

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
  state?: ReturnType<typeof stateOf> | 'awaiting pull request';
  /** For a phase that runs on another clone. */
  machine?: string;
  file_scope?: readonly string[];
  review_note?: string;
  /** Its address, and in a few words what has come back from it. */
  pull_request?: string;
};

function stateOf(project: Project, attempt: Attempt, queue: QueueStatus | undefined) {
  if (attempt.stage === 'parked') return 'parked';
  if (!attempt.prepared) return 'setting up';
  const { id } = attempt.phase;
  if (checksLock(project, id).holder() || queue?.checking?.phases.includes(id)) return 'verifying';
  if (queue?.waiting.some(({ phase_id }) => phase_id === id)) return 'queued';
  if (attempt.review_wanted) return 'awaiting review';
  if (attempt.review?.status === 'denied') return 'changes requested';
  return attempt.check?.failure ? 'checks failed' : undefined;
}

export function describeRunning(project: Project, attempt: Attempt, queue: QueueStatus | undefined): RunningRow {
  const { phase, executor, number, branch, started_at, active_at } = attempt;
  return {
    id: phase.id,
    phase_id: phase.id,
    executor,
    attempt: number,
    branch,
    workspace: attempt.stage === 'running' ? workspaceFor(project, attempt).folder : undefined,
    started_at,
    last_activity: active_at,
    state: stateOf(project, attempt, queue),
    review_note: notesText(openDenials(attempt)) || undefined,
  };
}

/** A phase's own fields, and what follows from them. Keys that phaseline does not know come along as they were typed. */
export type PhaseDetails = JsonObject &
  Omit<Phase, 'extra' | 'verify'> & {
    phase_id: string;
    verify?: readonly string[];
    approval_status: ApprovalStatus;
    approval_lapsed?: true;
    locked: boolean;
    priority_score: number;
    running?: RunningRow;
    pull_request?: PullRequestReply;
    review?: ReviewRound;
  };

export function describePhase(project: Project, view: View, phase: Phase, forAgent = true): PhaseDetails {
  const attempt = attemptOf(view.state, phase.id);
  // Keys of the person's own never pass for ours.
  const { error: _error, warnings: _warnings, ...fields } = fieldsOf(phase);
  const pull_request = view.rules.remote && !isFinished(phase) && pullRequestOf(project, phase.id, forAgent);
  return {
    ...fields,
    ...(pull_request && { pull_request }),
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
    running: attempt && describeRunning(project, attempt, queueOf(project)),
    review: attempt?.review && describeRound(attempt.review),
  };
}

/** A phase's own words: its description, then the prose under its heading. */
export function briefOf(view: View, phase: Phase): string {
  return [phase.description, view.plan.brief(phase.id)].filter(Boolean).join('\n\n');
}

export function describeElsewhere(project: Project, view: View): RunningRow[] {
  return claimsElsewhere(project, view).map((claim) => {
    const { phase: id, executor, machine, attempt, branch, started_at, active_at: last_activity, file_scope } = claim;
    const state = claim.stage === 'published' ? 'awaiting pull request' : undefined;
    const news = state && pullRequestOf(project, id);
    const row = { id, phase_id: id, executor, machine, attempt, branch, started_at, last_activity, file_scope };
    return { ...row, state, pull_request: news && pullRequestSummary(news) };
  });
}
