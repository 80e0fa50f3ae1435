import { Option } from 'commander';
import type { Reply } from '../../../core/operation.js';
import { exportPlan } from '../../../features/imports/export.js';
import { importPlan } from '../../../features/imports/import.js';
import { counted } from '../../../model/names.js';
import type { PhaseFields } from '../../../model/phase.js';
import type { CliCommand } from '../command.js';
import { oneLine, withoutHighControls } from '../terminal/output.js';

export function addCommands(program: CliCommand): void {
  program
    .add('import <path>', "Add another tool's plan to this one.")
    .description(
      'Add phases from a Markdown plan or checklist, Task Master, Backlog.md, Spec Kit, Kiro, GSD, superpowers, beads, Ralph or Oboe.',
    )
    .addOption(new Option('--by <what>', 'what a phase is in a Markdown file').choices(['heading', 'checkbox']))
    .option('--dry-run', 'show what would be added, and write nothing')
    .option('--parallel', 'mark the new phases parallel')
    .option('--tag <name>', 'the Task Master tag to read')
    .option('--encoding <name>', 'the encoding of files that are not Unicode, such as windows-1251')
    .examples('import TODO.md --dry-run', 'import docs/plan.md --by heading', 'import .github/obo_sessions')
    .does((cli, path) => cli.run(importPlan, { path, ...cli.flags }, renderImport));
  program
    .add('export', 'Write the plan in another format.')
    .description("Write the plan as JSON, CSV or Mermaid, or its review sessions as Oboe's files.")
    .addOption(
      new Option('--format <format>', 'what to write').choices(['json', 'csv', 'mermaid', 'oboe']).default('json'),
    )
    .option('-s, --session <session>', 'for oboe: only this session')
    .option('-o, --out <path>', 'write to this file; for oboe, to this folder unless it ends in .json')
    .examples('export --format csv --out plan.csv', 'export --format oboe --out .github/obo_sessions')
    .does((cli) =>
      cli.run(exportPlan, cli.flags, ({ text, files = [] }) =>
        text === undefined ? files.map((file) => oneLine(`Wrote ${file}`)).join('\n') : withoutHighControls(text),
      ),
    );
}

const SHOWN = 20;

export function phaseLines(phases: readonly PhaseFields[], notes: readonly string[], most = SHOWN): string[] {
  const shown = phases.slice(0, most);
  return [
    ...shown.map(({ id, name, status = 'pending' }) =>
      oneLine(`+ ${id}: ${name}${status === 'pending' ? '' : ` (${status})`}`),
    ),
    ...(phases.length > shown.length ? [`  and ${phases.length - shown.length} more`] : []),
    ...notes.map((note) => `note: ${oneLine(note)}`),
  ];
}

function renderImport({ format, dry_run, phases, present, notes }: Reply<typeof importPlan>): string {
  const there = present > 0 ? ` ${present} in the plan already.` : '';
  return [
    ...phaseLines(phases, notes, dry_run ? phases.length : SHOWN),
    `${dry_run ? 'Would add' : 'Added'} ${counted(phases.length, 'phase')} from ${format}.${there}`,
  ].join('\n');
}
