/**
 * A sealed record keeps the id that its phase had then. Renames and archivings are lines of the log, which readers
 * follow to tell whose a record is.
 */

import { addTo, lazy } from '../collections.js';
import { JSON_STRING, quotedList, stringsIn } from '../json.js';
import type { Plan } from '../phase.js';
import type { AuditRecord, LogLine } from './record.js';

/** A phase as it is known now: by its id in the plan, or in the named archive. */
export type RecordOwner = { id: string; archive?: string };

/** `owner` is absent for a record of no phase, or of one that was removed and whose id a rename has taken. */
export type OwnedRecord = { record: AuditRecord; owner: RecordOwner | undefined };

export type Rename = { from: string; to: string };

type Line = Pick<LogLine, 'action' | 'phase' | 'note'>;

const RENAMED = new RegExp(`^from (${JSON_STRING.source})`, 'u');
/** Well under the length at which a log line's note is cut. */
const IDS_BYTES = 700;

export function renameLine(from: string, to: string, reason?: string): Line {
  return { action: 'renamed', phase: to, note: `from ${JSON.stringify(from)}${reason ? `: ${reason}` : ''}` };
}

export function renameIn(record: AuditRecord): Rename | undefined {
  if (record.type !== 'decision' || record.action !== 'renamed' || record.phase === undefined) return undefined;
  const from = RENAMED.exec(record.note ?? '')?.[1];
  return from === undefined ? undefined : { from: JSON.parse(from), to: record.phase };
}

/** As few lines as hold the ids. */
export function archiveLines(archive: string, ids: readonly string[]): Line[] {
  const lists: string[] = [];
  for (const id of ids.map((each) => JSON.stringify(each))) {
    const longer = `${lists.at(-1)}, ${id}`;
    if (lists.length > 0 && Buffer.byteLength(longer) <= IDS_BYTES) lists[lists.length - 1] = longer;
    else lists.push(id);
  }
  return lists.map((list) => ({ action: 'archived', note: `${list} in ${archive}` }));
}

export function archivingIn(record: AuditRecord): { archive: string; ids: string[] } | undefined {
  if (record.type !== 'decision' || record.action !== 'archived') return undefined;
  const [, list, archive] = /^(".*") in (\S+)$/.exec(record.note ?? '') ?? [];
  return list && archive ? { archive, ids: stringsIn(list) } : undefined;
}

export function idsFreedBy(record: AuditRecord): string[] {
  const rename = renameIn(record);
  return rename ? [rename.from] : (archivingIn(record)?.ids ?? []);
}

/** Whom each id stood for, at the point that a walk back through the log has reached. */
class Owners extends Map<string, RecordOwner | undefined> {
  of(id: string): RecordOwner | undefined {
    return this.has(id) ? this.get(id) : { id };
  }

  /** `instead` gives the owner of an id that lost to another clone's. */
  pass(record: AuditRecord, instead?: (id: string) => RecordOwner | undefined): void {
    const rename = renameIn(record);
    if (rename) this.set(rename.from, instead?.(rename.to) ?? this.of(rename.to)).set(rename.to, undefined);
    const { archive, ids = [] } = archivingIn(record) ?? {};
    for (const id of ids) this.set(id, { id, archive });
  }
}

/**
 * `last` has, for each id that was set free, the phase that last had it. When two clones rename one phase differently, a
 * merge keeps one id, and `losers` maps each other id to the phase.
 */
function formerIds(newestFirst: Iterable<AuditRecord>, plan: Plan): { last: Owners; losers: Map<string, RecordOwner> } {
  const [owners, last] = [new Owners(), new Owners()];
  const removed = new Set<string | undefined>();
  const renames: (Rename & { owner: RecordOwner })[] = [];
  for (const record of newestFirst) {
    if (record.type === 'decision' && ['removed', 'split'].includes(record.action)) removed.add(record.phase);
    const rename = renameIn(record);
    const owner = rename && owners.of(rename.to);
    if (rename && owner) renames.push({ ...rename, owner });
    owners.pass(record);
    for (const id of idsFreedBy(record)) if (!last.has(id)) last.set(id, owners.of(id));
  }
  const isKept = ({ owner }: { owner: RecordOwner }): boolean => owner.archive !== undefined || plan.byId.has(owner.id);
  const losers = new Map<string, RecordOwner>();
  for (const { from, owner } of renames.filter((each) => !isKept(each) && !removed.has(each.owner.id))) {
    const kept = renames.find((each) => each.from === from && isKept(each));
    if (kept) losers.set(owner.id, kept.owner);
  }
  return { last, losers };
}

