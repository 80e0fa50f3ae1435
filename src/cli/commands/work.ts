import { type Command, Option } from 'commander';
import { examples, list, wholeNumber } from './usage.js';

const views = (): Promise<typeof import('../views/work.js')> => import('../views/work.js');

const ALLOW = ['--allow <paths...>', 'accept files that were refused as unsafe', list] as const;

/** `--executor`, also under the name that the tools give it. */
function withExecutor(command: Command, description = 'who does the work, for the audit log'): Command {
  return command
    .option('--executor <name>', description)
    .addOption(new Option('--executor-name <name>').hideHelp())
    .on('option:executor-name', (name: string) => command.setOptionValue('executor', name));
}

export function addWorkCommands(program: Command): void {
  withExecutor(program.command('start [id]'))
    .summary('Begin a phase on its own branch.')
    .description('Begin a phase on its own branch; without an id, the best available one.')
    .option('--resume', 're-enter or take over a running phase')
    .addHelpText('after', examples('start', 'start api --resume'))
    .action(async (id: string | undefined, flags, command: Command) => (await views()).runStart(command, id, flags));
  program
    .command('commit <id>')
    .description("Commit everything in a phase's workspace.")
    .requiredOption('-m, --message <text>', 'the commit message')
    .option(...ALLOW)
    .addHelpText('after', examples('commit api -m "Add the order routes"'))
    .action(async (id: string, flags, command: Command) => (await views()).runCommit(command, id, flags));
  withExecutor(program.command('complete <id>'))
    .description('Verify a phase and merge it into the base.')
    .requiredOption('-s, --summary <text>', 'what was done')
    .option('--problems <text>', 'what went wrong or is left open')
    .option(...ALLOW)
    .addHelpText('after', examples('complete api -s "Orders can be listed and placed"'))
    .action(async (id: string, flags, command: Command) => (await views()).runComplete(command, id, flags));
  withExecutor(program.command('fail <id>'), 'who gives it up, if not whoever started it')
    .summary('Give up an attempt, saving its work to a ref.')
    .description('Give up the running attempt. Its work is saved to a ref, then discarded.')
    .requiredOption('-e, --error <text>', 'what went wrong; the next attempt reads it')
    .addHelpText('after', examples('fail api -e "The schema has no orders table"'))
    .action(async (id: string, flags, command: Command) => (await views()).runFail(command, id, flags));
  withExecutor(program.command('run'), "the agent's name in the audit log (default: the command's)")
    .usage('[options] -- <command...>')
    .argument('<command...>', "the agent's command line")
    .summary("Work the plan with any agent's command line.")
    .description(
      'Run the command in the workspace of each phase that can start, with its brief on stdin. On exit 0 the phase is ' +
        'verified and landed; otherwise it is failed and retried. Ctrl-C parks what is running. Exits 1 if work is left.',
    )
    .option('-j, --jobs <n>', 'how many phases at once', wholeNumber(1), 1)
    .option('--timeout <seconds>', 'fail an attempt whose agent takes longer', wholeNumber(1))
    .option('--wait <seconds>', "stop waiting for someone else's phase once it is idle this long", wholeNumber(0), 60)
    .addHelpText(
      'after',
      examples('run -j 4 -- claude -p --permission-mode acceptEdits', 'run --timeout 1800 -- ./agent.sh'),
    )
    .action(async (words: string[], flags, command: Command) =>
      (await import('../views/run.js')).runAgents(command, words, flags),
    );
}
