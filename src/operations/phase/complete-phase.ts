import { askingPerson } from '../../attempt/ask-person.js';
import { withNews } from '../../attempt/briefing.js';
import { patiently } from '../../engine/patience.js';
import { despitePruning } from '../../git/pruned.js';
import type { Completion } from '../../landing/completion.js';
import { Pipeline } from '../../landing/pipeline.js';
import { report, withEarlierReport } from '../../landing/report.js';
import { advice, calling } from '../../plan/advice.js';
import { leaveToRun } from '../../runner/marks.js';
import { modeOf } from '../../team/mode.js';
import { defineOperation } from '../define.js';

export const completePhase = defineOperation({
  name: 'complete_phase',
  description: 'Commit what is left, run the checks, merge the phase and log it. If status is "verifying", call again.',
  idempotent: true,
  input: report,
  async run(args, project, call) {
    leaveToRun(project, call, args);
    return withNews(project, call, args.phase_id, () =>
      askingPerson(project, call, () =>
        patiently<Completion>(project, call, {
          key: `complete ${args.phase_id}`,
          run: (own, heard) =>
            despitePruning(() =>
              new Pipeline(
                { project, call: own, report: withEarlierReport(project, args), heard, checked: false, rechecks: 0 },
                (view) => modeOf(project, own, view),
              ).run(),
            ),
          meanwhile: (doing) => ({
            phase_id: args.phase_id,
            status: 'verifying',
            next: call.word(advice`${doing}. ${calling('complete_phase')} again, the same way, for the result.`),
          }),
        }),
      ),
    );
  },
});
