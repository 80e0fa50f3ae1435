import type { z } from 'zod';
import type { JsonObject } from '../plan/json.js';
import { Refusal } from '../plan/refusal.js';
import { diskRefusal } from '../system/disk.js';
import { maskValuesIn } from '../system/secrets.js';
import { parseArguments } from './arguments.js';
import { requireWorkTree } from './base.js';
import { Call, type Caller } from './call.js';
import type { Operation } from './operation.js';
import type { Project } from './project.js';
import { fitReply } from './reply-size.js';
import { runHooksPatiently } from './run-hooks.js';
import { maskArguments, maskRefusal, maskReply, warnOfMaskedPlanText } from './secrets.js';

export type CallOutcome<Output = JsonObject> = {
  /** What a tool or `--json` answers: the reply or the error object, cut to size. */
  json: JsonObject;
  warnings: string[];
} & ({ ok: true; reply: Output } | { ok: false; refusal: Refusal });

export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const message = process.env.PHASELINE_TRACE && error instanceof Error ? `${error.stack}` : String(error);
  return (
    diskRefusal(error) ?? new Refusal('INTERNAL_ERROR', message, 'Run phaseline doctor, and report this if it stays.')
  );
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
