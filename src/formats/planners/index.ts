import { basename, dirname, join, parse, resolve } from 'node:path';
import type { PhaseFields } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';
import { backlogFolderIn, isBacklogTask, readBacklog, readBacklogFiles } from './backlog.js';
import { readChecklist } from './checklist.js';
import { Draft } from './draft.js';
import { frontMatterOf, isFile, isFolder, namesIn, textIn } from './input.js';
import { outlineOf } from './outline.js';
import { phasesOf } from './phases.js';
import { isSpecKit, readSpecKit } from './spec-kit.js';
import { readTaskMaster, taskMasterFileIn } from './task-master.js';

export { type Reconciled, reconcile } from './reconcile.js';

export type PlannerFormat = 'task-master' | 'backlog' | 'spec-kit' | 'checklist';
export type PlannerOptions = { parallel?: boolean; tag?: string };
export type Imported = {
  format: PlannerFormat;
  /** A short name for `reconcile`, the same however the path was spelled: the tag, the feature or the file. */
  source: string;
  phases: PhaseFields[];
  notes: string[];
};
type Origin = Pick<Imported, 'format' | 'source'>;

const FORMATS = "Give Task Master's tasks.json, a Backlog.md folder, Spec Kit's tasks.md or a Markdown checklist.";

function readFile(file: string, tag: string | undefined, draft: Draft): Origin {
  const text = textIn(file);
  if (/\.jsonc?$/i.test(file) || /^\s*\{/.test(text)) {
    return { format: 'task-master', source: readTaskMaster(file, tag, draft) };
  }
  if (text.includes('\0')) throw new Refusal('INVALID_ARGUMENT', `${file} is not a text file.`, FORMATS);
  const conflict = text.split('\n').findIndex((line) => line.startsWith('<<<<<<< '));
  if (conflict >= 0) {
    throw new Refusal('INVALID_ARGUMENT', `${file} line ${conflict + 1} has a merge conflict.`, 'Resolve it first.');
  }
  const { yaml, body } = frontMatterOf(text);
  if (isBacklogTask(yaml ?? '')) {
    readBacklogFiles(join(dirname(file), '..'), [file], draft);
    return { format: 'backlog', source: 'backlog' };
  }
  if (yaml !== undefined) draft.notes.add('Front matter was not carried over', basename(file));
  const outline = outlineOf(body);
  const { name } = parse(file);
  if (isSpecKit(outline)) {
    readSpecKit(outline, draft);
    return { format: 'spec-kit', source: name === 'tasks' ? basename(dirname(resolve(file))) : name };
  }
  readChecklist(outline, draft);
  return { format: 'checklist', source: name };
}

function readFolder(folder: string, tag: string | undefined, draft: Draft): Origin {
  const backlog = backlogFolderIn(folder);
  const features = [folder, join(folder, 'specs')]
    .filter((path) => basename(resolve(path)) === 'specs')
    .flatMap((specs) => namesIn(specs).map((name) => join(specs, name, 'tasks.md')));
  const lists = namesIn(folder).flatMap((name) => (/^tasks\.md$/i.test(name) ? join(folder, name) : []));
  const found = [taskMasterFileIn(folder) ?? [], backlog ?? [], lists, features.filter(isFile)].flat();
  const [first, ...others] = found;
  if (!first) throw new Refusal('INVALID_ARGUMENT', `${folder} holds no plan that phaseline knows.`, FORMATS);
  for (const other of others) draft.notes.add(`Only ${first} was read; import the others by their path`, other);
  if (features.includes(first) && others.length > 0) {
    const hint = `Import one at a time, such as ${dirname(first)}.`;
    throw new Refusal('INVALID_ARGUMENT', `${folder} holds ${found.length} Spec Kit features.`, hint);
  }
  if (first !== backlog) return readFile(first, tag, draft);
  readBacklog(first, draft);
  return { format: 'backlog', source: 'backlog' };
}

/** Reads another tool's plan as phases that form a valid plan. `notes` says what was repaired or left out. */
export function readPlanner(path: string, { parallel = false, tag }: PlannerOptions = {}): Imported {
  const draft = new Draft();
  const { format, source } = isFolder(path) ? readFolder(path, tag, draft) : readFile(path, tag, draft);
  if (tag !== undefined && format !== 'task-master') {
    throw new Refusal('INVALID_ARGUMENT', `${path} is not a Task Master plan, so it has no tags.`, 'Leave out --tag.');
  }
  if (draft.tasks.size === 0) {
    const message = [`No tasks were found in ${path}.`, ...draft.notes.sentences()].join(' ');
    throw new Refusal('INVALID_ARGUMENT', message, FORMATS);
  }
  const phases = phasesOf(draft, parallel);
  return { format, source, phases, notes: draft.notes.sentences() };
}
