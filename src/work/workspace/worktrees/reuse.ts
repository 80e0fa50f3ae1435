import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import type { LocalState, WorktreeRemoval } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { statOf } from '../../../platform/disk/paths.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { changesBetween } from '../../../platform/git/commits.js';
import { readStatus, underAnyOf, withoutSlash } from '../../../platform/git/status.js';
import { lockedBy, unlockWorktree, worktreeAt } from '../../../platform/git/worktrees/worktrees.js';
import { digestOfGitSettings, lastSetupIn } from '../warm/warm-worktree.js';
import { worktreeFolder } from './paths-and-slots.js';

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
