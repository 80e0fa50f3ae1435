import type { ToolSet } from '../../tools.js';
import type { CliCommand } from '../command.js';
import { projectOptions } from '../flags.js';

export function addCommands({ add }: CliCommand): void {
  const about = "all: with archive and the obo_* tools; core: without; oboe: Oboe 0.3's names alone";
  const sets: ToolSet[] = ['all', 'core', 'oboe'];
  add('serve', 'Serve the tools to an MCP client over stdio.')
    .examples('serve --tools core')
    .choice('--tools <set>', about, sets, 'all')
    .action(async ({ tools }, command) => (await import('../../mcp/serve.js')).serve(tools, projectOptions(command)));
}
