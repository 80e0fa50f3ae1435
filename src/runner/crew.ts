import type { z } from 'zod';
import type { Started } from '../attempt/describe-start.js';
import type { Failed } from '../attempt/discard.js';
import { Call, type Caller } from '../engine/call.js';
import type { Operation } from '../engine/operation.js';
import type { Project } from '../engine/project.js';
import type { Completion } from '../landing/completion.js';
import type { Wording } from '../plan/advice.js';
import type { Budget } from './budget.js';
import type { Halt, RunEvent } from './events.js';
import type { Rests } from './rests.js';
import type { Roster } from './roster.js';

/** The operations that a run calls, as an agent would. */
export interface PhaseOperations {
  start: Operation<z.ZodObject, Started>;
  complete: Operation<z.ZodObject, Completion>;
  fail: Operation<z.ZodObject, Failed>;
  diff: Operation<z.ZodObject, { diff: string; files: readonly string[] }>;
  ask: Operation<z.ZodObject, { status: 'answered' | 'waiting' }>;
  update: Operation;
}

/** What the jobs of one run share. */
export interface Crew {
  project: Project;
  operations: PhaseOperations;
  wording?: Wording;
  roster: Roster;
  rests: Rests;
  budget: Budget;
  /** The phases whose checks have failed on the base too, since the last landing. */
  metFailingBase: Set<string>;
  /** The name for the audit log, in place of each agent's own. */
  executor?: string;
  repairs: number;
  /** With `exit`, a plain command that exits 0 is done, whatever it printed. */
  verdict?: 'line' | 'exit';
  /** Seconds that an agent may take each time, and that it may be silent. */
  timeout?: number;
  idle?: number;
  /** Once set, no agent works on. What needs none still lands, unless an agent went `outside`. */
  halt?: Halt;
  tell(event: RunEvent): void;
}

export function isWindingDown({ project, halt }: Crew): boolean {
  return project.stopping.signal.aborted || halt !== undefined;
}

export function callerFor(crew: Crew, name = crew.executor ?? crew.roster.workers[0].agent.name): Caller {
  return { via: 'agent', name, wording: crew.wording, isRun: true };
}

/** For the steps of a run that are no operation. */
export function callFor(crew: Crew, name?: string): Call {
  return new Call('run', {}, callerFor(crew, name));
}
