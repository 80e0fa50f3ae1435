import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import { composeMessage } from '../files/commit-message.js';
import { buildTree, commitTree } from '../git/build.js';
import { changesBetween, mergeBase, parentsOf } from '../git/commits.js';
import { isNew, readStatus } from '../git/status.js';
import type { Placement } from '../git/steps/enter.js';
import { AGAIN, advice } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import type { Attempt } from '../store/state.js';
import { attemptOf } from '../store/state.js';
import { sweepLogs } from '../store/sweep.js';
import { freePath, statOf } from '../system/trash.js';
import { takeIdle } from './idle.js';
import { freeBranch, reservePlace, worktreePath } from './places.js';
import { needsPreparing } from './prepare.js';
import { signParked } from './sign-parked.js';
import { trashOf } from './workspace.js';

/**
 * The commit with the control files that `base` has, so that switching to it leaves the root's copies alone. It is given
 * an ancestor as a second parent: a rebase then drops it, where it would otherwise replay the base's own changes.
 */
export async function withControlsOf(
  { project, rules }: { project: Project; rules: Rules },
  commit: string,
  base: string,
  parent = commit,
): Promise<string> {
  const { checkout, layout } = project;
  const paths = (await changesBetween(checkout, commit, base)).map(({ path }) => path).filter(layout.controlTest());
  if (paths.length === 0) return commit;
  const tree = await buildTree(checkout, { from: commit, take: { commit: base, paths } });
  const fork = await mergeBase(checkout, parent, base);
  const ancestor = fork === parent ? (await parentsOf(checkout, parent)).slice(0, 1) : [fork];
  return commitTree(
    checkout,
    tree,
    [parent, ...ancestor],
    composeMessage({ subject: "Take the base's control files" }, rules.commit_style),
  );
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
  const rest =
    was === undefined
      ? baseTip
      : await withControlsOf(tx, parked?.parent ?? (await signParked(project.checkout, was)), baseTip);
  const at = parked ? await withControlsOf(tx, parked.tip, baseTip, rest) : rest;
  tx.commitAt({ do: 'enterBranch', branch: attempt.branch, at, was, from: baseTip });
  if (parked) tx.follow({ do: 'uncommit', path: project.checkout.top, tip: at, to: rest });
  return { ...attempt, prepared: true, prepared_at: Date.now() + 1, ignored, parked_work: undefined };
}

/** Plans a new worktree, and gives its path. That is worked out again, since the project may have been moved. */
async function addWorktree(tx: Transaction, attempt: Attempt, placement: Placement): Promise<string> {
  const { project } = tx;
  const path = worktreePath(tx, attempt.phase.id, attempt.slot);
  await reservePlace(tx, path, placement.was === undefined);
  const stale = statOf(path) && freePath(project.layout.local(trashOf(attempt), 'stale-folder'));
  const former = attempt.worktree === path || statOf(attempt.worktree ?? path) ? undefined : attempt.worktree;
  if (stale) tx.warnings.push(`A stale folder was in the worktree's place, and was moved to ${stale}.`);
  tx.commitAt({ do: 'addWorktree', ...placement, path, owner: project.root, stale, former });
  return path;
}

async function openWorktree(
  tx: Transaction,
  attempt: Attempt,
  baseTip: string,
  was: string | undefined,
): Promise<Attempt> {
  const { project } = tx;
  const parked = attempt.parked_work?.tip === was ? attempt.parked_work : undefined;
  const at = was === undefined || parked ? was : await signParked(project.checkout, was);
  const placement = { branch: attempt.branch, at: at ?? baseTip, was };
  // A running attempt that has lost its worktree keeps its slot.
  const idle =
    attemptOf(tx.state, attempt.phase.id)?.stage === 'running' ? undefined : await takeIdle(tx, placement.at);
  const path = idle?.attempt.worktree ?? (await addWorktree(tx, attempt, placement));
  if (idle) tx.commitAt({ do: 'enterBranch', ...placement, from: idle.saved, top: path });
  if (parked) tx.follow({ do: 'uncommit', path, tip: parked.tip, to: parked.parent });
  const { entries } = await readStatus(project.checkout);
  const root_dirty = entries.map((entry) => entry.path);
  // A package that no commit holds yet has no folder in the worktree.
  const { prefix } = project.layout;
  const isNewPackage = prefix !== '' && entries.some((entry) => entry.path === `${prefix}PLAN.md` && isNew(entry));
  const prepared = !needsPreparing(project, tx.rules) && !isNewPackage;
  return {
    ...attempt,
    worktree: path,
    prepared,
    slot: (idle?.attempt ?? attempt).slot,
    prepared_at: undefined,
    ignored: idle?.attempt.ignored ?? [],
    copied: [],
    root_dirty,
    parked_work: prepared ? undefined : parked,
  };
}

/** Plans the steps that give an attempt its workspace: on its branch if that exists, else on a new one from the base. */
export async function openWorkspace(tx: Transaction, attempt: Attempt, baseTip: string): Promise<Attempt> {
  const { checkout } = tx.project;
  const branch = await freeBranch(tx, attempt);
  const was = await checkout.tipOf(branch);
  const holder = was && (await checkout.siblingOn(branch));
  if (holder) {
    const message = `The branch ${branch} is checked out in ${holder.top}.`;
    throw new Refusal('BRANCH_EXISTS', message, advice`Switch that checkout to another branch, then ${AGAIN}.`);
  }
  const based_on = was
    ? (attempt.based_on ?? (attempt.controls_from || (await mergeBase(checkout, baseTip, was))))
    : baseTip;
  const fresh = { ...attempt, branch, controls_from: baseTip, based_on };
  tx.afterwards.push(async () => sweepLogs(tx.project.layout));
  return (attempt.worktree ? openWorktree : openInRoot)(tx, fresh, baseTip, was);
}
