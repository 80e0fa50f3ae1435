import { rmSync } from 'node:fs';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import { changesBetween } from '../git/commits.js';
import type { Words } from '../plan/advice.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import { missingProgramIn } from '../system/programs.js';
import { runCommand, type ShellOptions } from '../system/shell.js';
import { installInputs, planOf, projectIn } from './setup-plan.js';

/** Where, and how, the project's commands run. */
export type CommandSite = Pick<ShellOptions, 'cwd' | 'env' | 'log' | 'seconds' | 'signal' | 'passEnv'>;

/** False when it was stopped before its end. `hint` is the way on from a failure. */
export async function runSetup(
  call: Call,
  site: CommandSite,
  commands: readonly string[],
  hint: Words,
): Promise<boolean> {
  rmSync(site.log, { force: true });
  for (const command of commands) {
    call.progress(`Running ${command}`);
    const result = await runCommand(command, { ...site, passEnv: 'all', leaveChildren: true, bounded: true });
    const { ended, how, output } = result;
    if (ended === 'stopped') return false;
    if (ended === 'passed') continue;
    const missing = missingProgramIn(command, result, site);
    throw new Refusal(
      'SETUP_FAILED',
      `The setup command "${command}" failed (${how}).${output && `\n${output}`}`,
      hint,
      missing ? { missing_program: missing } : {},
    );
  }
  return true;
}

/** A command that fails is only warned of. */
export async function runTeardown(call: Call, site: CommandSite, commands: readonly string[]): Promise<void> {
  for (const command of commands) {
    call.progress(`Running ${command}`);
    const { ended, how, output } = await runCommand(command, { ...site, bounded: true });
    if (ended !== 'passed')
      call.warn(`The teardown command "${command}" failed (${how}). ${output.slice(-300)}`.trim());
  }
}

/** The files that `setup` reads and that differ between a commit and the one that the worktree holds. */
export async function changedSetupInputs(
  project: Project,
  rules: Rules,
  worktree: Checkout,
  { from, to }: { from: string; to: string },
): Promise<string[]> {
  if (!rules.setup?.length || from === to) return [];
  const isControl = project.layout.controlTest();
  const paths = (await changesBetween(project.checkout, from, to)).map(({ path }) => path);
  const [inputs, code] = [paths.filter(installInputs(project, rules)), paths.filter((path) => !isControl(path))];
  const mayBeBuilt = inputs.length === 0 && code.length > 0 && !rules.setup_inputs;
  const isBuilt = mayBeBuilt && planOf(rules.setup, rules, await projectIn(project, worktree)).build.length > 0;
  return (isBuilt ? code : inputs).map(project.layout.fromTop);
}
