import type { z } from 'zod';
import type { Operation } from '../engine/operation.js';
import type { Outcome } from '../engine/perform.js';
import type { JsonObject } from '../plan/json.js';
import type { Phase } from '../plan/phase.js';
import type { Attempt } from '../store/state.js';
import type { Crew } from './crew.js';
import type { Ending } from './events.js';
import type { Progress } from './marks.js';
import type { Worker } from './roster.js';

/** What is to become of an attempt: `faulty` fails it, and one that is `gone` was ended by someone else. */
export type Closing = Ending | { kind: 'faulty'; error: string } | { kind: 'gone' };

/** What the work on an attempt needs of its job. */
export interface Desk {
  readonly crew: Crew;
  readonly phase: Phase;
  readonly worker: Worker;
  /** The attempt, for as long as it runs. */
  readonly attempt: Attempt | undefined;
  readonly progress: Progress;
  /** Changes the progress, also for a later run. */
  note(progress: Progress): void;
  doing(message: string): void;
  call<Input extends z.ZodObject, Output extends JsonObject>(
    operation: Operation<Input, Output>,
    args: JsonObject,
  ): Promise<Outcome<Output>>;
}

export function parkedFor({ halt }: Crew): Closing {
  return { kind: 'parked', why: halt?.message };
}
