import { type Command, Option } from 'commander';
import type { ImportReport } from '../../workflow/exchange/import.js';
import { oneLine } from '../terminal.js';
import { examples } from './usage.js';

const SHOWN = 20;

function renderImport({ format, dry_run, phases, present, notes }: ImportReport): string {
  const shown = dry_run ? phases : phases.slice(0, SHOWN);
  const count = `${phases.length} ${phases.length === 1 ? 'phase' : 'phases'}`;
  const there = present > 0 ? ` ${present} in the plan already.` : '';
  return [
    ...shown.map(({ id, name, status }) => oneLine(`+ ${id}: ${name}${status === 'pending' ? '' : ` (${status})`}`)),
    ...(phases.length > shown.length ? [`  and ${phases.length - shown.length} more`] : []),
    ...notes.map((note) => `note: ${oneLine(note)}`),
    `${dry_run ? 'Would add' : 'Added'} ${count} from ${format}.${there}`,
  ].join('\n');
}

export function addExchangeCommands(program: Command): void {
  program
    .command('import <path>')
    .summary("Add another tool's plan to this one.")
    .description('Add phases from Task Master, Backlog.md, Spec Kit, a Markdown checklist or Oboe.')
    .option('--dry-run', 'show what would be added, and write nothing')
    .option('--parallel', 'mark the new phases parallel')
    .option('--tag <name>', 'the Task Master tag to read')
    .addHelpText('after', examples('import TODO.md --dry-run', 'import .github/obo_sessions'))
    .action(async (path: string, { dryRun, parallel, tag }, command: Command) => {
      const { runOperation } = await import('../run-operation.js');
      const { importPlan } = await import('../../workflow/exchange/import.js');
      await runOperation(command, importPlan, { path, dry_run: dryRun, parallel, tag }, renderImport);
    });
  program
    .command('export')
    .summary('Write the plan in another format.')
    .description("Write the plan as JSON, CSV or Mermaid, or its review sessions as Oboe's files.")
    .addOption(
      new Option('--format <format>', 'what to write').choices(['json', 'csv', 'mermaid', 'oboe']).default('json'),
    )
    .option('-s, --session <session>', 'for oboe: only this session')
    .option('-o, --out <path>', 'write to this file; for oboe, to this folder unless it ends in .json')
    .addHelpText(
      'after',
      examples('export --format csv --out plan.csv', 'export --format oboe --out .github/obo_sessions'),
    )
    .action(async (options: Record<string, string>, command: Command) => {
      const { runOperation } = await import('../run-operation.js');
      const { exportPlan } = await import('../../workflow/exchange/export.js');
      await runOperation(command, exportPlan, options, ({ text, files = [] }) =>
        // JSON escapes the other control characters itself, but not these.
        text === undefined
          ? files.map((file) => oneLine(`Wrote ${file}`)).join('\n')
          : text.replace(/[\u007f-\u009f]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`),
      );
    });
}
