import { despitePruning } from '../git/pruned.js';
import type { Call } from './call.js';

type Hold = <T>(work: () => Promise<T>) => Promise<T>;

/** Thrown where a phase's lock turns out to be needed under a lock of a later rank. `hold` takes it. */
export class NeedsPhase extends Error {
  constructor(readonly hold: Hold) {
    super("A phase's lock was needed where it cannot be taken.");
  }
}

/** Runs `work`, which takes locks of a later rank; if it needs a phase's, lets go of those and starts again with that. */
export async function restarting<T>(call: Call, work: () => Promise<T>): Promise<T> {
  for (let hold: Hold = (free) => free(); ; ) {
    try {
      return await hold(() => despitePruning(work));
    } catch (error) {
      if (!(error instanceof NeedsPhase) || call.locks.inTheWayOf('phase')) throw error;
      hold = error.hold;
    }
  }
}
