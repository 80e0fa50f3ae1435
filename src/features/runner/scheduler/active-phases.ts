// Whether the phases that others run are still being worked on, and so are worth waiting for.
import { join } from 'node:path';
import type { Project } from '../../../core/project.js';
import { type Attempt, attemptOf, runningAttempts } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { isFinished, isSession, type Phase, type Plan } from '../../../model/phase.js';
import { awaitsApproval, isItem, unmetDependencies, whyNotReady } from '../../../model/readiness.js';
import { refusalOf } from '../../../model/refusal.js';
import { awakeSince } from '../../../platform/awake-clock.js';
import { statOf } from '../../../platform/disk/disk.js';
import { claimsElsewhere } from '../../../work/attempt/claims.js';
import { RunningPhases } from '../../../work/attempt/running.js';
import { isOfRun, runLock } from '../../../work/landing/job-progress.js';
import { changedFiles } from '../../../work/workspace/changed-files.js';
import { readTickets } from '../../../work/workspace/queue-tickets.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { checksLock } from '../../../work/workspace/stop-checks.js';

/** Review sessions, and those of their items that nobody has approved, are decisions rather than work. */
export function openWork(plan: Plan): Phase[] {
  const isWork = (phase: Phase): boolean =>
    !isSession(phase) && (!isItem(plan, phase) || phase.approval_status === 'approved');
  return plan.phases.filter((phase) => !isFinished(phase) && isWork(phase));
}

/** A time far ahead is a wrong clock, and must not count as recent for ever. */
function isWithin(patience: number, time = 0): boolean {
  return Math.abs(awakeSince(time)) < patience;
}

/** Whether someone is at work on the attempt: a process holds it, or it or one of its files changed lately. */
async function isActive(project: Project, view: View, attempt: Attempt, patience: number): Promise<boolean> {
  const { id } = attempt.phase;
  if ([runLock(project, id), checksLock(project, id), project.phaseLock(id)].some((lock) => lock.holder())) return true;
  if (readTickets(project.layout).some(({ phase }) => phase === id)) return true;
  if (attempt.review_wanted || isOfRun(project, attempt)) return false;
  if (isWithin(patience, Date.parse(attempt.active_at))) return true;
  const files = await changedFiles(project, view, attempt);
  return files.some((file) => isWithin(patience, statOf(join(workspaceFor(project, attempt).folder, file))?.mtimeMs));
}

/** The running phases that will end by themselves. `patience` is in milliseconds. */
export async function activePhases(project: Project, view: View, patience: number): Promise<Set<string>> {
  const attempts = runningAttempts(view.state);
  const active = await Promise.all(attempts.map((attempt) => isActive(project, view, attempt, patience)));
  const elsewhere = claimsElsewhere(project, view).filter(
    ({ stage, active_at }) => stage === 'running' && isWithin(patience, Date.parse(active_at)),
  );
  const here = attempts.filter((_attempt, at) => active[at]).map(({ phase }) => phase.id);
  return new Set([...here, ...elsewhere.map(({ phase }) => phase)]);
}

/** Whether one of `phases` could start once the active ones have landed. */
export async function wouldFree(project: Project, view: View, active: Set<string>, phases: Phase[]): Promise<boolean> {
  const { plan, rules, state } = view;
  const attempts = state.attempts.filter(({ phase }) => !active.has(phase.id));
  const neighbours = new RunningPhases(project, { ...view, state: { ...state, attempts } });
  for (const phase of phases) {
    if (isFinished(phase) || attemptOf(state, phase.id)?.stage === 'running' || neighbours.isRunning(phase.id))
      continue;
    if (unmetDependencies(plan, phase).some(({ id }) => !active.has(id))) continue;
    const obstacle = whyNotReady(plan, rules, phase)?.().code;
    if ((obstacle && obstacle !== 'DEPENDENCIES_UNMET') || awaitsApproval(plan, rules, phase)) continue;
    const rival = await neighbours.fileConflict(phase);
    if (rival && active.has(rival.id)) return true;
    if (!(await refusalOf(neighbours.requireRoomFor(phase)))) return true;
  }
  return false;
}
