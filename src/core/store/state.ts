import { z } from 'zod';
import type { AttemptRecord } from '../../model/audit/record.js';
import type { HeldChange } from '../../model/held-changes.js';
import { isJsonObject } from '../../model/json.js';
import type { HandEdit } from '../../model/loosening.js';
import type { Phase, PhaseFields } from '../../model/phase.js';
import { attemptFields, gates, text, texts } from './attempt-fields.js';
import type { LocalStore, StoreFile } from './local-store.js';

const pushing = z.object({
  commit: text,
  verified: text,
  files: z.number(),
  submodules: z.boolean(),
  saved_ref: text.optional(),
  /** Its position in its batch. */
  place: z.number().optional(),
});

const team = z.object({
  /** The audit record of the landing that is being pushed, when the log is local and the commit lacks it. */
  entry: z.custom<AttemptRecord>(isJsonObject).optional(),
  /** Who took the claim over. */
  lost: text.optional(),
  /** A landing that is being pushed. If the remote has it, the attempt is over, whatever happened to us. */
  pushing: pushing.optional(),
});

const attempt = z.object({
  /** Becomes the id of its audit record. */
  id: text,
  /** The phase as it stood at the start, in case an editor saves a buffer that lacks it. */
  phase: z.custom<PhaseFields>((fields) => isJsonObject(fields) && typeof fields.id === 'string'),
  number: z.number(),
  stage: z.enum(['running', 'parked']),
  executor: text,
  started_at: text,
  active_at: text,
  branch: text,
  base: text,
  /** The top level of its worktree; without one it runs in the root. */
  worktree: text.optional(),
  slot: z.number(),
  /** A sequential phase, beside which nothing runs. */
  alone: z.boolean(),
  /** False until submodules, `copy` and `setup` are done. */
  prepared: z.boolean(),
  /** When they were done, in milliseconds. What is written later is not their output. */
  prepared_at: z.number().optional(),
  /** The base commit whose control files the root's copies have taken in. */
  controls_from: text,
  /** The latest commit of the base that the branch has taken in. Default: `controls_from`. */
  based_on: text.optional(),
  /** While the branch catches up with a base whose history was rewritten: the commit that joins the two histories. */
  bridge: text.optional(),
  /** What was ignored at the start, or came from `setup` or `copy`: never staged, never removed from the root. */
  ignored: texts,
  copied: texts,
  /** What was already changed in the root at the start, and so is not this agent's doing. */
  root_dirty: texts,
  allowed: texts,
  ...attemptFields,
  /** The commit that parked its uncommitted work, and the one before. */
  parked_work: z.object({ tip: text, parent: text }).optional(),
  /** Set once the phase is claimed on the remote. */
  team: team.optional(),
});

const closing = z.object({
  attempt,
  /** A commit that holds everything that may be deleted. */
  saved: text,
  /** The branch goes too, if it is still here. */
  drop_tip: text.optional(),
  /** Commits made in submodules exist nowhere else. */
  keep_modules: z.boolean(),
  /** Under `reuse_worktrees`. `wanted`: to be wiped and kept. `idle`: it was kept, and is now to be removed. */
  reuse: z.enum(['wanted', 'idle']).optional(),
  teardown: texts,
  seconds: z.number(),
  /** The process that is to remove it, and since when. */
  closer: text,
  since: z.number(),
});

const copies = z.object({
  /** The branch. */
  key: text,
  /** HEAD at that time. */
  head: text.optional(),
  /** Seen by a read, and waiting for the next write to log them. */
  hand_edits: z.array(z.custom<HandEdit>((edit) => isJsonObject(edit) && typeof edit.action === 'string')).readonly(),
  /** A warning about state that Git put back, until the next write has passed it on. */
  put_back: text.optional(),
});

const held = z.object({
  /** The branch whose working files have the changes. */
  key: text,
  /** The base's tip when they were last compared with it. */
  at: text.optional(),
  /** SPEC.md's front matter from before them. */
  front: text,
  changes: z.array(z.custom<HeldChange>((change) => isJsonObject(change) && isJsonObject(change.kept))).readonly(),
});

const withdrawn = held.omit({ front: true });

