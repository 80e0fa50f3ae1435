/** Which branch is the base, also after a rename, and whether the root is fit to work from. */
import { cpSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellWord, shortList } from '../model/names.js';
import { AGAIN, advice, Refusal, START_RESUMING } from '../model/refusal.js';
import type { Rules } from '../model/rules.js';
import type { Checkout } from '../platform/git/checkout.js';
import { renamedTo } from '../platform/git/refs.js';
import { type StatusEntry, underAnyOf } from '../platform/git/status.js';
import type { Project } from './project.js';
import type { LocalState } from './store/state.js';

/** The branch that phases start from and land on. */
export async function baseOf(
  { checkout }: Pick<Project, 'checkout'>,
  { rules, state }: { rules: Pick<Rules, 'base_branch'>; state: LocalState },
): Promise<string> {
  const { base_branch: named } = rules;
  if (named && named !== 'HEAD')
    return (await checkout.tipOf(named)) ? named : ((await renamedTo(checkout, named)) ?? named);
  if (!named) for (const name of ['main', 'master']) if (await checkout.tipOf(name)) return name;
  const branch = (await checkout.isDetachedAt(state.detached?.at)) ? state.detached?.base : await checkout.branch();
  const current = state.attempts.find((attempt) => attempt.branch === branch)?.base ?? branch;
  if (named) return current ?? named;
  return (await checkout.target('refs/remotes/origin/HEAD'))?.replace('refs/remotes/origin/', '') ?? current ?? 'main';
}

export async function requireTip({ checkout }: Project, base: string): Promise<string> {
  const tip = await checkout.tipOf(base);
  if (tip) return tip;
  if (!(await checkout.resolve('HEAD'))) {
    const hint = 'Make the first commit: git add -A && git commit -m "Initial commit"';
    throw new Refusal('GIT_FAILED', 'The repository has no commit yet, so there is nothing to branch from.', hint);
  }
  if (base === 'HEAD') {
    const message = 'The root checkout is on a detached HEAD, so there is no branch to land on.';
    throw new Refusal('WRONG_BRANCH', message, 'Switch to a branch, or make one: git switch -c NAME');
  }
  const hint = advice`Run "git switch ${base}" if it is on a remote, or set base_branch in SPEC.md. A phase that ran on it moves to the new base by ${START_RESUMING}.`;
  throw new Refusal('WRONG_BRANCH', `The base branch "${base}" does not exist here.`, hint);
}

/** Marks a refusal that ends when the root is back on the base, and at rest. */
const ROOT_AWAY = { root_away: true };

export function busyRefusal(where: string, what: string, details?: Refusal['details']): Refusal {
  const hint = advice`Finish it (git ${what} --continue) or give it up (git ${what} --abort), then ${AGAIN}.`;
  return new Refusal('REPO_BUSY', `${where} is in the middle of a ${what}.`, hint, details);
}

export function wrongBranch(where: string, found: string | undefined, wanted: string): Refusal {
  const message = `${where} is ${found === undefined ? 'on a detached HEAD' : `on "${found}"`}, not on "${wanted}".`;
  return new Refusal('WRONG_BRANCH', message, `Run there: git switch ${wanted}`);
}

/** Why the root, which is not on the base, cannot be worked from. */
async function offBase({ checkout, state }: Project, base: string): Promise<Refusal> {
  const branch = await checkout.branch();
  const { code, message, hint } = wrongBranch('The root checkout', branch, base);
  const other = await checkout.siblingOn(base);
  if (other && (await checkout.isDetachedAt(state.read().detached?.at))) {
    const free = advice`Switch that checkout to another branch, or remove it, then ${AGAIN}. A start puts the root back on "${base}".`;
    return new Refusal(code, `The root waits for "${base}", which is checked out in ${other.top}.`, free);
  }
  const refusal = (way: string): Refusal => new Refusal(code, message, way, ROOT_AWAY);
  if (other) return refusal(`Run phaseline in ${other.top}, or set base_branch in SPEC.md to land on this branch.`);
  if (branch === undefined && existsSync(join(checkout.top, '.jj')))
    return refusal(`Run there: jj new ${base} (or, to build on your own commits: jj bookmark set ${base} -r @-)`);
  return refusal(`${hint} (or, to land on whichever branch the root is on, set base_branch: HEAD in SPEC.md)`);
}

