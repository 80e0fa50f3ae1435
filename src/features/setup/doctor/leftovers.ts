// Findings about what was left behind: scratch files, trash, Git locks, worktrees and branches.

import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { baseOf } from '../../../core/base-branch.js';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { inside, realPath } from '../../../core/store/layout.js';
import { formerAttempts, runningAttempts } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { branchOf, commandFor, shellWord, shortList } from '../../../model/names.js';
import type { Phase } from '../../../model/phase.js';
import { statOf } from '../../../platform/disk/disk.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { isAncestor } from '../../../platform/git/commits.js';
import { listBranches } from '../../../platform/git/refs.js';
import { indexFiles } from '../../../platform/git/staging.js';
import { readStatus } from '../../../platform/git/status.js';
import { runStep } from '../../../platform/git/steps/run-step.js';
import {
  goneWorktrees,
  lockedBy,
  ownerOf,
  removeCleanWorktree,
  removeWorktree,
  worktreeAt,
} from '../../../platform/git/worktrees/worktrees.js';
import { isRunning } from '../../../platform/live-processes.js';
import { retireUnwantedWorktrees, unwantedWorktrees } from '../../../work/workspace/worktrees/pool.js';
import { finishWorktreeRemovals } from '../../../work/workspace/worktrees/removal.js';
import { error, type Finding, note, ok, orOk, warning } from './finding.js';

const LARGE_TRASH = 100 * 2 ** 20;
/** Git holds a lock for a moment, unless an editor is open for a commit message. */
const STALE_LOCK = 60_000;

