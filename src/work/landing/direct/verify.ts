/** Runs the checks for a direct change. Under `checks: workspace` that takes a checkout of its own, near the root. */
import { existsSync, rmSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { DEFAULT_RULES, type Rules } from '../../../model/rules.js';
import { commitTree } from '../../../platform/git/commit-tree.js';
import { pathsOutside } from '../../../toolchains/toolchains.js';
import { CleanChecks } from '../../checks/clean-checks.js';
import type { CheckOutcome } from '../../checks/run.js';
import { CheckScripts } from '../../workspace/check-scripts.js';
import { stopFile } from '../../workspace/stop-checks.js';
import { CleanCheckout } from '../../workspace/warm/clean-checkout.js';
import { projectFolderIn } from '../../workspace/warm/setup-plan.js';
import { OwnTicket } from '../merge-queue.js';
import type { DirectCandidate } from './change.js';

const PURPOSE = 'direct';

/**
 * Where a project that is checked in its workspace is most likely to build. Inside the root, as in a phase's worktree,
 * tools find the root's dependencies; beside it, a path such as `../lib` leads where it should.
 */
function placesOf({ root, checkout: { top } }: Project): { inside: string; beside: string } {
  const beside = join(dirname(top), `${basename(top)}.phaseline-${PURPOSE}`);
  return { inside: join(root, '.phaseline', PURPOSE), beside };
}

async function placeFor(project: Project, commands: readonly string[]): Promise<string> {
  const { commands: run } = await CheckScripts.in(project.root, commands);
  const leavesRepository = ({ cwd, words }: (typeof run)[number]): boolean =>
    ['.', ...words].some((word) => posix.join(project.layout.prefix, cwd, word).startsWith('../'));
  const needsNeighbours =
    run.some(leavesRepository) || pathsOutside(await projectFolderIn(project, project.checkout)).length > 0;
  return placesOf(project)[needsNeighbours ? 'beside' : 'inside'];
}

/** A removal that was killed may have left only Git's record of it. */
function checkoutsOf(project: Project): string[] {
  const { inside, beside } = placesOf(project);
  const registered = project.checkout.registeredWorktrees();
  return [inside, beside].filter((path) => registered.includes(path) || (path === inside && existsSync(path)));
}

async function drop(project: Project, call: Call): Promise<void> {
  for (const path of checkoutsOf(project)) await new CleanCheckout(project, call, DEFAULT_RULES, PURPOSE, path).drop();
}

/** What the log says of checks that ran outside the clean checkout. */
export function remarkOnChecks({ checks }: Rules): string | undefined {
  return checks === 'workspace' ? 'checked next to the root, not in the clean checkout (checks: workspace)' : undefined;
}

/** The caller has the landing slot. Undefined when the checks were stopped. */
export async function checkDirect(
  project: Project,
  call: Call,
  rules: Rules,
  change: DirectCandidate,
): Promise<CheckOutcome | undefined> {
  if (change.files.length === 0 || rules.verify.length === 0) return { results: [] };
  const commit = await commitTree(project.checkout, change.tree, [change.tip], 'scratch', { unsigned: true });
  const request = { commit, commands: rules.verify, phases: [...new Set(change.phases.map(({ phase }) => phase))] };
  const id = request.phases.at(-1) ?? '';
  rmSync(stopFile(project, id, 'checks'), { force: true });
  const ticket = new OwnTicket(project, call, id, ({ checking }) => checking && `Running ${checking.command}`);
  const own = rules.checks === 'workspace' && { purpose: PURPOSE, path: await placeFor(project, request.commands) };
  const use = { forOnePhase: true, ...own };
  try {
    return await ticket.showingChecks((watch) => new CleanChecks(project, call, rules, watch, use).run(request));
  } finally {
    ticket.remove();
    await drop(project, call);
  }
}

/** Removes the checkout that a dead process left. */
export async function dropDeadCheckout(project: Project, call: Call): Promise<void> {
  const release = checkoutsOf(project).length > 0 && project.landingSlot.tryAcquire(call.locks);
  if (release) await drop(project, call).finally(release);
}
