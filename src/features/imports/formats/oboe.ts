import { basename, dirname, join } from 'node:path';
import { entriesOf, isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { type Channel, isSession, type PhaseFields, type Plan } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import { idInHandle, SESSION_STATUSES, WRITTEN_STATUS } from '../../../model/review-session.js';
import {
  badValue,
  phaseWith,
  readChoice,
  readItems,
  readList,
  readWords,
  within,
} from '../../reviews/oboe/read-items.js';
import { ImportNotes, type Reconciled } from '../draft/draft.js';
import { isFile, isFolder, jsonIn, namesIn, textIn } from '../draft/input-files.js';

type SessionSource = { file: string; id: string; record: JsonObject };

const PROJECT_FOLDERS = ['.github/obo_sessions', '.github/oboe_sessions', 'obo_sessions', 'oboe_sessions'];

function isSessionRecord(value: Json): value is JsonObject {
  return isJsonObject(value) && ('items' in value || 'session_file' in value) && !('tasks' in value);
}

function sessionsInFile(file: string): SessionSource[] {
  const json = jsonIn(file);
  const records: readonly Json[] = Array.isArray(json) ? json : [json];
  if (!records.every(isSessionRecord)) return [];
  return records.map((record) => {
    const handle = typeof record.session_file === 'string' && record.session_file;
    return { file, id: idInHandle(handle || basename(file)), record };
  });
}

function sessionsInFolder(folder: string): SessionSource[] {
  const names = namesIn(folder).filter((name) => /\.json$/i.test(name) && isFile(join(folder, name)));
  const isOboes = (name: string): boolean => /^session[_-]/i.test(name);
  const indexed = names.includes('index.json') && textIn(join(folder, 'index.json')).includes('"sessions"');
  return names
    .filter((name) => isOboes(name) || (indexed && name !== 'index.json'))
    .flatMap((name) => {
      const found = sessionsInFile(join(folder, name));
      if (found.length > 0 || !isOboes(name)) return found;
      const message = `${join(folder, name)} is not an Oboe session: it has no items.`;
      throw new Refusal('INVALID_ARGUMENT', message, 'Move it away, or import the other files one by one.');
    });
}

/** The Oboe sessions in a file, or in a folder of them. Empty when the path holds something else. */
export function findSessions(path: string): SessionSource[] {
  if (isFolder(path)) return sessionsInFolder(path);
  if (basename(path) === 'index.json' && isFile(path)) return sessionsInFolder(dirname(path));
  return /\.json$/i.test(path) || /^\s*\{/.test(textIn(path)) ? sessionsInFile(path) : [];
}

/** The sessions that Oboe keeps in a project. */
export function findProjectSessions(folder: string): SessionSource[] {
  return PROJECT_FOLDERS.flatMap((name) => sessionsInFolder(join(folder, name)));
}

function sessionFields({ id, record }: SessionSource, exists: (id: string) => boolean): PhaseFields {
  const { session_file: _file, items: _items, title, description, status: typed, ...rest } = record;
  const { parent_session_file, child_session_files, active_child_session, parent_item_id, created, ...own } = rest;
  const status = WRITTEN_STATUS[readChoice('status', typed ?? 'active', SESSION_STATUSES)];
  const parent = parent_session_file ? idInHandle(readWords('parent_session_file', parent_session_file)) : undefined;
  const children = readList('child_session_files', child_session_files ?? []);
  const fields: JsonObject = {
    kind: 'session',
    status: status === 'pending' ? null : status,
    description: readWords('description', description ?? '') || null,
    created,
    // Links to sessions that stay behind are kept as Oboe wrote them.
    ...(parent !== undefined && (exists(parent) ? { parent } : { parent_session_file })),
    parent_item_id,
    child_session_files: children.every((child) => exists(idInHandle(child))) ? null : children,
    active_child_session: active_child_session ? idInHandle(String(active_child_session)) : null,
  };
  return phaseWith(id, readWords('title', title ?? '').trim() ? String(title) : id, fields, entriesOf(own));
}

function requireSameSession(plan: Plan, { id, record }: SessionSource): void {
  const there = plan.byId.get(id);
  const created = there?.extra.created;
  if (!there || (isSession(there) && (!created || !record.created || created === record.created))) return;
  const message = `The plan has another ${isSession(there) ? 'session' : 'phase'} with the id "${id}".`;
  throw new Refusal('INVALID_ARGUMENT', message, 'Give session_file in that file another name, and import it again.');
}

/** What Oboe's sessions add to a plan. Sessions and items that are there already stay as they are. */
export function reconcileSessions(plan: Plan, sources: SessionSource[], via: Channel, parallel = false): Reconciled {
  const notes = new ImportNotes();
  const sessions = new Set(sources.map(({ id }) => id));
  const exists = (id: string): boolean => sessions.has(id) || plan.byId.has(id);
  const onLooseLink = (item: string): void =>
    notes.add('depends_on names nothing in the plan, so it is kept but has no effect', item);
  const read = (source: SessionSource): PhaseFields[] => {
    const { items } = source.record;
    if (!Array.isArray(items)) throw badValue('items', items, 'a list');
    requireSameSession(plan, source);
    // Items without an id must get the same numbers on every import, so the session's own phases do not count.
    const elsewhere = (id: string): boolean => exists(id) && plan.byId.get(id)?.parent !== source.id;
    const setting = { session: source.id, present: [], via, verbatim: true, exists: elsewhere, onLooseLink };
    return [sessionFields(source, exists), ...readItems(items, setting)];
  };
  const phases = sources.flatMap((source) => within(source.file, () => read(source)));
  const add = new Map<string, PhaseFields>();
  const present: string[] = [];
  for (const phase of phases) {
    const there = plan.byId.get(phase.id);
    if (!there && add.has(phase.id)) notes.add('Found twice, and read from the first file', phase.id);
    else if (!there) add.set(phase.id, parallel && !phase.kind ? { ...phase, parallel } : phase);
    if (!there) continue;
    present.push(phase.id);
    const left = 'Left as they are in the plan, though the source';
    if (there.name !== phase.name) notes.add(`${left} names them differently`, `${phase.id} ("${phase.name}")`);
    if (there.status !== (phase.status ?? 'pending')) notes.add(`${left} has another status`, phase.id);
  }
  for (const { id, parent_session_file, child_session_files, kind } of add.values()) {
    if (kind && (parent_session_file || child_session_files))
      notes.add('Linked to sessions that were not imported; import their folder to get them', id);
  }
  return { add: [...add.values()], present, notes: notes.sentences() };
}
