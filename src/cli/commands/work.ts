import { InvalidArgumentError, Option } from 'commander';
import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';
import { list, wholeNumber } from '../usage.js';

const ALLOW = ['--allow <paths...>', 'accept files that were refused as unsafe', list] as const;

/** `--executor`, also under the name that the tools give it. */
function withExecutor(command: CliCommand, description = 'who does the work, for the audit log'): CliCommand {
  return command
    .option('--executor <name>', description)
    .addOption(new Option('--executor-name <name>').hideHelp())
    .on('option:executor-name', (name: string) => command.setOptionValue('executor', name));
}

function amount(value: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(value)) return Number(value.replace('$', ''));
  throw new InvalidArgumentError('Give a number, such as 2.5.');
}

function budget(value: string): number {
  if (amount(value) > 0) return amount(value);
  throw new InvalidArgumentError('Give an amount above 0.');
}

function withUsage(command: CliCommand): CliCommand {
  return command
    .option('--seconds <n>', 'how long the work took, for the audit log', amount)
    .option('--model <name>', 'the model that did it')
    .option('--input-tokens <n>', 'the tokens that it read', amount)
    .option('--output-tokens <n>', 'the tokens that it wrote', amount)
    .option('--cost-usd <amount>', 'what it cost', amount);
}

export function addWorkCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/work.js'));
  withExecutor(add('start [id]', 'Begin a phase on its own branch.'))
    .description('Begin a phase on its own branch; without an id, the best available one.')
    .option('--resume', 're-enter or take over a running phase')
    .examples('start', 'start api --resume');
  add('commit <id>', "Commit everything in a phase's workspace.")
    .requiredOption('-m, --message <text>', 'the commit message')
    .option(...ALLOW)
    .examples('commit api -m "Add the order routes"');
  const complete = withExecutor(add('complete <id>', 'Verify a phase and merge it into the base.'))
    .requiredOption('-s, --summary <text>', 'what was done')
    .option('--problems <text>', 'what went wrong or is left open')
    .option(...ALLOW)
    .examples('complete api -s "Orders can be listed and placed"');
  const fail = add('fail <id>', 'Give up an attempt, saving its work to a ref.');
  withExecutor(fail, 'who gives it up, if not whoever started it')
    .description('Give up the running attempt. Its work is saved to a ref, then discarded.')
    .requiredOption('-e, --error <text>', 'what went wrong; the next attempt reads it')
    .examples('fail api -e "The schema has no orders table"');
  for (const command of [complete, fail]) withUsage(command);
  const run = add('run', 'Work the plan with agents, unattended.');
  withExecutor(run, "the name in the audit log (default: the agent's)")
    .usage('--agent <names> [options] [-- <arguments...>] | [options] -- <command...>')
    .argument('[command...]', "any agent's command line; with --agent, further arguments for the first agent")
    .description(
      'Have an agent work on each phase that can start, then verify and land it. What is wrong goes back to the agent; ' +
        'a question waits for you; a usage limit is waited out. Ctrl-C parks what is running. Exits 1 if work is left.',
    )
    .option(
      '--agent <names>',
      'claude, codex, gemini or opencode, each perhaps with :MODEL; at a limit, the next takes over',
      list,
    )
    .option('--model <name>', 'the model of the first agent')
    .option('--reviewer <agent>', 'a second agent, which reads each diff and approves or asks for changes')
    .option('-j, --jobs <n>', 'how many phases at once', wholeNumber(1), 1)
    .option(
      '--repairs <n>',
      'how often work goes back before its attempt fails (default: 2 with --agent, else 0)',
      wholeNumber(0),
    )
    .addOption(
      new Option(
        '--verdict <how>',
        'how a plain command that prints says that it is done: by a VERDICT line (the default), or by its exit code',
      ).choices(['line', 'exit']),
    )
    .option('--budget <usd>', 'stop once the agents have reported this cost', budget)
    .option('--max-tokens <n>', 'stop once they have reported this many tokens', wholeNumber(1))
    .option(
      '--idle <seconds>',
      'end an agent that is silent this long; 0 for never (default: 1800 with --agent, else 0)',
      wholeNumber(0),
    )
    .option('--timeout <seconds>', 'fail an attempt whose agent takes longer', wholeNumber(1))
    .option('--wait <seconds>', "stop waiting for someone else's phase once it is idle this long", wholeNumber(0), 60)
    .examples(
      'run -j 4 --agent claude --budget 20',
      'run --agent claude,codex --reviewer gemini',
      `run --agent claude -- --allowedTools 'Bash(npm install *)'`,
      'run --timeout 1800 -- ./agent.sh',
    );
  add('logs <id>', 'Show what the agents of run did in a phase.')
    .option('-f, --follow', 'stay, until the phase is finished, blocked or locked')
    .option('--attempt <n>', 'an earlier attempt', wholeNumber(1))
    .option('--raw', "the agent's output as it came")
    .examples('logs api -f');
}
