/** Changes to the control files as plain data, so that an intent can hold them and recovery can apply them again. */
import { isDeepStrictEqual } from 'node:util';
import { writerOf } from '../../files/audit-log/archive.js';
import { appendRecords } from '../../files/audit-log/log-file.js';
import { mergeLogs } from '../../files/merge/audit-log.js';
import { mergeSpecs } from '../../files/merge/document.js';
import { mergePlans } from '../../files/merge/plan.js';
import { editPlan } from '../../files/plan/edit.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { fieldsOf, type PlanEdit } from '../../model/phase.js';
import {
  CONTROL_KINDS,
  type ControlFiles,
  type ControlKind,
  type Documents,
  FILE_NAMES,
  type FilesOnDisk,
} from './control-files.js';

/** Files by kind, in base64, so that they fit in an intent record. */
export type Encoded = Partial<Record<ControlKind, string>>;

/** Another copy's changes, to be merged in. */
export type Incoming = {
  ancestor: Encoded;
  theirs: Encoded;
  /** Audit archives by name, in base64. */
  archives: Record<string, string>;
  /** Ids of the records that are in archives on either side. */
  archived: string[];
  /** Where it came from, for messages. */
  source: string;
};

/** `audit_size`, with the growing archive as it was on disk, in base64, so that a replay adds to the same text. */
export type StoredLimit = { bytes: number; tag: string; writer: string; open?: { name: string; text: string } };

/** A change to the control files as plain data. Applying one twice is the same as applying it once. */
export type DraftChange =
  | { edits: readonly PlanEdit[] }
  | { records: readonly AuditRecord[]; limit?: StoredLimit }
  | { incoming: Incoming }
  /** Text for files that are missing. */
  | { create: Encoded };

export interface ControlDraft {
  documents: Documents;
  archives: ReadonlyMap<string, Buffer>;
  /** Where an incoming change and ours could not both hold. */
  clashes: readonly string[];
}

function decode(text: string | undefined): Buffer | undefined {
  return text === undefined ? undefined : Buffer.from(text, 'base64');
}

function parseAll(files: ControlFiles, encoded: Encoded): Documents {
  return Object.fromEntries(CONTROL_KINDS.map((kind) => [kind, files.tryParse(kind, decode(encoded[kind]))]));
}

function mergeIncoming(files: ControlFiles, draft: ControlDraft, incoming: Incoming): ControlDraft {
  const documents = { ...draft.documents };
  const clashes = [...draft.clashes];
  const ancestor = <K extends ControlKind>(kind: K) => files.tryParse(kind, decode(incoming.ancestor[kind]));
  const clash = (what: string): number => clashes.push(`${what}; ours was kept, and theirs is in ${incoming.source}.`);
  const theirs = parseAll(files, incoming.theirs);
  const { plan, spec, log } = theirs;
  if (plan && documents.plan) {
    const merged = mergePlans(ancestor('plan'), documents.plan, plan);
    documents.plan = merged.plan;
    for (const { phase, field, ours, theirs } of merged.clashes) {
      const values = `ours ${JSON.stringify(ours).slice(0, 200)}, theirs ${JSON.stringify(theirs).slice(0, 200)}`;
      clash(`PLAN.md: both sides changed ${field}${phase === undefined ? '' : ` of phase "${phase}"`} (${values})`);
    }
  }
  if (spec && documents.spec) {
    const merged = mergeSpecs(ancestor('spec')?.bytes, documents.spec.bytes, spec.bytes);
    documents.spec = files.parse('spec', merged.bytes);
    if (merged.clashed) clash('SPEC.md: both sides changed the same lines');
  }
  if (log && documents.log) {
    const archived = new Set(incoming.archived);
    const merged = mergeLogs(ancestor('log'), documents.log, log, (id) => archived.has(id));
    documents.log = merged.log;
    if (merged.clashed) clash('AGENTS.md: both sides changed the same lines');
  }
  for (const kind of CONTROL_KINDS) {
    const [name, sent] = [FILE_NAMES[kind], decode(incoming.theirs[kind])];
    if (sent?.length && !theirs[kind]) clash(`Their ${name} is unreadable`);
    else if (sent && theirs[kind]?.bytes.equals(sent) === false)
      clashes.push(
        `${name} in ${incoming.source} is not Unicode, so it was converted as doctor --fix last did. Check it.`,
      );
  }
  const archives = new Map(draft.archives);
  for (const [name, text] of Object.entries(incoming.archives)) archives.set(name, Buffer.from(text, 'base64'));
  return { documents: withMissing(documents, theirs), archives, clashes };
}

