/** Finds a few records in a long log. A tag is a piece of a record's text, and only archives with the tag are parsed. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { archiveBytes, archiveNames, type PlanAndLog } from '../../core/store/archives.js';
import type { Layout } from '../../core/store/layout.js';
import { readArchive, writerOf } from '../../files/audit-log/archive.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { span } from '../../files/audit-log/quoting.js';
import { LABELS } from '../../files/audit-log/record-text.js';
import {
  type OwnedRecord,
  partsIn,
  renameIn,
  SPLIT,
  Splits,
  withOwners,
  withParts,
} from '../../model/audit/lineage.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { isReviewAction, REVIEW_ACTIONS } from '../../model/audit/record.js';
import type { Plan } from '../../model/phase.js';
import { unlessUnreadable } from '../../model/refusal.js';

type Names = readonly string[];

const OF_REVIEW = /\*\*review [a-z]+\*\* phase (`+)[^`].*?(?<!`)\1(?!`)/;
const TAGS = new RegExp(`${OF_REVIEW.source}|\\*\\*[a-z ]+\\*\\*|Phase \`.+ completed|${LABELS.covers}:`, 'g');

export const COVERING = `${LABELS.covers}:`;
export const decisionTag = (action: string): string => `**${action}**`;
const LINEAGE = ['renamed', 'archived', SPLIT].map(decisionTag);
const landingTag = (id: string): string => `Phase ${span(id)} completed`;
const reviewTag = (action: string, id: string): string => `${decisionTag(action)} phase ${span(id)}`;

function tagsOf(record: AuditRecord): string[] {
  if (record.type === 'decision')
    return [isReviewAction(record.action) ? reviewTag(record.action, record.phase ?? '') : decisionTag(record.action)];
  return record.outcome === 'completed' ? [landingTag(record.phase), ...(record.covers ? [COVERING] : [])] : [];
}

/** By path. An archive's name holds a digest of its records, unless it is one that grows. */
const indexes = new Map<string, { size?: number; tags: ReadonlySet<string>; records?: readonly AuditRecord[] }>();

function archivedWith(layout: Layout, name: string, tags: readonly string[]): readonly AuditRecord[] {
  const key = `${layout.root} ${name}`;
  const size = writerOf(name) ? statSync(join(layout.root, AUDIT_DIR, name), { throwIfNoEntry: false })?.size : 0;
  const bytes = (): Buffer => archiveBytes(layout, name) ?? Buffer.alloc(0);
  let index = indexes.get(key);
  if (!index || index.size !== size) {
    // Copies, since a match would keep the whole text alive.
    index = { size, tags: new Set(structuredClone([...(String(bytes()).match(TAGS) ?? [])])) };
    indexes.set(key, index);
  }
  const has = index.tags;
  if (!tags.some((tag) => has.has(tag))) return [];
  index.records ??= unlessUnreadable(() => readArchive(name, bytes())) ?? [];
  return index.records;
}

function tagged(layout: Layout, { log }: PlanAndLog, tags: readonly string[]): AuditRecord[] {
  const wanted = new Set(tags);
  const isWanted = (record: AuditRecord): boolean => tagsOf(record).some((tag) => wanted.has(tag));
  const archived = archiveNames(layout).flatMap((name) => archivedWith(layout, name, tags).filter(isWanted));
  archived.sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
  const all = [...archived, ...(log?.records ?? []).filter(isWanted)];
  return [...new Map(all.map((record) => [record.id, record])).values()].reverse();
}

/** The records with one of the tags, oldest first, each with its phase. Renames, archivings and splits come along. */
export function searchLog(layout: Layout, view: PlanAndLog, tags: readonly string[]): OwnedRecord[] {
  const found = withParts(tagged(layout, view, [...tags, ...LINEAGE]));
  return [...withOwners(() => found, view.plan)].reverse();
}

/** Gives the phases that an id stands for now, after renames and splits of which another clone may not have heard. */
export function heirsIn(layout: Layout, view: PlanAndLog & { plan: Plan }): (id: string) => string[] {
  const found = withParts(tagged(layout, view, LINEAGE));
  const splits = new Splits(view.plan);
  for (const each of [...withOwners(() => found, view.plan)].reverse()) splits.pass(each);
  return (phase) => {
    const line: AuditRecord = { type: 'decision', id: '', date: '', via: 'hand', action: '', phase };
    const [newest] = withOwners(() => [line, ...found], view.plan);
    return newest?.owner && !newest.owner.archive ? splits.heirsOf(newest.owner.id) : [];
  };
}

/** The ids, then those that the phases had before, and those of the phases that they were split from. */
export function namesOf(layout: Layout, view: PlanAndLog, ids: Names): string[] {
  const names = new Set(ids);
  for (const record of tagged(layout, view, ['renamed', SPLIT].map(decisionTag))) {
    const rename = renameIn(record);
    if (rename && names.has(rename.to)) names.add(rename.from);
    if (record.phase && partsIn(record).some((part) => names.has(part))) names.add(record.phase);
  }
  return [...names];
}

/** The phases' landings, under any of their names. With `actions`, also those decisions of their reviews. */
export function searchLandings(layout: Layout, view: PlanAndLog, ids: Names, actions: Names = []): OwnedRecord[] {
  const tagsFor = (id: string): string[] => [landingTag(id), ...actions.map((action) => reviewTag(action, id))];
  return ids.length > 0 ? searchLog(layout, view, namesOf(layout, view, ids).flatMap(tagsFor)) : [];
}

/** The phases' reviews, with the landings that they led to. */
export function searchReviews(layout: Layout, view: PlanAndLog, ids: Names): OwnedRecord[] {
  return searchLandings(layout, view, ids, Object.values(REVIEW_ACTIONS));
}
