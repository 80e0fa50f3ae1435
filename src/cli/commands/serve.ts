import { type Command, Option } from 'commander';
import type { ToolSet } from '../../workflow/tools.js';
import { projectOptions } from '../program.js';
import { examples } from './usage.js';

export function addServe(program: Command): void {
  const sets: ToolSet[] = ['all', 'core', 'oboe'];
  program
    .command('serve')
    .description('Serve the tools to an MCP client over stdio.')
    .addHelpText('after', examples('serve --tools core'))
    .addOption(
      new Option('--tools <set>', "all: with the obo_* tools; core: without; oboe: Oboe 0.3's names alone")
        .choices(sets)
        .default('all'),
    )
    .action(async ({ tools }: { tools: ToolSet }, command: Command) => {
      await (await import('../../mcp/serve.js')).serve(tools, projectOptions(command));
    });
}
