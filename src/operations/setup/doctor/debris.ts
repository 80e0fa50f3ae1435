import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../../engine/project.js';
import { worktreeAt } from '../../../git/worktrees.js';
import { runningAttempts } from '../../../store/state.js';
import { isRunning } from '../../../system/process-name.js';
import { statOf } from '../../../system/trash.js';
import { fault, fine, note, orFine, type Symptom, shellWord, warning } from './finding.js';

const LARGE_TRASH = 100 * 2 ** 20;
/** Git holds a lock for a moment, unless an editor is open for a commit message. */
const STALE_LOCK = 60_000;

export function entriesIn(folder: string): string[] {
  return statOf(folder)?.isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function ageOf(path: string): number {
  return Date.now() - (statOf(path)?.mtimeMs ?? Date.now());
}

/** Scratch indexes and half-written files, each named for the process that made it. */
export function checkScratch({ checkout, layout }: Project): Symptom[] {
  const isLeft = (pattern: RegExp) => (path: string) => {
    const pid = pattern.exec(path)?.[1];
    // A process in another container cannot be seen, but needs its scratch for seconds only.
    return pid !== undefined && !isRunning(Number(pid)) && ageOf(path) > 60_000;
  };
  const inState = entriesIn(layout.store.dir);
  const left = [
    ...entriesIn(join(checkout.gitDir, 'phaseline', 'tmp')).filter(isLeft(/[\\/](\d+)-\w+$/)),
    ...[...inState, ...inState.flatMap(entriesIn)].filter(isLeft(/[\\/]\.[^\\/]+\.(\d+)\.draft$/)),
  ];
  const repair = (): void => {
    for (const path of left) rmSync(path, { recursive: true, force: true });
  };
  const message = `Scratch folders and drafts of processes that have ended: ${left.length}, such as ${left[0]}.`;
  return [left.length > 0 ? warning(message, 'Delete them.', repair) : fine('nothing left over')];
}

function sizeOf(path: string): number {
  const stats = statOf(path);
  return stats?.isDirectory() ? entriesIn(path).reduce((sum, inner) => sum + sizeOf(inner), 0) : (stats?.size ?? 0);
}

export function checkTrash({ root }: Project): Symptom[] {
  const folder = join(root, '.phaseline', 'trash');
  if (entriesIn(folder).length === 0) return [fine('empty')];
  const bytes = sizeOf(folder);
  const size = bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
  const message = `.phaseline/trash holds ${size} that Git has no copy of.`;
  const fix = 'Take what you need from it, and delete the rest yourself.';
  return [bytes > LARGE_TRASH ? warning(message, fix) : note(message, fix)];
}

/** Never repaired: only a person can know that no Git command still counts on the lock. */
export function checkGitLocks({ checkout, state }: Project): Symptom[] {
  const worktrees = runningAttempts(state.read()).flatMap(
    ({ worktree }) => (worktree && worktreeAt(checkout, worktree)) || [],
  );
  const locks = [checkout, ...worktrees].map(({ gitDir }) => join(gitDir, 'index.lock')).filter(statOf);
  const symptoms = locks.map((path) => {
    const message = `${path} has been there for ${Math.round(ageOf(path) / 1000)} s, and Git cannot write while it is.`;
    const fix = `If no Git command or editor is at work: rm ${shellWord(path)}`;
    return ageOf(path) > STALE_LOCK ? fault(message, fix) : warning(message, fix);
  });
  return orFine(symptoms, 'free');
}
