import { Refusal } from '../../plan/refusal.js';
import type { Project } from './project.js';
import type { View } from './view.js';

/** The branch that phases start from and land on. */
export async function baseOf({ checkout }: Project, { rules, state }: Pick<View, 'rules' | 'state'>): Promise<string> {
  if (rules.base_branch) return rules.base_branch;
  for (const name of ['main', 'master']) if (await checkout.tipOf(name)) return name;
  const published = (await checkout.target('refs/remotes/origin/HEAD'))?.replace('refs/remotes/origin/', '');
  const current = await checkout.branch();
  return published ?? state.attempts.find(({ branch }) => branch === current)?.base ?? current ?? 'main';
}

export async function requireTip({ checkout }: Project, base: string): Promise<string> {
  const tip = await checkout.tipOf(base);
  if (tip) return tip;
  if (!(await checkout.resolve('HEAD'))) {
    const hint = 'Make the first commit: git add -A && git commit -m "Initial commit"';
    throw new Refusal('GIT_FAILED', 'The repository has no commit yet, so there is nothing to branch from.', hint);
  }
  const hint = `Run "git switch ${base}" if it is on a remote, or set base_branch in SPEC.md.`;
  throw new Refusal('WRONG_BRANCH', `The base branch "${base}" does not exist here.`, hint);
}

export function busyRefusal(where: string, what: string): Refusal {
  const hint = `Finish it (git ${what} --continue) or give it up (git ${what} --abort), then call again.`;
  return new Refusal('REPO_BUSY', `${where} is in the middle of a ${what}.`, hint);
}

export function wrongBranch(where: string, found: string | undefined, wanted: string): Refusal {
  const message = `${where} is ${found === undefined ? 'on a detached HEAD' : `on "${found}"`}, not on "${wanted}".`;
  return new Refusal('WRONG_BRANCH', message, `Run there: git switch ${wanted}`);
}

/** Checks that the root is on the base and at rest, and gives the base's tip. */
export async function requireRootOnBase(project: Project, base: string): Promise<string> {
  const unfinished = project.checkout.unfinished();
  if (unfinished) throw busyRefusal('The root checkout', unfinished);
  const tip = await requireTip(project, base);
  const branch = await project.checkout.branch();
  if (branch === base) return tip;
  const { code, message, hint } = wrongBranch('The root checkout', branch, base);
  const other = await project.checkout.siblingOn(base);
  if (!other) throw new Refusal(code, message, `${hint} (or set base_branch in SPEC.md)`);
  throw new Refusal(
    code,
    message,
    `Run phaseline in ${other.top}, or set base_branch in SPEC.md to land on this branch.`,
  );
}

/** Moving a branch that another checkout is on would leave the reverse of the move staged there. */
export async function requireBaseFree(project: Project, base: string): Promise<void> {
  const other = await project.checkout.siblingOn(base);
  if (!other) return;
  const hint = 'Switch that checkout to another branch, or remove it, then call again.';
  throw new Refusal('WRONG_BRANCH', `The base branch "${base}" is checked out in ${other.top}.`, hint);
}
