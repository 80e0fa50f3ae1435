import { setTimeout as sleep } from 'node:timers/promises';
import { followLogs, type LogItem } from '../../../features/runner/logs/show-log.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { wholeNumber } from '../flags.js';
import { bold, clip, colour, indent, oneLine, plain } from '../terminal/output.js';
import { usageLine } from '../views/run.js';

export function addCommands(program: CliCommand): void {
  program
    .add('logs <id>', 'Show what the agents of run did in a phase.')
    .option('-f, --follow', 'stay, until the phase is finished, blocked or locked')
    .option('--attempt <n>', 'an earlier attempt', wholeNumber(1))
    .option('--raw', "the agent's output as it came")
    .examples('logs api -f')
    .does(showLogs);
}

const MOST_ERROR_LINES = 6;

function render(item: LogItem): string {
  switch (item.is) {
    case 'heading':
      return `\n${colour.dim(item.date)} ${bold(item.text)}`;
    case 'said':
      return plain(item.text).trimEnd();
    case 'did':
      return `${colour.cyan('→')} ${clip(oneLine(item.text), 200)}`;
    case 'mishap': {
      const lines = plain(item.text).trim().split('\n');
      const shown =
        lines.length > MOST_ERROR_LINES ? [lines[0] ?? '', '…', ...lines.slice(2 - MOST_ERROR_LINES)] : lines;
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
async function showLogs(cli: CliContext, id: string): Promise<void> {
  const { follow, ...choice } = cli.flags;
  const { project, caller } = await cli.open(true);
  let isPipeOpen = true;
  process.stdout.once('error', () => {
    isPipeOpen = false;
  });
  const pause = follow ? () => sleep(250).then(() => isPipeOpen) : undefined;
  for await (const item of followLogs(project, caller, id, { ...choice, pause })) cli.print(item, render);
}
