// Gives an attempt a slot, a worktree and a branch that clash with no other phase's.
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { inside, realPath } from '../../../core/store/layout.js';
import { type Attempt, formerAttempts, runningAttempts } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { clashes, slugOf, standInFor } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { statOf } from '../../../platform/disk/paths.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { hasTrackedFiles } from '../../../platform/git/staging.js';

const OUR_FOLDER = /^\.phaseline(?:$|\/(?:audit|broken|trash)(?:\/|$))/i;

/** The attempts of other phases that still have a branch or a worktree. */
function othersThan({ state }: Transaction, id: string): Attempt[] {
  return [...state.attempts, ...state.closing.map(({ attempt }) => attempt)].filter(({ phase }) => phase.id !== id);
}

function folderRefusal({ rules }: Transaction, why: string): Refusal {
  const message = `worktree_dir (${rules.worktree_dir}) ${why}.`;
  return new Refusal('INVALID_ARGUMENT', message, 'Name a folder of its own in SPEC.md.');
}

export function namedWorktreeFolder(root: string, { worktree_dir }: Transaction['rules']): string {
  return resolve(root, worktree_dir.replaceAll('\\', '/').replace(/^~(?=\/|$)/, homedir));
}

/** `worktree_dir` may be outside the project, but only if it says so. */
export function worktreeFolder(tx: Transaction): string {
  const { root, checkout } = tx.project;
  const typed = namedWorktreeFolder(root, tx.rules);
  const folder = realPath(typed);
  const way = inside(root, folder);
  if (way === undefined && inside(root, typed) !== undefined)
    throw folderRefusal(tx, 'leads out of the project through a symbolic link');
  if (inside(folder, root) !== undefined) throw folderRefusal(tx, 'holds the project itself');
  if (inside(checkout.commonDir, folder) !== undefined || OUR_FOLDER.test(way ?? ''))
    throw folderRefusal(tx, 'is used by Git or phaseline');
  return folder;
}

function isTaken(tx: Transaction, id: string, path: string): boolean {
  const others = [...othersThan(tx, id), ...(tx.state.idle ?? []).map(({ attempt }) => attempt)];
  return others.some(({ worktree }) => worktree && clashes(worktree, path));
}

/** A worktree that may serve many phases is named for its slot. */
function slotPath(tx: Transaction, slot: number): string {
  return join(worktreeFolder(tx), `slot-${slot}`);
}

/** The lowest slot that no worktree has. Under `reuse_worktrees`, one that the local store has lost still counts. */
export function freeSlot(tx: Transaction, id: string, inWorktree: boolean): number {
  const taken = new Set([...runningAttempts(tx.state), ...formerAttempts(tx.state)].map(({ slot }) => slot));
  const isThere = (path: string): boolean => statOf(path) !== undefined || isTaken(tx, id, path);
  let slot = 1;
  while (taken.has(slot) || (inWorktree && tx.rules.reuse_worktrees && isThere(slotPath(tx, slot)))) slot++;
  return slot;
}

export function worktreePath(tx: Transaction, id: string, slot: number): string {
  const folder = worktreeFolder(tx);
  const pooled = tx.rules.reuse_worktrees && !Checkout.at(slotPath(tx, slot));
  const path = pooled ? slotPath(tx, slot) : join(folder, slugOf(id));
  return isTaken(tx, id, path) ? join(folder, standInFor(id)) : path;
}

/**
 * Checks a `worktree_dir` of the person's choosing, and hides it from Git. It may hold no code, and nothing of anyone
 * else's where a new attempt's worktree is to go: that would be taken for a stale folder and set aside.
 */
export async function reserveWorktreePath(tx: Transaction, path: string, isNew: boolean): Promise<void> {
  const { checkout, layout } = tx.project;
  const folder = dirname(path);
  const way = inside(checkout.top, folder);
  if (way?.startsWith(`${layout.prefix}.phaseline/`)) return;
  if (way && (await hasTrackedFiles(checkout, way))) throw folderRefusal(tx, 'holds files of the project');
  if (isNew && statOf(path)) {
    const message = `${path} is where the phase's worktree goes, and something else is there. It was not touched.`;
    throw new Refusal('DIRTY_TREE', message, 'Move it, or name another worktree_dir in SPEC.md.');
  }
  tx.hidden.push(folder);
}

/** The attempt's branch, or a stand-in where Git could not hold it beside another phase's, as with `ui` and `ui/menu`. */
export async function freeBranch(tx: Transaction, { phase, branch: usual }: Attempt): Promise<string> {
  const clash = othersThan(tx, phase.id).some((other) => clashes(other.branch, usual));
  const branch = clash ? tx.rules.branch_prefix + standInFor(phase.id) : usual;
  for (let end = branch.indexOf('/'); end >= 0; end = branch.indexOf('/', end + 1)) {
    const folder = branch.slice(0, end);
    if (!(await tx.project.checkout.tipOf(folder))) continue;
    const message = `Git cannot make the branch ${branch} while there is one named ${folder}, which was not touched.`;
    throw new Refusal('BRANCH_EXISTS', message, `Set another branch_prefix in SPEC.md, or rename ${folder}.`);
  }
  return branch;
}
