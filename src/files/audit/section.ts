/** Edits the audit section of AGENTS.md, and moves its oldest records to archives when it is full. */
import type { AuditRecord } from '../../plan/audit-record.js';
import { type Archive, archiveOf } from './archive.js';
import { type ArchiveLinks, LINKED_ARCHIVES, renderLinks } from './archive-links.js';
import { renderTable } from './archive-table.js';
import { type Block, ownRecord, recordsIn } from './blocks.js';
import { setTotals } from './header.js';
import { BEGIN_MARKER, END_MARKER, LOG_FILE, type LogParts } from './log-parts.js';
import { needsNoGap, recordLines } from './render.js';
import { countRecords, NO_TOTALS, type Totals } from './totals.js';

export type Rotated = { blocks: readonly Block[]; archives: Archive[] };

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

/** A comment that a note leaves open would hide whatever is added after it. */
export function commentCloser(blocks: readonly Block[], lineEnd: string): Block[] {
  const last = blocks.at(-1);
  return last?.leavesCommentOpen ? [{ lead: '', text: `-->${lineEnd}` }] : [];
}

export function recordBlock(record: AuditRecord, previous: Block | undefined, { lineEnd }: LogParts): Block {
  const text = recordLines(record).join(lineEnd) + lineEnd;
  const lead = needsNoGap(previous?.record, record) ? '' : lineEnd;
  return { lead, text, record };
}

/** Keeps blocks apart that were not neighbours before. */
export function withoutBlocks(blocks: readonly Block[], gone: ReadonlySet<Block>, lineEnd: string): Block[] {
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
  const blocks = withoutBlocks(all, new Set(all.filter((block) => block.rows)), lineEnd);
  const table = rows.length > 0 ? [{ lead: lineEnd, text: renderTable(rows, lineEnd), rows }] : [];
  const added = [{ lead: lineEnd, text: renderLinks(links) + lineEnd, links }, ...table];
  const old = blocks.findIndex((other) => other.links);
  if (old >= 0) return blocks.toSpliced(old, 1, ...added);
  const at = blocks.findIndex(({ record }) => record);
  const first = blocks[at];
  return first ? blocks.toSpliced(at, 1, ...added, { ...first, lead: first.lead || lineEnd }) : [...blocks, ...added];
}

export function sizeOf({ lead, text }: Block): number {
  return lead.length + Buffer.byteLength(text);
}

/** Moves the oldest records of a full section to archives, until it is half full. The newest always stays. */
export function rotate(blocks: readonly Block[], lineEnd: string): Rotated {
  const movable = blocks.filter(ownRecord);
  let size = movable.reduce((sum, block) => sum + sizeOf(block), 0);
  if (size <= SECTION_BYTES) return { blocks, archives: [] };

  const batches: Block[][] = [];
  let room = 0;
  for (const block of movable.slice(0, -1)) {
    if (size <= SECTION_BYTES / 2) break;
    if (room <= 0) {
      batches.push([]);
      room = ARCHIVE_BYTES;
    }
    batches.at(-1)?.push(block);
    room -= sizeOf(block);
    size -= sizeOf(block);
  }
  if (batches.length === 0) return { blocks, archives: [] };

  let links = linksIn(blocks);
  const archives = batches.map(recordsIn).map((records) => {
    const archive = archiveOf(records, links.totals);
    links = {
      totals: countRecords(records, links.totals),
      names: [archive.name, ...links.names].slice(0, LINKED_ARCHIVES),
    };
    return archive;
  });
  return { blocks: withLinks(withoutBlocks(blocks, new Set(batches.flat()), lineEnd), links, lineEnd), archives };
}
