import type { JsonObject } from '../model/json.js';
import type { Channel } from '../model/phase.js';
import { type Wording, type Words, word } from '../model/refusal.js';
import { diskRefusal, isDiskFull } from '../platform/disk/disk.js';
import { HeldLocks } from '../platform/disk/lock.js';
import type { LateHook } from '../platform/git/hooks.js';

/** A person's answer to `ask`. */
export type Confirmation = { approve: boolean; note?: string };

/** Who is calling, and what their face can do. */
export interface Caller {
  via: Channel;
  /** The client's or the person's name. */
  name?: string;
  /** Milliseconds after which long work answers "still at it" and goes on; without it the call waits. */
  patience?: number;
  /** Set by `run`, which calls for the agent that it started. */
  isRun?: boolean;
  /** Set by the library. */
  isProgram?: boolean;
  /** Default: in the names of tools. */
  wording?: Wording;
  /** Aborted when the caller no longer wants the answer. */
  signal?: AbortSignal;
  progress?(message: string): void;
  /** Puts a yes-or-no question to the person. Undefined when they did not answer. */
  ask?(question: string): Promise<Confirmation | undefined>;
  /** The same for a question that is answered in words. */
  inquire?(question: string, options?: readonly string[]): Promise<string | undefined>;
}

/** One run of an operation, and what it has to say beside its reply. */
export class Call {
  readonly warnings = new Set<string>();
  /** Why phases were chosen or refused, for the history under `--debug`. */
  readonly reasons: string[] = [];
  readonly locks = new HeldLocks();
  /** Phases whose worktree this call has to remove before it answers. */
  readonly removals = new Set<string>();

  constructor(
    readonly tool: string,
    readonly args: JsonObject,
    readonly caller: Caller,
    /** Hooks that this call has to run, once it no longer holds the project's lock. */
    readonly lateHooks: LateHook[] = [],
  ) {}

  word(words: Words): string {
    return word(words, this.caller.wording);
  }

  warn = (message: Words): void => {
    this.warnings.add(this.word(message));
  };

  /** For a write that the next call makes up for: a disk that refuses it fails no call. Any other error is thrown. */
  putOffWrite(error: unknown): void {
    if (!diskRefusal(error)) throw error;
    if (isDiskFull(error)) this.warn(`The disk is full, so free some space: ${(error as Error).message}`);
  }

  progress(message: string): void {
    this.caller.progress?.(message);
  }

  get isPerson(): boolean {
    return this.caller.via !== 'agent';
  }

  /** The same call in another's name, such as the person's who answered `ask`. */
  as(caller: Caller): Call {
    return new Call(this.tool, this.args, caller, this.lateHooks);
  }
}
