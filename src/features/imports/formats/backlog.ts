/** Reads Backlog.md: a folder of Markdown files, one for each task. */
import { basename, dirname, join, relative, resolve } from 'node:path';
import { FAILSAFE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import { frontMatterOf } from '../../../files/front-matter/read.js';
import { isJsonObject, type JsonObject } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { ifPossible } from '../../../platform/if-possible.js';
import {
  type ImportDraft,
  type ImportedTask,
  type ImportSource,
  knownStatus,
  listOf,
  oneLine,
  textOf,
} from '../draft/draft.js';
import { isFile, isFolder, namesIn, textIn } from '../draft/input-files.js';

const FOLDERS = ['tasks', 'completed', 'drafts'];
const KEPT = ['labels', 'assignee', 'references'];
const READ = ['id', 'title', 'status', 'priority', 'milestone', 'dependencies', 'parent_task_id', 'subtasks'];
const ROOT_CONFIG = 'backlog.config.yml';

/** Every value stays text, so that the id `1.10` is not the number 1.1. */
function parseFields(yaml: string): JsonObject {
  const [fields] = loadAll(yaml, { schema: FAILSAFE_SCHEMA, json: true, maxAliases: 0, maxDepth: LIMITS.yamlDepth });
  const entries = Object.entries(isJsonObject(fields) ? fields : {});
  return Object.fromEntries(entries.filter(([, value]) => value !== 'null' && value !== '~'));
}

/** Tries again with plain spaces, and quotes around what people leave bare: `@name`, and a title with a colon. */
function fieldsOf(yaml: string): JsonObject {
  try {
    return parseFields(yaml);
  } catch {
    const quoted = yaml
      .replaceAll('\u00a0', ' ')
      .replace(/^(title: +)([^\s'"|>].*)$/m, (_, key, title) => key + JSON.stringify(title))
      .replace(/^(?:(?:assignee|reporter):| *- +(?=@)).*$/gm, (line) =>
        line.replace(/(?<=[\s[,])@[^,\]]*/g, (name) => JSON.stringify(name.trim())),
      );
    return parseFields(quoted);
  }
}

function configIn(...files: string[]): JsonObject {
  const file = files.find(isFile);
  const text = file ? textIn(file) : '';
  return ifPossible(() => fieldsOf(text)) ?? {};
}

function markdownUnder(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => /\.md$/i.test(name) && !/^(readme\.md$|\.)/i.test(name))
    .map((name) => join(folder, name));
}

/** Looks for the keys without parsing, so that a task with broken YAML is still known for one. */
export function isBacklogTask(text: string, keys = ['id', 'title', 'status']): boolean {
  const { yaml = '' } = frontMatterOf(text, (yaml) => ({ yaml }))?.data ?? {};
  return keys.every((key) => new RegExp(`^${key} *:`, 'm').test(yaml));
}

/** The Backlog.md folder, given that folder, its `tasks` folder or the project. */
export function backlogFolderIn(path: string): string | undefined {
  const custom = textOf(configIn(join(path, ROOT_CONFIG)).backlog_directory);
  const above = FOLDERS.includes(basename(resolve(path))) ? [join(path, '..')] : [];
  const candidates = [join(path, custom || 'backlog'), join(path, '.backlog'), path, ...above];
  const isTask = (file: string): boolean => isFile(file) && isBacklogTask(textIn(file), ['id']);
  return candidates.find((root) => FOLDERS.some((name) => markdownUnder(join(root, name)).some(isTask)));
}

function readTaskFile(root: string, file: string, { notes }: ImportDraft) {
  const name = relative(root, file);
  try {
    const { data: fields, body = '' } = frontMatterOf(textIn(file), fieldsOf) ?? {};
    if (!fields) notes.add('Files without front matter were left out', name);
    const id = oneLine(textOf(fields?.id)) || (/^[a-z]+-\d+(\.\d+)*/i.exec(basename(file))?.[0] ?? '');
    return fields && { folder: basename(dirname(resolve(file))), id, fields, body };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const where = `line ${(error.mark?.line ?? 0) + 1}, column ${(error.mark?.column ?? 0) + 1}`;
    notes.add('Files with broken YAML were left out', `${name} ${where} (${error.reason})`);
    return undefined;
  }
}

/** Ids ignore case and zero padding. */
function idKey(id: string): string {
  return id.toLowerCase().replace(/(?<!\d)0+(?=\d)/g, '');
}

function resolveIds(tasks: ImportedTask[], prefix: string): void {
  const byKey = new Map(tasks.toReversed().map(({ id }) => [idKey(id), id]));
  // A reference may be a bare number, or keep `task-` from before the project chose its own prefix.
  const find = (typed: string): string | undefined =>
    byKey.get(idKey(typed)) ?? byKey.get(idKey(typed.replace(/^(task-)?(?=\d)/i, () => `${prefix}-`)));
  for (const task of tasks) {
    task.dependsOn = task.dependsOn?.map((typed) => find(typed) ?? typed);
    if (task.parent) task.parent = find(task.parent) ?? task.parent;
    else task.parent = /\.\d+$/.test(task.id) ? find(task.id.replace(/\.\d+$/, '')) : undefined;
  }
}

export function readBacklogFiles(root: string, files: string[], draft: ImportDraft): ImportSource {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const taskFiles = files
    .flatMap((file) => readTaskFile(root, file, draft) ?? [])
    .sort((a, b) => Number(a.folder === 'drafts') - Number(b.folder === 'drafts') || compare(a.id, b.id));
  const inRoot = ['config.yml', 'config.yaml'].map((name) => join(root, name));
  const config = configIn(...inRoot, join(dirname(resolve(root)), ROOT_CONFIG));
  const statuses = listOf(config.statuses).map((status) => status.toLowerCase());
  for (const { folder, id, fields, body } of taskFiles) {
    const typed = textOf(fields.status);
    const finished = folder === 'completed' || typed.toLowerCase() === statuses.at(-1);
    const known = knownStatus(typed);
    let status: ImportedTask['status'];
    if (folder === 'drafts') status = 'deferred';
    else if (finished && (!known || (folder === 'completed' && known !== 'skipped'))) status = 'completed';
    else status = !known && typed.toLowerCase() === statuses[0] ? 'pending' : draft.statusOf(typed, id);
    draft.leftOut(fields, [...READ, ...KEPT, 'modified_files']);
    draft.add({
      id,
      name: textOf(fields.title),
      status,
      description: body
        .replace(/^<!-- [A-Z_:]+:(BEGIN|END) -->[ \t]*(\n|$)/gm, '')
        .trim()
        .replace(/^## Description\s*\n/, ''),
      priority: textOf(fields.priority),
      category: oneLine(textOf(fields.milestone)),
      parent: textOf(fields.parent_task_id),
      dependsOn: listOf(fields.dependencies),
      scope: listOf(fields.modified_files),
      extra: Object.fromEntries(KEPT.map((key) => [key, listOf(fields[key])])),
    });
  }
  resolveIds([...draft.tasks.values()], textOf(config.task_prefix) || 'task');
  return { format: 'backlog', source: 'backlog' };
}

export function readBacklog(root: string, draft: ImportDraft): ImportSource {
  const folders = FOLDERS.map((name) => join(root, name));
  const origin = readBacklogFiles(root, folders.flatMap(markdownUnder).filter(isFile), draft);
  for (const path of folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))) {
    if (isFolder(path)) draft.notes.add('Folders not read', relative(root, path));
  }
  const archived = ['tasks', 'drafts'].flatMap((name) => markdownUnder(join(root, 'archive', name))).length;
  if (archived > 0) draft.notes.add('Left out, because their ids get used again', `${archived} in archive/`);
  return origin;
}
