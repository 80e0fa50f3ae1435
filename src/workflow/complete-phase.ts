import { z } from 'zod';
import { askingPerson } from './ask-person.js';
import { Completing, type Completion } from './attempt/completing.js';
import { allow, phaseId, text } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { patiently } from './call/patience.js';

export type { Completion };

const input = z.strictObject({
  phase_id: phaseId,
  summary: text.describe('What was done, for the audit log'),
  executor_name: z.string().optional(),
  problems: z.string().optional().describe('What went wrong or is left open'),
  allow,
});

export const completePhase = defineOperation({
  name: 'complete_phase',
  description:
    'Commit what is left, run the verify checks, merge the phase into the base branch and log it. If status is "verifying", call again for the result.',
  idempotent: true,
  input,
  run: (args, project, call) =>
    askingPerson(project, call, () =>
      patiently<Completion>(project, call, {
        key: `complete ${args.phase_id}`,
        run: (own, heard) => new Completing(project, own, args, heard).run(),
        meanwhile: (doing) => ({
          phase_id: args.phase_id,
          status: 'verifying',
          next: `${doing}. Call complete_phase again, the same way, for the result.`,
        }),
      }),
    ),
});
