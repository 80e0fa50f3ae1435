import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { AUDIT_DIR, readArchive } from '../files/audit/log-file.js';
import type { AuditRecord } from '../plan/audit-record.js';
import { readControlFile } from './disk.js';
import type { Layout } from './layout.js';

/** The audit archives in the root, oldest first. */
export function archiveNames(layout: Layout): string[] {
  const folder = layout.local(AUDIT_DIR);
  return existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => name.endsWith('.md'))
        .sort()
    : [];
}

export function archiveBytes(layout: Layout, name: string): Buffer | undefined {
  return readControlFile(join(layout.root, AUDIT_DIR, name));
}

export function archivedRecords(layout: Layout, name: string): readonly AuditRecord[] {
  const bytes = archiveBytes(layout, name);
  return bytes ? readArchive(name, bytes) : [];
}

/** The whole log from its newest record backwards, opening an archive only when the reader gets that far. */
export function* recordsNewestFirst(layout: Layout, latest: readonly AuditRecord[]): Generator<AuditRecord> {
  yield* latest.toReversed();
  for (const name of archiveNames(layout).reverse()) yield* archivedRecords(layout, name).toReversed();
}
