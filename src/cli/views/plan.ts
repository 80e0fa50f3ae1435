import { addPhases } from '../../operations/plan/add-phases.js';
import { type Archived, archive } from '../../operations/plan/archive.js';
import { restore } from '../../operations/plan/restore.js';
import { type Revision, revisePlan } from '../../operations/plan/revise-plan.js';
import { updatePhase } from '../../operations/plan/update-phase.js';
import { validate } from '../../operations/plan/validate.js';
import { counted, some } from '../../plan/names.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';
import { colour, oneLine } from '../terminal.js';
import { phaseHeading } from './show.js';

type Flags = { priority?: string; verify?: string[]; covers?: string[] } & Record<string, unknown>;

/** `urgency=5,effort=2` as an object; a level or JSON goes on as it is. */
function priorityOf(typed: string | undefined): unknown {
  if (!typed || !/^\s*\w+\s*[=:]\s*\d+(\s*,\s*\w+\s*[=:]\s*\d+)*\s*$/.test(typed)) return typed;
  return Object.fromEntries([...typed.matchAll(/(\w+)\s*[=:]\s*(\d+)/g)].map(([, key, n]) => [key, Number(n)]));
}

function fieldsOf(flags: Flags): Record<string, unknown> {
  const [verify, covers] = [flags.verify, flags.covers].map((texts) => texts?.filter((text) => text.trim()));
  const given = { ...flags, priority: priorityOf(flags.priority), verify, covers };
  const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(given).map(([key, value]) => [snake(key), value]));
}

const named = (ids: readonly string[]): string => some(ids.map(oneLine), 20);

function partOf(word: string): { id?: string; name?: string } {
  const [, id, name] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  return { id: id?.trim(), name: name?.trim() || undefined };
}

function describeFreed(freed: readonly string[] = []): string {
  return freed.length > 0 ? `\nThat frees ${named(freed)}.` : '';
}

function describeRevision({
  action,
  phase_id,
  from = '',
  into = [],
  before,
  dependents = [],
  freed,
}: Revision): string {
  const id = colour.bold(oneLine(phase_id));
  const waiting = dependents.filter((other) => !freed?.includes(other));
  const note = (lead: string): string => (waiting.length > 0 ? `\n${lead}: ${named(waiting)}.` : '');
  switch (action) {
    case 'split':
      return `${colour.green('Split')} ${id} into ${named(into)}.${note('Waiting for all of them')}`;
    case 'rename':
      return `${colour.green('Renamed')} ${oneLine(from)} to ${id}.`;
    case 'move':
      return `${colour.green('Moved')} ${id} ${before ? `before ${oneLine(before)}` : 'to the end'}.`;
    case 'remove':
      return `${colour.green('Removed')} ${id}.${describeFreed(freed)}${note('No longer depending on it')}`;
  }
}

function describeArchived({ archived, kept, remaining, file, dry_run }: Archived): string {
  const what = `${counted(archived.length, 'phase')}${file ? ` to ${file}` : ''}: ${named(archived)}`;
  return [
    archived.length === 0
      ? 'There is no finished phase to archive.'
      : `${dry_run ? 'Would archive' : colour.green('Archived')} ${what}.\nThat leaves ${counted(remaining, 'phase')} in the plan.`,
    ...kept.map(({ phase, why }) => oneLine(`${phase} stays: ${why}.`)),
  ].join('\n');
}

export const ACTIONS = {
  add: (command, flags, id, name) =>
    runOperation(command, addPhases, { phases: [{ id, ...fieldsOf({ ...flags, name }) }] }, ({ total }) => {
      return `${colour.green('Added')} ${colour.bold(oneLine(id))}. The plan has ${counted(total, 'phase')}.`;
    }),
  update(command, flags, phase_id) {
    if (Object.keys(flags).every((key) => key === 'reason'))
      command.error('error: give something to change, such as --status or --name');
    const args = { phase_id, ...fieldsOf(flags) };
    return runOperation(
      command,
      updatePhase,
      args,
      ({ freed, ...phase }) => `${colour.green('Updated')} ${phaseHeading(phase)}${describeFreed(freed)}`,
    );
  },
  split: (command, flags, phase_id, ...parts) =>
    runOperation(
      command,
      revisePlan,
      { action: 'split', phase_id, into: parts.map(partOf), ...flags },
      describeRevision,
    ),
  rename: (command, flags, phase_id, to) =>
    runOperation(command, revisePlan, { action: 'rename', phase_id, to, ...flags }, describeRevision),
  move: (command, flags, phase_id) =>
    runOperation(command, revisePlan, { action: 'move', phase_id, ...flags }, describeRevision),
  remove: (command, flags, phase_id) =>
    runOperation(command, revisePlan, { action: 'remove', phase_id, ...flags }, describeRevision),
  archive: (command, { dryRun }) => runOperation(command, archive, { dry_run: dryRun }, describeArchived),
  validate: (command) =>
    runOperation(command, validate, {}, ({ files, phases }) => {
      return `${colour.green('✓')} ${files.join(', ')}: valid, ${counted(phases, 'phase')}`;
    }),
  restore: (command) =>
    runOperation(command, restore, {}, ({ restored }) =>
      restored.length > 0 ? `${colour.green('Restored')} ${restored.join(', ')}` : 'Nothing to restore.',
    ),
} satisfies Actions;
