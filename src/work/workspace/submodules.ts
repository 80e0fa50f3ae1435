// A workspace's submodules as its work lands. Each worktree has clones of its own.
import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import { AGAIN, ALLOW, advice } from '../../model/advice.js';
import { some } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import type { Checkout } from '../../platform/git/checkout.js';
import type { FileChange } from '../../platform/git/commits.js';
import type { StatusEntry } from '../../platform/git/status.js';
import { copySubmoduleCommit, updateSubmodule } from '../../platform/git/worktrees/submodules.js';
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

export const movesSubmodule = ({ submodule, kind }: FileChange): boolean => Boolean(submodule) && kind !== 'D';

/** Moves submodules to where a merge of the base put them. One left behind would be committed as a step back. */
export async function followSubmodules(
  project: Project,
  checkout: Checkout,
  incoming: readonly FileChange[],
): Promise<void> {
  for (const change of incoming.filter(movesSubmodule)) {
    if (checkout !== project.checkout)
      await copySubmoduleCommit(project.checkout, checkout, change, 'refs/phaseline/base');
    await updateSubmodule(checkout, change.path);
  }
}
