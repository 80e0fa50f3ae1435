import { Command, CommanderError, Help } from 'commander';
import type { ProjectOptions } from '../engine/project.js';
import { Refusal } from '../plan/refusal.js';
import { packageVersion } from '../system/package.js';
import { plain, printJson } from './terminal.js';

export interface GlobalOptions {
  root?: string;
  json?: boolean;
  history: boolean;
  historyDir?: string;
  debug?: boolean;
}

export function projectOptions(command: Command): ProjectOptions {
  const { root, history, historyDir, debug } = command.optsWithGlobals<GlobalOptions>();
  return { root, history: history && (historyDir ?? true), debug };
}

/** A command whose help can end in examples, as can that of its subcommands. */
export class CliCommand extends Command {
  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
  }

  examples(...lines: string[]): this {
    const shown = lines.map((line) => `\n  phaseline ${line}`).join('');
    return this.addHelpText('after', `\nExample${lines.length > 1 ? 's' : ''}:${shown}`);
  }
}

export function createProgram(): CliCommand {
  return new CliCommand('phaseline')
    .description("Turn a coding agent's work into planned, isolated, audited Git history.")
    .version(packageVersion())
    .option('--root <dir>', 'the project root (default: the nearest folder with a PLAN.md)')
    .option('--json', "print the same object as the tool's reply")
    .option('--no-history', 'keep no history of this run')
    .option('--history-dir <dir>', 'keep the history here')
    .option('--debug', 'record in the history why phases were chosen or refused')
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', ''),
    })
    .configureOutput({ outputError: (text, write) => write(plain(text)) })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
}

/** Whether the arguments are global options alone. A default command would swallow misspelt commands instead. */
export function namesNoCommand(program: Command, args: readonly string[]): boolean {
  for (let at = 0; at < args.length; at++) {
    const [flag, value] = (args[at] as string).split('=');
    const option = program.options.find(({ long }) => long === flag && long !== '--version');
    if (!option) return false;
    if (option.required && value === undefined) at++;
  }
  return true;
}

/** Exit 0, 1 for a refusal, 2 for wrong usage. */
export async function runProgram(program: Command, argv: readonly string[]): Promise<void> {
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) {
      (await import('./run-operation.js')).reportFailure(program, error);
      return;
    }
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    if (error.exitCode === 0 || !argv.includes('--json')) return;
    const refusal = new Refusal('INVALID_ARGUMENT', error.message.replace(/^error: /, ''), 'Add --help for usage.');
    printJson(refusal);
  }
}