/** The log from its newest record backwards, each with its phase. It is read only as far as is needed. */
export function* withOwners(newestFirst: () => Iterable<AuditRecord>, plan: Plan | undefined): Generator<OwnedRecord> {
  const owners = new Owners();
  const isKnown = (id: string): boolean => owners.has(id) || !plan || plan.byId.has(id);
  const former = lazy(() => plan && formerIds(newestFirst(), plan));
  const instead = (id: string): RecordOwner | undefined => (isKnown(id) ? undefined : former()?.losers.get(id));
  const ownerOf = (id: string): RecordOwner | undefined => {
    if (isKnown(id)) return owners.of(id);
    // A clone that had not heard of a rename went on under the old id.
    const owner = former()?.last.of(id);
    return (owner && !owner.archive && instead(owner.id)) || owner;
  };
  for (const record of newestFirst()) {
    yield { record, owner: record.phase === undefined ? undefined : ownerOf(record.phase) };
    owners.pass(record, instead);
  }
}

export function isSameOwner(a: RecordOwner | undefined, b: RecordOwner): boolean {
  return a?.id === b.id && a.archive === b.archive;
}

export const ownerKey = ({ id, archive = '' }: RecordOwner): string => `${archive}/${id}`;

// A split is a log line that names the parts. A person's answers and reviews of the whole apply to each part.

export const SPLIT = 'split';
/** Never written. `withParts` adds one such line for each part of a split, so that later renames of the part are followed. */
const PART = 'split off';
const IDS_A_LINE = 8;
const PARTS = new RegExp(`^into (?:${JSON_STRING.source}(?:, )?)+`, 'u');

export const splitNote = (ids: readonly string[]): string => `into ${quotedList(ids.slice(0, IDS_A_LINE))}`;

export function splitLines(phase: string, ids: readonly string[], reason?: string): Line[] {
  const lines: Line[] = [];
  for (let at = 0; at < ids.length; at += IDS_A_LINE)
    lines.push({ action: SPLIT, phase, note: splitNote(ids.slice(at)) + (reason && at === 0 ? `: ${reason}` : '') });
  return lines;
}

export function partsIn(record: AuditRecord): string[] {
  return record.type === 'decision' && record.action === SPLIT ? stringsIn(PARTS.exec(record.note ?? '')?.[0]) : [];
}

export function withParts(newestFirst: readonly AuditRecord[]): AuditRecord[] {
  const linesFor = (record: AuditRecord) => partsIn(record).map((phase) => ({ ...record, action: PART, phase }));
  return newestFirst.flatMap((record) => [...linesFor(record).reverse(), record]);
}

/** The splits that a walk from the oldest record has passed. */
export class Splits {
  private readonly parts = new Map<string, string[]>();
  private whole: string | undefined;

  constructor(private readonly plan: Plan) {}

  /** Gives the whole and the part, if the record stands for a new part. */
  pass({ record, owner }: OwnedRecord): { whole: string; part: string } | undefined {
    if (record.type !== 'decision') return undefined;
    const id = owner?.archive ? undefined : owner?.id;
    if (record.action === SPLIT) this.whole = id;
    const { whole } = this;
    if (record.action !== PART || whole === undefined || id === undefined || id === whole) return undefined;
    addTo(this.parts, whole, id);
    return { whole, part: id };
  }

  /** The phase itself, or the parts that have replaced it. A clone that had not heard of the split still names it. */
  heirsOf(id: string): string[] {
    const ids = new Set([id]);
    const partsOf = (each: string): string[] => (this.plan.byId.has(each) ? [] : (this.parts.get(each) ?? []));
    for (const each of ids) for (const part of partsOf(each)) ids.add(part);
    return [...ids].filter((each) => partsOf(each).length === 0);
  }
}
