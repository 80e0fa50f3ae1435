import { LIMITS } from '../../plan/limits.js';
import { paragraphs } from '../../plan/names.js';
import type { PhaseFields } from '../../plan/phase.js';
import { leavesProject } from '../../plan/validate-path.js';
import type { ImportDraft, ImportedTask } from './draft.js';
import { dependenciesOf } from './links.js';
import type { ImportNotes } from './notes.js';
import { abridged, wordsOf } from './wording.js';

const NAME_LENGTH = 160;

export function abridgedName(name: string): string {
  return abridged(name, NAME_LENGTH);
}

function priorityOf({ id, priority }: ImportedTask, notes: ImportNotes): string | undefined {
  if (!priority) return undefined;
  const word = wordsOf(priority).join('');
  if (['high', 'medium', 'low'].includes(word)) return word;
  const nearest = /^(critical|urgent|highest|blocker)$/.test(word) ? 'high' : /^(lowest|minor)$/.test(word) && 'low';
  notes.add(nearest ? `Priorities became ${nearest}` : 'Unknown priorities were dropped', `${id} ("${priority}")`);
  return nearest || undefined;
}

function scopeOf({ id, scope = [] }: ImportedTask, notes: ImportNotes): string[] {
  const paths = scope.map((path) => path.replaceAll('\\', '/').replace(/^(\.\/)+/, ''));
  return [...new Set(paths)].filter((path) => {
    const leaves = leavesProject(path);
    if (leaves) notes.add('Paths outside the project were left out of file_scope', `${path} of ${id}`);
    return path !== '' && !leaves;
  });
}

function descriptionOf({ id, name, description = '' }: ImportedTask, notes: ImportNotes): string {
  const text = paragraphs(name.length > NAME_LENGTH ? name : '', description);
  if (Buffer.byteLength(text) <= LIMITS.textBytes) return text;
  notes.add('Descriptions over 1 MB were cut', id);
  return `${Buffer.from(text).toString('utf8', 0, LIMITS.textBytes - 8)}…`;
}

/** The draft as a valid plan, without defaults. These are the only keys that an import can write. */
export function phasesOf(draft: ImportDraft, allParallel: boolean): PhaseFields[] {
  const { tasks, notes } = draft;
  const dependencies = dependenciesOf(draft);
  return [...tasks.values()].map((task) => {
    const parentStatus = tasks.get(task.parent ?? '')?.status ?? 'pending';
    if (task.status === 'pending' && !task.optional && parentStatus !== 'pending' && parentStatus !== 'in_progress') {
      notes.add(`Subtasks are still pending though their parent is ${parentStatus}`, task.id);
    }
    const fields = {
      status: task.status !== 'pending' && task.status,
      parent: task.parent,
      depends_on: dependencies.get(task.id),
      parallel: allParallel || task.parallel,
      file_scope: scopeOf(task, notes),
      priority: priorityOf(task, notes),
      category: task.category,
      optional: task.optional,
      ...task.extra,
      description: descriptionOf(task, notes),
    };
    const given = Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
    return { id: task.id, name: abridgedName(task.name), ...Object.fromEntries(given) };
  });
}
