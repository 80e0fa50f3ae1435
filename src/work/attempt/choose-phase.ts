import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { runningAttempts } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { AN_ID, advice, askPersonTo, toolNamed, type Words } from '../../model/advice.js';
import { answerCommand } from '../../model/audit/questions.js';
import { isLocked } from '../../model/gates.js';
import { some } from '../../model/names.js';
import { isFinished, isSession, type Phase } from '../../model/phase.js';
import {
  ACCEPT_HINT,
  awaitsApproval,
  isCancelledItem,
  isItem,
  phaseOf,
  priorityScore,
  readyPhases,
  unmetDependencies,
} from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { claimsElsewhere } from './claims-elsewhere.js';
import { openQuestions } from './questions.js';
import { RunningPhases } from './running.js';

function ids(phases: readonly { id: string }[]): string {
  const quoted = phases.map(({ id }) => `"${id}"`);
  return some(quoted, 5);
}

export function whyNothingCanStart(project: Project, view: View): { cause: string; next: Words } {
  const { plan, rules, state } = view;
  const running = runningAttempts(state).map(({ phase }) => phase);
  const elsewhere = claimsElsewhere(project, view).map(({ phase }) => ({ id: phase }));
  const open = plan.phases.filter((phase) => !isFinished(phase) && !isSession(phase) && !isCancelledItem(plan, phase));
  if (plan.phases.length === 0)
    return { cause: 'The plan has no phases.', next: advice`Add some with ${toolNamed('add_phases')}.` };
  if (open.length === 0) return { cause: 'Every phase is finished.', next: 'Nothing is left to do.' };
  if (running.length > 0)
    return {
      cause: `What is left waits for ${ids(running)}, now running.`,
      next: advice`Finish what is running: ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}.`,
    };
  if (elsewhere.length > 0)
    return {
      cause: `What is left waits for ${ids(elsewhere)}, in other clones, checkouts or pull requests.`,
      next: 'Try again later; phaseline sync brings the news.',
    };
  const disputed = open.filter(({ id }) => plan.disputed?.has(id));
  if (disputed.length > 0)
    return { cause: `A change of PLAN.md waits for a person: ${ids(disputed)}.`, next: ACCEPT_HINT };
  const questions = openQuestions(project, view);
  const asking = open.filter(({ id }) => questions.has(id));
  if (asking[0])
    return {
      cause: `Waiting for an answer: ${ids(asking)}.`,
      next: `The person answers: ${answerCommand(asking[0].id)}`,
    };
  const locked = open.filter((phase) => isLocked(phase, rules));
  if (locked[0])
    return { cause: `Locked after too many failures: ${ids(locked)}.`, next: askPersonTo('unlock', locked[0].id) };
  const waiting = open.filter(
    (phase) =>
      phase.approval_status !== 'denied' && phase.status !== 'blocked' && unmetDependencies(plan, phase).length === 0,
  );
  const unapproved = waiting.filter((phase) => awaitsApproval(plan, rules, phase) && !isItem(plan, phase));
  if (unapproved[0])
    return { cause: `Waiting for approval: ${ids(unapproved)}.`, next: askPersonTo('approve', unapproved[0].id) };
  if (waiting[0])
    return {
      cause: `Review items wait for a decision: ${ids(waiting)}.`,
      next: advice`Go through the session "${waiting[0].parent}" with ${toolNamed('obo_next')}.`,
    };
  const held = open.filter((phase) => phase.status === 'blocked' || phase.approval_status === 'denied');
  return {
    cause: `What is left is blocked or denied, or waits for such a phase: ${ids(held.length > 0 ? held : open)}.`,
    next: advice`${toolNamed('get_phase')} says why; ${toolNamed('update_phase')} can set a phase to pending or skipped.`,
  };
}

/** The phase that a `start_phase` without an id means. */
export async function choosePhase(project: Project, call: Call, view: View, resume: boolean): Promise<Phase> {
  const running = resume ? runningAttempts(view.state) : [];
  const own =
    running.length === 1 ? running[0] : running.find(({ worktree }) => worktree && worktree === project.startedIn);
  if (own) return phaseOf(view.plan, own.phase.id);
  if (running.length > 1) {
    const message = `Several phases are running: ${ids(running.map(({ phase }) => phase))}.`;
    throw new Refusal('INVALID_ARGUMENT', message, advice`Name the one to resume by ${AN_ID}.`);
  }
  const neighbours = new RunningPhases(project, view);
  const [best] = (await neighbours.available(1)).phases;
  if (project.options.debug) {
    const ready = readyPhases(view.plan, view.rules);
    for (const phase of ready.slice(0, Math.min(20, best ? ready.indexOf(best) : ready.length))) {
      const why = neighbours.isRunning(phase.id)
        ? 'It is running.'
        : await neighbours.requireRoomFor(phase).catch((error: Error) => error.message);
      call.reasons.push(`Passed over "${phase.id}": ${why}`);
    }
  }
  if (best) {
    call.reasons.push(`Chose "${best.id}": the best available phase, with priority score ${priorityScore(best)}.`);
    return best;
  }
  const { cause, next } = whyNothingCanStart(project, view);
  throw new Refusal('NOTHING_AVAILABLE', `No phase can start now. ${cause}`, next);
}
