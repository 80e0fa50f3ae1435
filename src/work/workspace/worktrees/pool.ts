// Gives an attempt a slot, a worktree and a branch that clash with no other phase's.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { inside, realPath } from '../../../core/store/layout.js';
import {
  type Attempt,
  formerAttempts,
  type LocalState,
  runningAttempts,
  type WorktreeRemoval,
} from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { clashes, slugOf, standInFor } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { statOf } from '../../../platform/disk/disk.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { changesBetween } from '../../../platform/git/commits.js';
import { hasTrackedFiles } from '../../../platform/git/staging.js';
import { readStatus, underAnyOf, withoutSlash } from '../../../platform/git/status.js';
import { lockedBy, unlockWorktree, worktreeAt } from '../../../platform/git/worktrees/worktrees.js';
import { digestOfGitSettings, lastSetupIn } from '../warm/warm-worktree.js';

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
function worktreeFolder(tx: Transaction): string {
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

/** Whether a worktree whose attempt is over can be made as good as new. */
export async function isReusable(worktree: Checkout, { reuse, attempt }: WorktreeRemoval): Promise<boolean> {
  const setup = reuse === 'wanted' && attempt.prepared ? lastSetupIn(worktree) : undefined;
  if (!setup?.commit || setup.settings !== digestOfGitSettings(worktree)) return false;
  const isBusy =
    lockedBy(worktree) === 'person' ||
    ['BISECT_LOG', 'sequencer'].some((name) => existsSync(join(worktree.gitDir, name)));
  return !isBusy && ((await worktree.unfinished()) ?? 'merge') === 'merge';
}

/** Has an idle worktree removed after this call. One that someone has taken for their own is only forgotten. */
async function retire(root: Checkout, state: LocalState, idle: WorktreeRemoval, warn: Call['warn']) {
  const rest = { ...state, idle: state.idle?.filter((other) => other !== idle) };
  const path = idle.attempt.worktree ?? '';
  const worktree = worktreeAt(root, path);
  if (!statOf(path) || (await worktree?.isDetachedAt(idle.saved))) return { ...rest, closing: [...rest.closing, idle] };
  if (!worktree) return rest;
  unlockWorktree(worktree);
  warn(`The idle worktree ${path} is on another commit or branch now, so it is yours to remove.`);
  return rest;
}

/** Whether an idle worktree is as it was left, and can be switched to `commit` with what `setup` made in it. */
async function canServe(tx: Transaction, idle: WorktreeRemoval, commit: string): Promise<boolean> {
  const path = idle.attempt.worktree ?? '';
  const worktree = dirname(path) === worktreeFolder(tx) ? worktreeAt(tx.project.checkout, path) : undefined;
  if (!worktree || !(await worktree.isDetachedAt(idle.saved))) return false;
  if (!(await isReusable(worktree, { ...idle, reuse: 'wanted' }))) return false;
  const made = idle.attempt.ignored;
  const [{ entries, ignored }, incoming] = await Promise.all([
    readStatus(worktree, { ignored: true }),
    changesBetween(worktree, idle.saved, commit),
  ]);
  const [isMade, isIncoming] = [underAnyOf(made), underAnyOf(incoming.map((change) => change.path))];
  const isClean = [...entries.map((entry) => entry.path), ...ignored.map(withoutSlash)].every(isMade);
  return isClean && !incoming.some((change) => isMade(change.path)) && !made.some(isIncoming);
}

/** Takes the worktree that has been idle for the shortest time, and retires those that are unfit for `commit`. */
export async function takeIdle(tx: Transaction, commit: string): Promise<WorktreeRemoval | undefined> {
  for (const idle of tx.rules.reuse_worktrees ? (tx.state.idle ?? []).toReversed() : []) {
    if (await canServe(tx, idle, commit).catch(() => false)) {
      tx.state = { ...tx.state, idle: tx.state.idle?.filter((other) => other !== idle) };
      return idle;
    }
    tx.state = await retire(tx.project.checkout, tx.state, idle, (message) => tx.warnings.push(message));
  }
  return undefined;
}

/** The idle worktrees, once SPEC.md has `reuse_worktrees` no more. A SPEC.md that is half typed says nothing. */
export function unwantedWorktrees(project: Project): readonly WorktreeRemoval[] {
  const { idle = [] } = project.state.read();
  return idle.length > 0 && project.rulesOnDisk()?.reuse_worktrees === false ? idle : [];
}

export async function retireUnwantedWorktrees(project: Project, call: Call): Promise<void> {
  if (unwantedWorktrees(project).length === 0) return;
  await project.withLock(call, async () => {
    let state = project.state.read();
    for (const idle of unwantedWorktrees(project)) state = await retire(project.checkout, state, idle, call.warn);
    project.state.write(state);
  });
}
