import { defuseTrailers } from '../../files/audit/seal.js';
import type { Checkout } from '../../git/checkout.js';
import { commitIndex } from '../../git/commit.js';
import { changesBetween } from '../../git/commits.js';
import { resetPaths, stage, untrack } from '../../git/staging.js';
import { isNew, readStatus, type StatusEntry } from '../../git/status.js';
import { some } from '../../plan/names.js';
import type { Phase } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import { inScope } from '../../plan/scope.js';
import type { Attempt } from '../../store/state.js';
import type { Call } from '../call/call.js';
import type { Project } from '../project/project.js';
import { revertControlCopies } from './control-copies.js';
import { requireDecided, requireNoMarkers, requireSafe } from './file-guards.js';
import { requireCheckout, sortEntries, workspaceOf } from './workspace.js';

export interface Committed {
  attempt: Attempt;
  checkout: Checkout;
  /** The workspace's status before the commit. */
  status: readonly StatusEntry[];
  /** Absent when there was nothing to commit. */
  commit?: string;
  files: string[];
  /** A hook ran, and may have left changes of its own. */
  hooked: boolean;
}

/** Remembers what the agent allowed, so that it need not say so again when the phase lands. */
export async function allowFiles(
  project: Project,
  call: Call,
  attempt: Attempt,
  allow: readonly string[] = [],
): Promise<Attempt> {
  const allowed = [...new Set([...attempt.allowed, ...allow])];
  return allowed.length === attempt.allowed.length ? attempt : project.annotate(call, attempt, { allowed });
}

/** Stages and commits everything in the workspace but the control files. The caller holds the phase's lock. */
export async function commitWork(project: Project, call: Call, running: Attempt, message: string): Promise<Committed> {
  const { fromTop } = project.layout;
  const checkout = await requireCheckout(project, running);
  const { entries } = await readStatus(checkout);
  const { work, controls, spared } = sortEntries(project, running, entries);
  const merging = await checkout.resolve('MERGE_HEAD');
  const head = (await checkout.resolve('HEAD')) ?? 'HEAD';
  // A dirty submodule is nothing that a commit here could hold.
  for (const { path } of work.filter((entry) => entry.dirtyInside)) {
    call.warn(
      `The submodule ${fromTop(path)} has uncommitted changes, which are left out. Commit them inside it first.`,
    );
  }
  requireDecided(project, checkout, work);
  if (merging)
    await requireNoMarkers(
      project,
      running,
      checkout,
      work.map(({ path }) => path),
      merging,
    );
  requireSafe(
    project,
    running,
    checkout,
    work.filter((entry) => isNew(entry) && !(merging && entry.unstaged === '.')),
  );
  let attempt = running;
  if (attempt.worktree) {
    const changed = controls.filter(({ unstaged }) => !merging || unstaged !== '.').map(({ path }) => path);
    attempt = await revertControlCopies(project, call, { attempt, checkout }, changed, merging ?? head);
  } else
    await resetPaths(
      checkout,
      merging ?? head,
      controls.filter(({ staged }) => staged !== '.').map(({ path }) => path),
    );
  await untrack(
    checkout,
    spared.filter(({ unstaged }) => unstaged !== '?').map(({ path }) => path),
  );
  if (spared.length > 0) {
    call.warn(
      `Left out, since they were ignored when the attempt began: ${some(spared.map(({ path }) => fromTop(path)))}. Name them in allow to commit them.`,
    );
  }
  const nothing = { attempt, checkout, status: entries, files: [], hooked: false };
  if (!merging && work.every((entry) => entry.dirtyInside && !entry.movedInside && entry.staged === '.'))
    return nothing;
  await stage(checkout, work);
  const made = await commitIndex(project.checkout, checkout, defuseTrailers(message));
  if (!made) return nothing;
  const exact =
    !made.hooked && work.every(({ staged, unstaged, submodule }) => !submodule && (staged === '.' || unstaged === '.'));
  const changes = exact ? work : await changesBetween(checkout, head, made.commit);
  return { ...nothing, ...made, files: [...new Set(changes.map(({ path }) => fromTop(path)))].sort() };
}

export function outOfScope(phase: Phase, rules: Rules, files: readonly string[]): string[] {
  if (phase.file_scope.length === 0) return [];
  return files.filter((path) => !inScope(phase.file_scope, path) && !inScope(rules.shared_files, path));
}

/** With nothing in its worktree, new changes in the root that fit the phase are probably the agent's, misplaced. */
export async function requireRightWorkspace(project: Project, phase: Phase, attempt: Attempt): Promise<void> {
  if (!attempt.worktree) return;
  const [isControl, wasDirty] = [project.layout.controlTest(), new Set(attempt.root_dirty)];
  const files = (await readStatus(project.checkout)).entries
    .filter(({ path }) => !isControl(path) && !wasDirty.has(path))
    .map(({ path }) => project.layout.fromTop(path))
    .filter(
      (path) => (phase.file_scope.length === 0 || inScope(phase.file_scope, path)) && !inScope(attempt.allowed, path),
    );
  if (files.length === 0) return;
  throw new Refusal(
    'WRONG_WORKSPACE',
    `The worktree of phase "${phase.id}" has no changes, but the root has new ones: ${some(files)}.`,
    `If they are yours, move them to ${workspaceOf(project, attempt)} and work there. If they are someone else's, name them in allow.`,
    { files },
  );
}
