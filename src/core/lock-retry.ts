import { retryIfPruned } from '../platform/git/gc.js';
import type { Call } from './call.js';

type Hold = <T>(work: () => Promise<T>) => Promise<T>;

/** Aborts a transaction that needs a phase's lock out of order, to avoid a deadlock. `hold` takes the lock that it lacked. */
export class PhaseLockNeeded extends Error {
  constructor(readonly hold: Hold) {
    super("A phase's lock was needed where it cannot be taken.");
  }
}

/** Runs `work`, which takes locks of a later rank than a phase's. If it is aborted, takes the phase's first and repeats it. */
export async function retryWithPhaseLock<T>(call: Call, work: () => Promise<T>): Promise<T> {
  for (let hold: Hold = (free) => free(); ; ) {
    try {
      return await hold(() => retryIfPruned(work));
    } catch (error) {
      if (!(error instanceof PhaseLockNeeded) || call.locks.inTheWayOf('phase')) throw error;
      hold = error.hold;
    }
  }
}
