/** The files in `.phaseline/audit/` to which older records move. */
import { createHash } from 'node:crypto';
import type { AuditRecord } from '../../model/audit/record.js';
import { unlessUnreadable } from '../../model/refusal.js';
import { encodeText } from '../../model/text/encoding.js';
import { withLineEnds } from '../../model/text/lines.js';
import { AUDIT_DIR } from './archive-links.js';
import { markCopies, readBlocks, readLines, recordsIn } from './log-parts.js';
import { needsNoGap, renderRecords } from './record-text.js';
import { digestOf } from './seal-record.js';
import { countRecords, type Totals } from './totals.js';

export type Archive = { name: string; bytes: Buffer };

/** Archived phases lie beside the archived records, and travel as they do. */
export function isPlanArchive(name: string): boolean {
  return /^plan-.*\.md$/.test(name);
}

export function readArchive(name: string, bytes: Buffer): readonly AuditRecord[] {
  if (isPlanArchive(name)) return [];
  const { lines } = readLines(`${AUDIT_DIR}/${name}`, bytes);
  const blocks = readBlocks(lines, 'inside');
  markCopies(blocks);
  return recordsIn(blocks);
}

/** The clone that appends to a growing archive. No other does, so two branches never change the same file. */
export function writerOf(name: string): string | undefined {
  return /-([0-9a-f]{8})-\d+\.md$/.exec(name)?.[1];
}

export function countAll({ completed, failed, decisions }: Totals): number {
  return completed + failed + decisions;
}

/** A new archive. `tag` is given for one that will grow: its writer, and which of theirs it is. */
export function archiveOf(records: readonly AuditRecord[], earlier: Totals, tag?: string): Archive {
  const dates = records.map(({ date }) => date);
  const latest = dates.sort().at(-1) ?? '';
  // The running count keeps archives of the same second in order; the hash tells one clone's from another's.
  const count = String(countAll(countRecords(records, earlier))).padStart(6, '0');
  const hash = createHash('sha256').update(records.map(digestOf).join()).digest('hex').slice(0, 12);
  const period = tag ? `from ${records[0]?.date}` : `up to ${latest}`;
  const title = `# Audit log ${period}\n\nMoved here from [AGENTS.md](../../AGENTS.md) by phaseline. Do not edit.\n\n`;
  return {
    name: `${latest.replaceAll(':', '')}-${count}-${tag ?? hash}.md`,
    bytes: Buffer.from(title + renderRecords(records)),
  };
}

/** Adds the records that an archive lacks. Undefined if it is damaged, so that they would not read back. */
export function extendArchive({ name, bytes }: Archive, records: readonly AuditRecord[]): Archive | undefined {
  return unlessUnreadable(() => {
    const held = readArchive(name, bytes);
    const digests = new Set(held.map(digestOf));
    const added = records.filter((record) => !digests.has(digestOf(record)));
    if (added.length === 0) return { name, bytes };
    const { text, lineEnd, encoding } = readLines(name, bytes);
    const gap = needsNoGap(held.at(-1), added[0]) ? '\n' : '\n\n';
    const grown = encodeText(text.trimEnd() + withLineEnds(gap + renderRecords(added), lineEnd), encoding);
    return readArchive(name, grown).length === held.length + added.length ? { name, bytes: grown } : undefined;
  });
}
