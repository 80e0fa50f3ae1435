// Repairs the links between Git and the phases' worktrees, after the project has moved or Git has pruned them.
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { realPath } from '../../../core/store/layout.js';
import { type Attempt, formerAttempts, runningAttempts, type WorktreeRemoval } from '../../../core/store/state.js';
import { namesIn } from '../../../platform/disk/disk.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { resetFiles } from '../../../platform/git/staging.js';
import { gitDirFor, linkOf, relink } from '../../../platform/git/worktrees/links.js';
import {
  addEmptyWorktree,
  changeOwner,
  lockWorktree,
  markOwner,
  ownerOf,
} from '../../../platform/git/worktrees/worktrees.js';
import { workspaceFor } from '../select.js';

/** An attempt's worktree, and Git's record of it. */
type Link = { attempt: Attempt; top: string; gitDir: string };

/** Where the attempt's worktree is now, if the project has moved: it came along, or it stayed where it was. */
function moveOf({ checkout, root }: Project, attempt: Attempt): Link[] {
  const { worktree } = attempt;
  const standing = worktree && Checkout.at(worktree);
  if (!worktree || (standing && standing.commonDir === checkout.commonDir && ownerOf(standing) === root)) return [];
  const admin = join(checkout.commonDir, 'worktrees');
  for (const name of namesIn(admin)) {
    const gitDir = join(admin, name);
    const owner = ownerOf({ gitDir });
    // An owner that is still in this repository is another project, or the original of this copy.
    if (!owner || (existsSync(owner) && Checkout.around(owner)?.commonDir === checkout.commonDir)) continue;
    const places = [resolve(root, relative(owner, worktree)), worktree].map(realPath);
    const top = places.find((place) => gitDirFor(checkout, place) === gitDir);
    if (top) return [{ attempt, top, gitDir }];
  }
  return [];
}

function movesIn(project: Project): Link[] {
  const state = project.state.read();
  return [...runningAttempts(state), ...formerAttempts(state)].flatMap((attempt) => moveOf(project, attempt));
}

/** Finds the worktrees again after the project's folder was renamed, moved or copied. */
export async function relinkMovedWorktrees(project: Project, call: Call): Promise<void> {
  if (movesIn(project).length === 0) return;
  await project.withLock(call, async () => {
    for (const { attempt, top, gitDir } of movesIn(project)) {
      const worktree = await relink(top, gitDir, project.store.dir);
      const placed = (other: Attempt): Attempt =>
        other.id === attempt.id && other.worktree === attempt.worktree ? { ...other, worktree: top } : other;
      const state = project.state.read();
      const moved = (its: WorktreeRemoval): WorktreeRemoval => ({ ...its, attempt: placed(its.attempt) });
      const [closing, idle] = [state.closing.map(moved), state.idle?.map(moved)];
      project.state.write({ ...state, attempts: state.attempts.map(placed), closing, idle });
      // Last, since the old owner is what makes the next call do all this again after a crash.
      if (worktree) changeOwner(worktree, project.root, project.store.dir);
      if (top !== attempt.worktree && !state.idle?.some((its) => its.attempt.worktree === attempt.worktree))
        call.warn(
          `The project has moved. Phase "${attempt.phase.id}" now works in ${workspaceFor(project, placed(attempt)).folder}.`,
        );
    }
  });
}

const SCRATCH = 'phaseline-attaching';
const WHOLLY = { recursive: true, force: true };

/** A worktree that was not locked loses its record to a `git worktree prune` that cannot see it, as in a container. */
async function prunedIn({ checkout, state }: Project): Promise<Link[]> {
  const pruned: Link[] = [];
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
async function attach({ checkout, store, root }: Project, { attempt, top, gitDir }: Link): Promise<void> {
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
