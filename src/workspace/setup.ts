import { rmSync } from 'node:fs';
import { posix } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { textsRunBy } from '../formats/check-scripts.js';
import { buildsCode, INSTALL_SCRIPT } from '../formats/setup-commands.js';
import { changesBetween } from '../git/commits.js';
import type { Words } from '../plan/advice.js';
import { digest } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import { DEFAULT_RULES } from '../plan/rules.js';
import { inScope } from '../plan/scope.js';
import { runCommand, type ShellOptions } from '../system/shell.js';

/** Where, and how, the project's commands run. */
export type CommandSite = Pick<ShellOptions, 'cwd' | 'env' | 'log' | 'seconds' | 'signal'>;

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
    const { ended, how, output } = await runCommand(command, { ...site, leaveChildren: true, bounded: true });
    if (ended === 'stopped') return false;
    if (ended !== 'passed')
      throw new Refusal(
        'SETUP_FAILED',
        `The setup command "${command}" failed (${how}).${output && `\n${output}`}`,
        hint,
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

/** A test for Git's paths. A project in a subfolder may be installed from the folders above it. */
function isInput({ layout }: Project, { setup_inputs: globs }: Rules): (path: string) => boolean {
  const outside = globs.filter((glob) => glob.startsWith('../')).map((glob) => posix.join(layout.prefix, glob));
  const atAnyDepth = globs.filter((glob) => glob.startsWith('**/'));
  return (path) => {
    const file = layout.fromTop(path);
    if (!file.startsWith('../')) return inScope(globs, file);
    return inScope(outside, path) || (/^(?:\.\.\/)+[^/]+$/.test(file) && inScope(atAnyDepth, posix.basename(file)));
  };
}

/** Whether `setup` reads all of the code, as `npm ci` does with a `prepare` script. A `setup_inputs` of one's own decides. */
async function readsAllCode({ root, checkout }: Project, rules: Rules, commit: string): Promise<boolean> {
  if (digest(rules.setup_inputs) !== digest(DEFAULT_RULES.setup_inputs)) return false;
  const grep = [
    'grep',
    '--no-color',
    '--no-line-number',
    '--no-column',
    '-hoE',
    INSTALL_SCRIPT,
    commit,
    '--',
    '*package.json',
  ];
  const installScripts = async (): Promise<string[]> =>
    String((await checkout.try(grep)).stdout)
      .split('\n')
      .filter(Boolean);
  return buildsCode((await textsRunBy(rules.setup, root)).shell, installScripts);
}

/**
 * The files that `setup` reads and that differ between two commits. In its own workspace an agent builds for itself, so
 * what `setup` builds counts only where the output has to be `asNew`.
 */
export async function changedSetupInputs(
  project: Project,
  rules: Rules,
  from: string,
  to: string,
  asNew = false,
): Promise<string[]> {
  if (rules.setup.length === 0 || from === to) return [];
  const isControl = project.layout.controlTest();
  const paths = (await changesBetween(project.checkout, from, to)).map(({ path }) => path);
  const [inputs, code] = [paths.filter(isInput(project, rules)), paths.filter((path) => !isControl(path))];
  const isBuilt = asNew && inputs.length === 0 && code.length > 0 && (await readsAllCode(project, rules, to));
  return (isBuilt ? code : inputs).map(project.layout.fromTop);
}
