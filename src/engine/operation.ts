/** An operation, and `perform`, which runs one for any face. */
import type { z } from 'zod';
import type { JsonObject } from '../plan/json.js';
import type { Call } from './call.js';
import type { Project } from './project.js';

/** Something that phaseline does. The tool, the command, the web action and the docs all come from this record. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends JsonObject = JsonObject> {
  name: string;
  description: string;
  input: Input;
  readOnly?: boolean;
  destructive?: boolean;
  idempotent?: boolean;
  /** How to get what was cut from a reply that was too long. */
  rest?: string;
  /** Whether the caller asked for a reply beyond the usual size. */
  whole?(input: z.output<Input>): boolean;
  run(input: z.output<Input>, project: Project, call: Call): Promise<Output>;
  /** Mends what happened outside phaseline, before the operation runs. */
  before?(project: Project, call: Call): Promise<void>;
  /** Finishes work that its transactions left for outside the lock, and adds to the reply. A read needs none. */
  after?(project: Project, call: Call): Promise<JsonObject>;
}

export type Reply<O> = O extends Operation<infer _Input, infer Output> ? Output & { warnings?: string[] } : never;
