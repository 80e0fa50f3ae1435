import { z } from 'zod';
import { allow, phaseId, text, usage } from '../engine/arguments.js';
import { maskSecrets } from '../system/secrets.js';

/** What the agent says of its work. */
export const report = z.strictObject({
  phase_id: phaseId,
  summary: text.describe('What was done, for the audit log'),
  executor_name: z.string().optional(),
  problems: z.string().optional().describe('What went wrong or is left open'),
  allow,
  usage,
});

export type Report = z.output<typeof report>;

/** What a person who is asked about the work is shown of the report. */
export function saidIn({ summary, problems }: Report): { summary: string; problems?: string } {
  return { summary: maskSecrets(summary), problems: problems && maskSecrets(problems) };
}
