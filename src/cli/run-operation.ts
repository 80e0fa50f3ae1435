import type { Command } from 'commander';
import type { z } from 'zod';
import type { Caller } from '../engine/call.js';
import type { Operation } from '../engine/operation.js';
import { asRefusal, perform } from '../engine/perform.js';
import { localCaller } from '../engine/person.js';
import { Project } from '../engine/project.js';
import type { Wording } from '../plan/advice.js';
import type { JsonObject } from '../plan/json.js';
import type { Refusal } from '../plan/refusal.js';
import { LiveLines } from './live.js';
import { type GlobalOptions, projectOptions } from './program.js';
import { errorColour, oneLine, plain, print, printJson } from './terminal.js';
import { isPersonAtTerminal } from './who-is-there.js';
import { COMMAND_WORDING } from './wording.js';

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<GlobalOptions>().json === true;
}

/** Advice is worded for the terminal, unless the tool's own reply was asked for. */
export function wordingFor(command: Command): Wording | undefined {
  return wantsJson(command) ? undefined : COMMAND_WORDING;
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) process.stderr.write(`${errorColour.yellow('warning:')} ${plain(warning)}\n`);
}

/** Prints a command's answer, as JSON or for people. */
export function printReply<T>(command: Command, reply: T, render: (reply: T) => string): void {
  if (wantsJson(command)) printJson(reply);
  else print(render(reply));
}

function printRefusal(refusal: Refusal): void {
  const { code, message, hint } = refusal.worded(COMMAND_WORDING);
  process.stderr.write(
    `${errorColour.red(errorColour.bold(code))} ${plain(message)}\n${errorColour.cyan('hint:')} ${plain(hint)}\n`,
  );
}

/** Reports what a command threw outside any operation. */
export function reportFailure(command: Command, error: unknown): void {
  const refusal = asRefusal(error);
  if (wantsJson(command)) printJson(refusal);
  else printRefusal(refusal);
  process.exitCode = 1;
}

/** Commands that allow a person no more than an agent, and so are not worth a question. */
const SAME_FOR_ALL = ['init', 'start', 'commit', 'complete', 'fail', 'sync', 'ask', 'checkpoint'];

/** The project and the caller for a command. */
export async function projectFor(command: Command, readOnly = false): Promise<{ project: Project; caller: Caller }> {
  const project = await Project.open(projectOptions(command));
  const isSame = !command.parent?.parent && SAME_FOR_ALL.includes(command.name());
  const who: Caller = readOnly
    ? { via: 'cli' }
    : await localCaller(project, 'cli', isSame ? undefined : isPersonAtTerminal);
  const caller = { ...who, wording: wordingFor(command) };
  if (!process.stderr.isTTY || wantsJson(command)) return { project, caller };
  const progress = (message: string) => process.stderr.write(errorColour.dim(`${oneLine(message)}…\n`));
  return { project, caller: { ...caller, progress } };
}

/** Runs an operation and prints its outcome. `render` makes the text for people; it must pass users' text through `plain`. */
export async function runOperation<Input extends z.ZodObject, Output extends JsonObject>(
  command: Command,
  operation: Operation<Input, Output>,
  args: Record<string, unknown>,
  render: (reply: Output) => string,
): Promise<Output | undefined> {
  const { project, caller } = await projectFor(command, operation.readOnly);
  // The first Ctrl-C ends running checks and lets the operation answer; the second ends the process.
  const stop = (): void => project.stopping.abort();
  if (!operation.readOnly) process.once('SIGINT', stop);
  const live = new LiveLines();
  const progress = wantsJson(command) ? undefined : (message: string) => live.set('', message);
  const outcome = await perform(operation, args, () => project, { ...caller, progress });
  live.close();
  process.off('SIGINT', stop);
  if (wantsJson(command)) printJson(outcome.json);
  else {
    if (outcome.ok) print(render(outcome.reply));
    printWarnings(outcome.warnings);
    if (!outcome.ok) printRefusal(outcome.refusal);
  }
  if (outcome.ok) return outcome.reply;
  process.exitCode = 1;
  return undefined;
}

export function canAsk(command: Command): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true && !wantsJson(command);
}
