import { join } from 'node:path';
import type { Checkout } from '../../git/checkout.js';
import { type FileChange, isAncestor, ownChanges } from '../../git/commits.js';
import { isNew, readStatus, type StatusEntry, within } from '../../git/status.js';
import { statOf } from '../../git/trash.js';
import { worktreeAt } from '../../git/worktrees.js';
import { slugOf, some } from '../../plan/names.js';
import type { Status } from '../../plan/phase.js';
import { phaseOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { inScope } from '../../plan/scope.js';
import { invalidTransition, type Mover, wayToStart } from '../../plan/transitions.js';
import { type Attempt, attemptOf } from '../../store/state.js';
import { busyRefusal, wrongBranch } from '../project/base.js';
import type { Project } from '../project/project.js';
import type { View } from '../project/view.js';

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

export function requireRunning(view: View, id: string, to: Status, by: Mover | 'commit_phase'): Attempt {
  const phase = phaseOf(view.plan, id);
  const attempt = attemptOf(view.state, id);
  if (attempt?.stage === 'running') return attempt;
  if (phase.status !== 'in_progress' && by !== 'commit_phase') throw invalidTransition(phase, to, by);
  if (phase.status !== 'in_progress')
    throw new Refusal('INVALID_TRANSITION', `Phase "${id}" is not running: it is ${phase.status}.`, wayToStart(phase));
  throw new Refusal(
    'INVALID_TRANSITION',
    `Phase "${id}" is not running: it is marked in_progress, but this checkout has no record of an attempt.`,
    'If nobody else is on it, call start_phase with this phase_id and resume: true, which picks up any branch it has.',
  );
}

/** The checkout that holds the attempt's files; undefined when its worktree is gone or the root has left its branch. */
export async function checkoutOf(project: Project, attempt: Attempt): Promise<Checkout | undefined> {
  if (attempt.worktree) return worktreeAt(project.checkout, attempt.worktree);
  return (await project.checkout.branch()) === attempt.branch ? project.checkout : undefined;
}

/** Refuses in the middle of a rebase or the like. A merge of the base is the agent's to conclude, and may go on. */
export async function requireAtRest(project: Project, attempt: Attempt, checkout: Checkout): Promise<void> {
  const unfinished = checkout.unfinished();
  if (!unfinished) return;
  const [merging, base] = [await checkout.resolve('MERGE_HEAD'), await project.checkout.tipOf(attempt.base)];
  if (unfinished === 'merge' && merging && base && (await isAncestor(checkout, merging, base))) return;
  throw busyRefusal(checkout.top, unfinished);
}

/** The attempt's checkout, on its branch and fit to commit in. */
export async function requireCheckout(project: Project, attempt: Attempt): Promise<Checkout> {
  const checkout = attempt.worktree ? worktreeAt(project.checkout, attempt.worktree) : project.checkout;
  if (!checkout) {
    const hint = 'Call start_phase with resume: true to rebuild it from the branch.';
    throw new Refusal(
      'WRONG_WORKSPACE',
      `The worktree of phase "${attempt.phase.id}" is gone from ${attempt.worktree}.`,
      hint,
    );
  }
  await requireAtRest(project, attempt, checkout);
  const branch = await checkout.branch();
  if (branch !== attempt.branch) throw wrongBranch(checkout.top, branch, attempt.branch);
  return checkout;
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

/** A name that is not UTF-8 cannot be handed back to Git, so its file would be passed over without a word. */
export function requireReadableNames({ layout }: Project, checkout: Checkout, entries: readonly StatusEntry[]): void {
  const files = entries
    .filter(({ path, unstaged }) => path.includes('\ufffd') && !'.D'.includes(unstaged))
    .filter(({ path }) => !statOf(join(checkout.top, path)))
    .map(({ path }) => layout.fromTop(path));
  if (files.length === 0) return;
  const hint = 'Rename them, or stage them yourself with git add -A, then call again.';
  throw new Refusal('UNSAFE_FILES', `These file names are not UTF-8: ${some(files)}.`, hint, { files });
}

/** Two commits decide the answer, so it can be kept. */
const knownChanges = new Map<string, FileChange[]>();

/** What the attempt's commits changed, control files included. */
export async function committedChanges(project: Project, base: string, tip: string): Promise<FileChange[]> {
  const key = `${base} ${tip}`;
  const changes = knownChanges.get(key) ?? (await ownChanges(project.checkout, base, tip));
  if (knownChanges.size >= 64) knownChanges.clear();
  knownChanges.set(key, changes);
  return changes;
}

/** The files that an attempt has really changed, committed or not, relative to the project. */
export async function changedFiles(project: Project, attempt: Attempt): Promise<string[]> {
  const [base, tip] = [await project.checkout.tipOf(attempt.base), await project.checkout.tipOf(attempt.branch)];
  const checkout = attempt.stage === 'running' && attempt.prepared ? await checkoutOf(project, attempt) : undefined;
  const [committed, status] = await Promise.all([
    base && tip ? committedChanges(project, base, tip) : [],
    // Its owner may be removing the worktree just now.
    checkout && readStatus(checkout).catch(() => undefined),
  ]);
  // What a merge of the base has staged is the base's doing.
  const merging = checkout?.unfinished() === 'merge';
  const work = sortEntries(project, attempt, status?.entries ?? []).work.filter(
    ({ unstaged }) => !merging || unstaged !== '.',
  );
  const isControl = project.layout.controlTest();
  const paths = [...committed, ...work].map(({ path }) => path).filter((path) => !isControl(path));
  return [...new Set(paths)].map(project.layout.fromTop).sort();
}
