import { requireRootOnBase, requireTip } from '../engine/base.js';
import { absorbControlFiles } from '../engine/control-commit.js';
import type { Transaction } from '../engine/transaction.js';
import { agentTrailers } from '../files/audit/seal.js';
import { composeMessage } from '../files/commit-message.js';
import { branchRef, type Checkout } from '../git/checkout.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { type Attempt, withAttempt } from '../store/state.js';
import { keepControlCopy } from './control-copies.js';
import { baselineOf } from './dropped-base.js';
import { setSecretsApart } from './parked-secrets.js';
import { seize } from './seize.js';
import { workspaceFor } from './select.js';
import { signParked } from './sign-parked.js';
import { codeChanges, inspect, leftoversInRoot, pathsOf, recipeInRoot, recipeOf, save } from './unsaved-work.js';
import { requireAtRest, type SavedWork } from './workspace.js';

export type Shelf = SavedWork;

/** Looks at a workspace, and says what in it is work. */
type Inspector = typeof inspect;

async function shelveRoot(tx: Transaction, attempt: Attempt, message: string, look: Inspector): Promise<Shelf> {
  const { project } = tx;
  const { checkout, layout } = project;
  const baseTip = await requireTip(project, attempt.base);
  seize(tx, attempt.phase.id);
  const tip = await checkout.tipOf(attempt.branch);
  const found = await look(project, attempt, checkout, baseTip);
  const saved = await save(found, await recipeInRoot(project, attempt, found, baseTip), tip, message);
  const changes = await codeChanges(project, baseTip, saved.snapshot);
  const root = leftoversInRoot(project, attempt, found, changes);
  const submodules = new Set(pathsOf([...changes, ...found.work].filter(({ submodule }) => submodule)));
  const staying = [...submodules].filter((path) => !root.nested.includes(path)).map(layout.fromTop);
  if (staying.length > 0) tx.warnings.push(`Changes inside the submodules ${some(staying)} were left as they are.`);
  await absorbControlFiles(tx, attempt.controls_from, baseTip);
  return { baseTip, tip, ...saved, files: pathsOf(changes).map(layout.fromTop), submodules: submodules.size > 0, root };
}

/** Without a workspace, all that is left of the attempt is its branch. */
async function shelveElsewhere(
  tx: Transaction,
  attempt: Attempt,
  worktree: Checkout | undefined,
  message: string,
  look: Inspector,
): Promise<Shelf> {
  const { project } = tx;
  const baseTip = await requireRootOnBase(project, attempt.base);
  seize(tx, attempt.phase.id);
  const tip = await project.checkout.tipOf(attempt.branch);
  const found = worktree && (await look(project, attempt, worktree, baseTip));
  const saved = found
    ? await save(found, recipeOf(found), tip, message)
    : { snapshot: tip ?? baseTip, undoable: false };
  for (const { path, unstaged } of found?.controls ?? []) {
    if (found && !(found.merging && unstaged === '.')) keepControlCopy(project, tx.call, found.checkout, path);
  }
  const changes = await codeChanges(
    project,
    await baselineOf(project, attempt, baseTip, saved.snapshot),
    saved.snapshot,
  );
  const submodules = [...changes, ...(found?.work ?? [])].some(({ submodule }) => submodule);
  return { baseTip, tip, head: found?.head, ...saved, files: pathsOf(changes).map(project.layout.fromTop), submodules };
}

/** Saves an attempt's commits and uncommitted work in a commit. Nothing in the workspace changes. */
export async function shelve(
  tx: Transaction,
  running: Attempt,
  subject: string,
  look: Inspector = inspect,
): Promise<Shelf> {
  const message = composeMessage({ subject, trailers: agentTrailers(running.executor) }, tx.rules.commit_style);
  // A file that was ignored at the start is spared even if the attempt was allowed to commit it.
  const attempt = { ...running, allowed: [] };
  const workspace = workspaceFor(tx.project, attempt);
  const checkout = await workspace.checkout();
  if (checkout) await requireAtRest(tx.project, attempt, checkout);
  else await workspace.requireNothingStranded();
  return checkout === tx.project.checkout
    ? shelveRoot(tx, attempt, message, look)
    : shelveElsewhere(tx, attempt, checkout, message, look);
}

export function vacate(
  tx: Transaction,
  attempt: Attempt,
  saved: SavedWork,
  controls: readonly string[],
  keepBranch: boolean,
): Promise<void> {
  return workspaceFor(tx.project, attempt).vacate(tx, saved, controls, keepBranch);
}

/** A locked key must not keep work from being saved. The next start signs what it takes up. */
async function signIfPossible(tx: Transaction, shelf: Shelf): Promise<Shelf> {
  if (shelf.snapshot === shelf.tip) return shelf;
  try {
    return { ...shelf, snapshot: await signParked(tx.project.checkout, shelf.snapshot) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tx.warnings.push('The parked work could not be signed. It is saved, and nothing unsigned of it will land.');
    return shelf;
  }
}

/** Stops a running attempt and keeps its work on its branch, where `start_phase` picks it up. */
export async function park(tx: Transaction, attempt: Attempt): Promise<Shelf> {
  const look: Inspector = async (...where) => setSecretsApart(tx, attempt, await inspect(...where));
  const shelf = await signIfPossible(tx, await shelve(tx, attempt, `Park phase ${attempt.phase.id}`, look));
  const { tip, snapshot } = shelf;
  const updates = [{ ref: branchRef(attempt.branch), from: tip, to: snapshot }];
  tx.commitAt({ do: 'setRefs', updates, reason: `park ${attempt.branch}` });
  const workspace = workspaceFor(tx.project, attempt);
  await workspace.vacate(tx, shelf, [], true);
  const parked_work = tip && shelf.undoable ? { tip: snapshot, parent: tip } : undefined;
  // A worktree that stays will be another phase's.
  const worktree = tx.rules.reuse_worktrees ? undefined : attempt.worktree;
  tx.state = withAttempt(tx.state, { ...attempt, stage: 'parked', worktree, parked_work, review_wanted: undefined });
  if (shelf.root) tx.afterwards.push(() => workspace.reportTrash(tx.call));
  return shelf;
}
