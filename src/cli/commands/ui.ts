import { type Command, InvalidArgumentError } from 'commander';
import { localCaller } from '../../engine/person.js';
import { Project } from '../../engine/project.js';
import { type CliCommand, projectOptions } from '../program.js';
import { printReply, printWarnings } from '../run-operation.js';
import { colour } from '../terminal.js';
import { isPersonAtTerminal } from '../who-is-there.js';

function readPort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Use a number from 0 to 65535.');
}

export function addUiCommands(program: CliCommand): void {
  program
    .command('ui')
    .description('Serve a live page with the board, the graph, diffs and approvals, to this machine only.')
    .option('--port <number>', 'the port to listen on; without it, or with 0, a free one', readPort)
    .examples('ui --port 4800')
    .action(async ({ port = 0 }: { port?: number }, command: Command) => {
      const { serveDashboard } = await import('../../web/server.js');
      const project = await Project.open(projectOptions(command));
      const caller = await localCaller(project, 'web', isPersonAtTerminal);
      const { close, ...address } = await serveDashboard(project, caller, port);
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, close);
      const caution = 'Whoever has this address can approve in your name. Ctrl-C stops it.';
      printReply(command, address, ({ url }) => `${colour.cyan(url)}\n${caution}`);
      if (caller.via === 'agent')
        printWarnings(["This is an agent's shell, so decisions on the page count as the agent's, and open no gate."]);
    });
}
