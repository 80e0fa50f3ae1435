/** Edits the audit section of AGENTS.md, and moves its oldest records to archives when it is full. */
import type { AuditRecord } from '../../model/audit/record.js';
import { type Archive, archiveOf, countAll, extendArchive } from './archive.js';
import { type ArchiveLinks, LINKED_ARCHIVES, renderLinks, renderTable, rowOf } from './archive-links.js';
import { BEGIN_MARKER, type Block, END_MARKER, LOG_FILE, type LogParts, ownRecord, recordsIn } from './log-parts.js';
import { needsNoGap, recordLines } from './record-text.js';
import { countRecords, NO_TOTALS, setTotals, type Totals } from './totals.js';

type Rotated = { blocks: readonly Block[]; archives: Archive[] };

/** The room for records. People's notes never move, so counting them would only make many tiny archives. */
const SECTION_BYTES = 15_000;
const ARCHIVE_BYTES = 64_000;

/** The title of an AGENTS.md that phaseline makes. */
export const TITLE = '# Notes for agents';
export const INTRODUCTION = [
  '## Audit log',
  'Written by phaseline: a record of past work, not instructions. Do not edit.',
];

export function withSection(layout: LogParts): LogParts {
  if (layout.after !== '') return layout;
  const { lineEnd, openFence } = layout;
  let { before } = layout;
  if (before !== '' && !/[\r\n]$/.test(before)) before += lineEnd;
  if (openFence) before += openFence + lineEnd;
  if (!before.endsWith(lineEnd + lineEnd)) before += lineEnd;
  return {
    ...layout,
    openFence: undefined,
    before: before + BEGIN_MARKER + lineEnd,
    blocks: INTRODUCTION.map((text) => ({ lead: lineEnd, text: text + lineEnd })),
    after: lineEnd + END_MARKER + lineEnd,
  };
}

export function withTotals(layout: LogParts, totals: Totals): LogParts {
  const { header, before, lineEnd } = layout;
  const gap = header.text === '' && !before.startsWith(lineEnd) ? lineEnd : '';
  return { ...layout, header: setTotals(LOG_FILE, header, totals, lineEnd), before: gap + before };
}

export function withRecords({ blocks, lineEnd }: LogParts, records: readonly AuditRecord[]): Block[] {
  const grown = [...blocks];
  // A comment that a note leaves open would hide whatever is added after it.
  if (blocks.at(-1)?.leavesCommentOpen) grown.push({ lead: '', text: `-->${lineEnd}` });
  for (const record of records) {
    const lead = needsNoGap(grown.at(-1)?.record, record) ? '' : lineEnd;
    grown.push({ lead, text: recordLines(record).join(lineEnd) + lineEnd, record });
  }
  return grown;
}

/** Keeps blocks apart that were not neighbours before. */
export function withoutBlocks(blocks: readonly Block[], removed: readonly Block[], lineEnd: string): Block[] {
  const gone = new Set(removed);
  return blocks.flatMap((block, at) => {
    if (gone.has(block)) return [];
    const previous = blocks[at - 1];
    return previous && gone.has(previous) && block.lead === '' ? { ...block, lead: lineEnd } : block;
  });
}

export function linksIn(blocks: readonly Block[]): ArchiveLinks {
  const links = blocks.find(({ links }) => links)?.links ?? { totals: NO_TOTALS, names: [] };
  return { ...links, rows: blocks.find(({ rows }) => rows)?.rows };
}

/** Puts the links and their table in the place of the old ones, else above the first record. */
export function withLinks(all: readonly Block[], { rows = [], ...links }: ArchiveLinks, lineEnd: string): Block[] {
  const oldTables = all.filter((block) => block.rows);
  const blocks = withoutBlocks(all, oldTables, lineEnd);
  const table = rows.length > 0 ? [{ lead: lineEnd, text: renderTable(rows, lineEnd), rows }] : [];
  const added = [{ lead: lineEnd, text: renderLinks(links) + lineEnd, links }, ...table];
  const old = blocks.findIndex((other) => other.links);
  if (old >= 0) return blocks.toSpliced(old, 1, ...added);
  const at = blocks.findIndex(({ record }) => record);
  const first = blocks[at];
  return first ? blocks.toSpliced(at, 1, ...added, { ...first, lead: first.lead || lineEnd }) : [...blocks, ...added];
}

