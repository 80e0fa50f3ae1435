import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Report } from './report.js';

/** One call's way from "done" to landed. */
export interface Landing {
  readonly project: Project;
  readonly call: Call;
  readonly report: Report;
  /** Whether any caller is waiting for the result just now. */
  heard(): boolean;
  /** Whether this call has run the checks, and how often the workspace changed under them. */
  checked: boolean;
  rechecks: number;
}

/** How often the checks may find the workspace changed under them before we give up. */
export const MOST_RECHECKS = 3;

/** Why a round ends early: something has moved, or something must happen first without the phase's lock. */
export type Pause = { is: 'retry' } | { is: 'wait'; until(): Promise<void> };

export type StageAnswer<T> = { is: 'done'; value: T } | Pause;

export const RETRY: Pause = { is: 'retry' };

export function done<T>(value: T): StageAnswer<T> {
  return { is: 'done', value };
}
