import type { AuditRecord } from '../../model/audit/record.js';
import { unlessUnreadable } from '../../model/refusal.js';
import { encodeText } from '../../model/text/encoding.js';
import { withLineEnds } from '../../model/text/lines.js';
import { type ArchiveLinks, LINKED_ARCHIVES, uniteRows } from '../audit-log/archive-links.js';
import { type LogDocument, readLog } from '../audit-log/log-file.js';
import { type Block, LOG_FILE, type LogParts, ownRecord, recordsIn, textOfParts } from '../audit-log/log-parts.js';
import { squeeze } from '../audit-log/quoting.js';
import { needsNoGap } from '../audit-log/record-text.js';
import { redactionsIn } from '../audit-log/redaction.js';
import { digestOf } from '../audit-log/seal-record.js';
import { linksIn, withLinks, withoutBlocks, withRecords, withSection, withTotals } from '../audit-log/section.js';
import { countRecords, NO_TOTALS, readHeader, type Totals, totalsFrom } from '../audit-log/totals.js';
import { eachSide, mergeText, type Sides } from './text.js';

const ownRecordsIn = (blocks: readonly Block[]) => recordsIn(blocks.filter(ownRecord));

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
  const kept = withoutBlocks(merged, merged.filter(isStale), lineEnd);
  const views = eachSide(sides, ({ blocks }) => ({ ...linksIn(blocks), stale: recordsIn(blocks.filter(isStale)) }));
  const links = mergeLinks(views);
  return Object.values(links.totals).some((count) => count > 0) ? withLinks(kept, links, lineEnd) : kept;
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
  const ids = new Set(recordsIn(sides.ours.blocks).map(({ id }) => id));
  const missing = ownRecordsIn(sides.theirs.blocks).filter(({ id }) => !ids.has(id));
  const recordsOnly = { ...sides.ours, blocks: withoutArchived(withRecords(sides.ours, missing), sides, archived) };
  return { log: soundLogOf(body, ours) ?? logOf(recordsOnly, ours), clashed: true };
}

/** A block, and the key of the one that it followed. */
type Placed = { block: Block; after: string | undefined };

function keyed(blocks: readonly Block[]): Map<string, Placed> {
  const placed = new Map<string, Placed>();
  const counts = new Map<string, number>();
  let after: string | undefined;
  for (const block of blocks) {
    if (block.links || block.rows) continue;
    const name = block.record ? `record ${block.record.id}` : `note ${squeeze(block.text)}`;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    const key = `${count} ${name}`;
    placed.set(key, { block, after });
    after = key;
  }
  return placed;
}

function contentOf(block: Block | undefined): string | undefined {
  return block && (block.record ? digestOf(block.record) : block.text);
}

/** Theirs, then the records that only we have. A note of ours stays below the block that it followed. */
function orderOf(ours: Map<string, Placed>, theirs: Map<string, Placed>): string[] {
  const runs = new Map<string | undefined, string[]>([[undefined, []]]);
  for (const key of theirs.keys()) runs.set(key, [key]);
  let run = runs.get(undefined);
  for (const [key, { block }] of ours) {
    if (block.record && !runs.has(key)) runs.set(key, [key]);
    if (runs.has(key)) run = runs.get(key);
    else run?.push(key);
  }
  return [...runs.values()].flat();
}

/**
 * The section's records by union and its notes three-way, without the links to archives. Where both sides rewrote a
 * note, both versions stay; where they hold different records under one id, one has to go.
 */
function mergeBlocks(sides: Sides<readonly Block[]>, lineEnd: string) {
  const { ancestor, ours, theirs } = eachSide(sides, keyed);
  const redactions = redactionsIn(recordsIn([...sides.ours, ...sides.theirs]));
  const isRedacted = ({ block: { record } }: Placed) =>
    record && redactions.get(record.id)?.valid.has(digestOf(record));
  const blocks: Block[] = [];
  const ids = new Set<string>();
  let clashed = false;
  let previous: string | undefined;

  function choose(key: string): Placed | undefined {
    const [old, our, their] = [ancestor?.get(key), ours.get(key), theirs.get(key)];
    const either = their ?? our;
    if (!our || !their) {
      const deleted = old && either && !ownRecord(old.block) && contentOf(old.block) === contentOf(either.block);
      return deleted ? undefined : either;
    }
    if (Boolean(isRedacted(our)) !== Boolean(isRedacted(their))) return isRedacted(our) ? our : their;
    if (our.block.text === their.block.text || contentOf(our.block) === contentOf(old?.block)) return their;
    if (!our.block.record || [old, our].some((other) => contentOf(other?.block) === contentOf(their.block))) return our;
    clashed = true;
    return ownRecord(their.block) ? their : our;
  }

  for (const key of orderOf(ours, theirs)) {
    const { block, after } = choose(key) ?? {};
    if (!block) continue;
    if (block.record && ids.has(block.record.id)) {
      clashed = true;
      continue;
    }
    if (block.record) ids.add(block.record.id);
    const usualLead = needsNoGap(blocks.at(-1)?.record, block.record) ? '' : lineEnd;
    blocks.push(after === previous ? block : { ...block, lead: usualLead });
    previous = key;
  }
  return { blocks, clashed };
}

/** What a copy of the log says is archived, and the records of its section that are archived by now. */
type ArchiveView = ArchiveLinks & { stale: readonly AuditRecord[] };

function countExcept({ stale }: ArchiveView, others: readonly AuditRecord[]): Totals {
  const ids = new Set(others.map(({ id }) => id));
  return countRecords(stale.filter(({ id }) => !ids.has(id)));
}

/** Both sides' archives together, counting once what both of them archived. */
function mergeLinks({ ancestor, ours, theirs }: Sides<ArchiveView>): ArchiveLinks {
  const onlyOursArchived = countExcept(theirs, ours.stale);
  const onlyTheirsArchived = countExcept(ours, theirs.stale);
  const staleInOurs = countRecords(ours.stale);
  // When one side has the other's latest archive, or nothing says where they parted, one continues the other.
  const continued = ours.names.includes(theirs.names[0] ?? '') || theirs.names.includes(ours.names[0] ?? '');
  const inherited = continued ? undefined : ancestor;
  const archivedByBoth = inherited && countExcept(inherited, [...ours.stale, ...theirs.stale]);

  const totals = totalsFrom((kind) => {
    const atMost = Math.min(ours.totals[kind] - onlyOursArchived[kind], theirs.totals[kind] - onlyTheirsArchived[kind]);
    const shared =
      inherited && archivedByBoth ? Math.min(atMost, inherited.totals[kind] + archivedByBoth[kind]) : atMost;
    const countedByNeither = staleInOurs[kind] - onlyTheirsArchived[kind];
    return ours.totals[kind] + theirs.totals[kind] - shared + countedByNeither;
  });
  // Each side's latest is kept, so that merging again is known to be that.
  const latest = [...ours.names.slice(0, 1), ...theirs.names.slice(0, 1)];
  const rest = [...ours.names, ...theirs.names].sort().reverse();
  const [ourRows, theirRows] = [ours.rows ?? [], theirs.rows ?? []];
  const rows = uniteRows(ourRows, theirRows).slice(-Math.max(ourRows.length, theirRows.length));
  return { totals, names: [...new Set([...latest, ...rest])].slice(0, LINKED_ARCHIVES).sort().reverse(), rows };
}
