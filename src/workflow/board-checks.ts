import { z } from 'zod';
import { attemptOf } from '../store/state.js';
import { checkOutput, checksLock } from './attempt/checks.js';
import { phaseId } from './call/arguments.js';
import { defineOperation } from './call/operation.js';

const OUTPUT_BYTES = 64 * 1024;

export const boardChecks = defineOperation({
  name: 'checks',
  description: "The end of the output of a phase's latest checks, also while they run.",
  readOnly: true,
  input: z.strictObject({ phase_id: phaseId }),
  whole: () => true,
  async run({ phase_id }, project) {
    const running = checksLock(project, phase_id).holder() !== undefined;
    const attempt = attemptOf(project.state.read(), phase_id);
    // The log outlives an attempt, and a retry must not show the last one's output as its own.
    const isStale = attempt !== undefined && !running && !attempt.check;
    return {
      running,
      commit: running ? undefined : attempt?.check?.commit,
      results: running ? [] : (attempt?.check?.results ?? []),
      output: isStale ? undefined : checkOutput(project, phase_id, OUTPUT_BYTES),
    };
  },
});
