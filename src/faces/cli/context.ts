import type { Command, OptionValues } from 'commander';
import type { z } from 'zod';
import type { Caller } from '../../core/call.js';
import { localCaller } from '../../core/local-caller.js';
import { asRefusal, type Operation, perform } from '../../core/operation.js';
import { Project } from '../../core/project.js';
import type { JsonObject } from '../../model/json.js';
import type { Refusal, Wording } from '../../model/refusal.js';
import { projectOptions } from './flags.js';
import { isPersonAtTerminal } from './terminal/input.js';
import { LiveLines } from './terminal/live.js';
import { errorColour, oneLine, plain, print, printJson, printWarnings } from './terminal/output.js';
import { COMMAND_WORDING } from './wording.js';

/** These do the same for a person as for an agent, so they never ask who is at the terminal. */
const SAME_FOR_ALL = ['init', 'start', 'commit', 'complete', 'fail', 'sync', 'ask', 'checkpoint'];

export type Giving<Output extends JsonObject> = Operation<z.ZodObject, Output>;
export type Render<Reply> = (reply: Reply) => string;

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** One use of a command: its flags, its project and caller, and the printing of its reply. */
export class CliContext {
  /** The command's own flags, spelled as the arguments of operations are: `--dry-run` is `dry_run`. */
  readonly flags: OptionValues;
  readonly wantsJson: boolean;
  readonly canAsk: boolean;
  /** Advice is worded for the terminal, unless the tool's own reply was asked for. */
  readonly wording: Wording | undefined;

  constructor(readonly command: Command) {
    this.flags = Object.fromEntries(Object.entries(command.opts()).map(([name, value]) => [snakeCase(name), value]));
    this.wantsJson = command.optsWithGlobals().json === true;
    this.canAsk = process.stdin.isTTY === true && process.stdout.isTTY === true && !this.wantsJson;
    this.wording = this.wantsJson ? undefined : COMMAND_WORDING;
  }

  async open(readOnly = false): Promise<{ project: Project; caller: Caller }> {
    const { command, wording } = this;
    const project = await Project.open(projectOptions(command));
    const isSame = !command.parent?.parent && SAME_FOR_ALL.includes(command.name());
    const confirm = isSame ? undefined : isPersonAtTerminal;
    const who: Caller = readOnly ? { via: 'cli' } : await localCaller(project, 'cli', confirm);
    if (!process.stderr.isTTY || this.wantsJson) return { project, caller: { ...who, wording } };
    const progress = (message: string) => process.stderr.write(errorColour.dim(`${oneLine(message)}…\n`));
    return { project, caller: { ...who, wording, progress } };
  }

  /** Runs an operation and prints its outcome. `render` makes the text for people; it must pass users' text through `plain`. */
  async run<T extends JsonObject>(operation: Giving<T>, args: object, render: Render<T>): Promise<T | undefined> {
    const { project, caller } = await this.open(operation.readOnly);
    // The first Ctrl-C ends running checks and lets the operation answer; the second ends the process.
    const stop = (): void => project.stopping.abort();
    if (!operation.readOnly) process.once('SIGINT', stop);
    const live = new LiveLines();
    const progress = this.wantsJson ? undefined : (message: string) => live.set('', message);
    const outcome = await perform(operation, args, () => project, { ...caller, progress });
    live.close();
    process.off('SIGINT', stop);
    this.print(outcome.json, () => (outcome.ok ? render(outcome.reply) : ''));
    if (!this.wantsJson) printWarnings(outcome.warnings);
    if (outcome.ok) return outcome.reply;
    if (!this.wantsJson) printRefusal(outcome.refusal);
    process.exitCode = 1;
    return undefined;
  }

  /** Runs an operation on the way to the command's own answer, so it prints nothing and throws its refusal. */
  async quietly<Input extends z.ZodObject, Output extends JsonObject>(
    operation: Operation<Input, Output>,
    args: z.input<Input>,
  ): Promise<Output & { warnings: string[] }> {
    const { project, caller } = await this.open(operation.readOnly);
    const outcome = await perform(operation, args, () => project, caller);
    if (outcome.ok) return { ...outcome.reply, warnings: outcome.warnings };
    throw outcome.refusal;
  }

  /** Prints the command's answer, as JSON or for people. */
  print<T>(reply: T, render: Render<T>): void {
    if (this.wantsJson) printJson(reply);
    else print(render(reply));
  }

  /** Reports what the command threw outside any operation. */
  fail(error: unknown): void {
    if (this.wantsJson) printJson(asRefusal(error));
    else printRefusal(asRefusal(error));
    process.exitCode = 1;
  }

  wrongUsage(message: string): never {
    return this.command.error(`error: ${message}`);
  }
}

function printRefusal(refusal: Refusal): void {
  const { code, message, hint } = refusal.worded(COMMAND_WORDING);
  const { red, bold, cyan } = errorColour;
  process.stderr.write(`${red(bold(code))} ${plain(message)}\n${cyan('hint:')} ${plain(hint)}\n`);
}
