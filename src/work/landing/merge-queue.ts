/** The merge queue, as one call takes part in it: the landing slot that it waits for, and the ticket that others see. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { newId } from '../../model/names.js';
import type { Unlock } from '../../platform/disk/lock.js';
import { ifPossible } from '../../platform/if-possible.js';
import { stoppable } from '../../platform/process/run-command.js';
import { type QueueStatus, queueOf, queueProgress } from '../attempt/describe-phase.js';
import type { CheckObserver } from '../checks/clean-checks.js';
import { readTickets, removeDeadTickets, type Ticket, ticketFile } from '../workspace/queue-tickets.js';
import { stopFile } from '../workspace/stop-checks.js';

/** How long a leader waits for calls that are still gathering their work, in milliseconds. */
const GATHERING_GRACE = 5000;

export type ReleaseLease = () => Promise<void>;

/** Waits until no other clone is checking work for the base. Undefined once `keepWaiting` says no. */
export type TakeLease = (keepWaiting: (holder: string) => boolean) => Promise<ReleaseLease | undefined>;

/** Whether the process was told to stop, or the caller has cancelled. */
export function isStopped(project: Project, call: Call): boolean {
  return project.stopping.signal.aborted || call.caller.signal?.aborted === true;
}

/** A call's hold on the landing slot and, in a team, on the lease. Every wait ends early once the call is stopped. */
export class LandingSlot {
  private releaseSlot: Unlock | undefined;
  private releaseLease: ReleaseLease | undefined;

  constructor(
    private readonly project: Project,
    private readonly call: Call,
  ) {}

  get hasLease(): boolean {
    return this.releaseLease !== undefined;
  }

  /** Whether the call has the slot, which it takes if nobody holds it or waits for it. */
  tryTake(): boolean {
    this.releaseSlot ??= this.project.landingSlot.tryAcquire(this.call.locks);
    return this.releaseSlot !== undefined;
  }

  async wait(keepWaiting = (): boolean => true): Promise<void> {
    const goesOn = (): boolean => !isStopped(this.project, this.call) && keepWaiting();
    this.releaseSlot = await this.project.landingSlot.acquireWhile(this.call.locks, goesOn);
  }

  async waitForLease(take: TakeLease, keepWaiting: (holder: string) => boolean): Promise<void> {
    this.releaseLease = await take((holder) => !isStopped(this.project, this.call) && keepWaiting(holder));
  }

  async release(): Promise<void> {
    const { releaseSlot, releaseLease } = this;
    this.releaseSlot = undefined;
    this.releaseLease = undefined;
    try {
      await releaseLease?.();
    } finally {
      releaseSlot?.();
    }
  }
}

/** This call's ticket. From its first `show`, other calls see it, and the caller is told of its progress. */
export class OwnTicket {
  private readonly id = newId();
  private readonly since = Date.now();
  private pulse: NodeJS.Timeout | undefined;
  private told: string | undefined;
  /** Undefined until it is shown. */
  stage: Ticket['stage'] | undefined;

  constructor(
    private readonly project: Project,
    private readonly call: Call,
    private readonly phase: string,
    private readonly progressIn = (queue: QueueStatus): string | undefined => queueProgress(queue, phase),
  ) {}

  show(status: Omit<Ticket, 'format' | 'id' | 'phase' | 'since'>): void {
    const { project, id, phase, since } = this;
    if (!this.stage) removeDeadTickets(project.layout);
    ticketFile(project.layout, id).write({ format: 1, id, phase, since, ...status });
    this.stage = status.stage;
    this.tellProgress();
    this.pulse ??= setInterval(() => ifPossible(() => this.tellProgress()), 500).unref();
  }

  private tellProgress(): void {
    const queue = queueOf(this.project);
    const progress = queue && this.progressIn(queue);
    if (progress && progress !== this.told) this.call.progress(progress);
    this.told = progress;
  }

  /** The tickets that offer their work for a batch. Calls that are about to offer theirs are given a moment. */
  async othersOffering(): Promise<Ticket[]> {
    for (const until = Date.now() + GATHERING_GRACE; ; await sleep(20)) {
      const others = readTickets(this.project.layout).filter(({ id }) => id !== this.id);
      if (Date.now() > until || !others.some(({ stage }) => stage === 'gathering'))
        return others.filter(({ offer }) => offer);
    }
  }

  /** Runs checks, and shows each command on the ticket. They stop with the call or the attempt, or once `isObsolete`. */
  async showingChecks<T>(run: (watch: CheckObserver) => Promise<T>, isObsolete = (): boolean => false): Promise<T> {
    const { project, call, phase } = this;
    const starting: CheckObserver['starting'] = (what) =>
      this.show({ stage: 'landing', checking: { ...what, since: Date.now() } });
    const mustStop = (): boolean => isStopped(project, call) || isObsolete();
    const result = await stoppable(mustStop, stopFile(project, phase, 'checks'), (signal) => run({ signal, starting }));
    if (this.stage) this.show({ stage: 'landing' });
    return result;
  }

  remove(): void {
    clearInterval(this.pulse);
    if (this.stage) ticketFile(this.project.layout, this.id).remove();
  }
}
