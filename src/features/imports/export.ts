import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { now, type Project } from '../../core/project.js';
import { CONTROL_KINDS } from '../../core/store/control-files.js';
import { readAndWarn, type View } from '../../core/view.js';
import { isJsonObject, type Json } from '../../model/json.js';
import { slugOf } from '../../model/names.js';
import { fieldsOf, type Phase } from '../../model/phase.js';
import { priorityScore } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { handleOf, type Session, sessionsOf } from '../../model/review-session.js';
import { toCsv } from '../../platform/csv.js';
import { followLinks } from '../../platform/disk/disk.js';
import { defineQuery } from '../define-operation.js';
import { planAsMermaid } from '../plans/graph.js';
import { sessionFile, sessionRow } from '../reviews/oboe/records.js';
import { requireSession } from '../reviews/sessions/find.js';
import { isFile, isFolder, jsonIn } from './draft/input-files.js';

type Exported = { format: string; text?: string; files?: string[] };

const COLUMNS = [
  'id',
  'name',
  'status',
  'kind',
  'parent',
  'depends_on',
  'parallel',
  'file_scope',
  'verify',
  'priority_score',
  'category',
  'attempts',
  'approval_status',
  'approved_by',
  'approved_via',
  'resolution',
  'blocker',
  'description',
] as const;

const asJson = (value: Json): string => `${JSON.stringify(value, null, 2)}\n`;

function cellOf(phase: Phase, column: (typeof COLUMNS)[number]): string {
  const value = column === 'priority_score' ? priorityScore(phase) : (phase[column] ?? '');
  if (Array.isArray(value)) return value.join(column === 'verify' ? '\n' : ', ');
  return isJsonObject(value) ? String(value.summary ?? JSON.stringify(value)) : String(value);
}

const WRITERS = {
  json({ plan, rules }: View): string {
    const phases = plan.phases.map((phase) => ({
      ...fieldsOf(phase),
      brief: plan.brief(phase.id) ?? phase.extra.brief,
    }));
    return asJson({ name: rules.name, phases });
  },
  csv: ({ plan }: View): string =>
    toCsv([COLUMNS, ...plan.phases.map((phase) => COLUMNS.map((column) => cellOf(phase, column)))]),
  mermaid: ({ plan }: View): string => planAsMermaid(plan),
};

/** The rows of a folder's index for sessions that lie there and are not being written. */
function otherRows(folder: string, written: ReadonlySet<string>): Json[] {
  const path = join(folder, 'index.json');
  if (!isFile(path)) return [];
  const index = jsonIn(path);
  if (!isJsonObject(index) || !Array.isArray(index.sessions))
    throw new Refusal('INVALID_ARGUMENT', `${path} is not Oboe's index, and was not touched.`, 'Name another folder.');
  return index.sessions.filter((row) => !written.has(row?.file) && isFile(join(folder, String(row?.file))));
}

function oboeFolder(view: View, sessions: readonly Session[], folder: string): [string, string][] {
  // An id is whatever someone typed, so it is made safe before it names a file.
  const nameOf = ({ id }: Session): string => handleOf(id === 'index' ? 'session_index' : slugOf(id));
  const rows = sessions.map((session) => ({ ...sessionRow(session, view.rules), file: nameOf(session) }));
  const others = otherRows(folder, new Set(sessions.map(nameOf)));
  return [
    ...sessions.map((each): [string, string] => [join(folder, nameOf(each)), asJson(sessionFile(each, view.rules))]),
    [join(folder, 'index.json'), asJson({ format_version: 1, last_updated: now(), sessions: [...others, ...rows] })],
  ];
}

function write(project: Project, files: readonly [string, string][]): string[] {
  const ours = CONTROL_KINDS.map((kind) => followLinks(project.files.pathOf(kind)));
  const unfit = files.find(([path]) => isFolder(path) || ours.includes(followLinks(path)));
  if (unfit) {
    const what = isFolder(unfit[0]) ? 'a folder' : "one of the project's control files";
    throw new Refusal('INVALID_ARGUMENT', `${unfit[0]} is ${what}.`, 'Name another file in --out.');
  }
  for (const [path, text] of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return files.map(([path]) => path);
}

export const exportPlan = defineQuery({
  name: 'export',
  description: "The plan as JSON, CSV or Mermaid, or its review sessions as Oboe's files.",
  input: z.strictObject({
    format: z.enum(['json', 'csv', 'mermaid', 'oboe']),
    session: z.string().optional().describe('For oboe: only this session'),
    out: z.string().min(1).optional().describe('A file to write; for oboe, a folder unless it ends in .json'),
  }),
  async run({ format, session, out }, project, call): Promise<Exported> {
    const view = await readAndWarn(project, call);
    const deliver = (text: string): Exported =>
      out === undefined ? { format, text } : { format, files: write(project, [[resolve(out), text]]) };
    if (format !== 'oboe') {
      if (session === undefined) return deliver(WRITERS[format](view));
      throw new Refusal('INVALID_ARGUMENT', '--session goes only with --format oboe.', 'Leave it out.');
    }
    const sessions =
      session === undefined ? [...sessionsOf(view.plan).values()] : [requireSession(view.plan, call, session)];
    if (sessions.length === 0)
      throw new Refusal('PHASE_NOT_FOUND', 'The plan has no review session.', 'Export its phases with --format json.');
    if (out !== undefined && !isFile(out) && (isFolder(out) || !/\.json$/i.test(out)))
      return { format, files: write(project, oboeFolder(view, sessions, resolve(out))) };
    const records = sessions.map((each) => sessionFile(each, view.rules));
    return deliver(asJson(records.length === 1 ? (records[0] as Json) : records));
  },
});
