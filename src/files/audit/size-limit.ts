import { type Archive, archiveOf, countAll, extendArchive } from './archive.js';
import { type ArchiveLinks, AUDIT_DIR } from './archive-links.js';
import { renderTable, rowOf } from './archive-table.js';
import { type Block, ownRecord, recordsIn } from './blocks.js';
import { BEGIN_MARKER, END_MARKER } from './log-parts.js';
import { linksIn, type Rotated, sizeOf, withLinks, withoutBlocks } from './section.js';
import { countRecords } from './totals.js';

export type SizeLimit = {
  /** The most that the whole section may take. */
  bytes: number;
  /** The archive to add to, and the tag for a new one when there is none or it is full. */
  open?: Archive;
  tag: string;
};

const FULL_ARCHIVE = 32_000;
const MOST_ROWS = 10;
const TABLE_SHARE = 1 / 3;

export function sectionSize(blocks: readonly Block[], lineEnd: string): number {
  return blocks.reduce((sum, block) => sum + sizeOf(block), (BEGIN_MARKER + END_MARKER + lineEnd.repeat(3)).length);
}

function lastRows(rows: readonly string[], room: number, lineEnd: string): readonly string[] {
  let kept = rows.slice(-MOST_ROWS);
  while (kept.length > 0 && Buffer.byteLength(lineEnd + renderTable(kept, lineEnd)) > room) kept = kept.slice(1);
  return kept;
}

function moveOut(
  blocks: readonly Block[],
  moved: readonly Block[],
  { open, tag }: SizeLimit,
): [ArchiveLinks, Archive[]] {
  const earlier = linksIn(blocks);
  if (moved.length === 0) return [earlier, []];
  const records = recordsIn(moved);
  const grown = open && open.bytes.length < FULL_ARCHIVE ? extendArchive(open, records) : undefined;
  const archive = grown ?? archiveOf(records, earlier.totals, tag);
  const totals = countRecords(records, earlier.totals);
  const rows = records.flatMap((record) =>
    record.type === 'attempt' ? rowOf(record, `${AUDIT_DIR}/${archive.name}`) : [],
  );
  return [
    { totals, names: [`${archive.name}#${countAll(totals)}`], rows: [...(earlier.rows ?? []), ...rows] },
    [archive],
  ];
}

/** Moves the oldest records out until the section, with its table of them, is within the limit. The newest stays. */
export function rotateWithin(blocks: readonly Block[], lineEnd: string, limit: SizeLimit): Rotated {
  const movable = blocks.filter(ownRecord);
  const newest = movable.pop();
  let excess = sectionSize(blocks, lineEnd) - limit.bytes;
  if (excess <= 0) return { blocks, archives: [] };

  // What the links and the table take is known only once they are made, so this may take a few rounds.
  const moved: Block[] = [];
  for (;;) {
    for (const block of movable.slice(moved.length)) {
      if (excess <= 0) break;
      moved.push(block);
      excess -= sizeOf(block);
    }
    const [links, archives] = moveOut(blocks, moved, limit);
    if (links.names.length === 0) return { blocks, archives };
    const kept = withoutBlocks(blocks, new Set(moved), lineEnd);
    const withTable = (room: number): Block[] => {
      const rows = lastRows(links.rows ?? [], Math.min(room, limit.bytes * TABLE_SHARE), lineEnd);
      return withLinks(kept, { ...links, rows }, lineEnd);
    };
    const full = withTable(limit.bytes);
    excess = sectionSize(full, lineEnd) - limit.bytes;
    if (excess <= 0) return { blocks: full, archives };
    if (moved.length < movable.length) continue;
    // The table gives way to the newest record, unless that is too large for the section anyway.
    const room = limit.bytes - sectionSize(withTable(0), lineEnd);
    return { blocks: withTable(room < 0 && newest ? room + sizeOf(newest) : room), archives };
  }
}
