import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import type { FileChange } from '../git/commits.js';
import type { StatusEntry } from '../git/status.js';
import { copySubmoduleCommit, updateSubmodule } from '../git/submodule-clones.js';
import { AGAIN, ALLOW, advice } from '../plan/advice.js';
import { slugOf, some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Attempt } from '../store/state.js';
import { allowedBy } from './workspace.js';

/** The checks would pass on changes that no commit holds, and that therefore cannot land. */
export function requireCleanSubmodules(project: Project, attempt: Attempt, status: readonly StatusEntry[]): void {
  const isAllowed = allowedBy(project, attempt);
  const files = status
    .filter(({ path, dirtyInside }) => dirtyInside && !isAllowed(path))
    .map(({ path }) => project.layout.fromTop(path));
  if (files.length === 0) return;
  const hint = advice`Commit them inside the submodule or undo them, then ${AGAIN}. Name it ${ALLOW} to land without them.`;
  throw new Refusal('DIRTY_TREE', `Submodules have uncommitted changes: ${some(files)}.`, hint, { files });
}

function moved(changes: readonly FileChange[]): FileChange[] {
  return changes.filter(({ submodule, kind }) => submodule && kind !== 'D');
}

/** Gives the root's submodules the commits that a worktree's point at, before that worktree goes. */
export async function handOverSubmodules(
  project: Project,
  call: Call,
  { attempt, checkout }: { attempt: Attempt; checkout: Checkout },
  changes: readonly FileChange[],
): Promise<void> {
  for (const change of attempt.worktree ? moved(changes) : []) {
    await copySubmoduleCommit(
      checkout,
      project.checkout,
      change,
      `refs/phaseline/${slugOf(attempt.phase.id)}/${attempt.number}`,
    );
    call.warn(
      `The phase moves the submodule ${project.layout.fromTop(change.path)}. Once it has landed, run in the root: git submodule update --init`,
    );
  }
}

/** Moves submodules to where a merge of the base put them. One left behind would be committed as a step back. */
export async function followSubmodules(
  project: Project,
  checkout: Checkout,
  incoming: readonly FileChange[],
): Promise<void> {
  for (const change of moved(incoming)) {
    if (checkout !== project.checkout)
      await copySubmoduleCommit(project.checkout, checkout, change, 'refs/phaseline/base');
    await updateSubmodule(checkout, change.path);
  }
}
