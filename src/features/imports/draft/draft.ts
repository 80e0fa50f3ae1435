/** The draft of an import: the tasks that a format's reader adds, the notes on them, and the valid plan that they become. */
import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { isBlank, type Json, type JsonObject } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { paragraphs } from '../../../model/names.js';
import type { PhaseFields, Status } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import { leavesProject } from '../../../model/scope/scope.js';
import { normaliseStatus } from '../../../model/spellings.js';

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

export const READ_BY = ['heading', 'checkbox'] as const;
export type ReadBy = (typeof READ_BY)[number];

/** What a format's reader says of the file that it has read. */
export type ImportSource = {
  format: 'task-master' | 'backlog' | 'beads' | 'ralph' | 'spec-kit' | 'kiro' | 'gsd' | 'superpowers' | 'checklist';
  /** A name for `reconcile`, the same however the path was spelled: the tag, the feature or the file. */
  source: string;
  /** There when the file can be read in both ways. */
  otherWay?: ReadBy;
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
    for (const [key, value] of Object.entries(record))
      if (!isBlank(value) && !read.includes(key)) this.notes.add('Fields not carried over', key);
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

const SLUG_LENGTH = 40;

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

function cutAtWord(text: string, length: number): string {
  const cut = [...text.slice(0, length * 2)].slice(0, length).join('');
  const space = cut.lastIndexOf(' ');
  return space > length / 2 ? cut.slice(0, space) : cut;
}

function abridged(text: string, length: number): string {
  return text.length <= length ? text : `${cutAtWord(text, length - 1)}…`;
}

export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase();
  return plain.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
}

/** Depends on nothing but the text. A cut one ends in a digest, so that texts which begin alike stay apart. */
export function idFromWords(text: string): string {
  const words = wordsOf(text).join(' ');
  if (words !== '' && words.length <= SLUG_LENGTH) return words.replaceAll(' ', '-');
  const digest = createHash('sha256')
    .update(words || text)
    .digest('hex');
  return `${cutAtWord(words, SLUG_LENGTH - 5).trim() || 'task'} ${digest.slice(0, 4)}`.replaceAll(' ', '-');
}

export function subtaskId(parent: string, slug: string): string {
  return `${parent.length > 55 ? idFromWords(parent) : parent}.${slug}`;
}

/** Any value as text for a description: a list becomes bullets. */
export function textOf(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map((item) => `- ${textOf(item)}`).join('\n');
  return typeof value === 'object'
    ? JSON.stringify(value)
    : stripVTControlCharacters(String(value)).replace(/\r\n?/g, '\n').trim();
}

/** Those of the fields that have a value, each as a paragraph after its label. */
export function labelledTexts(record: JsonObject, labels: Record<string, string>): string {
  return paragraphs(
    ...Object.entries(labels).map(([key, label]) => textOf(record[key]) && label + textOf(record[key])),
  );
}

/** A list, or one value standing for a list, or several in one text with commas between them. */
export function listOf(value: Json | undefined): string[] {
  const items: readonly Json[] = Array.isArray(value) ? value : textOf(value).split(',');
  return items.map((item) => oneLine(textOf(item))).filter(Boolean);
}

/** Why one task waits for another. A cycle is broken at its weakest link. */
const STRENGTH = { implied: 0, statedOnLater: 1, statedOnEarlier: 2, subtask: 3 };
const MAX_LINKS = 1_000_000;

type Links = Map<string, number>;
type Graph = Map<string, Links>;

/** Drops a parent that is missing or is its own descendant. Returns the tasks with parents before their subtasks. */
function parentsFirst({ tasks, notes }: ImportDraft): ImportedTask[] {
  const ordered = new Set<ImportedTask>();
  for (const start of tasks.values()) {
    const line = new Set<ImportedTask>();
    for (let task: ImportedTask | undefined = start; task && !ordered.has(task); ) {
      line.add(task);
      const parent: ImportedTask | undefined = task.parent === undefined ? undefined : tasks.get(task.parent);
      if (task.parent !== undefined && (!parent || line.has(parent))) {
        notes.add('Parents that are missing or circular were dropped', `${task.parent} of ${task.id}`);
        task.parent = undefined;
        break;
      }
      task = parent;
    }
    for (const task of [...line].reverse()) ordered.add(task);
  }
  return [...ordered];
}

/** A depth-first walk with its own stack, since a chain may be as long as the plan. */
function breakCycles(graph: Graph, onBreak: (from: string, to: string) => void): void {
  type Step = { id: string; links: Links; rest: Iterator<string>; to: string };
  const done = new Set<string>();
  const depths = new Map<string, number>();
  const stack: Step[] = [];
  const enter = (id: string): void => {
    const links = graph.get(id) as Links;
    depths.set(id, stack.push({ id, links, rest: links.keys(), to: id }) - 1);
  };
  const strength = (depth: number): number => stack[depth]?.links.get(stack[depth].to) ?? 0;
  for (const root of graph.keys()) {
    if (!done.has(root)) enter(root);
    for (let step = stack.at(-1); step; step = stack.at(-1)) {
      const next = step.rest.next();
      if (next.done) {
        done.add(step.id);
        depths.delete(step.id);
        stack.pop();
        continue;
      }
      step.to = next.value;
      const first = depths.get(step.to);
      if (first === undefined) {
        if (!done.has(step.to)) enter(step.to);
        continue;
      }
      let weakest = stack.length - 1;
      for (let depth = weakest - 1; depth >= first; depth--) if (strength(depth) < strength(weakest)) weakest = depth;
      const { id, links, to } = stack[weakest] as Step;
      links.delete(to);
      onBreak(id, to);
      for (const undone of stack.splice(weakest + 1)) depths.delete(undone.id);
    }
  }
}

/** What each task waits for: its own dependencies, its parent's, and its subtasks. There are no cycles. */
function dependenciesOf(draft: ImportDraft): Map<string, string[]> {
  const { tasks, notes } = draft;
  const position = new Map([...tasks.keys()].map((id, index) => [id, index]));
  const graph: Graph = new Map([...tasks.keys()].map((id) => [id, new Map()]));
  let count = 0;
  const link = (from: string, to: string, strength: number): void => {
    if (++count > MAX_LINKS) {
      throw new Refusal('LIMIT_EXCEEDED', `There are more than ${MAX_LINKS} dependencies.`, 'Import a part of them.');
    }
    const links = graph.get(from) as Links;
    links.set(to, Math.max(strength, links.get(to) ?? 0));
  };

  for (const { id, parent, dependsOn = [], follows = [] } of parentsFirst(draft)) {
    for (const other of follows) link(id, other, STRENGTH.implied);
    for (const other of graph.get(parent ?? '')?.keys() ?? []) {
      if (tasks.get(other)?.parent !== parent) link(id, other, STRENGTH.implied);
    }
    for (const other of dependsOn) {
      const at = position.get(other);
      if (at === undefined) notes.add('Dependencies on unknown tasks were dropped', `${id} on ${other}`);
      else link(id, other, at < (position.get(id) ?? 0) ? STRENGTH.statedOnEarlier : STRENGTH.statedOnLater);
    }
  }
  for (const { id, parent, optional } of tasks.values()) {
    if (parent !== undefined && !optional) link(parent, id, STRENGTH.subtask);
  }

  breakCycles(graph, (from, to) => notes.add('Dependencies that made a cycle were dropped', `${from} on ${to}`));
  return new Map([...graph].map(([id, links]) => [id, [...links.keys()]]));
}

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
