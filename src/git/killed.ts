import { readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Checkout } from './checkout.js';
import { ifPossible, isOpenAnywhere } from './process-name.js';
import { childMark, type GitOptions, type GitResult, tryGit } from './run.js';
import { scratchPath } from './scratch.js';
import { statOf } from './trash.js';

const TAKES_LOCKS = /^(checkout-index|commit|fetch|merge|read-tree|reset|switch|symbolic-ref|update-\w+|worktree)$/;

/** File times come from a coarser clock than Git's. */
const CLOCK_TICK = 20;
/** How long after its last sign of life Git may still have taken a lock. */
const SILENT_WORK = 1000;

type TraceEvent = { event: string; sid: string; time: string; argv?: string[]; worktree?: string };

/** Where and when a Git command of ours ran that ended without cleaning up. */
export type KilledRun = { top: string; from: number; until: number };

/** Reads Git's own trace of a command that the process `pid` started. Undefined if Git ended in good order. */
export function killedRunIn(trace: string, pid: number): KilledRun | undefined {
  const lines = ifPossible(() => readFileSync(trace, 'utf8').split('\n')) ?? [];
  const all = lines.flatMap((line) => ifPossible(() => JSON.parse(line) as TraceEvent) ?? []);
  const start = all.findLast(({ event, argv }) => event === 'start' && argv?.includes(childMark(pid)));
  const events = all.filter(({ sid }) => sid === start?.sid);
  const [last, top] = [events.at(-1), events.find(({ event }) => event === 'def_repo')?.worktree];
  if (!start || !last || !top || events.some(({ event }) => event === 'atexit' || event === 'signal')) return undefined;
  // While it waits for a hook or a filter, Git takes no new lock.
  const until = Date.parse(last.time) + (last.event === 'child_start' ? 1 : SILENT_WORK);
  return { top, from: Date.parse(start.time) - CLOCK_TICK, until };
}

function lockFiles({ gitDir, commonDir }: Checkout): string[] {
  const within = (folder: string, recursive: boolean): string[] =>
    (ifPossible(() => readdirSync(folder, { recursive, encoding: 'utf8' })) ?? []).map((name) => join(folder, name));
  const files = [...within(gitDir, false), ...within(join(commonDir, 'refs'), true)];
  return [...files, join(commonDir, 'packed-refs.lock')].filter((file) => file.endsWith('.lock'));
}

/** Deletes the lock files of a killed run: those made while it ran, that stay put, and that nobody has open. */
export async function clearLocksOf(checkout: Checkout, { from, until }: KilledRun): Promise<void> {
  const isOurs = (file: string): boolean => {
    const stats = statOf(file);
    const made = stats && (stats.birthtimeMs || stats.mtimeMs);
    return made !== undefined && made >= from && made <= until;
  };
  const locks = lockFiles(checkout).filter(isOurs);
  if (locks.length > 0) await sleep(100);
  for (const file of locks) if (isOurs(file) && !isOpenAnywhere(realpathSync(file))) rmSync(file, { force: true });
}

export function needsWatching(args: readonly string[], options?: GitOptions): boolean {
  return TAKES_LOCKS.test(args[0] ?? '') && !options?.env?.GIT_INDEX_FILE;
}

/** Runs a command that takes locks. Git keeps a trace meanwhile, which is what proves a stale lock to be ours. */
export async function tryWatched(
  checkout: Checkout,
  args: readonly string[],
  options?: GitOptions,
): Promise<GitResult> {
  const trace = scratchPath(checkout, 'trace');
  try {
    const result = await tryGit(checkout.top, args, { ...options, env: { ...options?.env, GIT_TRACE2_EVENT: trace } });
    const killed = (result.code < 0 || result.code > 128) && killedRunIn(trace, process.pid);
    if (killed) await clearLocksOf(checkout, killed);
    return result;
  } finally {
    rmSync(trace, { force: true });
  }
}
