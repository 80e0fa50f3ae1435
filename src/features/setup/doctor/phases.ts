// Findings about the base and the running phases.

import { baseOf, requireRootOnBase, requireTip } from '../../../core/base-branch.js';
import type { Project } from '../../../core/project.js';
import { type Attempt, attemptOf, runningAttempts } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { isSession } from '../../../model/phase.js';
import { commandFor } from '../../../model/shell-words.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { activePhases } from '../../runner/scheduler/active-phases.js';
import { error, type Finding, note, ok, orOk, warning } from './finding.js';

const ABANDONED_AFTER = 60 * 60_000;

/** Throws the refusal that a start would meet. */
export async function checkBase(project: Project, view: View): Promise<Finding[]> {
  const base = await baseOf(project, view);
  const rootIsAtWork = runningAttempts(view.state).some(({ worktree }) => !worktree);
  await (rootIsAtWork ? requireTip(project, base) : requireRootOnBase(project, base));
  const { base_branch: named = base } = view.rules;
  if (named === base || named === 'HEAD') return [ok(base)];
  const message = `SPEC.md names the base ${named}, which was renamed to ${base}. Only this clone can know that.`;
  return [warning(message, `In SPEC.md, set: base_branch: ${base}`)];
}

async function checkAttempt(project: Project, attempt: Attempt, attended: boolean): Promise<Finding[]> {
  const { phase, worktree, branch, executor, active_at } = attempt;
  const resume = commandFor('start --resume', phase.id);
  if (!(await workspaceFor(project, attempt).checkout())) {
    const cause = worktree ? `its worktree ${worktree} is gone` : `the root has left its branch ${branch}`;
    const fix = worktree ? `Rebuild it from its branch: ${resume}` : `git switch ${branch}`;
    return [error(`Phase "${phase.id}" is running, but ${cause}.`, fix)];
  }
  if (attempt.review_wanted) {
    const fix = `${commandFor('diff', phase.id)}, then ${commandFor('approve', phase.id)}`;
    return [note(`Phase "${phase.id}" waits for a review.`, fix)];
  }
  if (attended) return [];
  const message = `Phase "${phase.id}" looks abandoned: ${executor} has it, last active ${active_at}.`;
  return [warning(message, `Take it over (${resume}), or park it: ${commandFor('update --status pending', phase.id)}`)];
}

export async function checkPhases(project: Project, view: View): Promise<Finding[]> {
  const running = runningAttempts(view.state);
  const attended = await activePhases(project, view, ABANDONED_AFTER);
  const findings: Finding[] = [];
  for (const attempt of running)
    findings.push(...(await checkAttempt(project, attempt, attended.has(attempt.phase.id))));
  for (const phase of view.rules.remote ? [] : view.plan.phases) {
    if (phase.status !== 'in_progress' || isSession(phase) || phase.parent || attemptOf(view.state, phase.id)) continue;
    const message = `Phase "${phase.id}" is marked in_progress, but is not running here.`;
    findings.push(warning(message, commandFor('start --resume', phase.id)));
  }
  return orOk(findings, running.length > 0 ? `${running.length} running, none abandoned` : 'none running');
}
