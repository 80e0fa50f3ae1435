import { constants } from 'node:os';
import { relative } from 'node:path';
import type { Command, OptionValues } from 'commander';
import { placeIn } from '../../attempt/queue-view.js';
import { runPlan } from '../../operations/run/run-plan.js';
import { some } from '../../plan/names.js';
import type { Ending, RunEvent } from '../../runner/events.js';
import { LiveLines } from '../live.js';
import { printReply, printWarnings, projectFor, wantsJson } from '../run-operation.js';
import { colour, oneLine, print } from '../terminal.js';
import { duration } from '../time.js';
import { gist, renderSummary } from './run-summary.js';
import { spent } from './usage.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function endingLine(id: string, ending: Ending, time: string, log: string | undefined): string {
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

function restingLine(until: number): string {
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
  const place = queue && checked !== undefined && placeIn(queue, checked);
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
      live.detail(`phase ${event.phase_id}`, event.activity, spent(event.usage));
      break;
    case 'waiting':
      live.set('waiting', waitingLine(event));
      break;
    case 'resting':
      live.set('resting', event.until === undefined ? undefined : restingLine(event.until));
      break;
    case 'warning':
      live.erase();
      printWarnings([event.message]);
      break;
    case 'ended': {
      const took = [duration(event.milliseconds), spent(event.usage)].filter(Boolean).join(', ');
      live.erase();
      live.set(`phase ${event.phase_id}`, undefined);
      print(endingLine(colour.bold(oneLine(event.phase_id)), event.ending, took, event.log));
    }
  }
}

export async function runAgents(command: Command, words: string[], flags: OptionValues): Promise<void> {
  if (words.length === 0 && !flags.agent?.length)
    command.error('error: name an agent, as in --agent claude, or give a command after --', { exitCode: 2 });
  const { project, caller } = await projectFor(command, true);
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
  const onEvent = wantsJson(command) ? undefined : (event: RunEvent) => showEvent(live, event);
  const summary = await runPlan(project, { ...flags, command: words, wording: caller.wording, onEvent }).finally(() =>
    live.close(),
  );
  printReply(command, summary, renderSummary);
  process.exitCode = stopped?.code ?? (summary.ok ? 0 : 1);
}
