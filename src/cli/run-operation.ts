import type { Command } from 'commander';
import type { z } from 'zod';
import type { JsonObject } from '../plan/json.js';
import type { Refusal } from '../plan/refusal.js';
import type { Caller } from '../workflow/call/call.js';
import type { Operation } from '../workflow/call/operation.js';
import { asRefusal, perform } from '../workflow/call/perform.js';
import { AGENT_VARIABLES, localCaller } from '../workflow/person.js';
import { Project } from '../workflow/project/project.js';
import { asCommands, forPerson } from './hints.js';
import { LiveLines } from './live.js';
import { type GlobalOptions, projectOptions } from './program.js';
import { errorColour, oneLine, plain, print, printJson } from './terminal.js';

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<GlobalOptions>().json === true;
}

/** An operation's advice, in the words of the command line. */
export function advice(text: string): string {
  const commands = asCommands(plain(text));
  return AGENT_VARIABLES.some((name) => process.env[name]) ? commands : forPerson(commands);
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) process.stderr.write(`${errorColour.yellow('warning:')} ${advice(warning)}\n`);
}

export function printRefusal({ code, message, hint }: Refusal): void {
  // Other messages can quote a command's output, which must stay as it was.
  const cause = code === 'INVALID_TRANSITION' ? advice(message) : plain(message);
  process.stderr.write(
    `${errorColour.red(errorColour.bold(code))} ${cause}\n${errorColour.cyan('hint:')} ${advice(hint)}\n`,
  );
}

/** Reports what a command threw outside any operation. */
export function reportFailure(command: Command, error: unknown): void {
  const refusal = asRefusal(error);
  if (wantsJson(command)) printJson(refusal);
  else printRefusal(refusal);
  process.exitCode = 1;
}

/** The project and the caller for a command. */
export async function openProject(command: Command, readOnly = false): Promise<{ project: Project; caller: Caller }> {
  const project = await Project.open(projectOptions(command));
  const caller: Caller = readOnly ? { via: 'cli' } : await localCaller(project, 'cli');
  if (!process.stderr.isTTY || wantsJson(command)) return { project, caller };
  return {
    project,
    caller: { ...caller, progress: (message) => process.stderr.write(errorColour.dim(`${oneLine(message)}…\n`)) },
  };
}

/** Runs an operation and prints its outcome. `render` makes the text for people; it must pass users' text through `plain`. */
export async function runOperation<Input extends z.ZodObject, Output extends JsonObject>(
  command: Command,
  operation: Operation<Input, Output>,
  args: Record<string, unknown>,
  render: (reply: Output) => string,
): Promise<Output | undefined> {
  const { project, caller } = await openProject(command, operation.readOnly);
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
