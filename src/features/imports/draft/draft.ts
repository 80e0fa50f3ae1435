/** The draft of an import: the tasks that each format's reader adds, and the notes on what it changed or left out. */

import type { JsonObject } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import type { PhaseFields, Status } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import { normaliseStatus } from '../../../model/spellings.js';
import { abridged, idFromWords, oneLine, wordsOf } from './text.js';

/** A task as another tool has it. What it refers to may not exist. */
export type ImportedTask = {
  id: string;
  name: string;
  status: Status;
  description?: string;
  /** The heading, as typed, under which the description stands. */
  heading?: string;
  priority?: string;
  category?: string;
  parent?: string;
  /** The dependencies that the source states. */
  dependsOn?: string[];
  /** Those that only follow from the order of its lines. */
  follows?: readonly string[];
  parallel?: boolean;
  /** Its parent does not wait for it. */
  optional?: boolean;
  scope?: string[];
  /** Lists kept under keys that mean nothing to phaseline. */
  extra?: JsonObject;
};

/** Leaves room for a prefix, a suffix and the folders of a branch name. */
const MAX_ID = LIMITS.idLength / 2;

/** Other tools' words, beside those that PLAN.md accepts. */
const SPELLINGS: [Status, RegExp][] = [
  ['pending', /^(new|ready|backlog)$/],
  ['in_progress', /^active$/],
  ['completed', /^(closed|resolved)$/],
  ['deferred', /^(draft|onhold|later|icebox)$/],
  ['blocked', /^waiting$/],
  ['skipped', /^(cancell?ed|wont(do|fix)|dropped|rejected|obsolete|duplicate)$/],
];

export function knownStatus(typed: string): Status | undefined {
  const word = wordsOf(typed).join('');
  return normaliseStatus(word) ?? SPELLINGS.find(([, spelling]) => spelling.test(word))?.[0];
}

/** The tasks read so far, with unique ids, and the notes on them. */
export class ImportDraft {
  readonly tasks = new Map<string, ImportedTask>();
  readonly notes = new ImportNotes();
  private readonly repeats = new Map<string, number>();

  /** Returns the task as it is kept, perhaps under another id. */
  add(task: ImportedTask): ImportedTask {
    if (this.tasks.size >= LIMITS.phases) {
      throw new Refusal('LIMIT_EXCEEDED', `There are more than ${LIMITS.phases} tasks.`, 'Import a part of them.');
    }
    const typed = oneLine(task.id);
    const base = typed !== '' && typed.length <= MAX_ID ? typed : idFromWords(typed || task.name);
    let id = base;
    while (this.tasks.has(id)) {
      this.repeats.set(base, (this.repeats.get(base) ?? 1) + 1);
      id = `${base}_${this.repeats.get(base)}`;
    }
    if (id !== base) this.notes.add('Duplicate ids were renamed', `${base} to ${id}`);
    else if (id !== typed) this.notes.add('Ids that were missing or too long were made from the text', id);
    if (oneLine(task.name) === '') this.notes.add('Tasks without a title are named by their id', id);
    const kept = { ...task, id, name: oneLine(task.name) || id };
    this.tasks.set(id, kept);
    return kept;
  }

  statusOf(typed: string, id: string): Status {
    const known = typed === '' ? 'pending' : knownStatus(typed);
    if (known) return known;
    const status = /review|testing|\bqa\b/i.test(typed) ? 'in_progress' : 'pending';
    this.notes.add(`Statuses that phaseline does not have became ${status}`, `${id} ("${typed}")`);
    return status;
  }

  /** Reports the keys of a record that have a value but were not read. */
  leftOut(record: JsonObject, read: readonly string[]): void {
    for (const [key, value] of Object.entries(record)) {
      const empty = value === null || value === '' || (Array.isArray(value) && value.length === 0);
      if (!empty && !read.includes(key)) this.notes.add('Fields not carried over', key);
    }
  }
}

const MAX_EXAMPLES = 10;

/** What an import changed or left out: one sentence per kind, however many tasks it concerns. */
export class ImportNotes {
  private readonly kinds = new Map<string, Set<string>>();

  add(kind: string, example: string): void {
    this.kinds.set(kind, (this.kinds.get(kind) ?? new Set<string>()).add(abridged(oneLine(example), 200)));
  }

  withdraw(kind: string): void {
    this.kinds.delete(kind);
  }

  sentences(): string[] {
    return [...this.kinds].map(([kind, examples]) => {
      const more = examples.size > MAX_EXAMPLES ? `; and ${examples.size - MAX_EXAMPLES} more` : '';
      return `${kind}: ${[...examples].slice(0, MAX_EXAMPLES).join('; ')}${more}.`;
    });
  }
}

/** What an import would do to a plan. */
export type Reconciled = {
  add: PhaseFields[];
  /** The ids, as the plan has them, of the imported phases that are there already. */
  present: string[];
  notes: string[];
};
