import { isAbsolute, relative, sep } from 'node:path';
import type { Call } from '../../../core/call.js';
import { passEnvOf } from '../../../core/mask-secrets.js';
import type { Project } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import { shortList } from '../../../model/names.js';
import type { Phase } from '../../../model/phase.js';
import { ALLOW, advice, CALL, Refusal, START_RESUMING } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { inScope } from '../../../model/scope/scope.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { commitIndex } from '../../../platform/git/commit.js';
import { changesBetween } from '../../../platform/git/commits.js';
import { untrack } from '../../../platform/git/staging.js';
import { isNew, readStatus, type StatusEntry } from '../../../platform/git/status.js';
import { workspaceFor } from '../../workspace/select.js';
import { classifyStatus, pathsOf } from '../../workspace/workspace.js';
import { dangersIn, noteGuarded, requireDecided, requireNoMarkers, unsafeRefusal } from './unsafe-files.js';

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
  const local = (path: string): string =>
    isAbsolute(path) ? relative(workspaceFor(project, attempt).folder, path).replaceAll(sep, '/') : path;
  const allowed = [...new Set([...attempt.allowed, ...allow.map(local)])];
  return allowed.length === attempt.allowed.length ? attempt : project.updateAttempt(call, attempt, { allowed });
}

/** A submodule's own uncommitted changes are nothing that a commit here could hold. */
function isOnlyDirtyInside({ dirtyInside, movedInside, staged }: StatusEntry): boolean {
  return dirtyInside === true && !movedInside && staged === '.';
}

/** Stages and commits everything in the workspace but the control files. The caller holds the phase's lock. */
export async function commitWork(project: Project, call: Call, running: Attempt, message: string): Promise<Committed> {
  const { fromTop } = project.layout;
  const workspace = workspaceFor(project, running);
  const checkout = await workspace.requireCheckout();
  if (!running.prepared) {
    const hint = advice`${CALL} ${START_RESUMING} to run it again.`;
    throw new Refusal('SETUP_FAILED', `The setup of phase "${running.phase.id}" was interrupted.`, hint);
  }
  const { entries } = await readStatus(checkout);
  const { work, controls, spared } = classifyStatus(project, running, entries);
  const [head = 'HEAD', merging] = [await checkout.resolve('HEAD'), await checkout.resolve('MERGE_HEAD')];

  const at = { project, attempt: running, checkout };
  workspace.requireReadableNames(work);
  requireDecided(at, work);
  if (merging) await requireNoMarkers(at, work, merging);
  // What a merge has staged is the base's.
  const added = work.filter((entry) => isNew(entry) && !(merging && entry.unstaged === '.'));
  const dangers = await dangersIn(at, { added, written: work });
  if (dangers.length > 0) throw unsafeRefusal(project, dangers);

  const attempt = await workspace.leaveOutControlFiles(call, controls, head, merging);
  if (spared.length > 0) {
    await untrack(checkout, pathsOf(spared.filter(({ unstaged }) => unstaged !== '?')));
    const names = shortList(pathsOf(spared).map(fromTop));
    call.warn(
      advice`Left out, since they were ignored when the attempt began: ${names}. Name them ${ALLOW} to commit them.`,
    );
  }
  for (const { path } of work.filter((entry) => entry.dirtyInside))
    call.warn(
      `The submodule ${fromTop(path)} has uncommitted changes, which are left out. Commit them inside it first.`,
    );
  const nothing = { attempt, checkout, status: entries, files: [], hooked: false };
  if (!merging && work.every(isOnlyDirtyInside)) return nothing;

  // The root's control files are in use, and a commit must leave them alone.
  const live = workspace.isRoot ? project.layout.controlAndArchivePaths() : [];
  const made = await commitIndex(project.checkout, checkout, message, work, live, passEnvOf(project));
  if (!made) return nothing;
  if (!merging) noteGuarded(project, attempt, head, made.commit);
  // Such an entry is sure to change its file, which spares asking Git what the commit changed.
  const isPlain = ({ staged, unstaged, submodule }: StatusEntry) => !submodule && (staged === '.' || unstaged === '.');
  const isKnown = !made.hooked && !merging && work.every(isPlain);
  const changed = pathsOf(isKnown ? work : await changesBetween(checkout, merging ?? head, made.commit));
  const touched = new Set(pathsOf(work));
  const files = merging ? changed.filter((path) => touched.has(path)) : changed;
  return { ...nothing, ...made, files: [...new Set(files)].map(fromTop).sort() };
}

export function outOfScope(phase: Phase, rules: Rules, files: readonly string[]): string[] {
  if (phase.file_scope.length === 0) return [];
  return files.filter((path) => !inScope(phase.file_scope, path) && !inScope(rules.shared_files, path));
}

/** With nothing in its worktree, new changes in the root that fit the phase are probably the agent's, misplaced. */
export async function requireRightWorkspace(project: Project, phase: Phase, attempt: Attempt): Promise<void> {
  const workspace = workspaceFor(project, attempt);
  const files = await workspace.misplacedFiles(phase);
  if (files.length === 0) return;
  throw new Refusal(
    'WRONG_WORKSPACE',
    `The worktree of phase "${phase.id}" has no changes, but the root has new ones: ${shortList(files)}.`,
    advice`If they are yours, move them to ${workspace.folder} and work there. If they are someone else's, name them ${ALLOW}.`,
    { files },
  );
}
