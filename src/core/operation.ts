import type { z } from 'zod';
import type { JsonObject } from '../model/json.js';
import { newId } from '../model/names.js';
import { Refusal } from '../model/refusal.js';
import { diskRefusal } from '../platform/disk/disk.js';
import { type LateHook, runLateHook } from '../platform/git/hooks.js';
import { maskValuesIn } from '../platform/secrets/mask.js';
import { parseArguments } from './arguments.js';
import { requireWorkTree } from './base-branch.js';
import { Call, type Caller } from './call.js';
import { runOrJoin } from './long-work.js';
import { maskArguments, maskRefusal, maskReply, warnOfMaskedPlanText } from './mask-secrets.js';
import type { Project } from './project.js';
import { fitReply } from './reply-size.js';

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

/** Runs the hooks that a call's transactions put off, in order. What they follow is done, so a failure is a warning. */
export async function runHooks(project: Project, call: Call, hooks: LateHook[] = call.lateHooks): Promise<void> {
  for (const hook of hooks.splice(0)) {
    call.progress(`Running the ${hook.event} hook`);
    const failure = await runLateHook(project.checkout, hook);
    if (failure) call.warn(`The ${hook.event} hook failed, which undoes nothing: ${failure}`);
  }
}

/** The same before a reply, which waits for them only as long as the client does. */
async function runHooksPatiently(project: Project, call: Call): Promise<void> {
  const hooks = call.lateHooks.splice(0);
  if (hooks.length === 0) return;
  await runOrJoin(project, call, {
    key: `hooks ${newId()}`,
    run: (own) => runHooks(project, own, hooks),
    meanwhile: (doing) => call.warn(`${doing}, which goes on after this reply.`),
  });
}

export type CallOutcome<Output = JsonObject> = {
  /** What a tool or `--json` answers: the reply or the error object, cut to size. */
  json: JsonObject;
  warnings: string[];
} & ({ ok: true; reply: Output } | { ok: false; refusal: Refusal });

export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const message = process.env.PHASELINE_TRACE && error instanceof Error ? `${error.stack}` : String(error);
  const hint = 'Run phaseline doctor, and report this if it stays.';
  return diskRefusal(error) ?? new Refusal('INTERNAL_ERROR', message, hint);
}

/** Runs an operation for any face. It never throws: a failure is an outcome too. */
export async function perform<Input extends z.ZodObject, Output extends JsonObject>(
  operation: Operation<Input, Output>,
  args: unknown,
  open: () => Project | Promise<Project>,
  caller: Caller,
): Promise<CallOutcome<Output>> {
  let call: Call | undefined;
  let project: Project | undefined;
  try {
    const parsed = parseArguments(operation, args);
    project = await open();
    const [input, recorded] = maskArguments(project, parsed, operation.readOnly);
    call = new Call(operation.name, recorded, caller);
    requireWorkTree(project);
    await project.recover(call);
    await operation.before?.(project, call);
    let result = await operation.run(input, project, call);
    if (!operation.readOnly) result = { ...result, ...(await operation.after?.(project, call)) };
    await runHooksPatiently(project, call);
    if (!operation.readOnly) warnOfMaskedPlanText(call, args);
    const [reply, warnings] = [maskReply(call, result), maskValuesIn([...call.warnings])];
    const whole = warnings.length > 0 ? { ...reply, warnings } : reply;
    return { ok: true, reply, warnings, json: operation.whole?.(input) ? whole : fitReply(whole, operation.rest) };
  } catch (error) {
    const refusal = maskRefusal(call, asRefusal(error));
    // A call may be refused after it has moved a checkout, and the refusal matters more than a hook that cannot start.
    if (project && call) await runHooksPatiently(project, call).catch(() => {});
    if (project && call && !operation.readOnly) project.recordRefusal(call, refusal);
    const warnings = maskValuesIn([...(call?.warnings ?? [])]);
    const json = fitReply({ ...refusal.toJSON(), ...(warnings.length > 0 && { warnings }) }, operation.rest);
    return { ok: false, refusal, warnings, json };
  }
}
