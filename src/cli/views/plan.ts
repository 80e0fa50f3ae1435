import type { Command } from 'commander';
import { addPhases } from '../../workflow/add-phases.js';
import { editPhase } from '../../workflow/edit-phase.js';
import { restore } from '../../workflow/restore.js';
import { validate } from '../../workflow/validate.js';
import { indent } from '../columns.js';
import { runOperation } from '../run-operation.js';
import { colour, counted, oneLine } from '../terminal.js';
import { fieldLines } from './show.js';
import { painted, statusCell } from './statuses.js';

type Flags = { priority?: string; verify?: string[] } & Record<string, unknown>;

/** `urgency=5,effort=2` as an object; a level or JSON goes on as it is. */
function priorityOf(typed: string | undefined): unknown {
  if (!typed || !/^\s*\w+\s*[=:]\s*\d+(\s*,\s*\w+\s*[=:]\s*\d+)*\s*$/.test(typed)) return typed;
  return Object.fromEntries([...typed.matchAll(/(\w+)\s*[=:]\s*(\d+)/g)].map(([, key, n]) => [key, Number(n)]));
}

function fieldsOf(flags: Flags): Record<string, unknown> {
  const given = { ...flags, priority: priorityOf(flags.priority), verify: flags.verify?.filter((line) => line.trim()) };
  const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(given).map(([key, value]) => [snake(key), value]));
}

export async function runAdd(command: Command, id: string, flags: Flags): Promise<void> {
  await runOperation(command, addPhases, { phases: [{ id, ...fieldsOf(flags) }] }, ({ total }) => {
    return `${colour.green('Added')} ${colour.bold(oneLine(id))}. The plan has ${counted(total, 'phase')}.`;
  });
}

export async function runUpdate(command: Command, phase_id: string, flags: Flags): Promise<void> {
  if (Object.keys(flags).every((key) => key === 'reason'))
    command.error('error: give something to change, such as --status or --name');
  await runOperation(command, editPhase, { phase_id, ...fieldsOf(flags) }, (phase) => {
    const title = `${colour.bold(oneLine(phase.id))}  ${oneLine(phase.name)}  ${painted(statusCell(phase.status, phase.locked))}`;
    return `${colour.green('Updated')} ${title}\n${indent(fieldLines(phase).join('\n'))}`;
  });
}

export async function runValidate(command: Command): Promise<void> {
  await runOperation(command, validate, {}, ({ files, phases }) => {
    return `${colour.green('✓')} ${files.join(', ')}: valid, ${counted(phases, 'phase')}`;
  });
}

export async function runRestore(command: Command): Promise<void> {
  await runOperation(command, restore, {}, ({ restored }) =>
    restored.length > 0 ? `${colour.green('Restored')} ${restored.join(', ')}` : 'Nothing to restore.',
  );
}
