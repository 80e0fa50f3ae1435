import type { AuditRecord } from '../../plan/audit-record.js';
import { type ArchiveLinks, LINKED_ARCHIVES } from '../audit/archive-links.js';
import { uniteRows } from '../audit/archive-table.js';
import { countRecords, type Totals, totalsFrom } from '../audit/totals.js';

/** What a copy of the log says is archived, and the records of its section that are archived by now. */
type ArchiveView = ArchiveLinks & { stale: readonly AuditRecord[] };

function countExcept({ stale }: ArchiveView, others: readonly AuditRecord[]): Totals {
  const ids = new Set(others.map(({ id }) => id));
  return countRecords(stale.filter(({ id }) => !ids.has(id)));
}

/** Both sides' archives together, counting once what both of them archived. */
export function mergeLinks(ancestor: ArchiveView | undefined, ours: ArchiveView, theirs: ArchiveView): ArchiveLinks {
  const onlyOursArchived = countExcept(theirs, ours.stale);
  const onlyTheirsArchived = countExcept(ours, theirs.stale);
  const staleInOurs = countRecords(ours.stale);
  // When one side has the other's latest archive, or nothing says where they parted, one continues the other.
  const continued = ours.names.includes(theirs.names[0] ?? '') || theirs.names.includes(ours.names[0] ?? '');
  const inherited = continued ? undefined : ancestor;
  const archivedByBoth = inherited && countExcept(inherited, [...ours.stale, ...theirs.stale]);

  const totals = totalsFrom((kind) => {
    const atMost = Math.min(ours.totals[kind] - onlyOursArchived[kind], theirs.totals[kind] - onlyTheirsArchived[kind]);
    const shared =
      inherited && archivedByBoth ? Math.min(atMost, inherited.totals[kind] + archivedByBoth[kind]) : atMost;
    const countedByNeither = staleInOurs[kind] - onlyTheirsArchived[kind];
    return ours.totals[kind] + theirs.totals[kind] - shared + countedByNeither;
  });
  // Each side's latest is kept, so that merging again is known to be that.
  const latest = [...ours.names.slice(0, 1), ...theirs.names.slice(0, 1)];
  const rest = [...ours.names, ...theirs.names].sort().reverse();
  const [ourRows, theirRows] = [ours.rows ?? [], theirs.rows ?? []];
  const rows = uniteRows(ourRows, theirRows).slice(-Math.max(ourRows.length, theirRows.length));
  return { totals, names: [...new Set([...latest, ...rest])].slice(0, LINKED_ARCHIVES).sort().reverse(), rows };
}
