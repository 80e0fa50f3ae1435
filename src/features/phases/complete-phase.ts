import type { Call } from '../../core/call.js';
import { runOrJoin } from '../../core/long-work.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { advice, calling, orRefusal, Refusal } from '../../model/refusal.js';
import { addNews } from '../../work/attempt/briefing.js';
import { refuseIfOwnedByRun } from '../../work/landing/job-progress.js';
import { type CompletionReport, completionReport, LandingCall } from '../../work/landing/landing-call.js';
import { LandingPipeline } from '../../work/landing/pipeline.js';
import type { Completion } from '../../work/landing/publish.js';
import { defineOperation } from '../define-operation.js';
import { askAtGate } from '../reviews/decisions.js';
import { publisherOf } from '../team/mode.js';

/** Starts the phase's landing, or joins the one that is under way. It may outlast the client's time-out. */
function land(project: Project, call: Call, args: CompletionReport): Promise<Completion> {
  return runOrJoin<Completion>(project, call, {
    key: `complete ${args.phase_id}`,
    run: (own, isAwaited) =>
      new LandingPipeline(new LandingCall(project, own, args, isAwaited), (view) =>
        publisherOf(project, own, view),
      ).run(),
    meanwhile: (doing) => ({
      phase_id: args.phase_id,
      status: 'verifying',
      next: call.word(advice`${doing}. ${calling('complete_phase')} again, the same way, for the result.`),
    }),
  });
}

export const completePhase = defineOperation({
  name: 'complete_phase',
  description: 'Commit what is left, run the checks, merge the phase and log it. If status is "verifying", call again.',
  idempotent: true,
  input: completionReport,
  async run(args, project, call) {
    refuseIfOwnedByRun(project, call, args);
    const attempt = attemptOf(project.state.read(), args.phase_id);
    let result = await orRefusal(land(project, call, args));
    // Where the client can ask the person for a review, the landing goes on with their answer.
    if (result instanceof Refusal && (await askAtGate(project, call, result)))
      result = await orRefusal(land(project, call, args));
    return addNews(project, call, attempt, result);
  },
});
