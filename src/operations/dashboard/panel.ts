import { pastAttempts } from '../../attempt/past.js';
import type { Project } from '../../engine/project.js';
import { readProject, type View } from '../../engine/view.js';
import { isFinished, type Phase } from '../../plan/phase.js';
import { phaseOf, unmetDependencies } from '../../plan/readiness.js';
import { addUsage } from '../../plan/usage.js';
import { isOfRun } from '../../runner/marks.js';
import { attemptOf } from '../../store/state.js';
import { defineOperation } from '../define.js';
import { getPhase } from '../phase/get-phase.js';
import { diff } from '../review/diff.js';
import { changesOf } from './changes.js';

/** Who takes an approved phase on, the phases that depend on it, and those of them that wait for nothing else. */
function afterApproval(project: Project, { plan, state }: View, phase: Phase) {
  const attempt = attemptOf(state, phase.id);
  const dependents = plan.phases.filter((other) => other.depends_on.includes(phase.id) && !isFinished(other));
  return {
    by_run: attempt !== undefined && isOfRun(project, attempt),
    dependents: dependents.map(({ id }) => id),
    frees: dependents.filter((other) => unmetDependencies(plan, other).length === 1).map(({ id }) => id),
  };
}

export const boardPanel = defineOperation({
  name: 'panel',
  description: 'One phase with its changed files: all that a person looks at before deciding.',
  readOnly: true,
  input: diff.input,
  whole: () => true,
  async run(input, project, call) {
    // The diff comes first: should the phase change in between, `seen` is the older, and the decision is refused.
    const work = await diff.run(input, project, call);
    const view = await readProject(project, call);
    const phase = phaseOf(view.plan, input.phase_id);
    const attempt = attemptOf(view.state, phase.id);
    const entries = pastAttempts(project, view, phase, phase.status === 'completed');
    return {
      phase: await getPhase.run(input, project, call),
      seen: work.seen,
      commit: work.commit,
      review_reason: work.review_reason,
      taken_off: work.taken_off,
      reviewed: work.since_review?.commit,
      controls_since_review: work.since_review?.control_files ?? [],
      changes: changesOf(project, view, work),
      entries,
      usage: [...entries, attempt].reduce((sum, each) => addUsage(sum, each?.usage), addUsage()),
      next: afterApproval(project, view, phase),
    };
  },
});
