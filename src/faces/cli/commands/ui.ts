import { InvalidArgumentError } from 'commander';
import { localCaller } from '../../../core/local-caller.js';
import { Project } from '../../../core/project.js';
import { serveDashboard } from '../../web/server.js';
import type { CliCommand } from '../command.js';
import { projectOptions } from '../flags.js';
import { isPersonAtTerminal } from '../terminal/input.js';
import { colour, printWarnings } from '../terminal/output.js';

function readPort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Use a number from 0 to 65535.');
}

export function addCommands({ add }: CliCommand): void {
  add('ui', 'Serve a live page with the board, the graph, diffs and approvals, to this machine only.')
    .option('--port <number>', 'the port to listen on; without it, or with 0, a free one', readPort)
    .examples('ui --port 4800')
    .does(async (cli) => {
      const project = await Project.open(projectOptions(cli.command));
      const caller = await localCaller(project, 'web', isPersonAtTerminal);
      const { close, ...address } = await serveDashboard(project, caller, cli.flags.port ?? 0);
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, close);
      const caution = 'Whoever has this address can approve in your name. Ctrl-C stops it.';
      cli.print(address, ({ url }) => `${colour.cyan(url)}\n${caution}`);
      if (caller.via === 'agent')
        printWarnings(["This is an agent's shell, so decisions on the page count as the agent's, and open no gate."]);
    });
}
