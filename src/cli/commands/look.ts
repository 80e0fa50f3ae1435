import { Option } from 'commander';
import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';
import { wholeNumber } from '../usage.js';

export function addLookCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/look.js'));
  add('status', 'Show the phases, what runs and the next step.')
    .option('--status <status>', 'list only phases with this status')
    .option('--limit <rows>', 'how many phases to list (default: 50)', wholeNumber(1))
    .addOption(new Option('--all', 'list every phase').conflicts('limit'))
    .option('--cursor <cursor>', 'go on from an earlier page')
    .option('-w, --watch', 'stay, and follow changes')
    .examples('status --watch', 'status --status failed --all');
  add('show <id>', 'Show one phase in full, with its attempts.').examples('show api');
  add('diff <id>', "Show a phase's work as a patch.")
    .description('Show the work of a running, parked, failed or landed phase, or the plan for one that has not begun.')
    .examples('diff api');
  add('graph', 'Show dependencies, waves and the critical path.')
    .addOption(new Option('--format <format>', 'how to draw it').choices(['text', 'mermaid']).default('text'))
    .addOption(new Option('--mermaid', 'short for --format mermaid').implies({ format: 'mermaid' }))
    .examples('graph', 'graph --mermaid > plan.mmd');
}
