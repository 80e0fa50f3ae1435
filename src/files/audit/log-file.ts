/** AGENTS.md as a document: reading it, appending records, and the instructions around them. */
import type { AuditRecord } from '../../plan/audit-record.js';
import type { Problem } from '../../plan/problem.js';
import { encodeText } from '../encoding.js';
import type { Archive } from './archive.js';
import { AUDIT_DIR } from './archive-links.js';
import { recordsIn } from './blocks.js';
import { type LogParts, readLogParts, textOfParts } from './log-parts.js';
import { settleRecord } from './record.js';
import { commentCloser, linksIn, recordBlock, rotate, TITLE, withSection, withTotals } from './section.js';
import { rotateWithin, type SizeLimit, sectionSize } from './size-limit.js';
import { countRecords } from './totals.js';

export { AUDIT_DIR };

export interface LogDocument {
  bytes: Buffer;
  hasSection: boolean;
  /** Any found outside the section, then the section's, oldest first. `isHandwritten` tells look-alikes apart. */
  records: readonly AuditRecord[];
  warnings: readonly Problem[];
  /** What lets the next append skip parsing. */
  layout: LogParts;
}

function documentOf(bytes: Buffer, layout: LogParts, warnings: readonly Problem[]): LogDocument {
  const records = [...layout.outside, ...recordsIn(layout.blocks)];
  return { bytes, hasSection: layout.after !== '', records, warnings, layout };
}

function parseLog(bytes: Buffer, previous: LogDocument | undefined): LogDocument {
  const { layout, warnings } = readLogParts(bytes, previous?.layout);
  return documentOf(bytes, layout, warnings);
}

/** Reads AGENTS.md. What is unchanged since `previous` is not parsed again. */
export function readLog(bytes: Buffer, previous?: LogDocument): LogDocument {
  return previous?.bytes.equals(bytes) ? previous : parseLog(bytes, previous);
}

function unseen(records: readonly AuditRecord[], present: readonly AuditRecord[]): AuditRecord[] {
  const ids = new Set(present.map(({ id }) => id));
  return records.filter(({ id }) => !ids.has(id) && ids.add(id));
}

/** Adds records at the end of the section, which is made if need be. The archives belong in `AUDIT_DIR`. */
export function appendRecords(
  doc: LogDocument | undefined,
  records: readonly AuditRecord[],
  limit?: SizeLimit,
): { log: LogDocument; archives: Archive[] } {
  const start = doc ?? readLog(Buffer.from(`${TITLE}\n`));
  const added = unseen(records, start.records).map(settleRecord);
  const old = withSection(start.layout);
  const grown = [...old.blocks, ...commentCloser(old.blocks, old.lineEnd)];
  for (const record of added) grown.push(recordBlock(record, grown.at(-1), old));
  const { blocks, archives } = limit ? rotateWithin(grown, old.lineEnd, limit) : rotate(grown, old.lineEnd);
  const shrunk = sectionSize(blocks, old.lineEnd) < sectionSize(grown, old.lineEnd);
  if (start.hasSection && !shrunk && added.length + archives.length === 0) return { log: start, archives };

  const totals = countRecords(added, old.header.totals ?? countRecords(start.records, linksIn(old.blocks).totals));
  const layout = withTotals({ ...old, blocks }, totals);
  const bytes = encodeText(textOfParts(layout), layout.encoding);
  const log = documentOf(bytes, layout, []);
  // Warnings carry line numbers, and notes that became neighbours may read differently.
  const reread = start.warnings.length > 0 || archives.length > 0 || shrunk;
  return { log: reread ? parseLog(bytes, log) : log, archives };
}
