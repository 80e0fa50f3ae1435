import { z } from 'zod';
import { some } from '../plan/names.js';
import { phaseOf } from '../plan/readiness.js';
import { attemptOf, withAttempt } from '../store/state.js';
import { allowFiles, commitWork, outOfScope, requireRightWorkspace } from './attempt/commit-work.js';
import { Neighbours } from './attempt/neighbours.js';
import { requireRunning } from './attempt/workspace.js';
import { allow, phaseId, text } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { now } from './project/project.js';
import { transact } from './project/transact.js';
import { readProject } from './project/view.js';
import { publishCommits } from './team/publish.js';
import { Remote } from './team/remote.js';

export const commitPhase = defineOperation({
  name: 'commit_phase',
  description:
    "Commit everything in a running phase's workspace, but for the plan files. Use this rather than git commit.",
  input: z.strictObject({ phase_id: phaseId, commit_message: text, allow }),
  rest: 'git show lists every file.',
  run: ({ phase_id, commit_message, allow }, project, call) =>
    project.holdPhase(call, phase_id, async () => {
      const view = await readProject(project, call);
      const running = await allowFiles(
        project,
        call,
        requireRunning(view, phase_id, 'in_progress', 'commit_phase'),
        allow,
      );
      const phase = phaseOf(view.plan, phase_id);
      const { attempt, commit, files } = await commitWork(project, call, running, commit_message);
      if (!commit) await requireRightWorkspace(project, phase, attempt);

      const outside = outOfScope(phase, view.rules, files);
      const consequence =
        view.rules.scope === 'enforce' ? 'The phase cannot land with these.' : 'The audit entry will name them.';
      if (outside.length > 0) call.warn(`Changed outside file_scope: ${some(outside)}. ${consequence}`);
      await new Neighbours(project, view).warnOfDrift(call, phase_id);
      const { review } = attempt;
      if (review?.status === 'denied' && review.note) call.warn(`${review.by} asked for changes: ${review.note}`);
      if (review?.status === 'approved' && commit)
        call.warn('The review was for an earlier commit, and does not cover this one.');

      const remote = await Remote.of(project, view);
      const published = remote && (await publishCommits(remote, call, view, attempt));

      return transact(project, call, async (tx) => {
        const live = attemptOf(tx.state, phase_id);
        if (live && commit) tx.state = withAttempt(tx.state, { ...live, active_at: now(), review_wanted: undefined });
        return { phase_id, committed: commit !== undefined, commit: commit ?? null, files, published };
      });
    }),
});
