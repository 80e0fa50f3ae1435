/** Splits AGENTS.md into its front matter, the blocks of the audit section, and the text around that. */

import type { AuditRecord } from '../../model/audit/record.js';
import { type Problem, Unreadable } from '../../model/refusal.js';
import { type Encoding, lineEndOf } from '../../model/text/encoding.js';
import { decodeControlFile } from '../control-text.js';
import { type ArchiveLinks, LINKS_START, readLinks, readTable, TABLE_START } from './archive-links.js';
import { DECISION_END, ENTRY_END, isHandwritten, LABELS, parseRecord, type ReadRecord } from './record-text.js';
import { digestOf } from './seal-record.js';
import { type Header, readHeader } from './totals.js';

export const LOG_FILE = 'AGENTS.md';
export const BEGIN_MARKER = '<!-- phaseline:begin -->';
export const END_MARKER = '<!-- phaseline:end -->';

/** The file in pieces that, put together in this order, are its text. */
export type LogParts = {
  encoding: Encoding;
  lineEnd: string;
  header: Header;
  /** Up to and including the begin marker; all of the body when there is no section. */
  before: string;
  blocks: readonly Block[];
  /** From the blank lines before the end marker; empty when there is no section. */
  after: string;
  /** Records that someone put above or below the section. */
  outside: readonly ReadRecord[];
  /** A code fence that the file leaves open. */
  openFence?: string;
};

const MOST_WARNINGS = 10;
export const MARKER = /^<!--\s*phaseline:(begin|end)\s*-->$/;
const CONFLICT = /^(?:<{7}(?: |$)|>{7} )/;

function unreadable(file: string, line: number, message: string): Unreadable {
  return new Unreadable({ file, line, column: 1, message });
}

/** The lines of a log or an archive, once it is known to be whole text. */
export function readLines(file: string, bytes: Buffer) {
  const { text, encoding } = decodeControlFile(file, bytes);
  if (text.trim() === '') throw unreadable(file, 1, 'the file is empty. Put its text back from Git.');
  const lines = splitLines(text);
  const openFence = markFences(lines);
  for (const { text, number, fenced } of lines) {
    if (text.includes('\0'))
      throw unreadable(file, number, 'this is binary data, not text. Put the file back from Git.');
    if (!fenced && CONFLICT.test(text)) {
      throw unreadable(file, number, 'a Git conflict marker. Keep the text of both sides, and delete the markers.');
    }
  }
  return { text, lines, encoding, lineEnd: lineEndOf(text), openFence };
}

function findSection(lines: readonly SavedLine[], expected: boolean): { begin: number; end: number } | undefined {
  const markers = lines.filter(({ text }) => MARKER.test(text));
  const [begin, end, extra] = markers.filter(({ fenced }) => !fenced);
  const fault = (line: SavedLine, message: string): Unreadable => unreadable(LOG_FILE, line.number, message);
  if (!begin) {
    if (!expected || !markers[0]) return undefined;
    throw fault(markers[0], 'the audit section is inside a code block. Close the code fence above it.');
  }
  if (!begin.text.includes('begin'))
    throw fault(begin, `the audit section ends but never begins. Put ${BEGIN_MARKER} back above it.`);
  if (!end)
    throw fault(begin, `the audit section begins but never ends. Put ${END_MARKER} back below its last record.`);
  const repeated = end.text.includes('begin') ? end : extra;
  if (repeated) throw fault(repeated, 'one audit marker too many. Delete this line, or quote it in a code block.');
  return { begin: lines.indexOf(begin), end: lines.indexOf(end) };
}

function warningsAbout(blocks: readonly FoundBlock[]): Problem[] {
  const seen = new Set<string>();
  return blocks.flatMap(({ record, line }) => {
    if (!record) return [];
    const repeated = seen.has(record.id);
    seen.add(record.id);
    if (!repeated && !isHandwritten(record)) return [];
    const fault = repeated ? `repeats the id ${record.id}` : 'was typed or changed by hand';
    const message = `this audit record ${fault}. Run \`phaseline audit verify\`; notes belong between records.`;
    return [{ file: LOG_FILE, line, column: 1, message }];
  });
}

