import { join } from 'node:path';
import type { CheckResult } from '../plan/audit-record.js';
import type { Gates } from '../plan/gates.js';
import type { HandEdit } from '../plan/hand-edits.js';
import type { Channel, PhaseFields } from '../plan/phase.js';
import { readIfThere, writeAtomically } from './disk.js';

export type Review = {
  status: 'approved' | 'denied';
  commit: string;
  /** A digest of the checks that were in force, so that weakening them afterwards needs another review. */
  gates: string;
  by: string;
  via: Channel;
  note?: string;
};

export type CheckRun = {
  commit: string;
  commands: readonly string[];
  results: readonly CheckResult[];
  /** Why the checks failed, and whether a caller has heard that. */
  failure?: { message: string; reported: boolean };
};

/** An attempt that has a branch. Paths are relative to the top level of its checkout. */
export type Attempt = Readonly<{
  /** Becomes the id of its audit entry. */
  id: string;
  /** The phase as it stood at the start, in case an editor saves a buffer that lacks it. */
  phase: PhaseFields;
  number: number;
  stage: 'running' | 'parked';
  executor: string;
  started_at: string;
  active_at: string;
  branch: string;
  base: string;
  /** The top level of its worktree; without one it runs in the root. */
  worktree?: string;
  slot: number;
  /** A sequential phase, beside which nothing runs. */
  alone: boolean;
  /** False until submodules, `copy` and `setup` are done. */
  prepared: boolean;
  /** When they were done, in milliseconds. What is written later is not their output. */
  prepared_at?: number;
  /** The base commit whose control files the root's copies have taken in. */
  controls_from: string;
  /** What was ignored at the start, or came from `setup` or `copy`: never staged, never removed from the root. */
  ignored: readonly string[];
  copied: readonly string[];
  /** What was already changed in the root at the start, and so is not this agent's doing. */
  root_dirty: readonly string[];
  allowed: readonly string[];
  gates: Gates;
  /** The control file in whose worktree copy the phase rewrote `verify`. */
  rewrote?: string;
  review?: Review;
  review_wanted?: { commit: string; why: string; at: string };
  check?: CheckRun;
  /** The commit that parked its uncommitted work, and the one before. */
  parked_work?: { tip: string; parent: string };
  /** Set once the phase is claimed on the remote. */
  team?: {
    /** Who took the claim over. */
    lost?: string;
    /** A landing that is being pushed. If the remote has it, the attempt is over, whatever happened to us. */
    pushing?: { commit: string; verified: string; files: number; submodules: boolean };
  };
}>;

/** A worktree whose attempt is over, and which is still to be torn down. */
export type Closing = Readonly<{
  attempt: Attempt;
  /** A commit that holds everything that may be deleted. */
  saved: string;
  /** The branch goes too, if it is still here. */
  drop_tip?: string;
  /** Commits made in submodules exist nowhere else. */
  keep_modules: boolean;
  teardown: readonly string[];
  seconds: number;
  /** The process that is to do it, and since when. */
  closer: string;
  since: number;
}>;

/** What goes with one branch's last good copies. */
export type Copies = Readonly<{
  key: string;
  head?: string;
  /** Seen by a read, and waiting for the next write to log them. */
  hand_edits: readonly HandEdit[];
  /** A warning about state that Git put back, until the next write has passed it on. */
  put_back?: string;
}>;

/** What is local to one checkout, and so is not in the three files. */
export type State = Readonly<{
  format: 1;
  revision: number;
  attempts: readonly Attempt[];
  closing: readonly Closing[];
  copies: readonly Copies[];
  /** Checks that were weakened during a failed attempt; the retry is still held to them. */
  owed: readonly { phase: string; gates: Gates }[];
  /** Audit archives that no commit holds yet. */
  new_archives: readonly string[];
}>;

const EMPTY: State = { format: 1, revision: 0, attempts: [], closing: [], copies: [], owed: [], new_archives: [] };

export class StateFile {
  private readonly path: string;
  private last: { text: string; state: State } = { text: '', state: EMPTY };

  constructor(folder: string) {
    this.path = join(folder, 'state.json');
  }

  /** The same object for as long as the file is the same. */
  read(): State {
    const text = String(readIfThere(this.path) ?? '');
    if (text === this.last.text) return this.last.state;
    try {
      this.last = { text, state: { ...EMPTY, ...(JSON.parse(text) as State) } };
    } catch {
      // The plan, the log and the branches are all elsewhere, and `resume` finds a running phase again.
      this.last = { text, state: EMPTY };
    }
    return this.last.state;
  }

  write(state: State): void {
    writeAtomically(this.path, JSON.stringify({ ...state, revision: state.revision + 1 }));
  }
}

export function attemptOf(state: State, id: string): Attempt | undefined {
  return state.attempts.find((attempt) => attempt.phase.id === id);
}

export function runningAttempts(state: State): Attempt[] {
  return state.attempts.filter((attempt) => attempt.stage === 'running');
}

export function withoutAttempt(state: State, id: string): State {
  return { ...state, attempts: state.attempts.filter((attempt) => attempt.phase.id !== id) };
}

export function withAttempt(state: State, attempt: Attempt): State {
  const known = attemptOf(state, attempt.phase.id);
  return {
    ...state,
    attempts: known ? state.attempts.map((other) => (other === known ? attempt : other)) : [...state.attempts, attempt],
  };
}

export function withCopies(state: State, copies: Copies): State {
  return { ...state, copies: [...state.copies.filter(({ key }) => key !== copies.key), copies] };
}
