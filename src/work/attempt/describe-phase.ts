import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { hasLapsed, isLocked } from '../../model/gates.js';
import type { JsonObject } from '../../model/json.js';
import { shortList } from '../../model/names.js';
import { type ApprovalStatus, fieldsOf, isFinished, type Phase } from '../../model/phase.js';
import { priorityScore } from '../../model/readiness.js';
import { readTickets } from '../workspace/queue-tickets.js';
import { workspaceFor } from '../workspace/select.js';
import { checksLock } from '../workspace/stop-checks.js';
import { claimsElsewhere } from './claims.js';
import { type PullRequestReply, pullRequestOf, pullRequestSummary } from './pull-request-feedback.js';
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

export type QueueStatus = {
  /** `seconds` is how long `command` has run. */
  checking?: { phases: readonly string[]; command: string; seconds: number };
  /** In a team: the clone whose lease this one waits for. */
  behind?: string;
  waiting: { phase_id: string; seconds: number }[];
};

/** A line of progress gives its time in steps of so many seconds, since each change of it is printed. */
const PROGRESS_STEP = 30;

function secondsSince(time: number): number {
  return Math.max(0, Math.floor((Date.now() - time) / 1000));
}

/** What is being checked, and who waits to land. Undefined when nothing is, and nobody does. */
export function queueOf({ layout }: Project): QueueStatus | undefined {
  const tickets = readTickets(layout);
  const now = tickets.find(({ checking }) => checking)?.checking;
  const waiting = tickets
    .filter(({ stage, phase }) => stage === 'waiting' && !now?.phases.includes(phase))
    .filter(({ phase }, at, all) => all.findIndex((other) => other.phase === phase) === at)
    .map(({ phase, since }) => ({ phase_id: phase, seconds: secondsSince(since) }));
  if (!now && waiting.length === 0) return undefined;
  const checking = now && { phases: now.phases, command: now.command, seconds: secondsSince(now.since) };
  return { checking, behind: tickets.find(({ behind }) => behind)?.behind, waiting };
}

export function waitingForLease(holder: string): string {
  return `Waiting for the lease of ${holder} to end`;
}

/** What holds a phase up, in a line. Undefined if it is not in the queue. */
export function queueProgress({ checking, behind, waiting }: QueueStatus, id: string): string | undefined {
  const seconds = checking ? checking.seconds - (checking.seconds % PROGRESS_STEP) : 0;
  const time = seconds > 0 ? `, ${seconds} s so far` : '';
  if (checking?.phases.includes(id)) {
    const others = checking.phases.filter((other) => other !== id);
    const company = others.length > 0 ? ` together with ${shortList(others)}` : '';
    const line = waiting.length > 0 ? `; waiting: ${shortList(waiting.map(({ phase_id }) => phase_id))}` : '';
    return `Running ${checking.command}${company}${time}${line}`;
  }
  if (!waiting.some(({ phase_id }) => phase_id === id)) return undefined;
  if (behind) return waitingForLease(behind);
  return `Waiting for another phase to land${checking ? `: ${checking.command} runs for ${shortList(checking.phases)}${time}` : ''}`;
}
