import { Command, CommanderError } from 'commander';
import { Refusal } from '../plan/refusal.js';
import { packageVersion } from '../store/package.js';
import type { ProjectOptions } from '../workflow/project/project.js';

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

export function createProgram(): Command {
  return new Command('phaseline')
    .description("Turn a coding agent's work into planned, isolated, audited Git history.")
    .version(packageVersion())
    .option('--root <dir>', 'the project root (default: the nearest folder with a PLAN.md)')
    .option('--json', "print the same object as the tool's reply")
    .option('--no-history', 'keep no history of this run')
    .option('--history-dir <dir>', 'keep the history here')
    .option('--debug', 'record in the history why phases were chosen or refused')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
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
    process.stdout.write(`${JSON.stringify(refusal)}\n`);
  }
}
