import { buildTree, commitTree } from '../../git/build.js';
import { changesBetween } from '../../git/commits.js';
import { isNew, readStatus } from '../../git/status.js';
import { setAside, statOf } from '../../git/trash.js';
import { removeWorktree } from '../../git/worktrees.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Attempt } from '../../store/state.js';
import type { Project } from '../project/project.js';
import type { Transaction } from '../project/transaction.js';
import { claimPlace, freeBranch, worktreePath } from './places.js';
import { needsPreparing } from './prepare.js';
import { trashOf } from './workspace.js';

export { worktreePath } from './places.js';

/** The commit with the control files that `base` has, so that switching to it leaves the root's copies alone. */
export async function withControlsOf(project: Project, commit: string, base: string, parent = commit): Promise<string> {
  const { checkout, layout } = project;
  const paths = (await changesBetween(checkout, commit, base)).map(({ path }) => path).filter(layout.controlTest());
  if (paths.length === 0) return commit;
  const tree = await buildTree(checkout, { from: commit, take: { commit: base, paths } });
  return commitTree(checkout, tree, [parent], "Take the base's control files");
}

async function openInRoot(
  tx: Transaction,
  attempt: Attempt,
  baseTip: string,
  was: string | undefined,
): Promise<Attempt> {
  const { project } = tx;
  const { entries, ignored } = await readStatus(project.checkout, { ignored: true });
  const isControl = project.layout.controlTest();
  const files = entries.filter(({ path }) => !isControl(path)).map(({ path }) => project.layout.fromTop(path));
  if (files.length > 0) {
    throw new Refusal(
      'DIRTY_TREE',
      `The root has uncommitted changes, which would be mixed into the phase: ${some(files)}.`,
      'Commit, ignore or move them first (leave PLAN.md as it is), or set parallel: true to work in a worktree.',
      { files },
    );
  }
  const parked = attempt.parked_work?.tip === was ? attempt.parked_work : undefined;
  const rest = was === undefined ? baseTip : await withControlsOf(project, parked?.parent ?? was, baseTip);
  const at = parked ? await withControlsOf(project, parked.tip, baseTip, rest) : rest;
  tx.steps.push({ do: 'enterBranch', branch: attempt.branch, at, was, from: baseTip });
  if (parked) tx.steps.push({ do: 'uncommit', path: project.checkout.top, tip: at, to: rest });
  return { ...attempt, prepared: true, ignored, parked_work: undefined };
}

async function openWorktree(
  tx: Transaction,
  attempt: Attempt,
  path: string,
  baseTip: string,
  was: string | undefined,
): Promise<Attempt> {
  const { project } = tx;
  await claimPlace(tx, path, was === undefined);
  const stale = setAside(path, project.layout.local(trashOf(attempt), 'stale-folder'));
  if (stale) tx.call.warn(`A stale folder was in the worktree's place, and was moved to ${stale}.`);
  tx.steps.push({ do: 'addWorktree', branch: attempt.branch, at: was ?? baseTip, was, path, owner: project.root });
  const parked = attempt.parked_work?.tip === was ? attempt.parked_work : undefined;
  if (parked) tx.steps.push({ do: 'uncommit', path, tip: parked.tip, to: parked.parent });
  const { entries } = await readStatus(project.checkout);
  const root_dirty = entries.map((entry) => entry.path);
  // A package that no commit holds yet has no folder in the worktree.
  const { prefix } = project.layout;
  const isNewPackage = prefix !== '' && entries.some((entry) => entry.path === `${prefix}PLAN.md` && isNew(entry));
  const prepared = !needsPreparing(project, tx.rules) && !isNewPackage;
  return { ...attempt, prepared, ignored: [], copied: [], root_dirty, parked_work: prepared ? undefined : parked };
}

/** Plans the steps that give an attempt its workspace: on its branch if that exists, else on a new one from the base. */
export async function openWorkspace(tx: Transaction, attempt: Attempt, baseTip: string): Promise<Attempt> {
  const { checkout } = tx.project;
  const branch = await freeBranch(tx, attempt);
  const was = await checkout.tipOf(branch);
  const holder = was && (await checkout.siblingOn(branch));
  if (holder) {
    const message = `The branch ${branch} is checked out in ${holder.top}.`;
    throw new Refusal('BRANCH_EXISTS', message, 'Switch that checkout to another branch, then call again.');
  }
  const fresh = { ...attempt, branch, controls_from: baseTip };
  if (!attempt.worktree) return openInRoot(tx, fresh, baseTip, was);
  // Worked out again, since the project may have been moved since the attempt began.
  const worktree = worktreePath(tx, attempt.phase.id);
  if (worktree !== attempt.worktree && !statOf(attempt.worktree)) await removeWorktree(checkout, attempt.worktree);
  return openWorktree(tx, { ...fresh, worktree }, worktree, baseTip, was);
}
