// run and logs: the live view of a run's events, what its agents did, and the summary that ends it.

import { constants } from 'node:os';
import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError } from 'commander';
import { followLogs, type LogItem } from '../../../features/runner/logs.js';
import type { JobEnding, RunEvent } from '../../../features/runner/run.js';
import type { Unfinished } from '../../../features/runner/run-plan.js';
import { type RunSummary, runPlan } from '../../../features/runner/run-plan.js';
import { AGENT_NAMES } from '../../../model/agent-programs.js';
import type { Usage } from '../../../model/audit/record.js';
import { dollars, tokensOf } from '../../../model/audit/record.js';
import { commandFor, counted, paragraphs, shortList } from '../../../model/names.js';
import { ACCEPT_HINT } from '../../../model/readiness.js';
import { queueProgress } from '../../../work/attempt/describe-phase.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { amount, list, wholeNumber } from '../flags.js';
import { LiveLines } from '../terminal/live.js';
import {
  bold,
  clip,
  colour,
  duration,
  indent,
  lines,
  oneLine,
  plain,
  print,
  printWarnings,
  section,
  TICK,
  table,
} from '../terminal/output.js';

export function addCommands({ add }: CliCommand): void {
  add('run', 'Work the plan with agents, unattended.')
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
    .choice(
      '--verdict <how>',
      'how a plain command that prints says that it is done: by a VERDICT line (the default), or by its exit code',
      ['line', 'exit'],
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
  add('logs <id>', 'Show what the agents of run did in a phase.')
    .option('-f, --follow', 'stay, until the phase is finished, blocked or locked')
    .option('--attempt <n>', 'an earlier attempt', wholeNumber(1))
    .option('--raw', "the agent's output as it came")
    .examples('logs api -f')
    .does(showLogs);
}

function budget(value: string): number {
  if (amount(value) > 0) return amount(value);
  throw new InvalidArgumentError('Give an amount above 0.');
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function endingLine(id: string, ending: JobEnding, time: string, log: string | undefined): string {
  switch (ending.kind) {
    case 'completed':
      return `${TICK} ${id} completed in ${time}`;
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
  const dateStyle = isSoon ? undefined : 'medium';
  const time = new Date(until).toLocaleString('en-GB', { timeStyle: 'medium', dateStyle });
  return `No agent can work just now. Waiting until ${time}`;
}

function waitingLine({ phases, queue }: RunEvent & { type: 'waiting' }): string | undefined {
  if (phases.length === 0) return undefined;
  const [checked] = queue?.checking?.phases ?? [];
  const place = queue && checked !== undefined && queueProgress(queue, checked);
  return `Waiting for ${shortList(phases)}, running elsewhere${place ? `. ${checked}: ${place}` : ''}`;
}

function showEvent(live: LiveLines, event: RunEvent): void {
  if (event.type === 'protection') print(colour.dim(oneLine([event.text, event.fix].filter(Boolean).join(' '))));
  if (event.type === 'doing') live.set(`phase ${event.phase_id}`, `${event.phase_id}: ${event.message}`);
  if (event.type === 'activity') live.detail(`phase ${event.phase_id}`, event.activity, costOrTokens(event.usage));
  if (event.type === 'waiting') live.set('waiting', waitingLine(event));
  if (event.type === 'back-off') live.set('back-off', event.until === undefined ? undefined : backOffLine(event.until));
  if (event.type === 'warning' || event.type === 'ended') live.erase();
  if (event.type === 'warning') printWarnings([event.message]);
  if (event.type === 'ended') {
    const took = [duration(event.milliseconds), costOrTokens(event.usage)].filter(Boolean).join(', ');
    live.set(`phase ${event.phase_id}`, undefined);
    print(endingLine(bold(event.phase_id), event.ending, took, event.log));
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
  const options = { ...flags, command: words, wording: caller.wording, onEvent };
  const summary = await runPlan(project, options).finally(() => live.close());
  cli.print(summary, renderSummary);
  process.exitCode = stopped?.code ?? (summary.ok ? 0 : 1);
}

const MOST_ERROR_LINES = 6;

const LOG_LINES: Record<Exclude<LogItem['is'], 'used' | 'heading'>, (text: string) => string> = {
  said: (text) => text.trimEnd(),
  did: (text) => `${colour.cyan('→')} ${clip(oneLine(text), 200)}`,
  failed: (text) => `${colour.red('✗')} ${text}`,
  stray: (text) => colour.dim(clip(text, 300)),
  raw: (text) => text || ' ',
  mishap(text) {
    const all = text.trim().split('\n');
    const shown = all.length > MOST_ERROR_LINES ? [all[0] ?? '', '…', ...all.slice(2 - MOST_ERROR_LINES)] : all;
    return colour.yellow(indent(shown.map((line) => clip(line, 200)).join('\n')));
  },
};

function renderLogItem(item: LogItem): string {
  if (item.is === 'used') return colour.dim(usageLine(item.usage));
  if (item.is === 'heading') return `\n${colour.dim(item.date)} ${bold(item.text)}`;
  return LOG_LINES[item.is](plain(item.text));
}

/** Prints what the agents did in a phase. With `--json`, each item is a line. */
async function showLogs(cli: CliContext, id: string): Promise<void> {
  const { follow, ...choice } = cli.flags;
  const { project, caller } = await cli.open(true);
  let isPipeOpen = true;
  process.stdout.once('error', () => {
    isPipeOpen = false;
  });
  const pause = follow ? () => sleep(250).then(() => isPipeOpen) : undefined;
  for await (const item of followLogs(project, caller, id, { ...choice, pause })) cli.print(item, renderLogItem);
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** The cost, or else the tokens; nothing when neither was reported. */
function costOrTokens(usage: Usage = {}): string {
  if (usage.cost_usd) return dollars(usage.cost_usd);
  return tokensOf(usage) > 0 ? `${COMPACT.format(tokensOf(usage))} tokens` : '';
}

function usageLine({ cost_usd, input_tokens = 0, output_tokens = 0 }: Usage): string {
  const tokens = `${COMPACT.format(input_tokens)} tokens in, ${COMPACT.format(output_tokens)} out`;
  return [cost_usd && dollars(cost_usd), input_tokens + output_tokens > 0 && tokens].filter(Boolean).join(', ');
}

const MOST_LEFTOVERS = 20;
const MOST_LANDED = 50;

/** The first and the last line of an error, which are its cause and usually its point. */
function gist(error: string): string {
  const [first = '', ...rest] = plain(error).trim().split('\n');
  return clip(oneLine(`${first} ${rest.at(-1) ?? ''}`), 200);
}

function leftover({ phase_id, code, message, hint, waiting, error }: Unfinished): string {
  return lines(
    `${bold(phase_id)} ${code === 'INVALID_TRANSITION' ? '' : `${colour.dim(code)} `}${oneLine(message)}`,
    waiting.length > 0 && `  Waiting on it: ${oneLine(shortList(waiting, 20))}`,
    indent(oneLine(hint)),
    error && `  Last error: ${gist(error)} (${oneLine(commandFor('logs', phase_id))})`,
  );
}

function leftovers(title: string, phases: readonly Unfinished[]): string {
  const more = phases.slice(MOST_LEFTOVERS).map(({ phase_id, code }) => `${phase_id} (${code})`);
  const also = more.length > 0 && `Also: ${oneLine(shortList(more, 100))}`;
  return section(title, phases.slice(0, MOST_LEFTOVERS).map(leftover), also);
}

function landed({ completed, usage_by_phase }: RunSummary): string {
  const usageOf = new Map(Object.entries(usage_by_phase));
  const rows = completed.slice(0, MOST_LANDED).map((id) => {
    const usage = usageOf.get(id);
    return [oneLine(id), usage?.seconds === undefined ? '' : duration(usage.seconds * 1000), costOrTokens(usage)];
  });
  return section('Landed', table(rows), completed.length > MOST_LANDED && `and ${completed.length - MOST_LANDED} more`);
}

function renderSummary(summary: RunSummary): string {
  const { completed, failed, parked, published, unfinished, remaining, interrupted, halted, seconds } = summary;
  const figures = [
    `${completed.length} completed`,
    failed.length > 0 && counted(failed.length, 'failed attempt'),
    parked.length > 0 && `${parked.length} parked`,
    remaining > 0 ? `${remaining} left` : 'nothing left',
  ];
  const title = `${interrupted || halted ? 'Stopped' : 'Finished'} after ${duration(seconds * 1000)}:`;
  const isLocked = ({ code }: Unfinished): boolean => code === 'PHASE_LOCKED';
  const waiting = [...summary.blocked, ...published];
  const isYours = ({ code, phase_id }: Unfinished): boolean =>
    code === 'REVIEW_REQUIRED' || code === 'APPROVAL_REQUIRED' || waiting.includes(phase_id);
  const heldUp = unfinished.filter((left) => !isYours(left) && !isLocked(left));
  const cost = usageLine(summary.usage);
  return `\n${paragraphs(
    `${colour.bold(title)} ${figures.filter(Boolean).join(', ')}.`,
    halted && `${colour.yellow(oneLine(halted.message))}\n${oneLine(halted.hint)}`,
    summary.unchecked && colour.yellow(oneLine(summary.unchecked)),
    landed(summary),
    leftovers('Waiting for you', unfinished.filter(isYours)),
    summary.held.length > 0 && section('Loosenings that wait for you', [...summary.held, ACCEPT_HINT].map(oneLine)),
    leftovers('Locked', unfinished.filter(isLocked)),
    leftovers('Held up', heldUp),
    parked.length > 0 && `The next run picks up ${oneLine(shortList(parked))}, with the work so far.`,
    cost && `${colour.bold('Cost:')} ${cost}, as the agents reported it.`,
  )}`;
}