export function readLogParts(bytes: Buffer, previous?: LogParts): { layout: LogParts; warnings: Problem[] } {
  const { text: whole, lines, ...form } = readLines(LOG_FILE, bytes);
  const header = readHeader(LOG_FILE, whole, previous?.header);
  const lineCount = splitLines(header.text).length;
  const { begin = lines.length, end = lines.length } = findSection(lines, header.totals !== undefined) ?? {};
  const known = new Map(previous?.blocks.filter(ownRecord).map(({ text, record }) => [text, record]));
  const section = lines.slice(begin + 1, end);
  const above = readBlocks(lines.slice(lineCount, begin), 'outside');
  const blocks = readBlocks(section, 'inside', known);
  const below = readBlocks(lines.slice(end + 1), 'outside');
  markCopies([...blocks, ...above, ...below]);
  const filled = section.findLastIndex(({ text }) => text !== '') + 1;
  const layout = {
    ...form,
    header,
    before: joinLines(lines.slice(lineCount, begin + 1)),
    blocks,
    after: joinLines(lines.slice(begin + 1 + filled)),
    outside: recordsIn([...above, ...below]),
  };
  return { layout, warnings: warningsAbout([...above, ...blocks, ...below]).slice(0, MOST_WARNINGS) };
}

export function textOfParts({ header, before, blocks, after }: LogParts): string {
  return header.text + before + blocks.map(({ lead, text }) => lead + text).join('') + after;
}

/** A record, our links to the archives, our table of them, or else a person's paragraph. `lead` is the blank lines before it. */
export type Block = {
  lead: string;
  text: string;
  record?: ReadRecord;
  links?: ArchiveLinks;
  rows?: readonly string[];
  leavesCommentOpen?: boolean;
};

type FoundBlock = Block & { line: number };

/** Records already parsed, by their text. */
type Known = ReadonlyMap<string, ReadRecord | undefined>;

const OUR_HEADING = /^### Phase `.*` (?:completed|failed) \(attempt \d+\)$/;
const OUR_DECISION = /^[-*+] +\d{4}-\d\d-\d\dT[\d:]+Z (?:\*\*|`)/;
const LIKE_HEADING = /^(?=.*\b(?:completed|failed)\b)#+ +(?:phase\b|.*\battempt \d)/i;
const LIKE_DECISION =
  /^[-*+] +\d{4}-\d\d-\d\d(?:T\d|.{0,40}\b(?:approved|denied|skipped|deferred|blocked|unlocked|rewound)\b)/;
const FIELD = new RegExp(`^[-*+] +\\**(?:${Object.values(LABELS).join('|')})\\**:`);
const INDENTED = /^\s/;
const LISTED = /^(?:\s|[-*+] )/;

function nextFilled(lines: readonly SavedLine[], from: number): number {
  let at = from;
  while (lines[at]?.text === '') at++;
  return at;
}

function recordStarting(lines: readonly SavedLine[], at: number, strict: boolean): AuditRecord['type'] | undefined {
  const line = lines[at];
  if (!line || line.fenced) return undefined;
  const { text } = line;
  if (OUR_HEADING.test(text)) return 'attempt';
  if (OUR_DECISION.test(text)) return 'decision';
  if (strict) return undefined;
  if (/^#+ /.test(text)) {
    const next = lines[nextFilled(lines, at + 1)]?.text ?? '';
    const headsList = LISTED.test(next) && !OUR_DECISION.test(next);
    return FIELD.test(next) || (LIKE_HEADING.test(text) && headsList) ? 'attempt' : undefined;
  }
  const endsWithId = /^[-*+] /.test(text) && !text.includes('`') && DECISION_END.test(text);
  return LIKE_DECISION.test(text) || endsWithId ? 'decision' : undefined;
}

/** Past the lines of one kind, and the blank lines between them. */
function endOfRun(lines: readonly SavedLine[], from: number, belongs: (text: string) => boolean): number {
  let end = from;
  for (let at = nextFilled(lines, end); at < lines.length; at = nextFilled(lines, end)) {
    if (!belongs(lines[at]?.text ?? '') || recordStarting(lines, at, false)) break;
    end = at + 1;
  }
  return end;
}

function endOfEntry(lines: readonly SavedLine[], start: number): number {
  for (let at = start + 1; at < lines.length && !recordStarting(lines, at, true); at++) {
    // A field added after the closing comment would still show as part of the entry.
    if (ENTRY_END.test(lines[at]?.text ?? '')) return endOfRun(lines, at + 1, (text) => FIELD.test(text));
    if (lines[at]?.text.startsWith('#') && recordStarting(lines, at, false)) break;
  }
  return endOfRun(lines, start + 1, (text) => LISTED.test(text));
}

