import { unlessUnreadable } from '../../plan/problem.js';
import { type Block, ownRecord, recordsIn } from '../audit/blocks.js';
import { readHeader } from '../audit/header.js';
import { type LogDocument, readLog } from '../audit/log-file.js';
import { LOG_FILE, type LogParts, textOfParts } from '../audit/log-parts.js';
import {
  commentCloser,
  linksIn,
  recordBlock,
  withLinks,
  withoutBlocks,
  withSection,
  withTotals,
} from '../audit/section.js';
import { countRecords, NO_TOTALS } from '../audit/totals.js';
import { encodeText } from '../encoding.js';
import { withLineEnds } from '../lines.js';
import { mergeBlocks } from './log-blocks.js';
import { mergeLinks } from './log-links.js';
import { mergeText, type Sides } from './text.js';

const ownRecordsIn = (blocks: readonly Block[]) => recordsIn(blocks.filter(ownRecord));

function eachSide<T, U>({ ancestor, ours, theirs }: Sides<T>, map: (side: T) => U): Sides<U> {
  return { ancestor: ancestor && map(ancestor), ours: map(ours), theirs: map(theirs) };
}

/** With no ancestor, the lines that both sides have stand in for it, so that neither side's text is lost or doubled. */
function mergeProse({ ancestor, ours, theirs }: Sides<string>) {
  if (ancestor !== undefined) return mergeText(ancestor, ours, theirs);
  const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
  const [ourLines, theirLines] = [new Set(linesOf(ours)), new Set(linesOf(theirs))];
  if (linesOf(theirs).every((line) => ourLines.has(line))) return { text: ours, lost: [] };
  if (linesOf(ours).every((line) => theirLines.has(line))) return { text: theirs, lost: [] };
  const shared = linesOf(ours).filter((line) => theirLines.has(line));
  return mergeText(shared.join(''), ours, theirs);
}

/** The same copy with a section, with our line ends, and with no totals to differ in. */
function comparable({ layout }: LogDocument, target: LogParts): LogParts {
  const whole = withTotals(withSection(layout), NO_TOTALS);
  const fit = (text: string): string => (layout.lineEnd === target.lineEnd ? text : withLineEnds(text, target.lineEnd));
  return {
    ...target,
    header: { ...whole.header, text: fit(whole.header.text) },
    before: fit(whole.before),
    blocks: whole.blocks.map((block) => ({ ...block, lead: fit(block.lead), text: fit(block.text) })),
    after: fit(whole.after),
  };
}

function withoutArchived(merged: readonly Block[], sides: Sides<LogParts>, archived: (id: string) => boolean): Block[] {
  const { lineEnd } = sides.ours;
  const isStale = (block: Block): boolean => ownRecord(block) !== undefined && archived(block.record?.id ?? '');
  const kept = withoutBlocks(merged, new Set(merged.filter(isStale)), lineEnd);
  const views = eachSide(sides, ({ blocks }) => ({ ...linksIn(blocks), stale: recordsIn(blocks.filter(isStale)) }));
  const links = mergeLinks(views.ancestor, views.ours, views.theirs);
  return Object.values(links.totals).some((count) => count > 0) ? withLinks(kept, links, lineEnd) : kept;
}

function withTheirRecords({ ours, theirs }: Sides<LogParts>): Block[] {
  const ids = new Set(recordsIn(ours.blocks).map(({ id }) => id));
  const blocks = [...ours.blocks, ...commentCloser(ours.blocks, ours.lineEnd)];
  for (const record of ownRecordsIn(theirs.blocks)) {
    if (!ids.has(record.id)) blocks.push(recordBlock(record, blocks.at(-1), ours));
  }
  return blocks;
}

function logOf(layout: LogParts, previous: LogDocument): LogDocument {
  const totals = countRecords(ownRecordsIn(layout.blocks), linksIn(layout.blocks).totals);
  const header = readHeader(LOG_FILE, layout.header.text);
  const text = textOfParts(withTotals({ ...layout, header }, totals));
  return readLog(encodeText(text, layout.encoding), previous);
}

/** Undefined when the text is unreadable, or hides or spoils one of the records. */
function soundLogOf(layout: LogParts, previous: LogDocument): LogDocument | undefined {
  const log = unlessUnreadable(() => logOf(layout, previous));
  const shown = new Set(ownRecordsIn(log?.layout.blocks ?? []).map(({ id }) => id));
  return ownRecordsIn(layout.blocks).every(({ id }) => shown.has(id)) ? log : undefined;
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
): { log: LogDocument; clashed: boolean } {
  if (ancestor?.bytes.equals(ours.bytes)) return { log: theirs, clashed: false };
  if (ancestor?.bytes.equals(theirs.bytes)) return { log: ours, clashed: false };
  if (ours.bytes.equals(theirs.bytes) && !ours.records.some(({ id }) => archived(id)))
    return { log: ours, clashed: false };

  const sides = eachSide({ ancestor, ours, theirs }, (log) => comparable(log, ours.layout));
  const sections = eachSide(sides, (side) => side.blocks);
  const section = mergeBlocks(sections, ours.layout.lineEnd);
  const header = mergeProse(eachSide(sides, (side) => side.header.text));
  const before = mergeProse(eachSide(sides, (side) => side.before));
  const after = mergeProse(eachSide(sides, (side) => side.after));
  const blocks = withoutArchived(section.blocks, sides, archived);
  const body = { ...sides.ours, before: before.text, blocks, after: after.text };
  const whole = soundLogOf({ ...body, header: { ...body.header, text: header.text } }, ours);
  if (whole)
    return { log: whole, clashed: section.clashed || [header, before, after].some(({ lost }) => lost.length > 0) };

  // Two sound edits can make an unsound whole: one key twice, or two stray fences with records between them.
  const recordsOnly = { ...sides.ours, blocks: withoutArchived(withTheirRecords(sides), sides, archived) };
  return { log: soundLogOf(body, ours) ?? logOf(recordsOnly, ours), clashed: true };
}
