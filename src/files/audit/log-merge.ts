import { Unreadable } from '../../plan/problem.js';
import { canEncode, encodeText, UTF8 } from '../encoding.js';
import { withLineEnds } from '../lines.js';
import { mergeText } from '../text-merge.js';
import { type Block, ownRecord, recordsIn } from './blocks.js';
import { readHeader, withTotals } from './header.js';
import { type Layout, LOG_FILE, textOfLayout } from './layout.js';
import { type LogDocument, readLog } from './log-file.js';
import { mergeBlocks } from './merge-blocks.js';
import { type ArchiveView, mergeLinks } from './merge-links.js';
import { linksIn, recordBlock, withLinks, withoutBlocks, withSection } from './section.js';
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
  const whole = withSection(layout);
  const fit = (text: string): string => (layout.lineEnd === target.lineEnd ? text : withLineEnds(text, target.lineEnd));
  const fitBlock = (block: Block): Block => {
    const record = canEncode(block.text, target.encoding) ? undefined : ownRecord(block);
    return {
      ...block,
      lead: fit(block.lead),
      text: record ? recordBlock(record, undefined, target).text : fit(block.text),
    };
  };
  const header = withTotals(LOG_FILE, whole.header, NO_TOTALS, whole.lineEnd);
  // A header that was just made brings the blank line below it along.
  const gap = whole.header.text === '' ? whole.lineEnd : '';
  return {
    ...target,
    header: { ...header, text: fit(header.text.slice(0, header.text.length - gap.length)) },
    before: fit(gap + whole.before),
    blocks: whole.blocks.map(fitBlock),
    after: fit(whole.after),
  };
}

function mergeSection(sides: Sides<Layout>, archived: (id: string) => boolean): { blocks: Block[]; clashed: boolean } {
  const { lineEnd } = sides.ours;
  const isStale = (block: Block): boolean => ownRecord(block) !== undefined && archived(block.record?.id ?? '');
  const { ancestor = [], ours, theirs } = eachSide(sides, ({ blocks }) => blocks);
  const merged = mergeBlocks({ ancestor, ours, theirs }, lineEnd);
  const kept = withoutBlocks(merged.blocks, new Set(merged.blocks.filter(isStale)), lineEnd);
  const views = eachSide(
    sides,
    ({ blocks }): ArchiveView => ({ ...linksIn(blocks), stale: recordsIn(blocks.filter(isStale)) }),
  );
  const links = mergeLinks(views.ancestor, views.ours, views.theirs);
  const anyArchived = Object.values(links.totals).some((count) => count > 0);
  return { blocks: anyArchived ? withLinks(kept, links, lineEnd) : kept, clashed: merged.clashed };
}

function logOf(layout: Layout, previous: LogDocument): LogDocument {
  const totals = countRecords(recordsIn(layout.blocks.filter(ownRecord)), linksIn(layout.blocks).totals);
  const header = withTotals(LOG_FILE, readHeader(LOG_FILE, layout.header.text), totals, layout.lineEnd);
  const text = textOfLayout({ ...layout, header });
  return readLog(encodeText(text, canEncode(text, layout.encoding) ? layout.encoding : UTF8), previous);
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
  const section = mergeSection(sides, archived);
  const header = mergeProse(eachSide(sides, (side) => side.header.text));
  const before = mergeProse(eachSide(sides, (side) => side.before));
  const after = mergeProse(eachSide(sides, (side) => side.after));
  const withOurProse = { ...sides.ours, blocks: section.blocks };
  const withBothBodies = { ...withOurProse, before: before.text, after: after.text };
  const clashed = [section, header, before, after].some((part) => part.clashed);

  // Two sound edits can make an unsound whole, such as one key twice; then that part stays as we had it.
  for (const layout of [{ ...withBothBodies, header: { ...sides.ours.header, text: header.text } }, withBothBodies]) {
    try {
      return { log: logOf(layout, ours), clashed: clashed || layout === withBothBodies };
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
    }
  }
  return { log: logOf(withOurProse, ours), clashed: true };
}
