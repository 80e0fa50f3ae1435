import type { JsonObject } from '../../plan/json.js';
import type { Channel } from '../../plan/phase.js';

export type Answer = { approve: boolean; note?: string };

/** Who is calling, and what their face can do. */
export interface Caller {
  via: Channel;
  /** The client's or the person's name. */
  name?: string;
  /** Milliseconds after which long work answers "still at it" and goes on; without it the call waits. */
  patience?: number;
  progress?(message: string): void;
  /** Puts a yes-or-no question to the person. Undefined when they did not answer. */
  ask?(question: string): Promise<Answer | undefined>;
}

/** One run of an operation, and what it has to say beside its reply. */
export class Call {
  readonly warnings = new Set<string>();
  /** Why phases were chosen or refused, for the history under `--debug`. */
  readonly reasons: string[] = [];
  /** Phases whose lock this call holds. */
  readonly held = new Set<string>();
  /** Phases whose worktree this call has to close before it answers. */
  readonly closes = new Set<string>();

  constructor(
    readonly tool: string,
    readonly args: JsonObject,
    readonly caller: Caller,
  ) {}

  warn = (message: string): void => {
    this.warnings.add(message);
  };

  progress(message: string): void {
    this.caller.progress?.(message);
  }

  get isPerson(): boolean {
    return this.caller.via !== 'agent';
  }

  /** The same call, made on someone else's word. */
  as(caller: Caller): Call {
    return new Call(this.tool, this.args, caller);
  }
}