/** Checks that the root is at rest, and on the base or detached at its tip. Gives that tip. */
export async function requireRootOnBase(project: Project, base: string): Promise<string> {
  const { checkout } = project;
  const unfinished = await checkout.unfinished();
  if (unfinished) throw busyRefusal('The root checkout', unfinished, ROOT_AWAY);
  const tip = await requireTip(project, base);
  if ((await checkout.branch()) === base) return tip;
  // A root that we detached ourselves is to go back on the base first.
  if (!project.state.read().detached && (await checkout.isDetachedOn(base))) return tip;
  throw await offBase(project, base);
}

/** The same, for a phase that is to work in the root. That ends on the base, so it must start there. */
export async function requireRootAttached(project: Project, base: string): Promise<string> {
  const tip = await requireRootOnBase(project, base);
  if (await project.checkout.branch()) return tip;
  const { code, message, hint } = wrongBranch('The root checkout', undefined, base);
  throw new Refusal(code, message, `${hint} (or, to keep it detached as jj does, set workspace: worktree in SPEC.md)`);
}

/** Git run by a hook inherits `GIT_DIR`, so a test that calls `git init` there makes the project's own repository bare. */
export function bareRefusal(checkout: Checkout, file: string): Refusal {
  return new Refusal(
    'GIT_FAILED',
    `core.bare is true in ${file}, so Git does not take ${checkout.top} for a checkout. A hook that runs git init can set it.`,
    `Run: git config --file ${shellWord(file)} core.bare false (and have such a hook unset GIT_DIR). If the repository is meant to be bare, run phaseline in one of its worktrees.`,
  );
}

export function requireWorkTree({ checkout }: Project): void {
  const file = checkout.bareSetting();
  if (file) throw bareRefusal(checkout, file);
}

/**
 * Refuses when a person's changes in the root, or in an `other` checkout, are in the way of the given paths. Git itself
 * misses a deletion. Only the root's control files are ours to merge.
 */
export function requireNoChangesInTheWay(
  project: Project,
  status: readonly StatusEntry[],
  paths: readonly string[],
  other?: Checkout,
): void {
  const isControl = project.layout.controlTest();
  const dirty = status.map(({ path }) => path).filter((path) => other || !isControl(path));
  const [isChanging, isDirty] = [underAnyOf(paths), underAnyOf(dirty)];
  const files = [...new Set([...dirty.filter(isChanging), ...paths.filter(isDirty)])].map(project.layout.fromTop);
  if (files.length === 0) return;
  const message = `Uncommitted changes in ${other?.top ?? 'the root'} are in the way: ${shortList(files, 20)}.`;
  const hint = advice`Ask their owner to commit or move them, then ${AGAIN}. Nothing was changed.`;
  throw new Refusal('DIRTY_TREE', message, hint, { files, ...(!other && { in_root: true }) });
}

/** The bases of live attempts that are gone, each with the name that it has now. */
export async function renamedBases({ checkout }: Project, state: LocalState): Promise<Map<string, string>> {
  const renames = new Map<string, string>();
  for (const base of new Set(state.attempts.map((attempt) => attempt.base))) {
    const name = (await checkout.tipOf(base)) ? undefined : await renamedTo(checkout, base);
    if (name) renames.set(base, name);
  }
  return renames;
}

/** Makes the attempts, and the good copies that hand edits are judged by, follow a renamed base. The caller holds the lock. */
export async function followRenamedBases(project: Project): Promise<LocalState> {
  const state = project.state.read();
  const renames = await renamedBases(project, state);
  if (renames.size === 0) return state;
  for (const names of renames) {
    const [from = '', to = ''] = names.map((key) => dirname(project.files.goodPath(key, 'plan')));
    if (existsSync(from)) cpSync(from, to, { recursive: true });
  }
  const taken = new Set(renames.values());
  const rekeyed = <T extends { key: string }>(all: readonly T[]): T[] =>
    all.filter(({ key }) => !taken.has(key)).map((each) => ({ ...each, key: renames.get(each.key) ?? each.key }));
  project.state.write({
    ...state,
    attempts: state.attempts.map((attempt) => ({ ...attempt, base: renames.get(attempt.base) ?? attempt.base })),
    copies: rekeyed(state.copies),
    held: state.held && rekeyed(state.held),
    withdrawn: state.withdrawn && rekeyed(state.withdrawn),
  });
  return project.state.read();
}