export const stateSchema = z.object({
  format: z.literal(1),
  /** Changes with every write, so that a reader without the lock can tell that one came between. */
  revision: z.number(),
  attempts: z.array(attempt).readonly(),
  closing: z.array(closing).readonly(),
  /** Warm checkouts that no phase uses now. Each is stored as a pending removal, which runs if no phase reuses it. */
  idle: z.array(closing).readonly().optional(),
  copies: z.array(copies).readonly(),
  /** Checks that were weakened during a failed attempt; the retry is still held to them. */
  owed: z.array(z.object({ phase: text, gates })).readonly(),
  /** Loosenings that were made while an agent was at work, and wait for a person. */
  held: z.array(held).readonly().optional(),
  /** Held loosenings that left the files without a decision, as by `git stash`. They are held again if they come back. */
  withdrawn: z.array(withdrawn).readonly().optional(),
  /** Phases with gates or checks of their own that were removed by hand while an agent was at work. */
  removed: z.array(z.custom<Phase>(isJsonObject)).readonly().optional(),
  /** The processes of the runs that are under way, between whose phases an agent counts as at work too. */
  runs: texts.optional(),
  /** The last attempt has just ended, and the files have not been looked at since. */
  just_ended: z.boolean().optional(),
  /** Audit archives that no commit holds yet. */
  new_archives: texts,
  /** Warnings about damaged files, until the next write has passed them on. */
  set_aside: texts.optional(),
  /** Where the root was left, because another checkout had the base. */
  detached: z.object({ base: text, at: text }).optional(),
});

/** An attempt that has a branch. Paths are relative to the top level of its checkout. */
export type Attempt = Readonly<z.output<typeof attempt>>;
/** A worktree whose attempt is over, and which is still to be torn down. */
export type WorktreeRemoval = Readonly<z.output<typeof closing>>;
/** What was noticed when one branch's files were last compared with their good copies. */
type LastComparison = Readonly<z.output<typeof copies>>;
/** The loosenings in one branch's working files that wait for a person. */
export type HeldOnBranch = Readonly<z.output<typeof held>>;
export type Withdrawn = Readonly<z.output<typeof withdrawn>>;
/** What is local to one checkout, and so is not in the control files. */
export type LocalState = Readonly<z.output<typeof stateSchema>>;

const EMPTY: LocalState = { format: 1, revision: 0, attempts: [], closing: [], copies: [], owed: [], new_archives: [] };

/** The state of another checkout of the repository, from that checkout's store. */
export function stateIn(store: LocalStore): LocalState {
  return store.json('state.json', stateSchema).read() ?? EMPTY;
}

/** `state.json`. A missing one is the empty state, and each write counts `revision` up. */
export class StateFile {
  readonly file: StoreFile<LocalState>;

  constructor(store: LocalStore) {
    this.file = store.json('state.json', stateSchema);
  }

  read(): LocalState {
    return this.file.read() ?? EMPTY;
  }

  write(state: LocalState): void {
    this.file.write({ ...state, revision: state.revision + 1 });
  }
}

export function attemptOf(state: LocalState, id: string): Attempt | undefined {
  return state.attempts.find((attempt) => attempt.phase.id === id);
}

export function runningAttempts(state: LocalState): Attempt[] {
  return state.attempts.filter((attempt) => attempt.stage === 'running');
}

export function attemptInRoot(state: LocalState): Attempt | undefined {
  return runningAttempts(state).find(({ worktree }) => !worktree);
}

/** The attempts that are over, and whose worktrees and slots are still there. */
export function formerAttempts({ closing, idle = [] }: LocalState): Attempt[] {
  return [...closing, ...idle].map(({ attempt }) => attempt);
}

export function withoutAttempt(state: LocalState, id: string): LocalState {
  return { ...state, attempts: state.attempts.filter((attempt) => attempt.phase.id !== id) };
}

export function withAttempt(state: LocalState, attempt: Attempt): LocalState {
  const known = attemptOf(state, attempt.phase.id);
  const attempts = state.attempts.map((other) => (other === known ? attempt : other));
  return { ...state, attempts: known ? attempts : [...attempts, attempt] };
}

/** Moves the attempts that took their control files from one commit to the commit that replaces it. */
export function withControlsFrom(state: LocalState, from: string, to: string): LocalState {
  const attempts = state.attempts.map((each) => (each.controls_from === from ? { ...each, controls_from: to } : each));
  return { ...state, attempts };
}

export function lastComparison(state: LocalState, key: string): LastComparison {
  return state.copies.find((known) => known.key === key) ?? { key, hand_edits: [] };
}

export function withComparison(state: LocalState, copies: LastComparison): LocalState {
  return { ...state, copies: [...state.copies.filter(({ key }) => key !== copies.key), copies] };
}

export function heldOn(state: LocalState, key: string): HeldOnBranch | undefined {
  return state.held?.find((known) => known.key === key);
}

/** Replaces one branch's list of changes. Nothing empty is stored. */
export function withList<L extends Withdrawn>(lists: readonly L[] = [], key: string, list?: L): L[] | undefined {
  const all = [...lists.filter((known) => known.key !== key), ...(list?.changes.length ? [list] : [])];
  return all.length > 0 ? all : undefined;
}

export function withHeld(state: LocalState, key: string, held: HeldOnBranch | undefined): LocalState {
  return { ...state, held: withList(state.held, key, held) };
}
