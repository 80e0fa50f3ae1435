import { type Command, Option } from 'commander';
import { examples, wholeNumber } from './usage.js';

export function addLookCommands(program: Command): void {
  program
    .command('status')
    .description('Show the phases, what runs and the next step.')
    .option('--status <status>', 'list only phases with this status')
    .option('--limit <rows>', 'how many phases to list (default: 50)', wholeNumber(1))
    .addOption(new Option('--all', 'list every phase').conflicts('limit'))
    .option('--cursor <cursor>', 'go on from an earlier page')
    .option('-w, --watch', 'stay, and follow changes')
    .addHelpText('after', examples('status --watch', 'status --status failed --all'))
    .action(async (options, command: Command) => (await import('../views/status.js')).runStatus(command, options));
  program
    .command('show <id>')
    .description('Show one phase in full, with its attempts.')
    .addHelpText('after', examples('show api'))
    .action(async (id: string, _options, command: Command) => (await import('../views/show.js')).runShow(command, id));
  program
    .command('diff <id>')
    .summary("Show a phase's work as a patch.")
    .description('Show the work of a running, parked, failed or landed phase, or the plan for one that has not begun.')
    .addHelpText('after', examples('diff api'))
    .action(async (id: string, _options, command: Command) => (await import('../views/diff.js')).runDiff(command, id));
  program
    .command('graph')
    .description('Show dependencies, waves and the critical path.')
    .addOption(new Option('--format <format>', 'how to draw it').choices(['text', 'mermaid']).default('text'))
    .addOption(new Option('--mermaid', 'short for --format mermaid').implies({ format: 'mermaid' }))
    .addHelpText('after', examples('graph', 'graph --mermaid > plan.mmd'))
    .action(async ({ format }, command: Command) => (await import('../views/graph.js')).runGraph(command, format));
}
