import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { z } from 'zod';
import type { JsonObject } from '../plan/json.js';
import type { Operation } from '../workflow/call/operation.js';
import { perform } from '../workflow/call/perform.js';
import { canRedraw } from './live.js';
import { advice, openProject, wantsJson } from './run-operation.js';
import { colour, oneLine, plain, print, printJson } from './terminal.js';

/** The alternate screen, with no cursor, and back. */
const ENTER = '\x1b[?1049h\x1b[?25l';
const LEAVE = '\x1b[?25h\x1b[?1049l';

/** Repeats a read until Ctrl-C. A terminal is redrawn; a pipe gets the reply again whenever it changes. */
export async function watch<Input extends z.ZodObject, Output extends JsonObject>(
  command: Command,
  operation: Operation<Input, Output>,
  args: Record<string, unknown>,
  render: (reply: Output, height?: number) => string,
): Promise<void> {
  const { project, caller } = await openProject(command, true);
  // A caller with patience is one that stays, for whom a team's remote is looked at in the background.
  const watcher = { ...caller, patience: 45_000 };
  const { stdout } = process;
  const screen = canRedraw(stdout) && !wantsJson(command);
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  stdout.once('error', () => stop.abort());
  let last = '';
  if (screen) stdout.write(ENTER);
  try {
    while (!stop.signal.aborted) {
      const outcome = await perform(operation, args, () => project, watcher);
      // A plan that is broken may be mended in a moment; a wrong argument will not be.
      if (!outcome.ok && outcome.refusal.code === 'INVALID_ARGUMENT') throw outcome.refusal;
      const warnings = outcome.warnings.map((warning) => `${colour.yellow('warning:')} ${oneLine(advice(warning))}`);
      // Warnings and the next step are prose, which may wrap.
      const height = screen ? (stdout.rows || 24) - 2 * warnings.length - 1 : undefined;
      const body = outcome.ok
        ? render(outcome.reply, height)
        : `${colour.red(outcome.refusal.code)} ${plain(outcome.refusal.message)}\n${advice(outcome.refusal.hint)}`;
      const text = [body, ...warnings].join('\n');
      const current = screen ? `${stdout.columns} ${text}` : JSON.stringify(outcome.json);
      if (current !== last) {
        if (screen) stdout.write(`\x1b[H${text.replaceAll('\n', '\x1b[K\n')}\x1b[J`);
        else if (wantsJson(command)) printJson(outcome.json);
        else print(`${text}\n\n`);
      }
      last = current;
      await sleep(500, undefined, { signal: stop.signal }).catch(() => {});
    }
  } finally {
    if (screen) stdout.write(LEAVE);
  }
}
