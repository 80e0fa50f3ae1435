import type { Worker } from './workers.js';

const FIRST_PAUSE = 15_000;
const LONGEST_PAUSE = 15 * 60_000;

/** `probe` is the phase that tries the service first. */
type Wait = { until: number; pause: number; probe?: string; hasAnswered?: boolean };

const keyOf = ({ agent, model = '' }: Worker): string => `${agent.name} ${model}`;

/** The workers whose service has refused or failed. When the wait is over, one phase probes it before the others go. */
export class BackOff {
  private readonly waits = new Map<string, Wait>();

  /** Gives the end of the wait: the reset that the service `stated`, or else a pause that doubles each time. */
  begin(worker: Worker, stated = 0, now = Date.now()): number {
    const last = this.waits.get(keyOf(worker));
    // Phases that run side by side meet the same limit.
    const isNew = !last || last.until <= now;
    const pause = isNew ? Math.min(last ? last.pause * 2 : FIRST_PAUSE, LONGEST_PAUSE) : last.pause;
    // A short wait that was stated, and did not help, is not believed again.
    const believed = stated > now && (!last || !isNew || stated > now + pause);
    const until = isNew ? (believed ? stated : now + pause) : Math.max(last.until, stated);
    this.waits.set(keyOf(worker), { until, pause });
    return until;
  }

  /** The service answers again, so other phases may use it. The pause is kept, to grow if the limit comes back. */
  answered(worker: Worker, now = Date.now()): void {
    const wait = this.waits.get(keyOf(worker));
    if (wait && wait.until <= now) wait.hasAnswered = true;
  }

  /** After a turn that ended well. One that began before the wait proves nothing. */
  reset(worker: Worker, now = Date.now()): void {
    if (this.until(worker) <= now) this.waits.delete(keyOf(worker));
  }

  isFree(worker: Worker, now = Date.now()): boolean {
    const wait = this.waits.get(keyOf(worker));
    return !wait || (wait.until <= now && (wait.hasAnswered || wait.probe === undefined));
  }

  until(worker: Worker): number {
    return this.waits.get(keyOf(worker))?.until ?? 0;
  }

  startProbe(worker: Worker, id: string): void {
    const wait = this.waits.get(keyOf(worker));
    if (wait) wait.probe = id;
  }

  endProbe(id: string): void {
    for (const wait of this.waits.values()) if (wait.probe === id) wait.probe = undefined;
  }
}
