import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { perform } from '../../engine/perform.js';
import { getProjectState } from '../../operations/plan/get-project-state.js';
import type { Refusal } from '../../plan/refusal.js';
import { canRedraw } from '../live.js';
import { projectFor, wantsJson } from '../run-operation.js';
import { colour, oneLine, plain, print, printJson } from '../terminal.js';
import { COMMAND_WORDING } from '../wording.js';
import { renderState } from './status.js';

/** The alternate screen, with no cursor, and back. */
const ENTER = '\x1b[?1049h\x1b[?25l';
const LEAVE = '\x1b[?25h\x1b[?1049l';

function renderRefusal(refusal: Refusal): string {
  const { code, message, hint } = refusal.worded(COMMAND_WORDING);
  return `${colour.red(code)} ${plain(message)}\n${plain(hint)}`;
}

/** Repeats the status until Ctrl-C. A terminal is redrawn; a pipe gets the reply again whenever it changes. */
export async function watchState(command: Command, args: { status?: string }): Promise<void> {
  const { project, caller } = await projectFor(command, true);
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
      const outcome = await perform(getProjectState, args, () => project, watcher);
      // A plan that is broken may be mended in a moment; a wrong argument will not be.
      if (!outcome.ok && outcome.refusal.code === 'INVALID_ARGUMENT') throw outcome.refusal;
      const warnings = outcome.warnings.map((warning) => `${colour.yellow('warning:')} ${oneLine(warning)}`);
      // Warnings and the next step are prose, which may wrap.
      const height = screen ? (stdout.rows || 24) - 2 * warnings.length - 1 : undefined;
      const body = outcome.ok ? renderState(outcome.reply, args.status, height) : renderRefusal(outcome.refusal);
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
