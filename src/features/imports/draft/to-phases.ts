/** Turns the draft into a valid plan: its dependencies without cycles, then each task's fields. */

import { LIMITS } from '../../../model/limits.js';
import { paragraphs } from '../../../model/names.js';
import type { PhaseFields } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import { leavesProject } from '../../../model/scope/scope.js';
import type { ImportDraft, ImportedTask, ImportNotes } from './draft.js';
import { abridged, wordsOf } from './text.js';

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
