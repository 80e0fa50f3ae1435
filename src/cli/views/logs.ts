import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { followLogs, type LogItem } from '../../operations/run/agent-logs.js';
import { clip, indent } from '../columns.js';
import { projectFor, wantsJson } from '../run-operation.js';
import { colour, oneLine, plain, print, printJson } from '../terminal.js';
import { usageLine } from './usage.js';

const MOST_OF_A_MISHAP = 6;

function render(item: LogItem): string {
  switch (item.is) {
    case 'heading':
      return `\n${colour.dim(item.date)} ${colour.bold(oneLine(item.text))}`;
    case 'said':
      return plain(item.text).trimEnd();
    case 'did':
      return `${colour.cyan('→')} ${clip(oneLine(item.text), 200)}`;
    case 'mishap': {
      const lines = plain(item.text).trim().split('\n');
      const shown =
        lines.length > MOST_OF_A_MISHAP ? [lines[0] ?? '', '…', ...lines.slice(2 - MOST_OF_A_MISHAP)] : lines;
      return colour.yellow(indent(shown.map((line) => clip(line, 200)).join('\n')));
    }
    case 'failed':
      return `${colour.red('✗')} ${plain(item.text)}`;
    case 'used':
      return colour.dim(usageLine(item.usage));
    case 'stray':
      return colour.dim(clip(plain(item.text), 300));
    case 'raw':
      return plain(item.text) || ' ';
  }
}

/** Prints what the agents did in a phase. With `--json`, each item is a line. */
export async function showLogs(
  command: Command,
  id: string,
  { follow, ...choice }: { follow?: boolean; attempt?: number; raw?: boolean },
): Promise<void> {
  const { project, caller } = await projectFor(command, true);
  let isHeard = true;
  process.stdout.once('error', () => {
    isHeard = false;
  });
  const pause = follow ? () => sleep(250).then(() => isHeard) : undefined;
  for await (const item of followLogs(project, caller, id, { ...choice, pause })) {
    if (wantsJson(command)) printJson(item);
    else print(render(item));
  }
}
