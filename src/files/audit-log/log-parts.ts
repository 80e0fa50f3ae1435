/** Splits AGENTS.md into its front matter, the audit section, and the text around that. */
import { type Problem, Unreadable } from '../../model/refusal.js';
import { type Encoding, lineEndOf } from '../../model/text/encoding.js';
import { decodeControlFile } from '../control-text.js';
import {
  type Block,
  type FoundBlock,
  joinLines,
  markCopies,
  markFences,
  ownRecord,
  readBlocks,
  recordsIn,
  type SavedLine,
  splitLines,
} from './blocks.js';
import { isHandwritten, type ReadRecord } from './parse-record.js';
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
  if (!end) throw fault(begin, `the audit section begins but never ends. Put ${END_MARKER} back below its last entry.`);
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
