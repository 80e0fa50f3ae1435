/** Reads Task Master's tasks.json. */
import { dirname, join } from 'node:path';
import { isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { Refusal } from '../../../model/refusal.js';
import { didYouMean } from '../../../model/spellings.js';
import { ifPossible } from '../../../platform/if-possible.js';
import type { ImportDraft, ImportedTask } from '../draft/draft.js';
import { isFile, jsonIn } from '../draft/input-files.js';
import { labelledTexts, listOf, oneLine, textOf } from '../draft/text.js';

const TEXT_FIELDS = {
  description: '',
  details: '',
  acceptanceCriteria: 'Acceptance criteria:\n',
  testStrategy: 'Test strategy: ',
};
const LINK_FIELDS = ['dependencies', 'subtasks', 'parentId', 'parentTaskId'];
const READ = ['id', 'title', 'status', 'priority', ...LINK_FIELDS, ...Object.keys(TEXT_FIELDS)];

export function taskMasterFileIn(folder: string): string | undefined {
  return ['.taskmaster/tasks/tasks.json', 'tasks/tasks.json', 'tasks.json']
    .map((name) => join(folder, name))
    .find(isFile);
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
  const stateFile = join(dirname(file), '..', 'state.json');
  const state = ifPossible(() => jsonIn(stateFile));
  return isJsonObject(state) ? textOf(state.currentTag) : undefined;
}

function addTask(draft: ImportDraft, record: JsonObject, parent?: ImportedTask): ImportedTask {
  const own = oneLine(textOf(record.id));
  const id = !parent || own === '' || own.startsWith(`${parent.id}.`) ? own : `${parent.id}.${own}`;
  const name = textOf(record.title ?? record.name);
  draft.leftOut(record, record.title === undefined ? [...READ, 'name'] : READ);
  return draft.add({
    id,
    name,
    status: draft.statusOf(textOf(record.status), id || name),
    description: labelledTexts(record, TEXT_FIELDS),
    priority: textOf(record.priority) || parent?.priority,
    parent: parent?.id,
    dependsOn: listOf(record.dependencies),
  });
}

function addTasks(draft: ImportDraft, list: Json | undefined, parent?: ImportedTask): void {
  const entries: readonly Json[] = Array.isArray(list) ? list : list ? [list] : [];
  for (const entry of entries) {
    const record = typeof entry === 'string' && entry.trim() ? { title: entry } : entry;
    if (isJsonObject(record)) addTasks(draft, record.subtasks, addTask(draft, record, parent));
    else draft.notes.add('Entries that are not tasks were left out', JSON.stringify(entry));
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

/** Reads one tag into the draft, and returns its name. */
export function readTaskMaster(file: string, json: Json, wanted: string | undefined, draft: ImportDraft): string {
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
  return tag;
}
