/** Reads the planners that keep JSON: Task Master's tasks.json, Ralph's prd.json and the issues.jsonl of beads. */
import { dirname, join } from 'node:path';
import { malformed, readJson } from '../../../files/json-text.js';
import { isJsonObject, type Json, type JsonObject, objectsIn } from '../../../model/json.js';
import { paragraphs } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { didYouMean, normaliseBoolean } from '../../../model/spellings.js';
import { ifPossible } from '../../../platform/if-possible.js';
import {
  type ImportDraft,
  type ImportedTask,
  type ImportSource,
  labelledTexts,
  listOf,
  oneLine,
  textOf,
} from '../draft/draft.js';
import { isFile, jsonIn } from '../draft/input-files.js';

const TEXT_FIELDS = {
  description: '',
  details: '',
  acceptanceCriteria: 'Acceptance criteria:\n',
  testStrategy: 'Test strategy: ',
};
const LINK_FIELDS = ['dependencies', 'subtasks', 'parentId', 'parentTaskId'];
const READ = ['id', 'title', 'status', 'priority', ...LINK_FIELDS, ...Object.keys(TEXT_FIELDS)];

export function taskMasterFileIn(folder: string): string | undefined {
  const names = ['.taskmaster/tasks/tasks.json', 'tasks/tasks.json', 'tasks.json'];
  return names.map((name) => join(folder, name)).find(isFile);
}

function tagsOf(json: Json): Map<string, readonly Json[]> {
  const tags = new Map<string, readonly Json[]>();
  if (!isJsonObject(json)) return tags;
  if (Array.isArray(json.tasks)) tags.set('master', json.tasks);
  for (const [name, tag] of Object.entries(json)) {
    if (!isJsonObject(tag) || !Array.isArray(tag.tasks)) continue;
    // A half-migrated file has both a top-level list and a `master` tag.
    if (tags.get(name)?.length) tags.set('legacy', tags.get(name) ?? []);
    tags.set(name, tag.tasks);
  }
  return tags;
}

/** The tag that Task Master itself would show. */
function currentTag(file: string): string | undefined {
  const state = ifPossible(() => jsonIn(join(dirname(file), '..', 'state.json')));
  return isJsonObject(state) ? textOf(state.currentTag) : undefined;
}

function addTasks(draft: ImportDraft, list: Json | undefined, parent?: ImportedTask): void {
  const entries: readonly Json[] = Array.isArray(list) ? list : list ? [list] : [];
  for (const entry of entries) {
    const record = typeof entry === 'string' && entry.trim() ? { title: entry } : entry;
    if (!isJsonObject(record)) {
      draft.notes.add('Entries that are not tasks were left out', JSON.stringify(entry));
      continue;
    }
    const own = oneLine(textOf(record.id));
    const id = !parent || own === '' || own.startsWith(`${parent.id}.`) ? own : `${parent.id}.${own}`;
    const name = textOf(record.title ?? record.name);
    draft.leftOut(record, record.title === undefined ? [...READ, 'name'] : READ);
    const task = draft.add({
      id,
      name,
      status: draft.statusOf(textOf(record.status), id || name),
      description: labelledTexts(record, TEXT_FIELDS),
      priority: textOf(record.priority) || parent?.priority,
      parent: parent?.id,
      dependsOn: listOf(record.dependencies),
    });
    addTasks(draft, record.subtasks, task);
  }
}

/** Inside a subtask, a bare id means a sibling where there is one, and else a task. */
function resolveDependencies({ tasks }: ImportDraft): void {
  // Subtasks with ids such as `login-form` are named by that alone, also from other tasks.
  const subtasks = [...tasks.values()].filter(({ id, parent }) => parent && id.startsWith(`${parent}.`));
  const byOwnId = new Map(subtasks.map(({ id, parent = '' }) => [id.slice(parent.length + 1), id]));
  for (const task of tasks.values()) {
    task.dependsOn = task.dependsOn?.map((typed) => {
      const sibling = `${task.parent}.${typed}`;
      if (task.parent && sibling !== task.id && tasks.has(sibling)) return sibling;
      return tasks.has(typed) || /^[\d.]+$/.test(typed) ? typed : (byOwnId.get(typed) ?? typed);
    });
  }
}

