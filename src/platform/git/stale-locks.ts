import { readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { statOf } from '../disk/disk.js';
import { ifPossible } from '../if-possible.js';
import { childMark, isOpenAnywhere, isRunning } from '../live-processes.js';
import { type GitOptions, type GitResult, tryGit } from './run.js';
import { scratchPath } from './scratch.js';
import { traceEventIn } from './trace.js';

type Folders = { top: string; gitDir: string; commonDir: string };
type Checkout = Folders & { siblings(): Folders[] };

const TAKES_LOCKS =
  /^(checkout-index|commit|fetch|merge|push|read-tree|reset|switch|symbolic-ref|update-\w+|worktree)$/;

/** File times come from a coarser clock than Git's. */
const CLOCK_TICK = 20;
/** How long after its last sign of life Git may still have taken a lock. */
const SILENT_WORK = 1000;

/** Where and when a Git process ran that ended without cleaning up. */
type KilledRun = { top: string; from: number; until: number };

/** Reads Git's own trace of a command that the process `pid` started, and of the Git processes that it started. */
function killedRunsIn(trace: string, pid: number): KilledRun[] {
  const lines = ifPossible(() => readFileSync(trace, 'utf8').split('\n')) ?? [];
  const all = lines.flatMap((line) => traceEventIn(line) ?? []);
  const starts = all.filter(({ event }) => event === 'start');
  const ours = starts.findLast(({ argv }) => argv?.includes(childMark(pid)));
  return starts.flatMap(({ sid, time }) => {
    if (!ours || !sid.startsWith(ours.sid)) return [];
    const events = all.filter((event) => event.sid === sid);
    const [last, top] = [events.at(-1), events.find(({ event }) => event === 'def_repo')?.worktree];
    if (!last || !top || events.some(({ event }) => event === 'atexit' || event === 'signal')) return [];
    // A session id ends with the process number.
    if (isRunning(Number.parseInt(sid.slice(-8), 16))) return [];
    // While it waits for a hook or a filter, Git takes no new lock.
    const until = Date.parse(last.time) + (last.event === 'child_start' ? 1 : SILENT_WORK);
    return [{ top, from: Date.parse(time) - CLOCK_TICK, until }];
  });
}

function lockFiles(commonDir: string, gitDir: string | undefined): string[] {
  const within = (folder: string, recursive: boolean): string[] =>
    (ifPossible(() => readdirSync(folder, { recursive, encoding: 'utf8' })) ?? []).map((name) => join(folder, name));
  const files = [...(gitDir ? within(gitDir, false) : []), ...within(join(commonDir, 'refs'), true)];
  return [...files, join(commonDir, 'packed-refs.lock')].filter((file) => file.endsWith('.lock'));
}

/** Deletes the lock files of a killed run: those made while it ran, that stay put, and that nobody has open. */
async function clearLocks(files: readonly string[], { from, until }: KilledRun): Promise<void> {
  const isOurs = (file: string): boolean => {
    const stats = statOf(file);
    const made = stats && (stats.birthtimeMs || stats.mtimeMs);
    return made !== undefined && made >= from && made <= until;
  };
  const locks = files.filter(isOurs);
  if (locks.length > 0) await sleep(100);
  for (const file of locks) if (isOurs(file) && !isOpenAnywhere(realpathSync(file))) rmSync(file, { force: true });
}

/** Deletes the locks that the traced command of process `pid` left, if it was killed. No other lock is touched. */
export async function clearKilledLocks(known: Checkout, trace: string, pid: number): Promise<void> {
  for (const run of killedRunsIn(trace, pid)) {
    const checkout = [known, ...known.siblings()].find(({ top }) => resolve(top) === resolve(run.top));
    // A worktree that could not be made is gone again, but its branch may still be locked.
    await clearLocks(lockFiles(known.commonDir, checkout?.gitDir), run);
  }
}

export function takesLocks(args: readonly string[], options?: GitOptions): boolean {
  return TAKES_LOCKS.test(args[0] ?? '') && !options?.env?.GIT_INDEX_FILE;
}

/** Runs a command that takes locks. Git keeps a trace meanwhile, which is what proves a stale lock to be ours. */
export async function tryTraced(checkout: Checkout, args: readonly string[], options?: GitOptions): Promise<GitResult> {
  const trace = scratchPath(checkout, 'trace');
  try {
    const result = await tryGit(checkout.top, args, { ...options, env: { ...options?.env, GIT_TRACE2_EVENT: trace } });
    if (result.code !== 0) await clearKilledLocks(checkout, trace, process.pid);
    return result;
  } finally {
    rmSync(trace, { force: true });
  }
}
