import type { Trouble } from './agents/trouble.js';
import type { Worker } from './roster.js';

const FIRST_PAUSE = 15_000;
const LONGEST_PAUSE = 15 * 60_000;

type Rest = { until: number; pause: number; scout?: string; isOpen?: boolean };

const keyOf = ({ agent, model = '' }: Worker): string => `${agent.name} ${model}`;

/** The workers that have met a limit or an outage. After its rest, one phase tries a worker before the others do. */
export class Rests {
  private readonly rests = new Map<string, Rest>();

  /** Gives the end of the rest: the stated reset, or else a pause that doubles each time. */
  begin(worker: Worker, { until: stated = 0 }: Trouble, now = Date.now()): number {
    const last = this.rests.get(keyOf(worker));
    // Phases that run side by side meet the same limit.
    const isNew = !last || last.until <= now;
    const pause = isNew ? Math.min(last ? last.pause * 2 : FIRST_PAUSE, LONGEST_PAUSE) : last.pause;
    // A short wait that was stated, and did not help, is not believed again.
    const believed = stated > now && (!last || !isNew || stated > now + pause);
    const until = isNew ? (believed ? stated : now + pause) : Math.max(last.until, stated);
    this.rests.set(keyOf(worker), { until, pause });
    return until;
  }

  /** Its model has spoken, so the other phases may go. The limit may yet come back in this run, and then the pause grows. */
  open(worker: Worker, now = Date.now()): void {
    const rest = this.rests.get(keyOf(worker));
    if (rest && rest.until <= now) rest.isOpen = true;
  }

  /** It has ended a run well. A run that began before the rest proves nothing. */
  end(worker: Worker, now = Date.now()): void {
    if ((this.rests.get(keyOf(worker))?.until ?? 0) <= now) this.rests.delete(keyOf(worker));
  }

  isFree(worker: Worker, now = Date.now()): boolean {
    const rest = this.rests.get(keyOf(worker));
    return !rest || (rest.until <= now && (rest.isOpen || rest.scout === undefined));
  }

  until(worker: Worker): number {
    return this.rests.get(keyOf(worker))?.until ?? 0;
  }

  send(worker: Worker, id: string): void {
    const rest = this.rests.get(keyOf(worker));
    if (rest) rest.scout = id;
  }

  recall(id: string): void {
    for (const rest of this.rests.values()) if (rest.scout === id) rest.scout = undefined;
  }
}
