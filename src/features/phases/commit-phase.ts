import { z } from 'zod';
import { allow, phaseId, text } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import { runOrJoin } from '../../core/long-work.js';
import { now, type Project } from '../../core/project.js';
import { attemptOf, withAttempt } from '../../core/store/state.js';
import { transact } from '../../core/transaction.js';
import { readDespiteMistakes } from '../../core/view.js';
import { workTrailers } from '../../files/audit-log/trailers.js';
import { withTrailers } from '../../files/commit-message.js';
import { digest, shortList } from '../../model/names.js';
import { phaseOf } from '../../model/readiness.js';
import { advice, calling } from '../../model/refusal.js';
import { withNews } from '../../work/attempt/briefing.js';
import { allowFiles, commitWork, outOfScope, requireRightWorkspace } from '../../work/attempt/commit/commit-work.js';
import { RunningPhases, requireRunning } from '../../work/attempt/running.js';
import { defineOperation } from '../define-operation.js';
import { coordinatorOf } from '../team/mode.js';

const input = z.strictObject({ phase_id: phaseId, commit_message: text, allow });

/** While it is `committing`, the same call joins it again. */
type Reply = Awaited<ReturnType<typeof commitAll>> & { status?: 'committing'; next?: string };

/** The caller holds the phase's lock. */
async function commitAll(args: z.output<typeof input>, project: Project, call: Call) {
  const { phase_id, commit_message, allow } = args;
  const view = await readDespiteMistakes(project, call);
  const running = await allowFiles(project, call, requireRunning(view, phase_id, 'in_progress', 'commit_phase'), allow);
  const phase = phaseOf(view.plan, phase_id);
  const message = withTrailers(commit_message, workTrailers(running));
  const { attempt, commit, files } = await commitWork(project, call, running, message);
  if (!commit) await requireRightWorkspace(project, phase, attempt);

  const outside = outOfScope(phase, view.rules, files);
  const consequence =
    view.rules.scope === 'enforce' ? 'The phase cannot land with these.' : 'The audit record will name them.';
  if (outside.length > 0) call.warn(`Changed outside file_scope: ${shortList(outside)}. ${consequence}`);
  await new RunningPhases(project, view).warnOfDrift(call, phase_id);
  if (attempt.review?.status === 'approved' && commit)
    call.warn('The review was for an earlier commit, and does not cover this one.');

  const published = await (await coordinatorOf(project, call, view)).shareWork(view, attempt);

  const reply = { phase_id, committed: commit !== undefined, commit: commit ?? null, files, published };
  if (view.isStandIn) {
    if (commit) await project.updateAttempt(call, attempt, { review_wanted: undefined });
    return reply;
  }
  return transact(project, call, async (tx) => {
    const live = attemptOf(tx.state, phase_id);
    if (live && commit) tx.state = withAttempt(tx.state, { ...live, active_at: now(), review_wanted: undefined });
    return reply;
  });
}

/** Starts the commit, or joins the one that is under way. A slow Git hook may outlast the client's time-out. */
function commitOrJoin(args: z.output<typeof input>, project: Project, call: Call): Promise<Reply> {
  const { phase_id } = args;
  const nothing = { committed: false, commit: null, files: [], published: undefined };
  const next = advice`The commit is still being made, as with a slow Git hook. Change no file, and ${calling('commit_phase')} again, the same way, for the result.`;
  return runOrJoin<Reply>(project, call, {
    key: `commit ${attemptOf(project.state.read(), phase_id)?.id} ${digest(args)}`,
    async run(own, _isAwaited, missed) {
      // What ended while nobody waited is told now: a hook's rejection always, and a commit unless there is a newer one.
      const earlier = await missed;
      const reply = await project.withPhaseLock(own, phase_id, () => commitAll(args, project, own));
      return reply.committed ? reply : (earlier ?? reply);
    },
    meanwhile: () => ({ phase_id, status: 'committing', ...nothing, next: call.word(next) }),
  });
}

export const commitPhase = defineOperation({
  name: 'commit_phase',
  description:
    "Commit everything in a running phase's workspace, but for the plan files. Use this rather than git commit.",
  input,
  rest: 'git show lists every file.',
  run: (args, project, call) => withNews(project, call, args.phase_id, () => commitOrJoin(args, project, call)),
});
