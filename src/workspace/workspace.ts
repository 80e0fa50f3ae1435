import { join } from 'node:path';
import { busyRefusal, wrongBranch } from '../engine/base.js';
import type { Project } from '../engine/project.js';
import { passEnvOf } from '../engine/secrets.js';
import type { Checkout } from '../git/checkout.js';
import { isAncestor } from '../git/commits.js';
import { isNew, readStatus, type StatusEntry, within } from '../git/status.js';
import { worktreeAt } from '../git/worktrees.js';
import { AGAIN, advice, CALL, START_RESUMING } from '../plan/advice.js';
import { slugOf, some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { inScope } from '../plan/scope.js';
import type { Attempt } from '../store/state.js';
import { statOf } from '../system/trash.js';
import { requireNothingOffBranch } from './off-branch.js';
import type { CommandSite } from './setup.js';

/** The directory that the agent works in. */
export function workspaceOf(project: Project, attempt: Attempt): string {
  return attempt.worktree ? join(attempt.worktree, project.layout.prefix.replace(/\/$/, '')) : project.root;
}

/** Where an attempt's leftovers go, relative to the root. */
export function trashOf(attempt: Attempt): string {
  return `.phaseline/trash/${slugOf(attempt.phase.id)}-${attempt.number}`;
}

/** What `verify`, `setup` and the other commands are told. */
export function variablesOf(project: Project, attempt: Attempt): Record<string, string> {
  return { PHASELINE_PHASE: attempt.phase.id, PHASELINE_ROOT: project.root, PHASELINE_SLOT: String(attempt.slot) };
}

/** Where an attempt's `setup` and `teardown` run. */
export function siteOf(project: Project, attempt: Attempt, seconds: number): CommandSite {
  const log = project.phaseFile('logs', attempt.phase.id, '.setup.log');
  return {
    cwd: workspaceOf(project, attempt),
    env: variablesOf(project, attempt),
    passEnv: passEnvOf(project),
    log,
    seconds,
    signal: project.stopping.signal,
  };
}

/** The checkout that holds the attempt's files; undefined when its worktree is gone or the root has left its branch. */
export async function checkoutOf(project: Project, attempt: Attempt): Promise<Checkout | undefined> {
  if (attempt.worktree) return worktreeAt(project.checkout, attempt.worktree);
  return (await project.checkout.branch()) === attempt.branch ? project.checkout : undefined;
}

/** Refuses in the middle of a rebase or the like. A merge of the base is the agent's to conclude, and may go on. */
export async function requireAtRest(project: Project, attempt: Attempt, checkout: Checkout): Promise<void> {
  const unfinished = await checkout.unfinished();
  if (!unfinished) return;
  const [merging, base] = [await checkout.resolve('MERGE_HEAD'), await project.checkout.tipOf(attempt.base)];
  const isOfBase = merging && (merging === attempt.bridge || (base && (await isAncestor(checkout, merging, base))));
  if (unfinished === 'merge' && isOfBase) return;
  throw busyRefusal(checkout.top, unfinished);
}

/** The attempt's checkout, on its branch and fit to commit in. */
export async function requireCheckout(project: Project, attempt: Attempt): Promise<Checkout> {
  const checkout = attempt.worktree ? worktreeAt(project.checkout, attempt.worktree) : project.checkout;
  if (!checkout) {
    const hint = advice`${CALL} ${START_RESUMING} to rebuild it from the branch.`;
    throw new Refusal(
      'WRONG_WORKSPACE',
      `The worktree of phase "${attempt.phase.id}" is gone from ${attempt.worktree}.`,
      hint,
    );
  }
  await requireAtRest(project, attempt, checkout);
  const branch = await checkout.branch();
  if (branch === attempt.branch) return checkout;
  await requireNothingOffBranch(attempt, checkout);
  throw wrongBranch(checkout.top, branch, attempt.branch);
}

/** A test for the paths that the agent has named in `allow`, as they are or by a pattern. */
export function allowedBy({ layout }: Project, { allowed }: Attempt): (path: string) => boolean {
  return (path) => allowed.includes(layout.fromTop(path)) || inScope(allowed, layout.fromTop(path));
}

/** A test for paths that were ignored when the attempt began, and that nobody has asked to commit. */
export function sparedBy(project: Project, attempt: Attempt): (path: string) => boolean {
  const [wasIgnored, isAllowed] = [within(attempt.ignored), allowedBy(project, attempt)];
  return (path) => wasIgnored(path) && !isAllowed(path);
}

export interface Uncommitted {
  work: StatusEntry[];
  controls: StatusEntry[];
  /** No longer ignored, but ignored when the attempt began. */
  spared: StatusEntry[];
}

export function sortEntries(project: Project, attempt: Attempt, entries: readonly StatusEntry[]): Uncommitted {
  const [isControl, isSpared] = [project.layout.controlTest(), sparedBy(project, attempt)];
  const sorted: Uncommitted = { work: [], controls: [], spared: [] };
  for (const entry of entries) {
    if (isControl(entry.path)) sorted.controls.push(entry);
    else if (isNew(entry) && isSpared(entry.path)) sorted.spared.push(entry);
    else sorted.work.push(entry);
  }
  return sorted;
}

/** The attempt's own changes that are not committed. Without a checkout there are none. */
export async function uncommittedWork(
  project: Project,
  attempt: Attempt,
  checkout: Checkout | undefined,
): Promise<StatusEntry[]> {
  return sortEntries(project, attempt, checkout ? (await readStatus(checkout)).entries : []).work;
}

/** A name that is not UTF-8 cannot be handed back to Git, so its file would be passed over without a word. */
export function requireReadableNames({ layout }: Project, checkout: Checkout, entries: readonly StatusEntry[]): void {
  const files = entries
    .filter(({ path, unstaged }) => path.includes('\ufffd') && !'.D'.includes(unstaged))
    .filter(({ path }) => !statOf(join(checkout.top, path)))
    .map(({ path }) => layout.fromTop(path));
  if (files.length === 0) return;
  const hint = advice`Rename them, or stage them yourself with git add -A, then ${AGAIN}.`;
  throw new Refusal('UNSAFE_FILES', `These file names are not UTF-8: ${some(files)}.`, hint, { files });
}
