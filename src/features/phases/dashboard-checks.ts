import { existsSync } from 'node:fs';
import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import type { CheckRun } from '../../core/store/attempt-fields.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { readProject } from '../../core/view.js';
import type { CheckResult, Proof } from '../../model/audit/record.js';
import { gatesOf } from '../../model/gates.js';
import { digest } from '../../model/names.js';
import { tailOf } from '../../platform/process/run-command.js';
import { sameCode } from '../../work/attempt/review/gate.js';
import { checksLog } from '../../work/checks/run.js';
import { checksLogTime } from '../../work/landing/verify-result.js';
import { checksLock } from '../../work/workspace/stop-checks.js';
import { readTickets } from '../../work/workspace/tickets.js';
import { defineQuery } from '../define-operation.js';

const OUTPUT_BYTES = 64 * 1024;

/** All of it is of one run. */
type ChecksView = {
  running: boolean;
  commit?: string;
  results: readonly CheckResult[];
  output?: string;
  /** A failure that is no command's, such as a missing proof. */
  failure?: string;
  proof?: Proof;
  marks?: readonly string[];
  /** When the output was written, if it is left from an attempt that has ended. */
  left_at?: string;
  /** Why there is no result for the phase as it is now. */
  out_of_date?: string;
};

/** The commit that a result speaks for, and why that is not enough, if it is not. */
async function coverageOf(project: Project, call: Call, attempt: Attempt, check: CheckRun) {
  const checked = check.work ?? check.commit;
  const head = (await project.checkout.tipOf(attempt.branch)) ?? checked;
  // A result holds for any commit with the same code, such as a merge of the base's records.
  if (!(await sameCode(project, checked, head)))
    return { commit: checked, out_of_date: `Commit ${head.slice(0, 12)} came after these checks.` };
  const { plan, rules } = await readProject(project, call);
  const { verify } = gatesOf(rules, plan.byId.get(attempt.phase.id));
  const isSame = digest(verify) === digest(check.commands);
  return { commit: head, out_of_date: isSame ? undefined : 'The verify commands have changed since.' };
}

export const boardChecks = defineQuery({
  name: 'checks',
  description: "A phase's latest checks: the verdict, its commit and the end of the output, also while they run.",
  input: z.strictObject({ phase_id: phaseId }),
  async run({ phase_id }, project, call): Promise<ChecksView> {
    const live = readTickets(project.layout).find(({ checking }) => checking?.phases.includes(phase_id))?.checking?.log;
    const running = (checksLock(project, phase_id).holder() ?? live) !== undefined;
    const attempt = attemptOf(project.state.read(), phase_id);
    const log = live ?? checksLog(project, phase_id);
    const output = existsSync(log) ? tailOf(log, OUTPUT_BYTES) : undefined;
    if (running) return { running, results: [], output: live && output };
    const written = checksLogTime(project, phase_id) ?? 0;
    if (!attempt) return { running, results: [], output, left_at: output && new Date(written).toISOString() };
    const { check } = attempt;
    // The log outlives an attempt, and a retry must not show the last one's output as its own.
    const lastKnown = check ? (check.logged_at ?? Infinity) : (attempt.prepared_at ?? Infinity);
    if (written > lastKnown)
      return { running, results: [], output, out_of_date: 'The latest checks ended without a verdict.' };
    if (!check) return { running, results: [] };
    const { results, failure, proof, marks, logged_at } = check;
    return {
      running,
      ...(await coverageOf(project, call, attempt, check)),
      results,
      output: written === logged_at ? output : undefined,
      failure: results.every(({ passed }) => passed) || written !== logged_at ? failure?.message : undefined,
      proof,
      marks,
    };
  },
});
