// Work that an agent did on a detached HEAD or on a branch of its own.
import type { Project } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import { branchRef, type Checkout } from '../../../platform/git/checkout.js';
import { isAncestor } from '../../../platform/git/commits.js';
import { commitsOnlyOf } from '../../../platform/git/log.js';
import { readRefs } from '../../../platform/git/refs.js';
import { trySwitch } from '../../../platform/git/staging.js';
import { runStep } from '../../../platform/git/steps/run-step.js';
import { type GitCommand, operandsOf } from '../../../platform/git/trace.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { type Snapshot, SWITCHING } from './snapshot.js';

type BranchFindings = {
  /** Where the work was that is now on the phase's branch. */
  broughtFrom?: string;
  /** The agent's own branches that have commits which the phase lacks. */
  left: string[];
};

/** Whether the phase's branch can move forward to `head` and so gain only what the agent made in this turn. */
async function isOwnWork({ checkout }: Project, attempt: Attempt, before: Snapshot, head: string): Promise<boolean> {
  const tip = (await checkout.tipOf(attempt.branch)) ?? before.refs[branchRef(attempt.branch)];
  if (!tip || !(await isAncestor(checkout, tip, head))) return false;
  const known = [tip, (await checkout.tipOf(attempt.base)) ?? tip];
  const gained = await commitsOnlyOf(checkout, head, known);
  return gained.length === (await commitsOnlyOf(checkout, head, [...known, ...Object.values(before.refs)])).length;
}

async function madeBranches(project: Project, before: Snapshot, commands: readonly GitCommand[]): Promise<string[]> {
  const naming = commands.filter(({ name, code }) => !code && [...SWITCHING, 'branch'].includes(name));
  const refs = naming.length > 0 ? await readRefs(project.checkout) : {};
  const ofPhases = project.state.read().attempts.map(({ branch }) => branch);
  return [...new Set(naming.flatMap(operandsOf))].filter(
    (name) => refs[branchRef(name)] && !before.refs[branchRef(name)] && !ofPhases.includes(name),
  );
}

/** Brings along what an agent did on a detached HEAD or a branch of its own, where that needs no merge. */
export async function inspectBranches(
  project: Project,
  { attempt, checkout }: { attempt: Attempt; checkout: Checkout },
  before: Snapshot,
  commands: readonly GitCommand[],
): Promise<BranchFindings> {
  const { branch } = attempt;
  const made = await madeBranches(project, before, commands);
  const [found, head] = [await checkout.branch(), await checkout.resolve('HEAD')];
  // In the root, it may be a person who switched.
  const isAgents = !workspaceFor(project, attempt).isRoot || commands.some(({ name }) => SWITCHING.includes(name));
  let broughtFrom: string | undefined;
  if (head && isAgents && !(await checkout.unfinished())) {
    const only = made.length === 1 && head === before.refs[branchRef(branch)] ? made[0] : undefined;
    const [from, to] =
      found === branch ? [only, only && (await checkout.tipOf(only))] : [found ?? 'a detached HEAD', head];
    const isNew = found === branch ? to !== head : !before.refs[branchRef(found ?? '')];
    if (to && isNew && (await isOwnWork(project, attempt, before, to))) {
      if (await trySwitch(checkout, branch, to)) broughtFrom = from;
    }
  }
  const left: string[] = [];
  for (const name of made) {
    const tip = await checkout.tipOf(name);
    if (tip && (await hasOwnCommits(project, attempt, tip))) left.push(name);
    else if (tip) await runStep(project.checkout, { do: 'deleteBranch', branch: name, tip });
  }
  return { broughtFrom, left };
}

/** Whether `tip` has commits that neither the phase nor its base has. */
export async function hasOwnCommits({ checkout }: Project, { branch, base }: Attempt, tip: string): Promise<boolean> {
  const known = [await checkout.tipOf(branch), await checkout.tipOf(base)].flatMap((commit) => commit ?? []);
  return (await commitsOnlyOf(checkout, tip, known)).length > 0;
}
