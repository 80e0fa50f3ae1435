import { type Command, CommanderError, Help } from 'commander';
import { Refusal } from '../../model/refusal.js';
import { packageVersion } from '../../platform/own-package.js';
import { CliCommand } from './command.js';
import { plain, printJson } from './terminal/output.js';

type Subject = [names: string, load: () => Promise<{ addCommands(program: CliCommand): void }>];

/** The groups of `--help`. Each file is listed with the commands that it declares, so that a command loads no other. */
const GROUPS: Record<string, Subject[]> = {
  'Set up:': [
    ['init guard doctor', () => import('./commands/setup.js')],
    ['serve', () => import('./commands/serve.js')],
  ],
  'Look:': [
    ['status', () => import('./commands/status.js')],
    ['show diff graph', () => import('./commands/show.js')],
    ['ui', () => import('./commands/ui.js')],
  ],
  'Plan:': [
    ['add update split rename move remove archive validate restore', () => import('./commands/plan.js')],
    ['import export', () => import('./commands/import-export.js')],
  ],
  'Work:': [
    ['start commit complete fail', () => import('./commands/work.js')],
    ['run logs', () => import('./commands/run.js')],
    ['sync merge-driver', () => import('./commands/team.js')],
  ],
  'Decide:': [
    ['approve deny ask answer unlock', () => import('./commands/decide.js')],
    ['obo', () => import('./commands/obo.js')],
  ],
  'Look back:': [
    ['report audit', () => import('./commands/audit.js')],
    ['history', () => import('./commands/history.js')],
    ['checkpoint rewind revert', () => import('./commands/undo.js')],
  ],
};

/** Loads the file that declares a command, or all files for any other word. Gives the function that adds their commands. */
export async function loadCommands(word = ''): Promise<(program: CliCommand) => void> {
  const all = Object.entries(GROUPS).flatMap(([heading, subjects]) =>
    subjects.map(([names, load]) => ({ heading, names: names.split(' '), load })),
  );
  const named = all.filter(({ names }) => names.includes(word));
  const wanted = named.length > 0 ? named : all;
  const files = await Promise.all(wanted.map(async ({ heading, load }) => ({ heading, file: await load() })));
  return (program) => {
    for (const { heading, file } of files) file.addCommands(program.commandsGroup(heading));
    program.commandsGroup('Help:').helpCommand('help [command]', 'Show the options and examples of a command.');
  };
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
    .examples(
      'init --client claude',
      'add api "REST API" --parallel --file-scope src/api',
      'run -j 4 --agent claude',
      'status --watch',
    )
    .addHelpText(
      'after',
      '\nWith no command, phaseline shows the status. Exit codes: 0 done, 1 refused, 2 wrong usage.',
    )
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', ''),
    })
    .configureOutput({ outputError: (text, write) => write(plain(text)) })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
}

/** The first argument that is neither a global option nor its value. */
function firstWord(program: Command, args: readonly string[]): string | undefined {
  for (let at = 0; at < args.length; at++) {
    const [flag, value] = (args[at] as string).split('=');
    const option = program.options.find(({ long }) => long === flag);
    if (!option || flag === '--version') return args[at];
    if (option.required && value === undefined) at++;
  }
  return undefined;
}

/** Exit 0, 1 for a refusal, 2 for wrong usage. */
export async function runProgram(args: readonly string[]): Promise<void> {
  const program = createProgram();
  const word = firstWord(program, args);
  // Commander's own default command would swallow misspelt commands.
  const argv = word === undefined ? ['status', ...args] : args;
  try {
    if (word !== '--version') (await loadCommands(word ?? 'status'))(program);
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) return new (await import('./context.js')).CliContext(program).fail(error);
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    if (error.exitCode === 0 || !argv.includes('--json')) return;
    printJson(new Refusal('INVALID_ARGUMENT', error.message.replace(/^error: /, ''), 'Add --help for usage.'));
  }
}