/** Reads one tag into the draft. */
export function readTaskMaster(file: string, json: Json, wanted: string | undefined, draft: ImportDraft): ImportSource {
  const tags = tagsOf(json);
  const isTask = (entry: Json): boolean => !isJsonObject(entry) || 'id' in entry || 'title' in entry;
  if (tags.size === 0 || ![...tags.values()].every((list) => list.length === 0 || list.some(isTask))) {
    const hint =
      'It should hold "tasks" with ids and titles, at the top level or under a tag such as "master". Ralph\'s prd.json holds "userStories".';
    throw new Refusal('INVALID_ARGUMENT', `${file} is not a Task Master file, nor Ralph's.`, hint);
  }
  const names = [...tags.keys()];
  const tag = wanted ?? [currentTag(file) ?? '', 'master', ...names].find((name) => tags.get(name)?.length) ?? 'master';
  if (wanted !== undefined && !tags.has(wanted)) {
    const message = `${file} has no tag "${wanted}".${didYouMean(wanted, names)}`;
    throw new Refusal('INVALID_ARGUMENT', message, `Use --tag with one of: ${oneLine(names.join(', '))}.`);
  }
  for (const [name, { length }] of tags) {
    const kind = `Only the tag "${oneLine(tag)}" was read; import others with --tag`;
    if (name !== tag && length > 0) draft.notes.add(kind, `${name} (${length})`);
  }
  addTasks(draft, tags.get(tag));
  resolveDependencies(draft);
  return { format: 'task-master', source: tag };
}

const STORY_TEXTS = { description: '', acceptanceCriteria: 'Acceptance criteria:\n', notes: 'Notes: ' };
const STORY_FIELDS = ['id', 'title', 'priority', 'passes', 'dependsOn', 'dependencies', ...Object.keys(STORY_TEXTS)];

type Prd = JsonObject & { userStories: readonly Json[] };

export function isRalph(json: Json): json is Prd {
  return isJsonObject(json) && Array.isArray(json.userStories) && !Array.isArray(json.tasks);
}

/** Ralph takes the story with the lowest number first. */
function rankOf({ priority }: JsonObject): number {
  return Number(/^p?(\d+(?:\.\d+)?)$/i.exec(textOf(priority))?.[1] ?? Number.MAX_VALUE);
}

