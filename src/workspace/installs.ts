import { isAbsolute } from 'node:path';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import { readConfig } from '../git/config.js';
import { hasIgnoredFiles } from '../git/index-files.js';
import { refusalOf } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import type { Attempt } from '../store/state.js';
import { TOOLCHAINS } from '../toolchains/index.js';
import type { Variables } from '../toolchains/toolchain.js';
import { Isolation } from './isolation.js';
import { projectIn, toolchainInstalls } from './setup-plan.js';
import { checkoutOf } from './workspace.js';

/** How a phase's worktree gets the dependencies that the root has in ignored folders. */

/** Commands that stand in for a missing `setup`. One that fails is only warned of, since the phase may not need it. */
export interface DefaultInstalls {
  commands: string[];
  env: Variables;
}

/** Under `run` with no `setup`, a worktree gets what the clean checkout does: the toolchains' own installs. */
export async function defaultInstalls(
  project: Project,
  { attempt, worktree, rules }: { attempt: Attempt; worktree: Checkout; rules: Rules },
): Promise<DefaultInstalls | undefined> {
  if (rules.setup || !attempt.by_run) return undefined;
  const folder = await projectIn(project, worktree, 'tracked');
  const isolation = new Isolation(project, worktree, folder, true);
  // This also links what the checks name by path and no install makes, such as a plain venv. They report any leak.
  await refusalOf(isolation.forChecks(attempt.gates.verify));
  return { commands: toolchainInstalls(folder, project.root), env: isolation.forSetup() };
}

/** Whether the person's Git hooks are in a folder with ignored files, which an install makes in each checkout. */
async function hasInstalledHooks(root: Checkout): Promise<boolean> {
  const path = (await readConfig(root)).get('core.hookspath');
  if (!path || isAbsolute(path)) return false;
  return hasIgnoredFiles(root, path);
}

/**
 * Keeps an install from setting hooks up in the configuration that all checkouts share. Where the person has done
 * just that, it changes nothing there, and the worktree needs the files that it writes.
 */
export async function hookVariables(root: Checkout): Promise<Variables> {
  const variables: Variables = Object.assign({}, ...TOOLCHAINS.map((each) => each.installVariables));
  return (await hasInstalledHooks(root))
    ? Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]))
    : variables;
}

/** For an agent in a worktree: its commands find the root's tools, as checks do, and load the worktree's code. */
export async function agentVariables(project: Project, attempt: Attempt): Promise<Variables> {
  const worktree = attempt.worktree && (await checkoutOf(project, attempt));
  return worktree ? new Isolation(project, worktree, await projectIn(project, worktree), false).forAgent() : {};
}
