import { posix } from 'node:path';
import { branchRef } from '../../git/checkout.js';
import { changesBetween, mergeBase, ownChanges } from '../../git/commits.js';
import { snapshotCommit } from '../../git/snapshot.js';
import { readStatus, type StatusEntry, within } from '../../git/status.js';
import { some } from '../../plan/names.js';
import { type Attempt, withAttempt } from '../../store/state.js';
import { requireBaseFree, requireRootOnBase, requireTip } from '../project/base.js';
import { absorbControlFiles } from '../project/control-commit.js';
import type { Transaction } from '../project/transaction.js';
import { scheduleClosing } from './closing.js';
import { keepControlCopy } from './control-copies.js';
import { checkoutOf, requireAtRest, sortEntries, sparedBy, trashOf } from './workspace.js';

/** An attempt's work, all in one commit, and what is needed to take it out of its workspace. */
export interface Shelf {
  baseTip: string;
  /** The branch's tip, if the branch still exists. */
  tip: string | undefined;
  /** The tip with all uncommitted work. */
  snapshot: string;
  /** Whether the snapshot concludes a merge. */
  merged: boolean;
  files: string[];
  submodules: boolean;
  /** Set when the root itself is on the branch. */
  root?: { status: readonly StatusEntry[]; leftovers: string[]; nested: string[] };
}

/** Saves an attempt's commits and uncommitted work in a commit. Nothing in the workspace changes. */
export async function shelve(tx: Transaction, attempt: Attempt, message: string): Promise<Shelf> {
  const { project } = tx;
  const { layout } = project;
  const checkout = await checkoutOf(project, attempt);
  const inRoot = checkout === project.checkout;
  const baseTip = inRoot ? await requireTip(project, attempt.base) : await requireRootOnBase(project, attempt.base);
  if (inRoot) await requireBaseFree(project, attempt.base);
  if (checkout) await requireAtRest(project, attempt, checkout);
  tx.seize(attempt.phase.id);
  const tip = await project.checkout.tipOf(attempt.branch);
  const head = (await checkout?.resolve('HEAD')) ?? tip ?? baseTip;
  const merging = await checkout?.resolve('MERGE_HEAD');
  const { entries, ignored } = checkout
    ? await readStatus(checkout, { ignored: inRoot })
    : { entries: [], ignored: [] };
  const strict = { ...attempt, allowed: [] };
  const { work, controls, spared } = sortEntries(project, strict, entries);
  const [isControl, isSpared] = [layout.controlTest(), sparedBy(project, strict)];
  // What was ignored at the start must survive the switch back, so the snapshot may not track it.
  const committed = inRoot ? await ownChanges(project.checkout, baseTip, head) : [];
  const without = [
    ...committed.filter(({ path, kind }) => kind === 'A' && isSpared(path)),
    ...spared.filter(({ unstaged }) => unstaged !== '?'),
  ].map(({ path }) => path);
  const saved = work.filter(({ nested }) => !nested);
  const differing = inRoot
    ? (await changesBetween(project.checkout, head, baseTip)).filter(({ path }) => isControl(path))
    : [];
  const take = {
    commit: inRoot ? baseTip : (merging ?? head),
    paths: [...differing, ...controls.filter(({ staged }) => staged !== '.')].map(({ path }) => path),
  };
  const parents = [...new Set([head, merging ?? head, tip ?? head])];
  const isClean = saved.length + without.length + take.paths.length === 0 && parents.length === 1;
  const snapshot =
    !checkout || isClean ? head : await snapshotCommit(checkout, { entries: saved, without, take }, parents, message);
  if (checkout && !inRoot)
    for (const { path } of controls.filter(({ unstaged }) => !merging || unstaged !== '.'))
      keepControlCopy(project, tx.call, checkout, path);
  const changes = (
    await changesBetween(project.checkout, await mergeBase(project.checkout, baseTip, snapshot), snapshot)
  ).filter(({ path }) => !isControl(path));
  const submodules = [...changes, ...work].filter(({ submodule }) => submodule).map(({ path }) => layout.fromTop(path));
  const shelf = {
    baseTip,
    tip,
    snapshot,
    merged: parents.length > 1,
    files: changes.map(({ path }) => layout.fromTop(path)),
    submodules: submodules.length > 0,
  };
  if (!inRoot) return shelf;
  if (submodules.length > 0)
    tx.warnings.push(`Changes inside the submodules ${some([...new Set(submodules)])} were left as they are.`);
  await absorbControlFiles(tx, attempt.controls_from, baseTip);
  const nested = work.filter((entry) => entry.nested).map(({ path }) => path);
  const rulesChanged = changes.some(({ path }) => posix.basename(path) === '.gitignore');
  const holdsOld = (path: string): boolean => attempt.ignored.some(within([path]));
  const hidden = rulesChanged
    ? ignored.map((path) => path.replace(/\/$/, '')).filter((path) => !isSpared(path) && !holdsOld(path))
    : [];
  const embedded = changes.filter(({ submodule, kind }) => submodule && kind === 'A').map(({ path }) => path);
  return { ...shelf, root: { status: entries, leftovers: [...nested, ...hidden, ...embedded], nested } };
}

/** Plans the steps that clear a shelved attempt out of its workspace. `controls` are paths that the base changed. */
export function vacate(
  tx: Transaction,
  attempt: Attempt,
  shelf: Shelf,
  controls: readonly string[],
  keepBranch: boolean,
): void {
  const { branch, base } = attempt;
  const { tip, snapshot } = shelf;
  if (shelf.root && tip) {
    const trash = tx.project.layout.local(trashOf(attempt));
    tx.steps.push({
      do: 'leaveBranch',
      branch,
      tip,
      snapshot,
      base,
      controls: [...controls],
      leftovers: shelf.root.leftovers,
      trash,
    });
    if (!keepBranch) tx.steps.push({ do: 'deleteBranch', branch, tip: snapshot });
    return;
  }
  if (controls.length > 0) tx.steps.push({ do: 'syncIndex', branch: base, paths: [...controls] });
  const drop_tip = keepBranch ? undefined : tip;
  if (attempt.worktree) scheduleClosing(tx, { attempt, saved: snapshot, drop_tip, keep_modules: shelf.submodules });
  else if (drop_tip) tx.steps.push({ do: 'deleteBranch', branch, tip: drop_tip });
}

/** Stops a running attempt and keeps all its work on its branch, where `start_phase` picks it up. */
export async function park(tx: Transaction, attempt: Attempt): Promise<void> {
  const shelf = await shelve(tx, attempt, `Park phase ${attempt.phase.id}`);
  const { tip, snapshot } = shelf;
  const updates = [{ ref: branchRef(attempt.branch), from: tip, to: snapshot }];
  tx.steps.push({ do: 'setRefs', updates, reason: `park ${attempt.branch}` });
  vacate(tx, attempt, shelf, [], true);
  const parked_work = tip && tip !== snapshot && !shelf.merged ? { tip: snapshot, parent: tip } : undefined;
  tx.state = withAttempt(tx.state, { ...attempt, stage: 'parked', parked_work, review_wanted: undefined });
}
