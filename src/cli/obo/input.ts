import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { z } from 'zod';
import type { Operation } from '../../engine/operation.js';
import { perform } from '../../engine/perform.js';
import { readJson } from '../../formats/json-text.js';
import { bytesOf } from '../../formats/planners/input.js';
import { listSessions } from '../../operations/obo/read.js';
import { isJsonObject, type JsonObject } from '../../plan/json.js';
import { LIMITS } from '../../plan/limits.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { projectFor } from '../run-operation.js';

/** Runs an operation on the way to a command's own answer, so it prints nothing and throws its refusal. */
export async function quietly<Input extends z.ZodObject, Output extends JsonObject>(
  command: Command,
  operation: Operation<Input, Output>,
  args: z.input<Input>,
): Promise<Output & { warnings: string[] }> {
  const { project, caller } = await projectFor(command, operation.readOnly);
  const outcome = await perform(operation, args, () => project, caller);
  if (outcome.ok) return { ...outcome.reply, warnings: outcome.warnings };
  throw outcome.refusal;
}

/** The session in `--session`, else the only one that it can mean. With `child`, one that its parent waits for. */
export async function chosenSession(command: Command, child = false): Promise<string> {
  const { session } = command.optsWithGlobals<{ session?: string }>();
  if (session !== undefined) return session;
  const { sessions } = await quietly(command, listSessions, { limit: LIMITS.phases });
  const awaited = new Set(sessions.map((row) => row.active_child_session));
  const current = sessions.filter(({ file, status }) =>
    awaited.has(file) ? status !== 'paused' : !child && status === 'active',
  );
  const [only, ...others] = current.length > 0 || child ? current : sessions;
  if (only && others.length === 0) return only.file;
  if (!only) {
    const hint = `Open one: phaseline obo ${child ? 'create-child' : 'create'} --title TITLE -i items.json`;
    throw new Refusal('PHASE_NOT_FOUND', `There is no ${child ? 'open child' : 'review'} session.`, hint);
  }
  const message = `Several sessions could be meant: ${some([only, ...others].map(({ file }) => file))}.`;
  throw new Refusal('INVALID_ARGUMENT', message, 'Name one with --session.');
}

/** A JSON list of items, or an object with `items` and perhaps a title and description. `-` is standard input. */
export async function readItemsFile(file: string): Promise<JsonObject> {
  const name = file === '-' ? 'standard input' : file;
  const json = readJson(name, file === '-' ? await buffer(process.stdin) : bytesOf(file));
  if (Array.isArray(json)) return { items: json };
  if (isJsonObject(json) && Array.isArray(json.items)) return json;
  const hint = 'Write a list such as [{"title": "Fix the login", "urgency": 4}].';
  throw new Refusal('INVALID_ARGUMENT', `${name} holds no list of items.`, hint);
}
