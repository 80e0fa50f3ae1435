/** Takes text out of a sealed record. A log line names the digests that are replaced, and the new one. */
import { isDeepStrictEqual } from 'node:util';
import type { AuditRecord, LogLine } from '../../model/audit/record.js';
import { unlessUnreadable } from '../../model/refusal.js';
import { encodeText } from '../../model/text/encoding.js';
import { readBlocks, readLines } from './log-parts.js';
import { squeeze } from './quoting.js';
import { recordLines } from './record-text.js';
import { digestOf } from './seal-record.js';

export const REDACTED = 'redacted';
/** On the commit of a redaction, with the record's id. */
export const REDACTED_TRAILER = 'Phaseline-Redacted: ';
const GAP = '[redacted]';
/** The fields that hold someone's words. The others say what happened, and stay. */
const WORDS =
  /^(?:summary|problems|error|note|name|executor|by|model|command|marks|earlier_briefs|files|out_of_scope|tests)$/;

/** The digests of one record's versions: `valid` ones were made by a redaction, and `ended` ones were replaced by one. */
type Versions = { valid: Set<string>; ended: Set<string> };

export function redactionLine(id: string, ended: Iterable<string>, digest: string): Pick<LogLine, 'action' | 'note'> {
  const from = [...new Set(ended)].filter((each) => each !== digest);
  return { action: REDACTED, note: `${id} from ${from.join(' ')} to ${digest}` };
}

/** The redactions that people have logged, by record id. */
export function redactionsIn(records: readonly AuditRecord[]): Map<string, Versions> {
  const byId = new Map<string, Versions>();
  for (const line of records) {
    if (line.type !== 'decision' || line.action !== REDACTED || line.via === 'agent') continue;
    const [, id, from = '', to] = /^([\w-]+) from ([\w ]+) to (\w+)$/.exec(line.note ?? '') ?? [];
    if (!id || !to || line.seal !== digestOf(line)) continue;
    const { valid, ended } = byId.get(id) ?? { valid: new Set<string>(), ended: new Set<string>() };
    for (const digest of from.split(' ')) ended.add(digest);
    byId.set(id, { valid: new Set([...valid, to].filter((digest) => !ended.has(digest))), ended });
  }
  return byId;
}

type Change = (text: string, other: string) => string;

/** Changes the words in `value`, each in view of what `other` has in its place. */
function mapWords(value: unknown, other: unknown, change: Change, key = ''): unknown {
  if (typeof value === 'string') return WORDS.test(key) ? change(value, typeof other === 'string' ? other : '') : value;
  if (typeof value !== 'object' || value === null) return value;
  const others = Object(other) as Record<string, unknown>;
  if (Array.isArray(value)) return value.map((item, at) => mapWords(item, others[at], change, key));
  const fields = Object.entries(value).map(([name, field]) => [name, mapWords(field, others[name], change, name)]);
  return Object.fromEntries(fields);
}

/** A formatter may have changed the amount of white space. */
function patternOf(text: string): RegExp {
  const literal = squeeze(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(literal.replaceAll(' ', '\\s+'));
}

export function holdsText(record: AuditRecord, text: string): boolean {
  const holds = (words: string): boolean => words.split(GAP).some((part) => patternOf(text).test(part));
  const emptied = mapWords(record, record, (words) => (holds(words) ? '' : words));
  return !isDeepStrictEqual(emptied, mapWords(record, record, String));
}

/** The record without `text`, sealed anew. Whatever else someone has taken out of it, as `edited` shows, stays out. */
export function redact(record: AuditRecord, text: string, edited: AuditRecord = record): AuditRecord {
  const change: Change = (words, left) =>
    words
      .split(GAP)
      .flatMap((part) => part.split(patternOf(text)))
      .map((part) => part.replace(/\S+/g, (word) => (left.includes(word) ? word : GAP)))
      .join(GAP)
      .replace(/\[redacted\](?:\s*\[redacted\])+/g, GAP);
  const redacted = mapWords(record, edited, change) as AuditRecord;
  return { ...redacted, seal: digestOf(redacted) };
}

function isLeftOf(whole: string, redacted: string): boolean {
  const [first = '', ...parts] = redacted.split(GAP);
  const last = parts.pop();
  if (last === undefined) return whole === first;
  let at = whole.startsWith(first) ? first.length : -1;
  for (const part of parts) at = at < 0 || !whole.includes(part, at) ? -1 : whole.indexOf(part, at) + part.length;
  return at >= 0 && whole.slice(at).endsWith(last);
}

/** Whether a record differs from its original only by gaps. So a forged line can hide words, but can change none. */
export function isRedactionOf(original: AuditRecord, record: AuditRecord): boolean {
  const fill: Change = (words, whole) => (isLeftOf(squeeze(whole), squeeze(words)) ? whole : words);
  return digestOf(mapWords(record, original, fill) as AuditRecord) === digestOf(original);
}

/** A log, an archive or a record file with some records replaced, and each of those only once. All else stays as it is. */
export function withRecordsReplaced(
  bytes: Buffer,
  replacementOf: (record: AuditRecord, text: string) => AuditRecord | undefined,
): Buffer {
  const file = unlessUnreadable(() => readLines('', bytes));
  if (!file) return bytes;
  const written = new Set<string>();
  let [result, read] = ['', 0];
  for (const { lead, text, record } of readBlocks(file.lines, 'inside')) {
    const next = record && replacementOf(record, text);
    read += lead.length + text.length;
    if (!next) result += lead + text;
    else if (!written.has(next.id)) result += lead + recordLines(next).join(file.lineEnd) + file.lineEnd;
    if (next) written.add(next.id);
  }
  return written.size > 0 ? encodeText(result + file.text.slice(read), file.encoding) : bytes;
}