/** Outside the section, only what is in our exact form is a record. Blank lines after the last block are left out. */
export function readBlocks(lines: readonly SavedLine[], place: 'inside' | 'outside', known?: Known): FoundBlock[] {
  const strict = place === 'outside';
  const commentOpen = markComments(lines);
  const blocks: FoundBlock[] = [];
  let end = 0;
  for (let start = nextFilled(lines, 0); start < lines.length; start = nextFilled(lines, end)) {
    const lead = joinLines(lines.slice(end, start));
    const type = recordStarting(lines, start, strict);
    end = type === 'attempt' ? endOfEntry(lines, start) : start + 1;
    if (type === 'decision') while (INDENTED.test(lines[end]?.text ?? '')) end++;
    if (type === undefined) while (lines[end]?.text && !recordStarting(lines, end, strict)) end++;
    const own = lines.slice(start, end);
    const text = joinLines(own);
    const words = own.map((line) => line.text);
    const record = type && (known?.get(text) ?? parseRecord(type, words));
    const links = LINKS_START.test(text) ? readLinks(text) : undefined;
    const leavesCommentOpen = commentOpen && nextFilled(lines, end) === lines.length;
    const rows = words[0] === TABLE_START ? readTable(words) : undefined;
    blocks.push({ lead, text, record, links, rows, leavesCommentOpen, line: own[0]?.number ?? 1 });
  }
  return blocks;
}

/** We never write a record twice in one file, so even an exact copy is someone's own. */
export function markCopies(blocks: readonly Block[]): void {
  const firsts = new Map<string, ReadRecord>();
  for (const block of blocks) {
    const { record } = block;
    if (!record) continue;
    const first = firsts.get(record.id);
    if (!first) firsts.set(record.id, record);
    else if (digestOf(first) === digestOf(record)) block.record = { handwritten: block.text.trimEnd(), ...record };
  }
}

/** The record that a block holds, unless it holds a person's words too. */
export function ownRecord({ record }: Block): AuditRecord | undefined {
  return record && !isHandwritten(record) ? record : undefined;
}

export function recordsIn(blocks: readonly Block[]): ReadRecord[] {
  return blocks.flatMap(({ record }) => record ?? []);
}

/** A line of a Markdown file. `text` has no line end; `raw` is as saved. */
type SavedLine = { raw: string; text: string; number: number; fenced: boolean };

/** A run of empty lines is one item, so that a file of nothing else takes no memory. */
function splitLines(text: string): SavedLine[] {
  let next = 1;
  return (text.match(/[^\r\n]+(?:\r\n?|\n)?|[\r\n]+/g) ?? []).map((raw) => {
    const line = { raw, text: raw.trimEnd(), number: next, fenced: false };
    next += raw[0] === '\n' || raw[0] === '\r' ? raw.replace(/\r\n/g, '\n').length : 1;
    return line;
  });
}

function joinLines(lines: readonly SavedLine[]): string {
  return lines.map(({ raw }) => raw).join('');
}

/** Fences inside lists and quotes are passed over: all that we look for starts at the margin. */
const FENCE_OPEN = /^ ?(`{3,}(?=[^`]*$)|~{3,})/;
const FENCE_CLOSE = /^ {0,3}(`{3,}|~{3,})$/;

/**
 * Marks the lines of code blocks. A fence that never closes is taken for a slip, so that it cannot swallow the log;
 * the first such fence is returned.
 */
function markFences(lines: readonly SavedLine[]): string | undefined {
  const unclosed: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const fence = FENCE_OPEN.exec(lines[at]?.text ?? '')?.[1];
    if (fence === undefined || unclosed.some((shorter) => fence.startsWith(shorter))) continue;
    let end = at + 1;
    while (end < lines.length && !FENCE_CLOSE.exec(lines[end]?.text ?? '')?.[1]?.startsWith(fence)) end++;
    if (end === lines.length) {
      unclosed.push(fence);
      continue;
    }
    for (const line of lines.slice(at, end + 1)) line.fenced = true;
    at = end;
  }
  return unclosed[0];
}

/** Marks the lines of comments like code: a record that a reader cannot see is not there. True if one stays open. */
function markComments(lines: readonly SavedLine[]): boolean {
  let open = false;
  for (const line of lines) {
    open ||= !line.fenced && /^ {0,3}<!--(?!.*-->)/.test(line.text);
    line.fenced ||= open;
    open &&= !line.text.includes('-->');
  }
  return open;
}
