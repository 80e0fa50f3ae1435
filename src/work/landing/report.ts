/** What an agent says of its work when it completes a phase. */
import { z } from 'zod';
import { allow, phaseId, text, usage } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { latestUsage } from '../../model/audit/usage.js';
import type { Refusal } from '../../model/refusal.js';
import { maskSecrets } from '../../platform/secrets/mask.js';

export const completionReport = z.strictObject({
  phase_id: phaseId,
  summary: text.describe('What was done, for the audit log'),
  executor_name: z.string().optional(),
  problems: z.string().optional().describe('What went wrong or is left open'),
  allow,
  usage,
});

export type CompletionReport = z.output<typeof completionReport>;

/** What a person who is asked about the work is shown of the report. */
export function shownToReviewer({ summary, problems }: CompletionReport): { summary: string; problems?: string } {
  return { summary: maskSecrets(summary), problems: problems && maskSecrets(problems) };
}

/**
 * The report, with what an earlier call gave for the attempt and this one leaves out. Figures are totals, so a later
 * one replaces an earlier one.
 */
export function withEarlierReport(project: Project, given: CompletionReport): CompletionReport {
  const { problems, usage } = attemptOf(project.state.read(), given.phase_id)?.reported ?? {};
  return { ...given, problems: given.problems ?? problems, usage: latestUsage(usage, given.usage) };
}

/** Keeps for the audit record what a refused call reported. Its problems count only if the work was up for review. */
export async function keepReport(
  { project, call, report, checked }: { project: Project; call: Call; report: CompletionReport; checked: boolean },
  { code }: Refusal,
): Promise<void> {
  const attempt = attemptOf(project.state.read(), report.phase_id);
  const isAtGate = code === 'REVIEW_REQUIRED';
  if (!attempt || !(isAtGate || checked) || (report.problems ?? report.usage) === undefined) return;
  const problems = isAtGate ? shownToReviewer(report).problems : attempt.reported?.problems;
  await project.updateAttempt(call, attempt, { reported: { problems, usage: report.usage } });
}
