import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { addEmptyWorktree } from '../git/empty-worktree.js';
import { resetFiles } from '../git/staging.js';
import { linkOf } from '../git/worktree-links.js';
import { lockWorktree, markOwner } from '../git/worktrees.js';
import { type Attempt, runningAttempts } from '../store/state.js';

/** A worktree that was not locked loses its record to a `git worktree prune` that cannot see it, as in a container. */
type Pruned = { attempt: Attempt; top: string; gitDir: string };

const SCRATCH = 'phaseline-attaching';
const WHOLLY = { recursive: true, force: true };

async function prunedIn({ checkout, state }: Project): Promise<Pruned[]> {
  const pruned: Pruned[] = [];
  for (const attempt of runningAttempts(state.read())) {
    const { worktree: top, branch } = attempt;
    const gitDir = top && linkOf(top);
    if (!top || !gitDir || existsSync(gitDir) || dirname(dirname(gitDir)) !== checkout.commonDir) continue;
    // What an interrupted try left on the branch is no other checkout.
    const holder = await checkout.siblingOn(branch);
    if ((await checkout.tipOf(branch)) && (!holder || basename(holder.top) === SCRATCH))
      pruned.push({ attempt, top, gitDir });
  }
  return pruned;
}

/** Git makes a record for a scratch folder. It takes the lost one's place in one rename, and no file of the phase is touched. */
async function attach({ checkout, store, root }: Project, { attempt, top, gitDir }: Pruned): Promise<void> {
  const scratch = store.path(SCRATCH);
  for (const stale of [scratch, join(dirname(gitDir), SCRATCH)]) rmSync(stale, WHOLLY);
  const worktree = await addEmptyWorktree(checkout, scratch, [scratch, attempt.branch]);
  // Only a checkout marks the files that a sparse worktree lacks, which would otherwise look deleted.
  await resetFiles(worktree, 'HEAD');
  rmSync(scratch, WHOLLY);
  markOwner(worktree, root);
  lockWorktree(worktree);
  writeFileSync(join(worktree.gitDir, 'gitdir'), `${join(top, '.git')}\n`);
  renameSync(worktree.gitDir, gitDir);
}

/** Gives each running phase's worktree its record back, with its uncommitted work in place. */
export async function attachPrunedWorktrees(project: Project, call: Call): Promise<void> {
  if ((await prunedIn(project)).length === 0) return;
  await project.withLock(call, async () => {
    for (const pruned of await prunedIn(project)) {
      await attach(project, pruned);
      call.warn(
        `Git had dropped its record of the worktree ${pruned.top}, which is attached again. Its files are as they were.`,
      );
    }
  });
}