function entriesIn(folder: string): string[] {
  return statOf(folder)?.isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function ageOf(path: string): number {
  return Date.now() - (statOf(path)?.mtimeMs ?? Date.now());
}

/** Scratch indexes and half-written files, each named for the process that made it. */
export function checkScratch({ checkout, layout }: Project): Finding[] {
  const isLeft = (pattern: RegExp) => (path: string) => {
    const pid = pattern.exec(path)?.[1];
    // A process in another container cannot be seen, but needs its scratch for seconds only.
    return pid !== undefined && !isRunning(Number(pid)) && ageOf(path) > 60_000;
  };
  const inState = entriesIn(layout.store.dir);
  const left = [
    ...entriesIn(join(checkout.gitDir, 'phaseline', 'tmp')).filter(isLeft(/[\\/](\d+)-\w+$/)),
    ...[...inState, ...inState.flatMap(entriesIn)].filter(isLeft(/[\\/]\.[^\\/]+\.(\d+)\.draft$/)),
  ];
  const repair = (): void => {
    for (const path of left) rmSync(path, { recursive: true, force: true });
  };
  const message = `Scratch folders and drafts of processes that have ended: ${left.length}, such as ${left[0]}.`;
  return [left.length > 0 ? warning(message, 'Delete them.', repair) : ok('nothing left over')];
}

function sizeOf(path: string): number {
  const stats = statOf(path);
  return stats?.isDirectory() ? entriesIn(path).reduce((sum, inner) => sum + sizeOf(inner), 0) : (stats?.size ?? 0);
}

export function checkTrash({ root }: Project): Finding[] {
  const folder = join(root, '.phaseline', 'trash');
  if (entriesIn(folder).length === 0) return [ok('empty')];
  const bytes = sizeOf(folder);
  const size = bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
  const message = `.phaseline/trash holds ${size} that Git has no copy of.`;
  return [(bytes > LARGE_TRASH ? warning : note)(message, 'Take what you need from it, and delete the rest yourself.')];
}

/** Never repaired: only a person can know that no Git command still counts on the lock. */
export function checkGitLocks({ checkout, state }: Project): Finding[] {
  const worktrees = runningAttempts(state.read()).flatMap(
    ({ worktree }) => (worktree && worktreeAt(checkout, worktree)) || [],
  );
  const locks = [checkout, ...worktrees].map(({ gitDir }) => join(gitDir, 'index.lock')).filter(statOf);
  const findings = locks.map((path) => {
    const message = `${path} has been there for ${Math.round(ageOf(path) / 1000)} s, and Git cannot write while it is.`;
    const fix = `If no Git command or editor is at work: rm ${shellWord(path)}`;
    return ageOf(path) > STALE_LOCK ? error(message, fix) : warning(message, fix);
  });
  return orOk(findings, 'free');
}

function phasesByBranch({ plan, rules }: View): Map<string, Phase> {
  return new Map(plan.phases.map((phase) => [branchOf(phase.id, rules.branch_prefix), phase]));
}

/** What removing the worktree would lose, if anything. Its branch stays, and keeps its commits. */
async function whatOnlyItHolds(worktree: Checkout): Promise<string | undefined> {
  const unfinished = await worktree.unfinished();
  if (unfinished) return `an unfinished ${unfinished}`;
  if ((await worktree.branch()) === undefined) return 'a detached HEAD';
  if (existsSync(join(worktree.gitDir, 'modules'))) return 'submodules';
  if (lockedBy(worktree) === 'person') return 'a lock';
  const { entries, ignored } = await readStatus(worktree, { ignored: true });
  const changed = entries.map(({ path }) => path);
  if (changed.length > 0) return `uncommitted changes (${shortList(changed, 3)})`;
  if (ignored.length > 0) return `ignored files (${shortList(ignored, 3)})`;
  const unwatched = (await indexFiles(worktree)).some((file) => file.unwatched);
  return unwatched ? 'files that Git was told not to watch' : undefined;
}

async function orphanedWorktree(project: Project, worktree: Checkout, phase: Phase | undefined): Promise<Finding> {
  const found = `The worktree ${worktree.top} belongs to no running phase.`;
  if (phase?.status === 'in_progress')
    return warning(found, `Go on with it: ${commandFor('start --resume', phase.id)}`);
  const held = await whatOnlyItHolds(worktree);
  const unlock = lockedBy(worktree) ? `git worktree unlock ${shellWord(worktree.top)} && ` : '';
  const remove = `${unlock}git worktree remove ${held ? '--force ' : ''}${shellWord(worktree.top)}`;
  if (held) return warning(`${found} It has ${held}.`, `Save what you need, then: ${remove}`);
  return warning(found, remove, () => removeCleanWorktree(project.checkout, worktree));
}

export async function checkWorktrees(project: Project, view: View): Promise<Finding[]> {
  const { checkout, root } = project;
  const home = realPath(resolve(root, view.rules.worktree_dir));
  // A worktree_dir elsewhere may be shared with a person's own folders.
  const isOurFolder = (path: string): boolean =>
    inside(join(root, '.phaseline'), path) !== undefined && inside(home, path) !== undefined;
  const used = new Set([...view.state.attempts, ...formerAttempts(view.state)].map(({ worktree }) => worktree));
  const [siblings, phases] = [checkout.siblings(), phasesByBranch(view)];
  const findings: Finding[] = [];
  for (const worktree of siblings) {
    if (used.has(worktree.top) || (ownerOf(worktree) !== root && !isOurFolder(worktree.top))) continue;
    findings.push(await orphanedWorktree(project, worktree, phases.get((await worktree.branch()) ?? '')));
  }
  for (const path of await goneWorktrees(checkout)) {
    if (used.has(path) || !isOurFolder(path)) continue;
    const repair = (): Promise<void> => removeWorktree(checkout, path);
    const message = `Git still lists the worktree ${path}, whose folder is gone.`;
    findings.push(warning(message, `git worktree remove -f -f ${shellWord(path)}`, repair));
  }
  for (const path of entriesIn(home).filter(isOurFolder)) {
    if (used.has(path) || !statOf(path)?.isDirectory() || siblings.some(({ top }) => inside(path, top) !== undefined))
      continue;
    const repair = entriesIn(path).length === 0 ? () => rmdirSync(path) : undefined;
    const fix = 'Take what you need from it, and delete it.';
    findings.push(warning(`The folder ${path} is not a worktree.`, fix, repair));
  }
  return orOk(findings, 'no orphans');
}

export function checkIdleWorktrees(project: Project, call: Call): Finding[] {
  const paths = (project.state.read().idle ?? []).flatMap(({ attempt }) => attempt.worktree ?? []);
  if (paths.length === 0) return [];
  if (unwantedWorktrees(project).length === 0) {
    const existing = paths.filter((path) => worktreeAt(project.checkout, path));
    return existing.length > 0 ? [ok(`kept for the next phases: ${shortList(existing)}`)] : [];
  }
  const repair = (): Promise<unknown> =>
    retireUnwantedWorktrees(project, call).then(() => finishWorktreeRemovals(project, call));
  const message = `reuse_worktrees is off, and these are left: ${shortList(paths)}.`;
  return [warning(message, 'Any other command removes them.', repair)];
}

async function orphanedBranch(project: Project, base: string, branch: string, phase: Phase): Promise<Finding> {
  const { checkout } = project;
  const found = `The branch ${branch} is left over: "${phase.id}" is not running here.`;
  if (phase.status === 'in_progress') return warning(found, `Go on with it: ${commandFor('start --resume', phase.id)}`);
  const [tip, baseTip] = [await checkout.tipOf(branch), await checkout.tipOf(base)];
  if (!tip || !baseTip || !(await isAncestor(checkout, tip, baseTip))) {
    const fix = `Look at them (git log ${base}..${branch}), then merge, rename or delete the branch.`;
    return warning(`${found} It has commits that ${base} lacks.`, fix);
  }
  const holder = (await checkout.branch()) === branch ? checkout : await checkout.siblingOn(branch);
  if (holder) return warning(found, `Once ${holder.top} has left it: git branch -d ${branch}`);
  return warning(found, `git branch -d ${branch}`, () => runStep(checkout, { do: 'deleteBranch', branch, tip }));
}

export async function checkBranches(project: Project, view: View): Promise<Finding[]> {
  const [base, phases] = [await baseOf(project, view), phasesByBranch(view)];
  const attempts = [...view.state.attempts, ...view.state.closing.map(({ attempt }) => attempt)];
  const used = new Set([base, ...attempts.map(({ branch }) => branch)]);
  const findings: Finding[] = [];
  const unknown: string[] = [];
  const prefix = view.rules.branch_prefix;
  for (const branch of (await listBranches(project.checkout)).filter((name) => !used.has(name))) {
    const phase = phases.get(branch);
    if (phase) findings.push(await orphanedBranch(project, base, branch, phase));
    else if (prefix && branch.startsWith(prefix)) unknown.push(branch);
  }
  if (unknown.length > 0)
    findings.push(
      note(`No phase goes with ${shortList(unknown)}.`, 'If they are not your own work: git branch -d NAME'),
    );
  return orOk(findings, 'no orphans');
}
