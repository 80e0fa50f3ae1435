import { briefAt, indexBriefs } from '../../files/plan/briefs.js';
import { readPhase } from '../../files/plan/phase-fields.js';
import { fromJson } from '../../files/yaml/nodes.js';
import type { ImportDraft, ImportedTask } from './draft.js';
import { TEXT_LEFT_OUT } from './markdown-tasks.js';
import { abridgedName } from './phases.js';
import { wordsOf } from './wording.js';

const UTF8 = { charset: 'utf-8', bom: false } as const;

/** The tasks whose text the plan would not find under their heading. */
function unmatched(prose: Buffer, tasks: ImportedTask[]): ImportedTask[] {
  const phases = tasks.flatMap(({ id, name }) => readPhase(fromJson({ id, name: abridgedName(name) })).phase ?? []);
  const briefs = indexBriefs(prose, UTF8, { phases, byId: new Map(phases.map((phase) => [phase.id, phase])) });
  const words = (text = ''): string => wordsOf(text).join(' ');
  return tasks.filter(({ id, description }) => words(briefAt(prose, UTF8, briefs.get(id))) !== words(description));
}

/**
 * When PLAN.md is its own source, the text under a heading stays the phase's brief, and is not copied. The plan finds
 * that heading by the phase's name, so a name that would not find it is changed to the heading's own text.
 */
export function leaveBriefsInPlace(text: string, { tasks, notes }: ImportDraft): void {
  notes.withdraw(TEXT_LEFT_OUT);
  const prose = Buffer.from(text);
  const headed = [...tasks.values()].filter(({ heading }) => heading !== undefined);
  const names = new Map(headed.map((task) => [task, task.name]));
  for (const task of unmatched(prose, headed)) task.name = task.heading ?? task.name;
  const copied = new Set(unmatched(prose, headed));
  for (const [task, name] of names) {
    if (copied.has(task)) {
      task.name = name;
      notes.add('These have no heading that is theirs alone, so their text was copied to description', task.id);
    } else task.description = undefined;
  }
}
