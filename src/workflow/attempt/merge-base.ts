import { join } from 'node:path';
import { branchRef, type Checkout } from '../../git/checkout.js';
import { mergeInto } from '../../git/commit.js';
import { isAncestor, ownChanges } from '../../git/commits.js';
import { resetPaths, restorePaths } from '../../git/staging.js';
import { runStep } from '../../git/steps/steps.js';
import { statOf } from '../../git/trash.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Attempt } from '../../store/state.js';
import type { Project } from '../project/project.js';
import { conflictRefusal } from './conflicts.js';
import { withControlsOf } from './open.js';
import { noteGuarded } from './own-commits.js';
import { followSubmodules } from './submodules.js';
import { committedChanges, workspaceOf } from './workspace.js';

/** Merges the base into a clean workspace and gives the new head. A conflict is left there for the agent. */
export async function mergeBaseIn(
  project: Project,
  attempt: Attempt,
  checkout: Checkout,
  head: string,
  baseTip: string,
): Promise<string> {
  if (await isAncestor(checkout, baseTip, head)) return head;
  const isControl = project.layout.controlTest();
  const [own, incoming] = await Promise.all([
    committedChanges(project, baseTip, head),
    ownChanges(checkout, head, baseTip),
  ]);
  // A merge overwrites ignored files without a word.
  const tracked = new Set(own.map(({ path }) => path));
  const files = incoming
    .filter(
      ({ path, kind }) =>
        kind === 'A' &&
        !isControl(path) &&
        !tracked.has(path) &&
        statOf(join(checkout.top, path))?.isDirectory() === false,
    )
    .map(({ path }) => project.layout.fromTop(path));
  if (files.length > 0) {
    const message = `The base now has files where the workspace has ignored ones: ${some(files)}.`;
    throw new Refusal('DIRTY_TREE', message, 'Move them out of the way, then call again.', { files });
  }
  // The root's control files are dirty by design, and a worktree's may not clash: the merge must find them settled.
  const controls = [...own, ...incoming].map(({ path }) => path).filter(isControl);
  if (attempt.worktree ? own.some(({ path }) => isControl(path)) : controls.length > 0) {
    const settled = await withControlsOf(project, head, baseTip);
    const updates = [{ ref: branchRef(attempt.branch), from: head, to: settled }];
    if (settled !== head) await runStep(checkout, { do: 'setRefs', updates, reason: 'control files' });
    await (attempt.worktree ? restorePaths : resetPaths)(checkout, settled, controls);
  }
  const conflicts = await mergeInto(
    project.checkout,
    checkout,
    baseTip,
    `Merge ${attempt.base} into ${attempt.branch}`,
  );
  await followSubmodules(project, checkout, incoming);
  if (conflicts.length > 0) {
    const hint = `The merge is waiting in ${workspaceOf(project, attempt)}. Resolve those files there, then call complete_phase again.`;
    throw conflictRefusal(project, `${attempt.base} has moved on, and conflicts with the phase in`, conflicts, hint);
  }
  const merged = (await checkout.resolve('HEAD')) ?? head;
  noteGuarded(project, attempt, head, merged);
  return merged;
}
