// What a run tells the face that shows it.
import type { QueueStatus } from '../attempt/queue-view.js';
import type { Usage } from '../plan/audit-record.js';
import type { Refusal } from '../plan/refusal.js';
import type { SandboxStatus } from './protection.js';

/** How a job ended. */
export type JobEnding =
  | { kind: 'completed'; merge_commit?: string }
  | { kind: 'failed'; error: string; locked: boolean }
  | { kind: 'awaiting review' }
  /** It is parked and blocked until a person answers. */
  | { kind: 'question'; question: string }
  /** Its branch was pushed for a pull request. */
  | { kind: 'published' }
  | { kind: 'parked'; why?: string }
  /** The agent failed without changing anything, so the phase is parked and no attempt is spent. */
  | { kind: 'fruitless'; error: string }
  /** Its checks fail on the base too, so it is parked and no attempt is spent. */
  | { kind: 'base fails'; error: string }
  /** The agent or a person gave it another status meanwhile. */
  | { kind: 'left'; status: string }
  /** Something that is not the agent's doing is in the way. */
  | { kind: 'stuck'; refusal: Refusal }
  /** Someone else got there first. */
  | { kind: 'overtaken'; refusal: Refusal };

/** Why a run ended while there was still work that it could have started. */
export type Halt = {
  reason: 'budget' | 'root' | 'login' | 'failing' | 'outside' | 'checks';
  message: string;
  hint: string;
};

export type RunEvent =
  | ({ type: 'protection' } & SandboxStatus)
  | { type: 'doing'; phase_id: string; message: string }
  /** The agent's latest step, and what the phase has used in this run. */
  | { type: 'activity'; phase_id: string; activity?: string; usage?: Usage }
  | { type: 'ended'; phase_id: string; ending: JobEnding; milliseconds: number; usage?: Usage; log?: string }
  /** For phases that other processes run; an empty list ends the wait. */
  | { type: 'waiting'; phases: string[]; queue?: QueueStatus }
  /** No agent can work before `until`; without it, the wait is over. */
  | { type: 'back-off'; until?: number }
  | { type: 'warning'; message: string };
