import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../model/refusal.js';
import { awakeSince, awakeTime } from '../awake-clock.js';
import { ifPossible } from '../if-possible.js';
import { hasGitChild, isAlive, makerOf, processName } from '../live-processes.js';
import { namesIn } from './disk.js';

export type Unlock = () => void;

/** A holder that we cannot see (another container) counts as dead after this long without a sign of life. */
const SILENCE_LIMIT = 60_000;
/** Often, since a process that starts just after a sleep cannot know of it, and would find the last sign of life old. */
const PULSE = 1000;
/** A waiter that has stopped polling (Ctrl-Z) loses its place after this long. */
const TICKET_LIFE = 2000;

function ageOf(path: string): number {
  return awakeSince(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

// Either may fail, since someone else may have removed or taken the folder.
const touch = (path: string): void => ifPossible(() => utimesSync(path, new Date(), new Date()));
const removeIfEmpty = (folder: string): void => ifPossible(() => rmdirSync(folder));

function removeDraftsOfTheDead(folder: string): void {
  for (const name of namesIn(folder)) {
    const maker = makerOf(name);
    if (maker && isAlive(maker) === false) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

function isTaken(error: unknown): boolean {
  const { code = '', syscall } = error as NodeJS.ErrnoException;
  return syscall === 'rename' && ['ENOTEMPTY', 'EEXIST', 'ENOENT', 'EPERM', 'EACCES', 'EBUSY'].includes(code);
}

/** Waits for `end`. False as soon as `keepWaiting` says no. */
async function waitFor(end: Promise<void> | undefined, keepWaiting?: () => boolean): Promise<boolean> {
  if (!end || !keepWaiting) return Promise.resolve(end).then(() => true);
  const ended = end.then(() => true);
  while (!(await Promise.race([ended, sleep(50, false)]))) if (!keepWaiting()) return false;
  return true;
}

/**
 * A lock across processes: a folder whose one entry names the holder. It appears by rename, and a dead holder's entry
 * is removed by name, so two processes that both find it stale cannot take it from each other. Waiters go in order.
 */
export class Lock {
  private static readonly lines = new Map<string, Promise<void>>();
  private readonly queue: string;

  /** `abandoned` is called on taking a lock that its last holder never gave back. */
  constructor(
    readonly rank: LockRank,
    readonly path: string,
    private readonly abandoned?: () => void,
  ) {
    this.queue = `${path}.queue`;
  }

  /** The live holder's name. A dead holder whose Git commands have ended too is cleared away. */
  holder(): string | undefined {
    const [name] = namesIn(this.path);
    if (name === undefined) return undefined;
    const alive = isAlive(name) ?? ageOf(join(this.path, name)) < SILENCE_LIMIT;
    if (alive || hasGitChild(name)) return name;
    removeIfEmpty(join(this.path, name));
    return undefined;
  }

  /** Takes the lock if it is free and nobody is waiting for it. That cannot deadlock, so any order will do. */
  tryAcquire(held?: HeldLocks): Unlock | undefined {
    const release = this.waitersBefore('~') === 0 ? this.take() : undefined;
    return release && held ? held.add(this.path, this.rank, release) : release;
  }

  private take(): Unlock | undefined {
    if (this.holder()) return undefined;
    const name = processName();
    const leftBehind = existsSync(this.path);
    const draft = `${this.path}.${name}.draft`;
    removeDraftsOfTheDead(dirname(this.path));
    mkdirSync(join(draft, name), { recursive: true });
    try {
      // Windows cannot rename onto an empty folder.
      if (leftBehind) removeIfEmpty(this.path);
      renameSync(draft, this.path);
    } catch (error) {
      rmSync(draft, { recursive: true, force: true });
      if (isTaken(error)) return undefined;
      throw error;
    }
    if (leftBehind) this.abandoned?.();
    const pulse = setInterval(() => touch(join(this.path, name)), PULSE).unref();
    return () => {
      clearInterval(pulse);
      removeIfEmpty(join(this.path, name));
      removeIfEmpty(this.path);
    };
  }

  private waitersBefore(ticket: string): number {
    return namesIn(this.queue).filter((other) => {
      if (other >= ticket) return false;
      if (isAlive(other.slice(other.indexOf('_') + 1)) !== false) return ageOf(join(this.queue, other)) < TICKET_LIFE;
      removeIfEmpty(join(this.queue, other));
      return false;
    }).length;
  }

  private async waitInQueue(wait: number, keepWaiting?: () => boolean): Promise<Unlock | undefined> {
    const began = awakeTime();
    const ticket = `${Date.now()}_${processName()}`;
    mkdirSync(join(this.queue, ticket), { recursive: true });
    try {
      for (;;) {
        const ahead = this.waitersBefore(ticket);
        const release = ahead === 0 ? this.take() : undefined;
        if (release) return release;
        const waited = awakeTime() - began;
        if (waited > wait) {
          const message = `Process ${this.holder()?.split('-')[0]} has held phaseline's ${basename(this.path)} for too long.`;
          throw new Refusal('REPO_BUSY', message, 'Try again. If that process is stuck, end it; nothing will be lost.');
        }
        if (keepWaiting?.() === false) return undefined;
        await sleep(Math.min(2 + ahead * 4 + waited / 200, 50));
        touch(join(this.queue, ticket));
      }
    } finally {
      removeIfEmpty(join(this.queue, ticket));
    }
  }

  private async waitInLine(held: HeldLocks, wait: number, keepWaiting?: () => boolean): Promise<Unlock | undefined> {
    const kept = held.inTheWayOf(this.rank);
    if (kept) throw new Error(`A ${this.rank} lock was asked for while a ${kept} lock is held, which could deadlock.`);
    // Callers in this process line up in memory, so only one of them polls.
    const before = Lock.lines.get(this.path);
    let leave: Unlock = () => {};
    const turn = new Promise<void>((resolve) => {
      leave = () => {
        if (Lock.lines.get(this.path) === turn) Lock.lines.delete(this.path);
        resolve();
      };
    });
    Lock.lines.set(this.path, turn);
    let release: Unlock | undefined;
    try {
      if (await waitFor(before, keepWaiting))
        release = this.tryAcquire() ?? (await this.waitInQueue(wait, keepWaiting));
    } finally {
      // Those behind still wait for those ahead.
      if (!release) void Promise.resolve(before).then(leave);
    }
    if (!release) return undefined;
    return held.add(this.path, this.rank, () => {
      release();
      leave();
    });
  }

  /** `wait` is the milliseconds before `REPO_BUSY`. */
  async acquire(held: HeldLocks, { wait = 40_000 } = {}): Promise<Unlock> {
    return (await this.waitInLine(held, wait)) as Unlock;
  }

  /** Waits with no time limit. Undefined once `keepWaiting`, which is asked now and then, says no. */
  acquireWhile(held: HeldLocks, keepWaiting: () => boolean): Promise<Unlock | undefined> {
    return this.waitInLine(held, Number.POSITIVE_INFINITY, keepWaiting);
  }

  async hold<T>(held: HeldLocks, work: () => Promise<T>, options?: { wait?: number }): Promise<T> {
    const release = await this.acquire(held, options);
    try {
      return await work();
    } finally {
      release();
    }
  }
}

/** The order in which locks nest, outermost first. */
const RANKS = ['run', 'landing slot', 'phase', 'checks', 'remote', 'project'] as const;

type LockRank = (typeof RANKS)[number];

/** The locks that one call holds. Waiting only for locks of a later rank is what rules a deadlock out. */
export class HeldLocks {
  private readonly ranks = new Map<string, LockRank>();

  has(path: string): boolean {
    return this.ranks.has(path);
  }

  /** The rank of a held lock that may not be kept while waiting for one of `rank`. */
  inTheWayOf(rank: LockRank): LockRank | undefined {
    return [...this.ranks.values()].find((held) => RANKS.indexOf(held) >= RANKS.indexOf(rank));
  }

  /** Counts a lock as held until the function returned has released it. */
  add(path: string, rank: LockRank, release: () => void): () => void {
    this.ranks.set(path, rank);
    return () => {
      this.ranks.delete(path);
      release();
    };
  }
}
