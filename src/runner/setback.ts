import type { Refusal } from '../plan/refusal.js';
import type { Trouble } from './agents/trouble.js';
import type { Crew } from './crew.js';
import { type Closing, parkedFor } from './desk.js';
import type { Worker } from './roster.js';
import { quotable } from './verdict.js';

/** A missing login halts the run, and a limit or an outage rests the worker. Neither costs an attempt. */
export function afterTrouble(crew: Crew, worker: Worker, trouble: Trouble): Closing {
  const { name } = worker.agent;
  const told = quotable(trouble.message.trim().split('\n')[0] ?? '', 300);
  if (trouble.is === 'limit') {
    crew.rests.begin(worker, trouble);
    return { kind: 'parked', why: `${name} met a limit or an outage: ${told}` };
  }
  const hint = `Start ${name} yourself and log in, or set its key. Then run again.`;
  crew.halt ??= { reason: 'login', message: `${name} is not logged in: ${told}`, hint };
  return parkedFor(crew);
}

export const FAILING_BASE_HINT =
  'No attempt was spent. Mend the base or the machine, with the help of phaseline doctor --checks, then run again. If a later phase is the cure, have the others depend on it.';

/** One phase may be the cure of a base that fails its checks. A second would only pay to meet the same failure. */
export function meetFailingBase(crew: Crew, id: string, { message, details }: Refusal): void {
  if (crew.metFailingBase.add(id).size < 2 && !details.missing_program) return;
  crew.halt ??= { reason: 'checks', message: message.split('\n')[0] ?? '', hint: FAILING_BASE_HINT };
}