/** Reads the stories in the order in which Ralph would work them. */
export function readRalph(prd: Prd, draft: ImportDraft): ImportSource {
  draft.leftOut(prd, ['userStories']);
  for (const entry of prd.userStories) {
    if (!isJsonObject(entry)) draft.notes.add('Entries that are not tasks were left out', JSON.stringify(entry));
  }
  for (const story of prd.userStories.filter(isJsonObject).sort((a, b) => rankOf(a) - rankOf(b))) {
    const [id, passes] = [textOf(story.id), textOf(story.passes)];
    const done = normaliseBoolean(passes);
    draft.leftOut(story, passes ? STORY_FIELDS : [...STORY_FIELDS, 'status']);
    draft.add({
      id,
      name: textOf(story.title),
      status: done === undefined ? draft.statusOf(passes || textOf(story.status), id) : done ? 'completed' : 'pending',
      description: labelledTexts(story, STORY_TEXTS),
      priority: rankOf(story) === Number.MAX_VALUE ? textOf(story.priority) : undefined,
      dependsOn: listOf(story.dependsOn ?? story.dependencies),
    });
  }
  return { format: 'ralph', source: textOf(prd.branchName).replace(/^ralph\//, '') || 'prd' };
}

const ISSUE_TEXTS = {
  description: '',
  design: 'Design:\n',
  acceptance_criteria: 'Acceptance criteria:\n',
  notes: 'Notes:\n',
  close_reason: 'Closed: ',
};
const OTHER_FIELDS = ['status', 'priority', 'issue_type', 'dependencies', 'labels', 'assignee', 'comments'];
const ISSUE_FIELDS = ['_type', 'id', 'title', ...OTHER_FIELDS, ...Object.keys(ISSUE_TEXTS)];
const STATUSES: Record<string, string> = { hooked: 'in_progress', pinned: 'deferred' };
/** From P0 to P4. */
const PRIORITIES = ['high', 'high', 'medium', 'low', 'low'];

/** One JSON object a line, the first of which is an issue. */
export function isBeads(file: string, text: string): boolean {
  return /\.(jsonl|ndjson)$/i.test(file) || /^\s*\{(?=.*"issue_type")(?!.*"(tasks|items)"\s*:).*\}\s*(\n|$)/.test(text);
}

function recordAt(file: string, line: string, index: number): JsonObject {
  let record: Json;
  try {
    record = readJson(file, Buffer.from(line));
  } catch {
    // Once more, for a message with the file's own line number.
    record = readJson(file, Buffer.from('\n'.repeat(index) + line));
  }
  if (isJsonObject(record) && ('_type' in record || '_schema' in record || ('id' in record && 'title' in record)))
    return record;
  throw malformed(file, index + 1, 1, 'this is not an issue of beads, which has an "id" and a "title"');
}

/** A merge can leave an issue in the file twice, and the later change counts. */
function issuesIn(file: string, text: string, { notes }: ImportDraft): JsonObject[] {
  const issues = new Map<string, JsonObject>();
  const changed = (issue?: JsonObject): number => Date.parse(textOf(issue?.updated_at));
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const record = recordAt(file, line, index);
    const id = textOf(record.id);
    if ((record._type ?? 'issue') !== 'issue' || id === '')
      notes.add('Lines that are no issues were left out', `line ${index + 1}`);
    else {
      if (issues.has(id)) notes.add('Of issues that are in the file twice, the newer was read', id);
      if (!(changed(issues.get(id)) > changed(record))) issues.set(id, record);
    }
  }
  return [...issues.values()];
}

export function readBeads(file: string, text: string, draft: ImportDraft): ImportSource {
  for (const issue of issuesIn(file, text, draft)) {
    const [id, status, priority] = [textOf(issue.id), textOf(issue.status), textOf(issue.priority)];
    if (status === 'tombstone' || issue.is_template === true || issue.ephemeral === true) {
      draft.notes.add('Deleted issues, templates and ephemeral issues were left out', id);
      continue;
    }
    const [parents, dependsOn]: [string[], string[]] = [[], []];
    for (const link of objectsIn(issue.dependencies)) {
      const [other, type] = [textOf(link.depends_on_id), textOf(link.type) || 'blocks'];
      if (type === 'blocks' || type === 'waits-for') dependsOn.push(other);
      else if (type === 'parent-child' && parents.length === 0) parents.push(other);
      else draft.notes.add('Links that are no dependencies here were left out', `${id} ${type} ${other}`);
    }
    const comments = objectsIn(issue.comments).map((comment) => `Comment: ${textOf(comment.text)}`);
    draft.leftOut(issue, ISSUE_FIELDS);
    draft.add({
      id,
      name: textOf(issue.title),
      status: draft.statusOf(Object.hasOwn(STATUSES, status) ? (STATUSES[status] as string) : status, id),
      description: paragraphs(labelledTexts(issue, ISSUE_TEXTS), ...comments),
      priority: PRIORITIES[Number.parseInt(priority.replace(/^p/i, ''), 10)] ?? priority,
      category: textOf(issue.issue_type),
      parent: parents[0],
      dependsOn,
      extra: { labels: listOf(issue.labels), assignee: listOf(issue.assignee) },
    });
  }
  return { format: 'beads', source: 'beads' };
}
