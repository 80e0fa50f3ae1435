import { Option } from 'commander';
import type { ToolSet } from '../../tools.js';
import type { CliCommand } from '../command.js';
import { projectOptions } from '../flags.js';

export function addCommands(program: CliCommand): void {
  const sets: ToolSet[] = ['all', 'core', 'oboe'];
  program
    .add('serve', 'Serve the tools to an MCP client over stdio.')
    .examples('serve --tools core')
    .addOption(
      new Option('--tools <set>', "all: with archive and the obo_* tools; core: without; oboe: Oboe 0.3's names alone")
        .choices(sets)
        .default('all'),
    )
    .action(async ({ tools }, command) => (await import('../../mcp/serve.js')).serve(tools, projectOptions(command)));
}