function withMissing(documents: Documents, others: Documents): Documents {
  return { plan: documents.plan ?? others.plan, spec: documents.spec ?? others.spec, log: documents.log ?? others.log };
}

export function applyChange(files: ControlFiles, draft: ControlDraft, change: DraftChange): ControlDraft {
  const { documents } = draft;
  if ('incoming' in change) return mergeIncoming(files, draft, change.incoming);
  if ('create' in change) return { ...draft, documents: withMissing(documents, parseAll(files, change.create)) };
  if ('edits' in change)
    return { ...draft, documents: { ...documents, plan: documents.plan && editPlan(documents.plan, change.edits) } };
  const { limit } = change;
  const own = [...draft.archives].findLast(([name]) => writerOf(name) === limit?.writer);
  const [name, bytes] = own ?? [limit?.open?.name, decode(limit?.open?.text)];
  const size = limit && { bytes: limit.bytes, tag: limit.tag, open: name && bytes ? { name, bytes } : undefined };
  const { log, archives } = appendRecords(documents.log, change.records, size);
  const added = archives.map(({ name, bytes }) => [name, bytes] as const);
  return { ...draft, documents: { ...documents, log }, archives: new Map([...draft.archives, ...added]) };
}

export function applyChanges(files: ControlFiles, documents: Documents, changes: readonly DraftChange[]): ControlDraft {
  // With the last record in, all are; earlier ones may have moved on to an archive and must not be added again.
  const last = changes.flatMap((change) => ('records' in change ? change.records : [])).at(-1);
  const logged = documents.log?.records.some((record) => record.id === last?.id);
  let draft: ControlDraft = { documents, archives: new Map(), clashes: [] };
  // The plan was written before the log, and after a rename the same edits could hit another phase.
  if (logged && changes.some((change) => 'edits' in change && change.edits.some(({ op }) => op === 'rename')))
    return draft;
  for (const change of changes) if (!(logged && 'records' in change)) draft = applyChange(files, draft, change);
  // Nor must a merge bring them back. The archives were written before the log.
  return logged ? { ...draft, documents: { ...draft.documents, log: documents.log }, archives: new Map() } : draft;
}

/** What is left of interrupted changes: a value that differs from the good copy is written already, or is a person's. */
export function sparingHandEdits({ good, documents }: FilesOnDisk, changes: readonly DraftChange[]): DraftChange[] {
  const spare = (edit: PlanEdit): PlanEdit[] => {
    const id = edit.op === 'add' ? edit.phase.id : edit.id;
    const [before, now] = [good.plan, documents.plan].map((plan) => plan?.byId.get(id));
    // Gone since the good copy was made, it was removed by hand.
    if (edit.op === 'add') return before && !now ? [] : [edit];
    if (!before || !now || edit.op === 'rename' || edit.op === 'move') return [edit];
    const [old, found] = [fieldsOf(before), fieldsOf(now)];
    if (edit.op === 'remove') return isDeepStrictEqual(old, found) ? [edit] : [];
    const untouched = Object.entries(edit.fields).filter(([key]) => isDeepStrictEqual(old[key], found[key]));
    return [{ ...edit, fields: Object.fromEntries(untouched) }];
  };
  return changes.map((change) => ('edits' in change ? { edits: change.edits.flatMap(spare) } : change));
}

/** Another version of one file, to be merged in. */
export function mergeOf(kind: ControlKind, ancestor: Buffer | undefined, theirs: Buffer, source: string): DraftChange {
  const side = (bytes?: Buffer): Encoded => ({ [kind]: bytes?.toString('base64') });
  return { incoming: { ancestor: side(ancestor), theirs: side(theirs), archives: {}, archived: [], source } };
}
