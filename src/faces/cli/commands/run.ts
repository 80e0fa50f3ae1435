// run, and the live view of its events.

import { constants } from 'node:os';
import { relative } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import type { JobEnding, RunEvent } from '../../../features/runner/run.js';
import { runPlan } from '../../../features/runner/run-plan.js';
import { AGENT_NAMES } from '../../../model/agent-programs.js';
import { some } from '../../../model/names.js';
import { queueProgress } from '../../../work/attempt/queue-status.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { amount, list, wholeNumber } from '../flags.js';
import { LiveLines } from '../terminal/live.js';
import { bold, colour, duration, oneLine, print, printWarnings } from '../terminal/output.js';
import { costOrTokens, gist, renderSummary } from '../views/run.js';

export function addCommands(program: CliCommand): void {
  program
    .add('run', 'Work the plan with agents, unattended.')
    .option('--executor <name>', "the name in the audit log (default: the agent's)")
    .usage('--agent <names> [options] [-- <arguments...>] | [options] -- <command...>')
    .argument('[command...]', "any agent's command line; with --agent, further arguments for the first agent")
    .description(
      'Have an agent work on each phase that can start, then verify and land it. What is wrong goes back to the agent; ' +
        'a question waits for you; a usage limit is waited out. Ctrl-C parks what is running. Exits 1 if work is left.',
    )
    .option('--agent <names>', `${AGENT_NAMES}, each perhaps with :MODEL; at a limit, the next takes over`, list)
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
    )
    .does(runAgents);
}

function budget(value: string): number {
  if (amount(value) > 0) return amount(value);
  throw new InvalidArgumentError('Give an amount above 0.');
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function endingLine(id: string, ending: JobEnding, time: string, log: string | undefined): string {
  switch (ending.kind) {
    case 'completed':
      return `${colour.green('✓')} ${id} completed in ${time}`;
    case 'failed': {
      const where = log ? colour.dim(`\n  log: ${oneLine(relative('.', log))}`) : '';
      return `${colour.red('✗')} ${id} failed${ending.locked ? ' and is locked' : ''}: ${gist(ending.error)}${where}`;
    }
    case 'awaiting review':
      return `${colour.yellow('?')} ${id} waits for a review`;
    case 'published':
      return `${colour.green('↑')} ${id} is pushed, and waits for its pull request`;
    case 'parked':
      return `${colour.yellow('»')} ${id} is parked${ending.why ? `: ${oneLine(ending.why)}` : ''}`;
    case 'question':
      return `${colour.yellow('?')} ${id} waits for you: ${gist(ending.question)}`;
    case 'fruitless':
    case 'base fails':
      return `${colour.yellow('»')} ${id} is parked, with no attempt spent: ${gist(ending.error)}`;
    case 'left':
      return `${colour.yellow('»')} ${id} is now ${oneLine(ending.status)}, and is left alone`;
    case 'stuck':
      return `${colour.red('!')} ${id} cannot go on: ${ending.refusal.code} ${gist(ending.refusal.message)}`;
    case 'overtaken':
      return '';
  }
}

function backOffLine(until: number): string {
  const isSoon = until - Date.now() < 20 * 3_600_000;
  const time = new Date(until).toLocaleString('en-GB', {
    timeStyle: 'medium',
    dateStyle: isSoon ? undefined : 'medium',
  });
  return `No agent can work just now. Waiting until ${time}`;
}

function waitingLine({ phases, queue }: RunEvent & { type: 'waiting' }): string | undefined {
  if (phases.length === 0) return undefined;
  const [checked] = queue?.checking?.phases ?? [];
  const place = queue && checked !== undefined && queueProgress(queue, checked);
  return `Waiting for ${some(phases)}, running elsewhere${place ? `. ${checked}: ${place}` : ''}`;
}

function showEvent(live: LiveLines, event: RunEvent): void {
  switch (event.type) {
    case 'protection':
      print(colour.dim(oneLine([event.text, event.fix].filter(Boolean).join(' '))));
      break;
    case 'doing':
      live.set(`phase ${event.phase_id}`, `${event.phase_id}: ${event.message}`);
      break;
    case 'activity':
      live.detail(`phase ${event.phase_id}`, event.activity, costOrTokens(event.usage));
      break;
    case 'waiting':
      live.set('waiting', waitingLine(event));
      break;
    case 'back-off':
      live.set('back-off', event.until === undefined ? undefined : backOffLine(event.until));
      break;
    case 'warning':
      live.erase();
      printWarnings([event.message]);
      break;
    case 'ended': {
      const took = [duration(event.milliseconds), costOrTokens(event.usage)].filter(Boolean).join(', ');
      live.erase();
      live.set(`phase ${event.phase_id}`, undefined);
      print(endingLine(bold(event.phase_id), event.ending, took, event.log));
    }
  }
}

async function runAgents(cli: CliContext, ...words: string[]): Promise<void> {
  const flags = cli.command.opts();
  if (words.length === 0 && !flags.agent?.length)
    cli.wrongUsage('name an agent, as in --agent claude, or give a command after --');
  const { project, caller } = await cli.open(true);
  const live = new LiveLines();
  let stopped: { code: number; at: number } | undefined;
  const stop = (signal: (typeof SIGNALS)[number]): void => {
    // npx passes on a Ctrl-C that we have had already, so only a later one means "now".
    if (stopped && Date.now() - stopped.at > 1000) process.exit(stopped.code);
    stopped ??= { code: 128 + constants.signals[signal], at: Date.now() };
    project.stopping.abort();
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  // Parking must go on when the terminal or the pipe has gone.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error').on('error', () => {});
  const onEvent = cli.wantsJson ? undefined : (event: RunEvent) => showEvent(live, event);
  const summary = await runPlan(project, { ...flags, command: words, wording: caller.wording, onEvent }).finally(() =>
    live.close(),
  );
  cli.print(summary, renderSummary);
  process.exitCode = stopped?.code ?? (summary.ok ? 0 : 1);
}
