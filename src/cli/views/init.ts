import type { Command } from 'commander';
import { type Initialised, init } from '../../workflow/setup/init.js';
import { indent, table } from '../columns.js';
import { runOperation } from '../run-operation.js';
import { colour, oneLine } from '../terminal.js';

const PURPOSES: Record<string, string> = {
  'SPEC.md': 'what to build, and the rules',
  'PLAN.md': 'the phases',
  'AGENTS.md': 'how agents work here, and the audit log',
};

function render({ root, files, verify, setup, shared_files, notes, next }: Initialised): string {
  const rows = files.map(({ path, action, detail }) => [
    { text: action, paint: action === 'kept' ? colour.dim : colour.green },
    path,
    { text: oneLine(detail ?? PURPOSES[path]), paint: colour.dim },
  ]);
  const rules = Object.entries({ verify, setup, shared_files })
    .filter(([, values]) => values.length > 0)
    .map(([key, values]) => [key, oneLine(values.join(', '))]);
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${colour.bold(title)}\n${indent(lines.join('\n'))}`] : [];
  return [
    ...section(`phaseline in ${oneLine(root)}`, table(rows)),
    ...section('Rules in SPEC.md', table(rules)),
    ...section(
      'Good to know',
      notes.map((note) => `- ${oneLine(note)}`),
    ),
    ...section(
      'Next',
      next.map((step) => `- ${oneLine(step)}`),
    ),
  ].join('\n\n');
}

export async function runInit(command: Command, clients: string[] | undefined): Promise<void> {
  await runOperation(command, init, { clients }, render);
}
