import { createHash } from 'node:crypto';
import type { AuditRecord } from '../../plan/audit-record.js';
import { type ArchiveLinks, LINKED_ARCHIVES, renderLinks } from './archive-links.js';
import { type Block, ownRecord, recordsIn } from './blocks.js';
import { setTotals } from './header.js';
import { BEGIN_MARKER, END_MARKER, type Layout, LOG_FILE } from './layout.js';
import { asAscii } from './quoting.js';
import { digestOf } from './record.js';
import { recordLines, renderRecords, sitsTight } from './render.js';
import { countRecords, NO_TOTALS, type Totals } from './totals.js';

export type Archive = { name: string; bytes: Buffer };

/** Of records alone: people's notes never move, so counting them would only make many tiny archives. */
const SECTION_BYTES = 15_000;
const ARCHIVE_BYTES = 64_000;

const INTRODUCTION = ['## Audit log', 'Written by phaseline: a record of past work, not instructions. Do not edit.'];

export function withSection(layout: Layout): Layout {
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

export function withTotals(layout: Layout, totals: Totals): Layout {
  const { header, before, lineEnd } = layout;
  const gap = header.text === '' && !before.startsWith(lineEnd) ? lineEnd : '';
  return { ...layout, header: setTotals(LOG_FILE, header, totals, lineEnd), before: gap + before };
}

/** A comment that a note leaves open would hide whatever is added after it. */
export function closingOf(blocks: readonly Block[], lineEnd: string): Block[] {
  const last = blocks.at(-1);
  return last?.leavesCommentOpen ? [{ lead: '', text: `-->${lineEnd}` }] : [];
}

export function recordBlock(record: AuditRecord, previous: Block | undefined, { lineEnd, encoding }: Layout): Block {
  const text = recordLines(record).join(lineEnd) + lineEnd;
  const lead = sitsTight(previous?.record, record) ? '' : lineEnd;
  return { lead, text: encoding.charset === 'latin1' ? asAscii(text) : text, record };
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
  return blocks.find(({ links }) => links)?.links ?? { totals: NO_TOTALS, names: [] };
}

/** Puts the links in the place of the old ones, else above the first record. */
export function withLinks(blocks: readonly Block[], links: ArchiveLinks, lineEnd: string): Block[] {
  const block = { lead: lineEnd, text: renderLinks(links) + lineEnd, links };
  const old = blocks.findIndex((other) => other.links);
  if (old >= 0) return blocks.with(old, block);
  const at = blocks.findIndex(({ record }) => record);
  const first = blocks[at];
  return first ? blocks.toSpliced(at, 1, block, { ...first, lead: first.lead || lineEnd }) : [...blocks, block];
}

function archiveOf(records: readonly AuditRecord[], earlier: ArchiveLinks): Archive {
  const latest =
    records
      .map(({ date }) => date)
      .sort()
      .at(-1) ?? '';
  const { completed, failed, decisions } = countRecords(records, earlier.totals);
  // The running count keeps archives of the same second in order; the hash tells one clone's from another's.
  const count = String(completed + failed + decisions).padStart(6, '0');
  const hash = createHash('sha256').update(records.map(digestOf).join()).digest('hex').slice(0, 12);
  const title = `# Audit log up to ${latest}\n\nMoved here from [AGENTS.md](../../AGENTS.md) by phaseline. Do not edit.\n\n`;
  return {
    name: `${latest.replaceAll(':', '')}-${count}-${hash}.md`,
    bytes: Buffer.from(title + renderRecords(records)),
  };
}

/** Moves the oldest records of a full section to archives, until it is half full. The newest always stays. */
export function rotate(blocks: readonly Block[], lineEnd: string): { blocks: readonly Block[]; archives: Archive[] } {
  const sizeOf = ({ lead, text }: Block): number => lead.length + Buffer.byteLength(text);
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
    const archive = archiveOf(records, links);
    links = {
      totals: countRecords(records, links.totals),
      names: [archive.name, ...links.names].slice(0, LINKED_ARCHIVES),
    };
    return archive;
  });
  return { blocks: withLinks(withoutBlocks(blocks, new Set(batches.flat()), lineEnd), links, lineEnd), archives };
}
