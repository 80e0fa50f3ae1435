/** Finds out which planner's format a file or a folder is in, and reads it as phases. */
import { basename, dirname, join, resolve } from 'node:path';
import { withoutFrontMatter } from '../../files/front-matter/read.js';
import { briefAt, indexBriefs } from '../../files/plan/plan-file.js';
import { readPhase } from '../../files/plan/read-phase.js';
import { fromJson } from '../../files/yaml/nodes.js';
import type { PhaseFields } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import {
  abridgedName,
  ImportDraft,
  type ImportedTask,
  type ImportSource,
  phasesOf,
  type ReadBy,
  wordsOf,
} from './draft/draft.js';
import { isFile, isFolder, jsonIn, namesIn, textIn } from './draft/input-files.js';
import { backlogFolderIn, isBacklogTask, readBacklog, readBacklogFiles } from './formats/backlog.js';
import { isBeads, isRalph, readBeads, readRalph, readTaskMaster, taskMasterFileIn } from './formats/json-tasks.js';
import { readMarkdown } from './formats/markdown.js';
import { TEXT_LEFT_OUT } from './markdown/outline.js';

/** `isOwnPlan`: the file is the PLAN.md that gets the phases, so neither its front matter nor its prose is left behind. */
export type PlannerOptions = { parallel?: boolean; tag?: string; by?: ReadBy; isOwnPlan?: boolean };
export type Imported = ImportSource & { phases: PhaseFields[]; notes: string[] };

const FORMATS =
  'Give a Markdown plan or checklist, or the plan of Task Master, Backlog.md, Spec Kit, Kiro, GSD, beads or Ralph.';
/** Where a project, or the tool's own folder, has the plans of GSD, beads and Ralph. */
const KNOWN_FILES = ['.planning/ROADMAP.md', '.beads/issues.jsonl', 'prd.json', 'scripts/ralph/prd.json'];

/** The folder holds nothing of any planner, as opposed to a plan that cannot be read. */
export class NoPlan extends Refusal {}

function readFile(file: string, { tag, by, isOwnPlan }: PlannerOptions, draft: ImportDraft): ImportSource {
  const text = textIn(file);
  if (isBeads(file, text)) return readBeads(file, text, draft);
  if (/\.jsonc?$/i.test(file) || /^\s*\{/.test(text)) {
    const json = jsonIn(file);
    return isRalph(json) ? readRalph(json, draft) : readTaskMaster(file, json, tag, draft);
  }
  if (text.includes('\0')) throw new Refusal('INVALID_ARGUMENT', `${file} is not a text file.`, FORMATS);
  const conflict = text.split('\n').findIndex((line) => line.startsWith('<<<<<<< '));
  if (conflict >= 0) {
    throw new Refusal('INVALID_ARGUMENT', `${file} line ${conflict + 1} has a merge conflict.`, 'Resolve it first.');
  }
  // A plan of phases may have an id, a title and a status too.
  const isPhased = by !== undefined || (/^#+ \W*phase \d/im.test(text) && !/^id *: *['"]?\w+-\d/m.test(text));
  if (isBacklogTask(text) && !isPhased) return readBacklogFiles(join(dirname(file), '..'), [file], draft);
  const body = withoutFrontMatter(text);
  if (body !== text && !isOwnPlan) draft.notes.add('Front matter was not carried over', basename(file));
  const origin = readMarkdown(file, body, by, draft);
  if (isOwnPlan) leaveBriefsInPlace(body, draft);
  return origin;
}

/** A file of `KNOWN_FILES`, seen from the project or from the folder that it is in. */
function knownFilesIn(folder: string): string[] {
  const own = basename(resolve(folder));
  return KNOWN_FILES.map((file) => join(folder, dirname(file) === own ? basename(file) : file)).filter(isFile);
}

/** The task lists of Spec Kit's features or Kiro's specs. */
function featuresIn(specs: string): string[] {
  const names = basename(resolve(specs)) === 'specs' ? namesIn(specs) : [];
  return names.map((name) => join(specs, name, 'tasks.md')).filter(isFile);
}

function readFolder(folder: string, options: PlannerOptions, draft: ImportDraft): ImportSource {
  const backlog = backlogFolderIn(folder);
  const features = [folder, join(folder, 'specs'), join(folder, '.kiro/specs')].map(featuresIn);
  const lists = namesIn(folder).flatMap((name) => (/^tasks\.md$/i.test(name) ? join(folder, name) : []));
  const found = [taskMasterFileIn(folder) ?? [], backlog ?? [], lists, ...features, knownFilesIn(folder)].flat();
  const [first, ...others] = found;
  if (!first) throw new NoPlan('INVALID_ARGUMENT', `${folder} holds no plan that phaseline knows.`, FORMATS);
  for (const other of others) draft.notes.add(`Only ${first} was read; import the others by their path`, other);
  const { length } = features.find((files) => files.includes(first)) ?? [];
  if (length > 1) {
    const kind = resolve(first).includes('.kiro') ? 'Kiro specs' : 'Spec Kit features';
    const hint = `Import one at a time, such as ${dirname(first)}.`;
    throw new Refusal('INVALID_ARGUMENT', `${folder} holds ${length} ${kind}.`, hint);
  }
  return first === backlog ? readBacklog(first, draft) : readFile(first, options, draft);
}

/** Reads another tool's plan as phases that form a valid plan. `notes` says what was repaired or left out. */
export function readPlanner(path: string, options: PlannerOptions = {}): Imported {
  const draft = new ImportDraft();
  const origin = (isFolder(path) ? readFolder : readFile)(path, options, draft);
  const { format } = origin;
  if (options.tag !== undefined && format !== 'task-master') {
    throw new Refusal('INVALID_ARGUMENT', `${path} is not a Task Master plan, so it has no tags.`, 'Leave out --tag.');
  }
  if (options.by && ['task-master', 'backlog', 'beads', 'ralph'].includes(format)) {
    throw new Refusal('INVALID_ARGUMENT', `${path} is not a plan of headings and checkboxes.`, 'Leave out --by.');
  }
  if (draft.tasks.size === 0) {
    const message = [`No tasks were found in ${path}.`, ...draft.notes.sentences()].join(' ');
    throw new Refusal('INVALID_ARGUMENT', message, FORMATS);
  }
  const phases = phasesOf(draft, options.parallel ?? false);
  return { ...origin, phases, notes: draft.notes.sentences() };
}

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
function leaveBriefsInPlace(text: string, { tasks, notes }: ImportDraft): void {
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
