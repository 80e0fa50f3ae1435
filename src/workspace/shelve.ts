import { existsSync } from 'node:fs';
import { requireRootOnBase, requireTip } from '../engine/base.js';
import { noteDetaching } from '../engine/base-elsewhere.js';
import type { Call } from '../engine/call.js';
import { absorbControlFiles } from '../engine/control-commit.js';
import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import { agentTrailers } from '../files/audit/seal.js';
import { composeMessage } from '../files/commit-message.js';
import { branchRef, Checkout } from '../git/checkout.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { type Attempt, withAttempt } from '../store/state.js';
import { scheduleClosing } from './closing.js';
import { keepControlCopy } from './control-copies.js';
import { baselineOf } from './dropped-base.js';
import { weedingOfTrash } from './keeper.js';
import { requireNothingOffBranch } from './off-branch.js';
import { setSecretsApart } from './parked-secrets.js';
import { seize } from './seize.js';
import { signParked } from './sign-parked.js';
import {
  codeChanges,
  inspect,
  leftoversInRoot,
  pathsOf,
  type RootLeftovers,
  recipeInRoot,
  recipeOf,
  type Saved,
  save,
} from './unsaved-work.js';
import { checkoutOf, requireAtRest, trashOf } from './workspace.js';

/** An attempt's work, all in one commit, and what is needed to take it out of its workspace. */
export interface Shelf extends Saved {
  baseTip: string;
  /** The branch's tip, if the branch still exists. */
  tip: string | undefined;
  /** What the workspace was on, which an agent may have taken off the branch. */
  head?: string;
  files: string[];
  submodules: boolean;
  /** Set when the root itself is on the branch. */
  root?: RootLeftovers;
}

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
  const checkout = await checkoutOf(tx.project, attempt);
  if (checkout) await requireAtRest(tx.project, attempt, checkout);
  else if (!attempt.worktree) await requireNothingOffBranch(attempt, tx.project.checkout);
  return checkout === tx.project.checkout
    ? shelveRoot(tx, attempt, message, look)
    : shelveElsewhere(tx, attempt, checkout, message, look);
}

/** In a copy of the repository, the attempt's path still leads to the original's worktree. */
function hasOwnWorktree({ project }: Transaction, { worktree }: Attempt): boolean {
  const { commonDir } = project.checkout;
  return worktree !== undefined && (Checkout.at(worktree)?.commonDir ?? commonDir) === commonDir;
}

/** Plans the steps that clear a shelved attempt out of its workspace. `controls` are paths that the base changed. */
export async function vacate(
  tx: Transaction,
  attempt: Attempt,
  shelf: Shelf,
  controls: readonly string[],
  keepBranch: boolean,
): Promise<void> {
  const { branch, base } = attempt;
  const { tip, snapshot, baseTip: at } = shelf;
  if (shelf.root && tip) {
    await noteDetaching(tx, base, at);
    const trash = tx.project.layout.local(trashOf(attempt));
    const { leftovers } = shelf.root;
    tx.follow({ do: 'leaveBranch', branch, tip, snapshot, base, at, controls: [...controls], leftovers, trash });
    if (!keepBranch) tx.follow({ do: 'deleteBranch', branch, tip: snapshot });
    tx.afterwards.push(weedingOfTrash(tx.project.checkout.top, leftovers, trash));
    return;
  }
  if (controls.length > 0) tx.follow({ do: 'syncIndex', branch: base, paths: [...controls] });
  const drop_tip = keepBranch ? undefined : tip;
  if (hasOwnWorktree(tx, attempt))
    scheduleClosing(tx, { attempt, saved: snapshot, drop_tip, keep_modules: shelf.submodules });
  else if (drop_tip) tx.follow({ do: 'deleteBranch', branch, tip: drop_tip });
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
  // The worktree's index follows its branch, or the saved work would look unsaved when the worktree is closed.
  if (attempt.worktree && tip !== snapshot)
    tx.follow({ do: 'uncommit', path: attempt.worktree, tip: snapshot, to: snapshot });
  await vacate(tx, attempt, shelf, [], true);
  const parked_work = tip && shelf.undoable ? { tip: snapshot, parent: tip } : undefined;
  // A worktree that stays will be another phase's.
  const worktree = tx.rules.reuse_worktrees ? undefined : attempt.worktree;
  tx.state = withAttempt(tx.state, { ...attempt, stage: 'parked', worktree, parked_work, review_wanted: undefined });
  if (shelf.root) tx.afterwards.push(() => nameTrash(tx.project, tx.call, attempt));
  return shelf;
}

/** Where the leftovers of an attempt in the root went, if it had any. */
export function nameTrash(project: Project, call: Call, attempt: Attempt): string | undefined {
  const trash = trashOf(attempt);
  if (attempt.worktree || !existsSync(project.layout.local(trash))) return undefined;
  call.warn(`What Git does not hold of phase "${attempt.phase.id}" was moved to ${trash}.`);
  return trash;
}
