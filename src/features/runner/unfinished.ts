// The part of a run's summary that says why phases are still open.

import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import type { Wording } from '../../model/advice.js';
import { answerCommand, questionNote } from '../../model/audit/questions.js';
import { dependentsAmong } from '../../model/dependencies.js';
import { isFinished, isSession, type Phase, type Plan } from '../../model/phase.js';
import { isItem, unmetDependencies } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { commandFor } from '../../model/shell-words.js';
import { claimsElsewhere, holderOf } from '../../work/attempt/claims-elsewhere.js';
import { openQuestions } from '../../work/attempt/questions.js';
import { RunningPhases } from '../../work/attempt/running.js';
import { whyItWaits } from './pull-requests.js';

/** A phase that a run could not finish for a reason of its own, and the phases that wait on it. */
export type Unfinished = {
  phase_id: string;
  code: string;
  message: string;
  hint: string;
  waiting: string[];
  /** Of its last attempt in this run. */
  error?: string;
};

/** Review sessions, and those of their items that nobody has approved, are decisions rather than work. */
export function openWork(plan: Plan): Phase[] {
  const isWork = (phase: Phase): boolean =>
    !isSession(phase) && (!isItem(plan, phase) || phase.approval_status === 'approved');
  return plan.phases.filter((phase) => !isFinished(phase) && isWork(phase));
}

async function reasonFor(project: Project, view: View, phase: Phase): Promise<Refusal | undefined> {
  const { id } = phase;
  const attempt = attemptOf(view.state, id);
  if (attempt?.stage === 'running') {
    if (attempt.review_wanted) {
      const hint = `${commandFor('diff', id)}, then ${commandFor('approve', id)}; the next run lands it.`;
      return new Refusal(
        'REVIEW_REQUIRED',
        `Phase "${id}" waits for a person's review: ${attempt.review_wanted.why}.`,
        hint,
      );
    }
    const message = `Phase "${id}" is running: ${attempt.executor} has it, last active ${attempt.active_at}.`;
    return new Refusal(
      'ALREADY_RUNNING',
      message,
      `If it was abandoned, park it for the next run: ${commandFor('update --status pending', id)}`,
    );
  }
  const claim = claimsElsewhere(project, view).find((other) => other.phase === id);
  if (claim?.stage === 'published' && claim.pull_request) return whyItWaits(project, claim);
  if (claim?.stage === 'published') {
    const how = view.rules.forge ? 'phaseline sync opens it' : `${commandFor('complete -s again', id)} prints how`;
    const hint = `If it is not open yet, ${how}. Run again once it has landed.`;
    return new Refusal('ALREADY_RUNNING', `Phase "${id}" waits for the pull request of ${claim.branch}.`, hint);
  }
  if (claim) {
    const message = `Phase "${id}" is running: ${holderOf(claim)} has it.`;
    return new Refusal('ALREADY_RUNNING', message, 'Run again once it has landed.');
  }
  const [question] = openQuestions(project, view).get(id) ?? [];
  if (question) {
    const message = `Phase "${id}" asks: ${questionNote(question.text, question.options)}`;
    return new Refusal('INVALID_TRANSITION', message, `To answer and let it go on: ${answerCommand(id)}`);
  }
  if (phase.status === 'blocked' && typeof phase.blocker === 'string') {
    const hint = `To let it go on: ${commandFor('update --status pending', id)}`;
    return new Refusal('INVALID_TRANSITION', `Phase "${id}" is blocked: ${phase.blocker}`, hint);
  }
  return new RunningPhases(project, view).refusalToStart(phase);
}

/** Why the open phases are still open. `known` has what this run itself met. */
export async function unfinishedOf(
  project: Project,
  view: View,
  known: ReadonlyMap<string, Refusal>,
  wording?: Wording,
): Promise<Unfinished[]> {
  const open = openWork(view.plan);
  const ids = new Set(open.map(({ id }) => id));
  const waitingOn = dependentsAmong(open);
  const unfinished: Unfinished[] = [];
  for (const phase of open) {
    const refusal = known.get(phase.id);
    if (!refusal && unmetDependencies(view.plan, phase).some(({ id }) => ids.has(id))) continue;
    const reason = refusal ?? (await reasonFor(project, view, phase));
    if (!reason) continue;
    const waiting = waitingOn(phase.id).map(({ id }) => id);
    unfinished.push({ phase_id: phase.id, ...reason.worded(wording), waiting });
  }
  return unfinished;
}
