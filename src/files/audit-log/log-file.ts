/** AGENTS.md as a document: reading it, appending records, and the instructions around them. */
import type { AuditRecord } from '../../model/audit/record.js';
import type { Problem } from '../../model/refusal.js';
import { encodeText } from '../../model/text/encoding.js';
import type { Archive } from './archive.js';
import { AUDIT_DIR } from './archive-links.js';
import { type Block, type LogParts, MARKER, ownRecord, readLogParts, recordsIn, textOfParts } from './log-parts.js';
import { settleRecord } from './seal-record.js';
import {
  INTRODUCTION,
  linksIn,
  rotate,
  rotateWithin,
  type SizeLimit,
  sectionSize,
  TITLE,
  withRecords,
  withSection,
  withTotals,
} from './section.js';
import { countRecords, withoutTotals } from './totals.js';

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

function documentOf(bytes: Buffer, { layout, warnings }: Pick<LogDocument, 'layout' | 'warnings'>): LogDocument {
  const records = [...layout.outside, ...recordsIn(layout.blocks)];
  return { bytes, hasSection: layout.after !== '', records, warnings, layout };
}

/** Reads AGENTS.md. What is unchanged since `previous` is not parsed again. */
export function readLog(bytes: Buffer, previous?: LogDocument): LogDocument {
  return previous?.bytes.equals(bytes) ? previous : documentOf(bytes, readLogParts(bytes, previous?.layout));
}

/** Adds records at the end of the section, which is made if need be. The archives belong in `AUDIT_DIR`. */
export function appendRecords(
  doc: LogDocument | undefined,
  records: readonly AuditRecord[],
  limit?: SizeLimit,
): { log: LogDocument; archives: Archive[] } {
  const start = doc ?? readLog(Buffer.from(`${TITLE}\n`));
  const ids = new Set(start.records.map(({ id }) => id));
  const added = records.filter(({ id }) => !ids.has(id) && ids.add(id)).map(settleRecord);
  const old = withSection(start.layout);
  const grown = withRecords(old, added);
  const { blocks, archives } = limit ? rotateWithin(grown, old.lineEnd, limit) : rotate(grown, old.lineEnd);
  const shrunk = sectionSize(blocks, old.lineEnd) < sectionSize(grown, old.lineEnd);
  if (start.hasSection && !shrunk && added.length + archives.length === 0) return { log: start, archives };

  const totals = countRecords(added, old.header.totals ?? countRecords(start.records, linksIn(old.blocks).totals));
  const layout = withTotals({ ...old, blocks }, totals);
  const bytes = encodeText(textOfParts(layout), layout.encoding);
  // Warnings carry line numbers, and notes that became neighbours may read differently.
  const reread = start.warnings.length > 0 || archives.length > 0 || shrunk;
  return { log: documentOf(bytes, reread ? readLogParts(bytes, layout) : { layout, warnings: [] }), archives };
}

function isNote(block: Block): boolean {
  return !ownRecord(block) && !block.links && !block.rows && !INTRODUCTION.includes(block.text.trim());
}

/** All of AGENTS.md that phaseline did not write: the instructions, and notes between the records. */
export function instructionsIn({ layout: { header, before, blocks, after } }: LogDocument): string {
  const notes = blocks.filter(isNote).map(({ text }) => text);
  const withoutMarkers = (text: string): string => text.replace(/^.+$/gm, (line) => (MARKER.test(line) ? '' : line));
  const text = [withoutTotals(header), withoutMarkers(before), ...notes, withoutMarkers(after)]
    .map((part) => part.replace(/\r\n/g, '\n').replace(/^\n+|\n+$/g, ''))
    .filter(Boolean)
    .join('\n\n');
  return text === TITLE || text === '' ? '' : `${text}\n`;
}

/** The text that `now` would have with the instructions of `old`. It differs in those alone, and at their true lines. */
export function withInstructionsOf({ layout: old }: LogDocument, { layout: now }: LogDocument): string {
  if (now.after === '') return textOfParts(old);
  const isIn = (blocks: readonly Block[], { text }: Block): boolean => blocks.some((other) => other.text === text);
  const kept = now.blocks.filter((block) => !isNote(block) || isIn(old.blocks, block));
  const gone = old.blocks.filter((block) => isNote(block) && !isIn(now.blocks, block));
  const { totals } = now.header;
  const parts = totals ? withTotals(withSection(old), totals) : withSection(old);
  return textOfParts({ ...parts, blocks: [...kept, ...gone] });
}
