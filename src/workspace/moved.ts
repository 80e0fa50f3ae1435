// Repairs the links between Git and the phases' worktrees, after the project has moved or Git has pruned them.
import { existsSync, readdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { Checkout } from '../git/checkout.js';
import { gitDirFor, relink } from '../git/worktree-links.js';
import { changeOwner, ownerOf } from '../git/worktrees.js';
import { realPath } from '../store/layout.js';
import { type Attempt, formerAttempts, runningAttempts } from '../store/state.js';
import { ifPossible } from '../system/if-possible.js';
import { workspaceFor } from './select.js';

type Move = { attempt: Attempt; top: string; gitDir: string };

/** Where the attempt's worktree is now, if the project has moved: it came along, or it stayed where it was. */
function moveOf({ checkout, root }: Project, attempt: Attempt): Move[] {
  const { worktree } = attempt;
  const standing = worktree && Checkout.at(worktree);
  if (!worktree || (standing && standing.commonDir === checkout.commonDir && ownerOf(standing) === root)) return [];
  const admin = join(checkout.commonDir, 'worktrees');
  for (const name of ifPossible(() => readdirSync(admin)) ?? []) {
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

function movesIn(project: Project): Move[] {
  const state = project.state.read();
  const attempts = [...runningAttempts(state), ...formerAttempts(state)];
  return attempts.flatMap((attempt) => moveOf(project, attempt));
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
      const [closing = [], idle] = [state.closing, state.idle].map((list) =>
        list?.map((its) => ({ ...its, attempt: placed(its.attempt) })),
      );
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
