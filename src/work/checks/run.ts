/** Runs a list of checks in some folder, and keeps their output. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Project } from '../../core/project.js';
import type { CheckFailure } from '../../core/store/attempt-fields.js';
import type { CheckResult } from '../../model/audit/record.js';
import type { Rules } from '../../model/rules.js';
import { missingProgramIn } from '../../platform/process/programs.js';
import { runCommand, type ShellResult } from '../../platform/process/run-command.js';
import { inSandbox, requireStrictSandbox } from '../workspace/sandbox.js';
import type { AddedAndDeleted, Rewritten } from '../workspace/warm/check-effects.js';
import type { CommandSite } from '../workspace/warm/warm-checkout.js';

/** The output of a phase's latest checks. */
export function checksLog(project: Project, id: string): string {
  return project.phaseFile('logs', id, '.verify.log');
}

/** What came of one run of some checks. One that changed the commit's files is a `failure`, though each of them passed. */
export type CheckOutcome = {
  results: readonly CheckResult[];
  failure?: CheckFailure;
  rewritten?: Rewritten;
  traces?: AddedAndDeleted;
  timedOut?: boolean;
};

export type FailedOutcome = CheckOutcome & { failure: CheckFailure };

export function failedCommand({ results }: CheckOutcome): string | undefined {
  return results.find(({ passed }) => !passed)?.command;
}

interface RunOptions {
  commands: readonly string[];
  /** Whether the commands after one that fails are run too. */
  keepGoing?: boolean;
  /** Is told of each command before it runs. */
  starting(command: string): void;
}

function describeFailure(command: string, { ended, how, output }: ShellResult, retry: number): string {
  const what = ended === 'timed out' ? `${how} (verify_timeout)` : `failed (${how})`;
  const times = retry > 0 ? `, the last of ${retry + 1} tries` : '';
  return `The check "${command}" ${what}${times}.${output && `\nThe end of its output:\n${output}`}`;
}

/** Runs the commands until one fails; under `sandbox: strict`, in the sandbox. Undefined when they were stopped. */
export async function runChecks(
  project: Project,
  rules: Rules,
  where: CommandSite,
  { commands, keepGoing, starting }: RunOptions,
): Promise<CheckOutcome | undefined> {
  const isStrict = rules.sandbox === 'strict';
  if (isStrict) await requireStrictSandbox(rules);
  const site = isStrict ? await inSandbox(project, rules, where, { level: 'strict' }) : where;
  mkdirSync(dirname(site.log), { recursive: true });
  writeFileSync(site.log, '');
  const results: CheckResult[] = [];
  const outcome: CheckOutcome = { results };
  for (const command of commands) {
    starting(command);
    const run = (): Promise<ShellResult> => runCommand(command, { ...site, bounded: true });
    let result = await run();
    let retry = 0;
    for (; retry < rules.verify_retries && !['passed', 'stopped'].includes(result.ended); retry++) result = await run();
    if (result.ended === 'stopped') return undefined;
    const passed = result.ended === 'passed';
    results.push({ command, passed, seconds: result.seconds, ...(retry > 0 && { retry }) });
    if (passed) continue;
    outcome.failure ??= {
      message: describeFailure(command, result, retry),
      missing: missingProgramIn(command, result, site),
    };
    outcome.timedOut ||= result.ended === 'timed out';
    if (!keepGoing) break;
  }
  return outcome;
}
