/** Cuts the lines of a log into blocks: records, our links to the archives, and people's paragraphs. */
import type { AuditRecord } from '../../model/audit/record.js';
import { type ArchiveLinks, LINKS_START, readLinks, readTable, TABLE_START } from './archive-links.js';
import { DECISION_END, ENTRY_END, isHandwritten, parseRecord, type ReadRecord } from './parse-record.js';
import { LABELS } from './render-record.js';
import { digestOf } from './seal-record.js';

/** A record, our links to the archives, our table of them, or else a person's paragraph. `lead` is the blank lines before it. */
export type Block = {
  lead: string;
  text: string;
  record?: ReadRecord;
  links?: ArchiveLinks;
  rows?: readonly string[];
  leavesCommentOpen?: boolean;
};

export type FoundBlock = Block & { line: number };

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
export type SavedLine = { raw: string; text: string; number: number; fenced: boolean };

/** A run of empty lines is one item, so that a file of nothing else takes no memory. */
export function splitLines(text: string): SavedLine[] {
  let next = 1;
  return (text.match(/[^\r\n]+(?:\r\n?|\n)?|[\r\n]+/g) ?? []).map((raw) => {
    const line = { raw, text: raw.trimEnd(), number: next, fenced: false };
    next += raw[0] === '\n' || raw[0] === '\r' ? raw.replace(/\r\n/g, '\n').length : 1;
    return line;
  });
}

export function joinLines(lines: readonly SavedLine[]): string {
  return lines.map(({ raw }) => raw).join('');
}

/** Fences inside lists and quotes are passed over: all that we look for starts at the margin. */
const FENCE_OPEN = /^ ?(`{3,}(?=[^`]*$)|~{3,})/;
const FENCE_CLOSE = /^ {0,3}(`{3,}|~{3,})$/;

/**
 * Marks the lines of code blocks. A fence that never closes is taken for a slip, so that it cannot swallow the log;
 * the first such fence is returned.
 */
export function markFences(lines: readonly SavedLine[]): string | undefined {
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
