import { askAtGate } from '../../attempt/ask-person.js';
import { addNews } from '../../attempt/briefing.js';
import type { Call } from '../../engine/call.js';
import { runOrJoin } from '../../engine/patience.js';
import type { Project } from '../../engine/project.js';
import type { Completion } from '../../landing/completion.js';
import { LandingPipeline } from '../../landing/pipeline.js';
import { type CompletionReport, completionReport, withEarlierReport } from '../../landing/report.js';
import { advice, calling } from '../../plan/advice.js';
import { orRefusal, Refusal } from '../../plan/refusal.js';
import { leaveToRun } from '../../runner/marks.js';
import { attemptOf } from '../../store/state.js';
import { modeOf } from '../../team/mode.js';
import { defineOperation } from '../define.js';

/** Starts the phase's landing, or joins the one that is under way. It may outlast the client's time-out. */
function land(project: Project, call: Call, args: CompletionReport): Promise<Completion> {
  return runOrJoin<Completion>(project, call, {
    key: `complete ${args.phase_id}`,
    run(own, isAwaited) {
      const report = withEarlierReport(project, args);
      const landing = { project, call: own, report, isAwaited, checked: false, rechecks: 0 };
      return new LandingPipeline(landing, (view) => modeOf(project, own, view)).run();
    },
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
    leaveToRun(project, call, args);
    const attempt = attemptOf(project.state.read(), args.phase_id);
    let result = await orRefusal(land(project, call, args));
    // Where the client can ask the person for a review, the landing goes on with their answer.
    if (result instanceof Refusal && (await askAtGate(project, call, result)))
      result = await orRefusal(land(project, call, args));
    return addNews(project, call, attempt, result);
  },
});
