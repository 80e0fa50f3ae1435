import type { Refusal } from '../../plan/refusal.js';

/** How a run's turn at one phase ended. */
export type Ending =
  | { kind: 'completed'; merge_commit?: string }
  | { kind: 'failed'; error: string; locked: boolean }
  | { kind: 'awaiting review' }
  /** Its branch was pushed for a pull request. */
  | { kind: 'published' }
  | { kind: 'parked' }
  /** The agent or a person gave it another status meanwhile. */
  | { kind: 'left'; status: string }
  /** Something that is not the agent's doing is in the way. */
  | { kind: 'stuck'; refusal: Refusal }
  /** Someone else got there first. */
  | { kind: 'overtaken'; refusal: Refusal };

export type RunEvent =
  | { type: 'doing'; phase_id: string; message: string }
  | { type: 'ended'; phase_id: string; ending: Ending; milliseconds: number; log?: string }
  /** For phases that other processes run; an empty list ends the wait. */
  | { type: 'waiting'; phases: string[] }
  | { type: 'warning'; message: string };
