import { Option } from 'commander';
import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';

export function addExchangeCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/exchange.js'));
  add('import <path>', "Add another tool's plan to this one.")
    .description(
      'Add phases from a Markdown plan or checklist, Task Master, Backlog.md, Spec Kit, Kiro, GSD, superpowers, beads, Ralph or Oboe.',
    )
    .addOption(new Option('--by <what>', 'what a phase is in a Markdown file').choices(['heading', 'checkbox']))
    .option('--dry-run', 'show what would be added, and write nothing')
    .option('--parallel', 'mark the new phases parallel')
    .option('--tag <name>', 'the Task Master tag to read')
    .option('--encoding <name>', 'the encoding of files that are not Unicode, such as windows-1251')
    .examples('import TODO.md --dry-run', 'import docs/plan.md --by heading', 'import .github/obo_sessions');
  add('export', 'Write the plan in another format.')
    .description("Write the plan as JSON, CSV or Mermaid, or its review sessions as Oboe's files.")
    .addOption(
      new Option('--format <format>', 'what to write').choices(['json', 'csv', 'mermaid', 'oboe']).default('json'),
    )
    .option('-s, --session <session>', 'for oboe: only this session')
    .option('-o, --out <path>', 'write to this file; for oboe, to this folder unless it ends in .json')
    .examples('export --format csv --out plan.csv', 'export --format oboe --out .github/obo_sessions');
}
