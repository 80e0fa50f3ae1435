import { commandFor } from '../../../plan/names.js';
import { isSession } from '../../../plan/phase.js';
import { type Attempt, attemptOf, runningAttempts } from '../../../store/state.js';
import { checkoutOf } from '../../attempt/workspace.js';
import { baseOf, requireRootOnBase, requireTip } from '../../project/base.js';
import type { Project } from '../../project/project.js';
import type { View } from '../../project/view.js';
import { attendedPhases } from '../../run/others.js';
import { orFine, type Symptom } from './finding.js';

const ABANDONED_AFTER = 60 * 60_000;

/** Throws the refusal that a start would meet. */
export async function checkBase(project: Project, view: View): Promise<Symptom[]> {
  const base = await baseOf(project, view);
  const rootIsAtWork = runningAttempts(view.state).some(({ worktree }) => !worktree);
  await (rootIsAtWork ? requireTip(project, base) : requireRootOnBase(project, base));
  return [{ check: 'base branch', level: 'ok', message: base }];
}

async function checkAttempt(project: Project, attempt: Attempt, attended: boolean): Promise<Symptom[]> {
  const { phase, worktree, branch, executor, active_at } = attempt;
  const resume = commandFor('start --resume', phase.id);
  if (!(await checkoutOf(project, attempt))) {
    const cause = worktree ? `its worktree ${worktree} is gone` : `the root has left its branch ${branch}`;
    const fix = worktree ? `Rebuild it from its branch: ${resume}` : `git switch ${branch}`;
    return [{ check: 'phases', level: 'error', message: `Phase "${phase.id}" is running, but ${cause}.`, fix }];
  }
  if (attempt.review_wanted) {
    const fix = `${commandFor('diff', phase.id)}, then ${commandFor('approve', phase.id)}`;
    return [{ check: 'phases', level: 'note', message: `Phase "${phase.id}" waits for a review.`, fix }];
  }
  if (attended) return [];
  const message = `Phase "${phase.id}" looks abandoned: ${executor} has it, last active ${active_at}.`;
  const fix = `Take it over (${resume}), or park it: ${commandFor('update --status pending', phase.id)}`;
  return [{ check: 'phases', level: 'warning', message, fix }];
}

export async function checkPhases(project: Project, view: View): Promise<Symptom[]> {
  const running = runningAttempts(view.state);
  const attended = await attendedPhases(project, view, ABANDONED_AFTER);
  const symptoms: Symptom[] = [];
  for (const attempt of running)
    symptoms.push(...(await checkAttempt(project, attempt, attended.has(attempt.phase.id))));
  for (const phase of view.rules.remote ? [] : view.plan.phases) {
    if (phase.status !== 'in_progress' || isSession(phase) || phase.parent || attemptOf(view.state, phase.id)) continue;
    const message = `Phase "${phase.id}" is marked in_progress, but is not running here.`;
    symptoms.push({ check: 'phases', level: 'warning', message, fix: commandFor('start --resume', phase.id) });
  }
  return orFine(symptoms, 'phases', running.length > 0 ? `${running.length} running, none abandoned` : 'none running');
}
