import type { Reply } from '../../engine/operation.js';
import { exportPlan } from '../../operations/exchange/export.js';
import { importPlan } from '../../operations/exchange/import.js';
import { counted } from '../../plan/names.js';
import type { PhaseFields } from '../../plan/phase.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';
import { oneLine, withoutHighControls } from '../terminal.js';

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

export const ACTIONS = {
  import: (command, { dryRun, ...flags }, path) =>
    runOperation(command, importPlan, { path, dry_run: dryRun, ...flags }, renderImport),
  export: (command, flags) =>
    runOperation(command, exportPlan, flags, ({ text, files = [] }) =>
      text === undefined ? files.map((file) => oneLine(`Wrote ${file}`)).join('\n') : withoutHighControls(text),
    ),
} satisfies Actions;
