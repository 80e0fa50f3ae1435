import type { AuditRecord } from '../plan/audit-record.js';
import { idsFreedBy, type OwnedRecord, withOwners } from '../plan/lineage.js';
import type { Plan } from '../plan/phase.js';
import { recordsNewestFirst } from './archives.js';
import type { Layout } from './layout.js';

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
