import type { Reply } from '../../../core/operation.js';
import { exportPlan } from '../../../features/imports/export.js';
import { importPlan } from '../../../features/imports/import.js';
import { counted } from '../../../model/names.js';
import type { PhaseFields } from '../../../model/phase.js';
import type { CliCommand } from '../command.js';
import { lines, oneLine, withoutHighControls } from '../terminal/output.js';

export function addCommands({ add }: CliCommand): void {
  add('import <path>', "Add another tool's plan to this one.")
    .description(
      'Add phases from a Markdown plan or checklist, Task Master, Backlog.md, Spec Kit, Kiro, GSD, superpowers, beads, Ralph or Oboe.',
    )
    .choice('--by <what>', 'what a phase is in a Markdown file', ['heading', 'checkbox'])
    .option('--dry-run', 'show what would be added, and write nothing')
    .option('--parallel', 'mark the new phases parallel')
    .option('--tag <name>', 'the Task Master tag to read')
    .option('--encoding <name>', 'the encoding of files that are not Unicode, such as windows-1251')
    .examples('import TODO.md --dry-run', 'import docs/plan.md --by heading', 'import .github/obo_sessions')
    .does((cli, path) => cli.run(importPlan, { path, ...cli.flags }, renderImport));
  add('export', 'Write the plan in another format.')
    .description("Write the plan as JSON, CSV or Mermaid, or its review sessions as Oboe's files.")
    .choice('--format <format>', 'what to write', ['json', 'csv', 'mermaid', 'oboe'], 'json')
    .option('-s, --session <session>', 'for oboe: only this session')
    .option('-o, --out <path>', 'write to this file; for oboe, to this folder unless it ends in .json')
    .examples('export --format csv --out plan.csv', 'export --format oboe --out .github/obo_sessions')
    .does((cli) => cli.run(exportPlan, cli.flags, renderExport));
}

function renderExport({ text, files = [] }: Reply<typeof exportPlan>): string {
  return text === undefined ? lines(files.map((file) => oneLine(`Wrote ${file}`))) : withoutHighControls(text);
}

export function phaseLines(phases: readonly PhaseFields[], notes: readonly string[], most = 20): string {
  const describe = ({ id, name, status = 'pending' }: PhaseFields): string =>
    oneLine(`+ ${id}: ${name}${status === 'pending' ? '' : ` (${status})`}`);
  const more = phases.length > most && `  and ${phases.length - most} more`;
  return lines(phases.slice(0, most).map(describe), more, ...notes.map((note) => `note: ${oneLine(note)}`));
}

function renderImport({ format, dry_run, phases, present, notes }: Reply<typeof importPlan>): string {
  const there = present > 0 ? ` ${present} in the plan already.` : '';
  const total = `${dry_run ? 'Would add' : 'Added'} ${counted(phases.length, 'phase')} from ${format}.${there}`;
  return lines(phaseLines(phases, notes, dry_run ? phases.length : undefined), total);
}
