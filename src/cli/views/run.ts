import { constants } from 'node:os';
import { relative } from 'node:path';
import type { Command } from 'commander';
import { some } from '../../plan/names.js';
import type { Ending, RunEvent } from '../../workflow/run/events.js';
import { type RunOptions, type RunSummary, runPlan } from '../../workflow/run/run-plan.js';
import { clip } from '../columns.js';
import { LiveLines } from '../live.js';
import { advice, openProject, printWarnings, wantsJson } from '../run-operation.js';
import { colour, counted, oneLine, plain, print, printJson } from '../terminal.js';
import { duration } from '../time.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const MOST_LEFTOVERS = 20;

/** The first and the last line of an error, which are its cause and usually its point. */
function gist(error: string): string {
  const [first = '', ...rest] = plain(error).trim().split('\n');
  return clip(oneLine(`${first.replace(' The end of its output:', '')} ${rest.at(-1) ?? ''}`), 200);
}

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
      return `${colour.yellow('»')} ${id} is parked`;
    case 'left':
      return `${colour.yellow('»')} ${id} is now ${oneLine(ending.status)}, and is left alone`;
    case 'stuck':
      return `${colour.red('!')} ${id} cannot go on: ${ending.refusal.code} ${gist(ending.refusal.message)}`;
    case 'overtaken':
      return '';
  }
}

function showEvent(live: LiveLines, event: RunEvent): void {
  if (event.type === 'doing') live.set(`phase ${event.phase_id}`, `${event.phase_id}: ${event.message}`);
  else if (event.type === 'waiting') {
    if (event.phases.length > 0) live.set('waiting', `Waiting for ${some(event.phases)}, running elsewhere`);
    else live.remove('waiting');
  } else {
    live.erase();
    if (event.type === 'warning') printWarnings([event.message]);
    else {
      live.remove(`phase ${event.phase_id}`);
      print(endingLine(colour.bold(oneLine(event.phase_id)), event.ending, duration(event.milliseconds), event.log));
    }
  }
}

function renderSummary({ completed, failed, parked, unfinished, remaining, interrupted, seconds }: RunSummary): string {
  const figures = [
    `${completed.length} completed`,
    failed.length > 0 && counted(failed.length, 'failed attempt'),
    parked.length > 0 && `${parked.length} parked`,
    remaining > 0 ? `${remaining} left` : 'nothing left',
  ];
  const title = `${interrupted ? 'Stopped' : 'Finished'} after ${duration(seconds * 1000)}:`;
  const lines = ['', `${colour.bold(title)} ${figures.filter(Boolean).join(', ')}.`];
  for (const { phase_id, code, message, hint, waiting } of unfinished.slice(0, MOST_LEFTOVERS)) {
    lines.push('', `${colour.bold(oneLine(phase_id))} ${colour.dim(code)} ${oneLine(advice(message))}`);
    if (waiting.length > 0) lines.push(`  Waiting on it: ${oneLine(some(waiting, 20))}`);
    lines.push(`  ${oneLine(advice(hint))}`);
  }
  const more = unfinished.slice(MOST_LEFTOVERS).map(({ phase_id, code }) => `${phase_id} (${code})`);
  if (more.length > 0) lines.push('', `Also: ${oneLine(some(more, 100))}`);
  if (parked.length > 0) lines.push('', `The next run picks up ${oneLine(some(parked))}, with the work so far.`);
  return lines.join('\n');
}

export async function runAgents(command: Command, words: string[], flags: Omit<RunOptions, 'command'>): Promise<void> {
  const { project } = await openProject(command, true);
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
  const summary = await runPlan(project, { ...flags, command: words, onEvent }).finally(() => live.close());
  if (wantsJson(command)) printJson(summary);
  else print(renderSummary(summary));
  process.exitCode = stopped?.code ?? (summary.ok ? 0 : 1);
}