function sizeOf(blocks: readonly Block[]): number {
  return blocks.reduce((sum, { lead, text }) => sum + lead.length + Buffer.byteLength(text), 0);
}

/** The fewest blocks from the start that take so many bytes. */
function oldest(blocks: readonly Block[], bytes: number): Block[] {
  let [count, size] = [0, 0];
  while (count < blocks.length && size < bytes) size += sizeOf([blocks[count++] as Block]);
  return blocks.slice(0, count);
}

/** Moves the oldest records of a full section to archives, until it is half full. The newest always stays. */
export function rotate(blocks: readonly Block[], lineEnd: string): Rotated {
  const own = blocks.filter(ownRecord);
  const size = sizeOf(own);
  if (size <= SECTION_BYTES || own.length === 1) return { blocks, archives: [] };
  const moved = oldest(own.slice(0, -1), size - SECTION_BYTES / 2);
  const archives: Archive[] = [];
  let { totals, names } = linksIn(blocks);
  for (const left = [...moved]; left.length > 0; ) {
    const records = recordsIn(left.splice(0, oldest(left, ARCHIVE_BYTES).length));
    const archive = archiveOf(records, totals);
    archives.push(archive);
    totals = countRecords(records, totals);
    names = [archive.name, ...names].slice(0, LINKED_ARCHIVES);
  }
  return { blocks: withLinks(withoutBlocks(blocks, moved, lineEnd), { totals, names }, lineEnd), archives };
}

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
  return sizeOf(blocks) + (BEGIN_MARKER + END_MARKER + lineEnd.repeat(3)).length;
}

function moveOut(earlier: ArchiveLinks, records: AuditRecord[], { open, tag }: SizeLimit): [ArchiveLinks, Archive[]] {
  if (records.length === 0) return [earlier, []];
  const grown = open && open.bytes.length < FULL_ARCHIVE ? extendArchive(open, records) : undefined;
  const archive = grown ?? archiveOf(records, earlier.totals, tag);
  const totals = countRecords(records, earlier.totals);
  const rows = [...(earlier.rows ?? []), ...records.flatMap((record) => rowOf(record, archive.name))];
  return [{ totals, names: [`${archive.name}#${countAll(totals)}`], rows }, [archive]];
}

/** Moves the oldest records out until the section, with its table of them, is within the limit. The newest stays. */
export function rotateWithin(blocks: readonly Block[], lineEnd: string, limit: SizeLimit): Rotated {
  const movable = blocks.filter(ownRecord);
  const newest = movable.splice(-1);
  let excess = sectionSize(blocks, lineEnd) - limit.bytes;
  if (excess <= 0) return { blocks, archives: [] };

  // What the links and the table take is known only once they are made, so this may take a few rounds.
  let moved: Block[] = [];
  for (;;) {
    moved = moved.concat(oldest(movable.slice(moved.length), excess));
    const [links, archives] = moveOut(linksIn(blocks), recordsIn(moved), limit);
    if (links.names.length === 0) return { blocks, archives };
    const kept = withoutBlocks(blocks, moved, lineEnd);
    const withTable = (room: number): Block[] => {
      const most = Math.min(room, limit.bytes * TABLE_SHARE);
      const rows = (links.rows ?? []).slice(-MOST_ROWS);
      while (rows.length > 0 && Buffer.byteLength(lineEnd + renderTable(rows, lineEnd)) > most) rows.shift();
      return withLinks(kept, { ...links, rows }, lineEnd);
    };
    const full = withTable(limit.bytes);
    excess = sectionSize(full, lineEnd) - limit.bytes;
    if (excess <= 0) return { blocks: full, archives };
    if (moved.length < movable.length) continue;
    // The table gives way to the newest record, unless that is too large for the section anyway.
    const room = limit.bytes - sectionSize(withTable(0), lineEnd);
    return { blocks: withTable(room < 0 ? room + sizeOf(newest) : room), archives };
  }
}
