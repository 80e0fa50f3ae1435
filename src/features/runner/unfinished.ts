import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { answerCommand, questionNote } from '../../model/audit/questions.js';
import { dependentsAmong } from '../../model/dependencies.js';
import type { Phase } from '../../model/phase.js';
import { unmetDependencies } from '../../model/readiness.js';
import { Refusal, type RefusalText } from '../../model/refusal.js';
import { commandFor } from '../../model/shell-words.js';
import type { Claim } from '../../work/attempt/claims.js';
import { claimsElsewhere, holderOf } from '../../work/attempt/claims-elsewhere.js';
import { MOST_REPAIRS, pullRequestOf, pullRequestSummary } from '../../work/attempt/pull-request-feedback.js';
import { openQuestions } from '../../work/attempt/questions.js';
import { RunningPhases } from '../../work/attempt/running.js';
import type { Run } from './run.js';
import { openWork } from './scheduler/active-phases.js';
import type { Scheduler } from './scheduler/scheduler.js';

/** A phase that a run could not finish for a reason of its own, and the phases that wait on it. */
export type Unfinished = RefusalText & {
  phase_id: string;
  waiting: string[];
  /** Of its last attempt in this run. */
  error?: string;
};

/** What to do about a pull request that a run leaves as it is. */
function hintFor({ phase: id, pull_request }: Claim, news: ReturnType<typeof pullRequestOf>): string {
  const resume = commandFor('start --resume', id);
  if (news?.state === 'closed') return `Reopen it; or ${resume}, then complete the phase anew or fail it.`;
  if (!news?.feedback.length) return 'Run again once it is merged or has feedback.';
  const spent = (pull_request?.repairs ?? 0) >= MOST_REPAIRS ? `It has had its ${MOST_REPAIRS} repairs. ` : '';
  return `${spent}${commandFor('show', id)} has the feedback; to work on it yourself: ${resume}`;
}

async function reasonFor(project: Project, view: View, phase: Phase): Promise<Refusal | undefined> {
  const { id } = phase;
  const because = (state: string, hint: string, code: Refusal['code'] = 'ALREADY_RUNNING'): Refusal =>
    new Refusal(code, `Phase "${id}" ${state}`, hint);
  const toPending = commandFor('update --status pending', id);
  const attempt = attemptOf(view.state, id);
  if (attempt?.stage === 'running' && attempt.review_wanted) {
    const hint = `${commandFor('diff', id)}, then ${commandFor('approve', id)}; the next run lands it.`;
    return because(`waits for a person's review: ${attempt.review_wanted.why}.`, hint, 'REVIEW_REQUIRED');
  }
  if (attempt?.stage === 'running') {
    const hint = `If it was abandoned, park it for the next run: ${toPending}`;
    return because(`is running: ${attempt.executor} has it, last active ${attempt.active_at}.`, hint);
  }
  const claim = claimsElsewhere(project, view).find((other) => other.phase === id);
  if (claim?.stage === 'published' && claim.pull_request) {
    const news = pullRequestOf(project, id, false);
    const state = `waits for its pull request: ${news ? pullRequestSummary(news) : claim.branch}.`;
    return because(state, hintFor(claim, news));
  }
  if (claim?.stage === 'published') {
    const how = view.rules.forge ? 'phaseline sync opens it' : `${commandFor('complete -s again', id)} prints how`;
    const hint = `If it is not open yet, ${how}. Run again once it has landed.`;
    return because(`waits for the pull request of ${claim.branch}.`, hint);
  }
  if (claim) return because(`is running: ${holderOf(claim)} has it.`, 'Run again once it has landed.');
  const [question] = openQuestions(project, view).get(id) ?? [];
  if (question) {
    const hint = `To answer and let it go on: ${answerCommand(id)}`;
    return because(`asks: ${questionNote(question.text, question.options)}`, hint, 'INVALID_TRANSITION');
  }
  if (phase.status === 'blocked' && typeof phase.blocker === 'string')
    return because(`is blocked: ${phase.blocker}`, `To let it go on: ${toPending}`, 'INVALID_TRANSITION');
  return new RunningPhases(project, view).refusalToStart(phase);
}

/** Why the open phases are still open. What this run itself met comes first. */
export async function unfinishedOf(run: Run, view: View, { setAside, endings }: Scheduler): Promise<Unfinished[]> {
  const open = openWork(view.plan);
  const ids = new Set(open.map(({ id }) => id));
  const waitingOn = dependentsAmong(open);
  const errors = new Map(
    endings.flatMap(({ phase_id, ending }) => ('error' in ending ? [[phase_id, ending.error]] : [])),
  );
  const unfinished: Unfinished[] = [];
  for (const phase of open) {
    const refusal = setAside.get(phase.id);
    if (!refusal && unmetDependencies(view.plan, phase).some(({ id }) => ids.has(id))) continue;
    const reason = (refusal ?? (await reasonFor(run.project, view, phase)))?.worded(run.options.wording);
    if (!reason) continue;
    const waiting = waitingOn(phase.id).map(({ id }) => id);
    unfinished.push({ phase_id: phase.id, ...reason, waiting, error: errors.get(phase.id) });
  }
  return unfinished;
}
