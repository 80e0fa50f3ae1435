/** Reads `.phaseline/audit/`: the log's archives, and the record files that pull requests brought. */
import { existsSync, readdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { isPlanArchive, readArchive, writerOf } from '../../files/audit-log/archive.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { idOfRecordFile } from '../../files/record-files/record-file.js';
import { idsFreedBy, type OwnedRecord, withOwners } from '../../model/audit/lineage.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { digest } from '../../model/names.js';
import type { Plan } from '../../model/phase.js';
import { readControlFile } from '../../platform/disk/disk.js';
import { skippedFile, skippedFiles } from '../../platform/git/blocking.js';
import type { StoredLimit } from './changes.js';
import type { Layout } from './layout.js';

function skippedNames(layout: Layout): string[] {
  const folder = layout.archivePath();
  return skippedFiles(layout.checkout, folder).map((path) => path.slice(folder.length));
}

function namesIn(folder: string, skipped: readonly string[]): string[] {
  return [...new Set([...(existsSync(folder) ? readdirSync(folder) : []), ...skipped])].sort();
}

/** All files in the folder, oldest first, with those that a sparse checkout leaves in Git. */
export function auditFolderNames(layout: Layout): string[] {
  return namesIn(layout.local(AUDIT_DIR), skippedNames(layout));
}

export function archiveNames(layout: Layout): string[] {
  const isArchive = (name: string): boolean => name.endsWith('.md') && !isPlanArchive(name) && !idOfRecordFile(name);
  return auditFolderNames(layout).filter(isArchive);
}

/** The files that pull requests brought, oldest first. Every read asks, so one without a team spares Git the question. */
export function recordFileNames(layout: Layout, withSkipped = true): string[] {
  return namesIn(join(layout.root, AUDIT_DIR), withSkipped ? skippedNames(layout) : []).filter(idOfRecordFile);
}

export function archiveBytes(layout: Layout, name: string): Buffer | undefined {
  const onDisk = readControlFile(join(layout.root, AUDIT_DIR, name));
  if (onDisk || !skippedNames(layout).includes(name)) return onDisk;
  return skippedFile(layout.checkout, layout.archivePath(name));
}

export function archivedRecords(layout: Layout, name: string): readonly AuditRecord[] {
  const bytes = archiveBytes(layout, name);
  return bytes ? readArchive(name, bytes) : [];
}

/** The whole log from its newest record backwards, opening an archive only when the reader gets that far. */
export function* recordsNewestFirst(layout: Layout, latest: readonly AuditRecord[]): Generator<AuditRecord> {
  yield* latest.toReversed();
  const names = archiveNames(layout);
  const growing = names.findIndex(writerOf);
  // Archives that grew side by side overlap in time, so their names do not give the order.
  if (growing >= 0 && new Set(names.slice(growing).map(writerOf)).size > 1) {
    const records = names.splice(growing).flatMap((name) => archivedRecords(layout, name));
    yield* records.sort((a, b) => Date.parse(a.date) - Date.parse(b.date)).reverse();
  }
  for (const name of names.reverse()) yield* archivedRecords(layout, name).toReversed();
}

/** Those of the records that no archive holds. */
export function unarchived(layout: Layout, records: readonly AuditRecord[]): readonly AuditRecord[] {
  let left = records;
  for (const name of left.length > 0 ? archiveNames(layout).reverse() : []) {
    const archived = new Set(archivedRecords(layout, name).map(({ id }) => id));
    left = left.filter(({ id }) => !archived.has(id));
    if (left.length === 0) break;
  }
  return left;
}

/** Each branch of each clone adds to an archive of its own, so that merging them never conflicts. */
export function limitFor(layout: Layout, branch: string, bytes: number): StoredLimit {
  const writer = digest([hostname(), layout.store.dir, branch], 8);
  const own = archiveNames(layout).filter((name) => writerOf(name) === writer);
  const name = own.at(-1);
  const text = name && archiveBytes(layout, name)?.toString('base64');
  return { bytes, writer, tag: `${writer}-${own.length + 1}`, open: name && text ? { name, text } : undefined };
}

/** A view or a transaction will do. */
export type PlanAndLog = { plan?: Plan; log?: { records: readonly AuditRecord[] } };

/** The whole log, newest first, each record with the phase that it belongs to through renames and archives. */
export function ownedRecords(layout: Layout, { plan, log }: PlanAndLog): Generator<OwnedRecord> {
  return withOwners(() => recordsNewestFirst(layout, log?.records ?? []), plan);
}

/** How many phases had this id before, and were renamed or archived. */
export function earlierHolders(layout: Layout, { log }: PlanAndLog, id: string): number {
  const freeing = [...recordsNewestFirst(layout, log?.records ?? [])].filter((each) => idsFreedBy(each).includes(id));
  return new Set(freeing.map((record) => record.id)).size;
}
