import { Unreadable } from '../../plan/problem.js';
import { canEncode, encodeText, UTF8 } from '../encoding.js';
import { withLineEnds } from '../lines.js';
import { mergeText } from '../text-merge.js';
import { type Block, ownRecord, recordsIn } from './blocks.js';
import { readHeader } from './header.js';
import { type Layout, LOG_FILE, textOfLayout } from './layout.js';
import { type LogDocument, readLog } from './log-file.js';
import { mergeBlocks } from './merge-blocks.js';
import { type ArchiveView, mergeLinks } from './merge-links.js';
import { closingOf, linksIn, recordBlock, withLinks, withoutBlocks, withSection, withTotals } from './section.js';
import { countRecords, NO_TOTALS } from './totals.js';

type Merged = { log: LogDocument; clashed: boolean };
type Sides<T> = { ancestor: T | undefined; ours: T; theirs: T };

function eachSide<T, U>({ ancestor, ours, theirs }: Sides<T>, map: (side: T) => U): Sides<U> {
  return { ancestor: ancestor && map(ancestor), ours: map(ours), theirs: map(theirs) };
}

/** With no ancestor, the lines that both sides have stand in for it, so that neither side's text is lost or doubled. */
function mergeProse({ ancestor, ours, theirs }: Sides<string>): { text: string; clashed: boolean } {
  if (ancestor !== undefined) return mergeText(ancestor, ours, theirs);
  const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
  const [ourLines, theirLines] = [new Set(linesOf(ours)), new Set(linesOf(theirs))];
  if (linesOf(theirs).every((line) => ourLines.has(line))) return { text: ours, clashed: false };
  if (linesOf(ours).every((line) => theirLines.has(line))) return { text: theirs, clashed: false };
  return mergeText(
    linesOf(ours)
      .filter((line) => theirLines.has(line))
      .join(''),
    ours,
    theirs,
  );
}

/** The same copy with a section, with our line ends, and with no totals to differ in. */
function comparable({ layout }: LogDocument, target: Layout): Layout {
  const whole = withTotals(withSection(layout), NO_TOTALS);
  const fit = (text: string): string => (layout.lineEnd === target.lineEnd ? text : withLineEnds(text, target.lineEnd));
  const fitBlock = (block: Block): Block => {
    const record = canEncode(block.text, target.encoding) ? undefined : ownRecord(block);
    return {
      ...block,
      lead: fit(block.lead),
      text: record ? recordBlock(record, undefined, target).text : fit(block.text),
    };
  };
  return {
    ...target,
    header: { ...whole.header, text: fit(whole.header.text) },
    before: fit(whole.before),
    blocks: whole.blocks.map(fitBlock),
    after: fit(whole.after),
  };
}

function withoutArchived(merged: readonly Block[], sides: Sides<Layout>, archived: (id: string) => boolean): Block[] {
  const { lineEnd } = sides.ours;
  const isStale = (block: Block): boolean => ownRecord(block) !== undefined && archived(block.record?.id ?? '');
  const kept = withoutBlocks(merged, new Set(merged.filter(isStale)), lineEnd);
  const views = eachSide(
    sides,
    ({ blocks }): ArchiveView => ({ ...linksIn(blocks), stale: recordsIn(blocks.filter(isStale)) }),
  );
  const links = mergeLinks(views.ancestor, views.ours, views.theirs);
  return Object.values(links.totals).some((count) => count > 0) ? withLinks(kept, links, lineEnd) : kept;
}

function withTheirRecords({ ours, theirs }: Sides<Layout>): Block[] {
  const ids = new Set(recordsIn(ours.blocks).map(({ id }) => id));
  const blocks = [...ours.blocks, ...closingOf(ours.blocks, ours.lineEnd)];
  for (const record of recordsIn(theirs.blocks.filter(ownRecord))) {
    if (!ids.has(record.id)) blocks.push(recordBlock(record, blocks.at(-1), ours));
  }
  return blocks;
}

function logOf(layout: Layout, previous: LogDocument): LogDocument {
  const totals = countRecords(recordsIn(layout.blocks.filter(ownRecord)), linksIn(layout.blocks).totals);
  const header = readHeader(LOG_FILE, layout.header.text);
  const text = textOfLayout(withTotals({ ...layout, header }, totals));
  return readLog(encodeText(text, canEncode(text, layout.encoding) ? layout.encoding : UTF8), previous);
}

/** Undefined when the text is unreadable, or hides or spoils one of the records. */
function soundLogOf(layout: Layout, previous: LogDocument): LogDocument | undefined {
  try {
    const log = logOf(layout, previous);
    const shown = new Set(recordsIn(log.layout.blocks.filter(ownRecord)).map(({ id }) => id));
    return recordsIn(layout.blocks.filter(ownRecord)).every(({ id }) => shown.has(id)) ? log : undefined;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

/**
 * Records merge by union and people's text three-way. `clashed` says that a person should look at the result.
 * The section may come out over its usual size; the next append moves the excess to an archive.
 */
export function mergeLogs(
  ancestor: LogDocument | undefined,
  ours: LogDocument,
  theirs: LogDocument,
  archived: (id: string) => boolean,
): Merged {
  if (ancestor?.bytes.equals(ours.bytes)) return { log: theirs, clashed: false };
  if (ancestor?.bytes.equals(theirs.bytes)) return { log: ours, clashed: false };
  if (ours.bytes.equals(theirs.bytes) && !ours.records.some(({ id }) => archived(id)))
    return { log: ours, clashed: false };

  const sides = eachSide({ ancestor, ours, theirs }, (log) => comparable(log, ours.layout));
  const section = mergeBlocks(
    eachSide(sides, ({ blocks }) => blocks),
    ours.layout.lineEnd,
  );
  const header = mergeProse(eachSide(sides, (side) => side.header.text));
  const before = mergeProse(eachSide(sides, (side) => side.before));
  const after = mergeProse(eachSide(sides, (side) => side.after));
  const blocks = withoutArchived(section.blocks, sides, archived);
  const body = { ...sides.ours, before: before.text, blocks, after: after.text };
  const whole = soundLogOf({ ...body, header: { ...body.header, text: header.text } }, ours);
  if (whole) return { log: whole, clashed: [section, header, before, after].some((part) => part.clashed) };

  // Two sound edits can make an unsound whole: one key twice, or two stray fences with records between them.
  const recordsOnly = { ...sides.ours, blocks: withoutArchived(withTheirRecords(sides), sides, archived) };
  return { log: soundLogOf(body, ours) ?? logOf(recordsOnly, ours), clashed: true };
}
