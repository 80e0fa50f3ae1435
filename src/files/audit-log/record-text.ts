import { createHash } from 'node:crypto';
import {
  type AttemptRecord,
  type AuditRecord,
  type CheckResult,
  type LogLine,
  SANDBOX_LEVELS,
  type Usage,
} from '../../model/audit/record.js';
import { CHANNELS, type Channel } from '../../model/phase.js';
import { quotedBlock, readSpans, SLOT, span, squeeze, unspell } from './quoting.js';

/** The label of each field of an entry. Entries are read back by these words, so they are part of the format. */
export const LABELS = {
  name: 'Name',
  date: 'Date',
  executor: 'Executor',
  sandbox: 'Sandbox',
  summary: 'Summary',
  problems: 'Problems',
  error: 'Error',
  commit: 'Commit',
  merged_as: 'Merged as',
  files: 'Files changed',
  out_of_scope: 'Out of scope',
  checks: 'Checks',
  checked_with: 'Checked in a clean checkout with',
  proof: 'Proof',
  marks: 'Marks',
  brief: 'Brief',
  earlier_briefs: 'Given before the brief changed',
  covers: 'Covers',
  usage: 'Usage',
  approvals: 'Approvals',
  saved_ref: 'Work saved in',
  trash: 'Leftovers moved to',
} as const;

/** What follows the label of a field, on its line and under it. Nothing leaves the field out. */
type Written = string[] | undefined;

const words = (text: string): Written => [` ${text}`];
const nested = (items: readonly string[]): string[] => items.map((item) => `  - ${item}`);

function list(items: readonly string[] = [], otherwise?: string): Written {
  if (items.length > 0) return ['', ...nested(items)];
  return otherwise ? words(otherwise) : undefined;
}

function plain(value: string | readonly string[] | undefined): Written {
  return typeof value === 'string' ? words(span(value)) : list(value?.map(span));
}

function prose(text: string | undefined): Written {
  return text?.includes('\n') ? ['', ...quotedBlock(text)] : plain(text);
}

function optional(lead: string, text: string | undefined): string {
  return text === undefined ? '' : lead + span(text);
}

function plainDate(date: string): string {
  return /^[\dTZ:-]+$/.test(date) ? date : span(date);
}

function idAndSeal({ id, seal }: AuditRecord): string {
  return seal ? `${id}, seal ${seal}` : id;
}

export function checkOutcome({ passed, seconds, retry }: CheckResult): string {
  const when = retry ? ` on retry ${retry}` : '';
  return passed ? `passed${when} in ${seconds} s` : `failed${when} after ${seconds} s`;
}

/** The words after each figure of an entry's usage. */
const USAGE_UNITS = {
  seconds: 's',
  input_tokens: 'tokens in',
  output_tokens: 'tokens out',
  cost_usd: 'USD',
} as const;

function usageWords({ model, ...figures }: Usage = {}): Written {
  const parts = Object.entries(USAGE_UNITS).flatMap(([key, unit]) => {
    const figure = figures[key as keyof typeof USAGE_UNITS];
    return figure === undefined ? [] : [`${figure} ${unit}`];
  });
  if (model) parts.push(`model ${span(model)}`);
  return parts.length > 0 ? words(parts.join(', ')) : undefined;
}

function writeField(entry: AttemptRecord, key: keyof typeof LABELS): Written {
  const { problems, files, files_total, checks, checked_with, proof, covers, approvals } = entry;
  if (key === 'date') return words(plainDate(entry.date));
  if (key === 'problems' && problems === undefined && entry.outcome === 'completed') return words('none');
  if (key === 'summary' || key === 'problems' || key === 'error') return prose(entry[key]);
  if (key === 'files') {
    const unlisted = files_total === undefined ? [] : [`and ${files_total - files.length} more`];
    return list([...files.map(span), ...unlisted], 'no changes');
  }
  if (key === 'checks') return list(checks.map(checkItem), 'none run');
  if (key === 'checked_with') return checked_with && list(checked_with.map(span), 'no other phase');
  if (key === 'proof')
    return proof && [` ${span(proof.command)} fails on the base with these tests:`, ...nested(proof.tests.map(span))];
  if (key === 'covers') return list(covers?.map(({ name, digest }) => `${span(name)} as ${span(digest)}`));
  if (key === 'usage') return usageWords(entry.usage);
  if (key === 'approvals')
    return list(approvals.map(({ kind, by, via, note }) => `${kind} by ${span(by)} via ${via}${optional(': ', note)}`));
  return plain(entry[key]);
}

const checkItem = (check: CheckResult): string => `${span(check.command)} ${checkOutcome(check)}`;

function entryLines(entry: AttemptRecord): string[] {
  const fields = Object.entries(LABELS).flatMap(([key, label]) => {
    const [beside, ...under] = writeField(entry, key as keyof typeof LABELS) ?? [];
    return beside === undefined ? [] : [`- ${label}:${beside}`, ...under];
  });
  const heading = `### Phase ${span(entry.phase)} ${entry.outcome} (attempt ${entry.attempt})`;
  return [heading, '', ...fields, '', `<!-- entry ${idAndSeal(entry)} -->`];
}

function decisionLine(decision: LogLine): string {
  const { date, action, phase, by, via, note } = decision;
  const verb = /^[a-z]+(?: [a-z]+)*$/.test(action) ? `**${action}**` : span(action);
  const who = `${optional(' by ', by)} via ${via}`;
  return `- ${plainDate(date)} ${verb}${optional(' phase ', phase)}${who}${optional(': ', note)} (id ${idAndSeal(decision)})`;
}

export function recordLines(record: AuditRecord): string[] {
  return record.type === 'attempt' ? entryLines(record) : [decisionLine(record)];
}

/** Decisions in a row make one list; everything else is set apart by a blank line. */
export function needsNoGap(previous: AuditRecord | undefined, next: AuditRecord | undefined): boolean {
  return previous?.type === 'decision' && next?.type === 'decision';
}

export function renderRecords(records: readonly AuditRecord[]): string {
  const gapAt = (at: number): string => (at === 0 || needsNoGap(records[at - 1], records[at]) ? '' : '\n');
  return records.map((record, at) => `${gapAt(at)}${recordLines(record).join('\n')}\n`).join('');
}

/** Reads an audit record or a log line back from Markdown, and tells whether a person changed it. */

/** A record as read from a file. One that phaseline cannot have written keeps its whole text in `handwritten`. */
export type ReadRecord = AuditRecord & { handwritten?: string };

export function isHandwritten(record: ReadRecord): boolean {
  return record.handwritten !== undefined;
}

export const ENTRY_END = /^<!--\s*entry ([\w-]{1,64})(?:, seal (\w{1,64}))?\s*-->/;
export const DECISION_END = /\(id ([\w-]{1,64})(?:, seal (\w{1,64}))?\)/;
const DATE = /\d{4}-\d\d-\d\d(?:T[\d:]+Z)?/;

export function withoutUndefined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as T;
}

function channelIn(shape: string): Channel {
  const named = /^.*\bvia (\w+)/.exec(shape)?.[1];
  return CHANNELS.find((channel) => channel === named) ?? 'hand';
}

function fieldsOf(items: readonly RecordItem[]) {
  const fields = new Map<string, { item: RecordItem; nested: RecordItem[] }>();
  let nested: RecordItem[] = [];
  for (const item of items) {
    if (item.kind === 'nested') nested.push(item);
    if (item.kind !== 'bullet') continue;
    nested = [];
    const label = item.shape.split(':', 1)[0] ?? '';
    if (!fields.has(label)) fields.set(label, { item, nested });
  }
  return fields;
}

function checkOf({ shape, values: [command = ''] }: RecordItem): CheckResult {
  const retry = / on retry (\d+)/.exec(shape)?.[1];
  const seconds = Number(/ (\d+(?:\.\d+)?) s$/.exec(shape)?.[1] ?? 0);
  return { command, passed: shape.includes('passed'), seconds, ...(retry && { retry: Number(retry) }) };
}

function usageOf({ shape, values: [model] }: RecordItem): Usage {
  const figures = Object.entries(USAGE_UNITS).flatMap(([key, unit]) => {
    const figure = new RegExp(` (\\d+(?:\\.\\d+)?) ${unit}(?:,|$)`).exec(shape)?.[1];
    return figure === undefined ? [] : [[key, Number(figure)]];
  });
  return withoutUndefined({ ...Object.fromEntries(figures), model });
}

function entryOf(items: readonly RecordItem[], fallbackId: () => string): AttemptRecord {
  const fields = fieldsOf(items);
  const nested = (label: string): RecordItem[] => fields.get(label)?.nested ?? [];
  const spans = (label: string): string[] => nested(label).flatMap(({ values }) => values);
  const text = (label: string): string | undefined => textOf(fields.get(label)?.item);
  const heading = items[0]?.shape ?? '';
  const [, id = fallbackId(), seal] = items.map(({ shape }) => ENTRY_END.exec(shape)).find(Boolean) ?? [];
  const spansIfAny = (label: string): string[] | undefined => (fields.has(label) ? spans(label) : undefined);
  const usage = fields.get(LABELS.usage)?.item;
  const files = spans(LABELS.files);
  const unlisted = /^and (\d+) more$/.exec(nested(LABELS.files).at(-1)?.shape ?? '')?.[1];
  return {
    type: 'attempt',
    id,
    date: DATE.exec(fields.get(LABELS.date)?.item.shape ?? heading)?.[0] ?? '',
    phase: items[0]?.values[0] ?? /^#+ (?:Phase:? )?([^\s:]+)/i.exec(heading)?.[1] ?? '',
    name: text(LABELS.name) ?? '',
    attempt: Number(/attempt (\d+)/i.exec(heading)?.[1] ?? 1),
    outcome: /\bfailed\b/i.test(heading) ? 'failed' : 'completed',
    executor: text(LABELS.executor) ?? '',
    sandbox: SANDBOX_LEVELS.find((level) => level === text(LABELS.sandbox)),
    summary: text(LABELS.summary),
    problems: text(LABELS.problems),
    error: text(LABELS.error),
    commit: text(LABELS.commit),
    files,
    files_total: unlisted === undefined ? undefined : files.length + Number(unlisted),
    out_of_scope: spansIfAny(LABELS.out_of_scope),
    checks: nested(LABELS.checks).map(checkOf),
    checked_with: spansIfAny(LABELS.checked_with),
    proof: fields.has(LABELS.proof) ? { command: text(LABELS.proof) ?? '', tests: spans(LABELS.proof) } : undefined,
    marks: spansIfAny(LABELS.marks),
    brief: text(LABELS.brief),
    earlier_briefs: spansIfAny(LABELS.earlier_briefs),
    covers: fields.get(LABELS.covers)?.nested.map(({ values: [name = '', digest = ''] }) => ({ name, digest })),
    usage: usage && usageOf(usage),
    approvals: nested(LABELS.approvals).map(({ shape, values: [by = '', note] }) =>
      withoutUndefined({ kind: shape.startsWith('review') ? 'review' : 'approval', by, via: channelIn(shape), note }),
    ),
    saved_ref: text(LABELS.saved_ref),
    trash: text(LABELS.trash),
    merged_as: text(LABELS.merged_as),
    seal,
  };
}

function decisionOf(items: readonly RecordItem[], fallbackId: () => string): LogLine {
  const { shape = '', values = [] } = items[0] ?? {};
  const leads = shape.split(SLOT).slice(0, -1);
  const after = (lead: string): string | undefined => values[leads.findIndex((words) => words.endsWith(lead))];
  const [, id = fallbackId(), seal] = DECISION_END.exec(shape) ?? [];
  return {
    type: 'decision',
    id,
    date: DATE.exec(shape)?.[0] ?? '',
    action: /\*\*([^*]+)\*\*/.exec(shape)?.[1] ?? after('Z ') ?? /\b[a-z]{2,}/.exec(shape)?.[0] ?? '',
    phase: after(' phase '),
    by: after(' by '),
    via: channelIn(shape),
    note: after(': '),
    seal,
  };
}

/** Reads loosely, then writes the result again: any word that the record does not account for shows as a difference. */
export function parseRecord(type: AuditRecord['type'], lines: readonly string[]): ReadRecord {
  const items = recordItemsOf(lines);
  const fallbackId = (): string => createHash('sha256').update(wordingOf(items)).digest('hex').slice(0, 12);
  const record = withoutUndefined(type === 'attempt' ? entryOf(items, fallbackId) : decisionOf(items, fallbackId));
  const [text, again] = [lines.join('\n'), recordLines(record)];
  const isOurs = again.join('\n') === text || wordingOf(recordItemsOf(again)) === wordingOf(items);
  return isOurs ? record : { ...record, handwritten: text };
}

/** A heading, list item or paragraph of a record, free of what formatters change: wrapping, indents, bullets. */
type RecordItem = {
  kind: 'text' | 'bullet' | 'nested';
  shape: string;
  values: string[];
  /** The lines quoted under it, fences included. */
  quote: string[];
};

export function recordItemsOf(lines: readonly string[]): RecordItem[] {
  const items: { kind: RecordItem['kind']; parts: string[]; quote: string[] }[] = [];
  let open = false;
  for (const line of lines) {
    const last = items.at(-1);
    const quoted = /^\s+> ?/.exec(line);
    const bullet = /^(\s*)[-*+][ \t]+/.exec(line);
    const alone = /^(?:#|<!--)/.test(line) || line.trim() === '';
    if (quoted && last) last.quote.push(line.slice(quoted[0].length).trimEnd());
    else if (bullet)
      items.push({ kind: bullet[1] ? 'nested' : 'bullet', parts: [line.slice(bullet[0].length).trim()], quote: [] });
    else if (open && last && !alone) last.parts.push(line.trim());
    else if (line.trim() !== '') items.push({ kind: 'text', parts: [line.trim()], quote: [] });
    open = !quoted && !alone;
  }
  return items.map(({ kind, parts, quote }) => ({ kind, ...readSpans(parts.join(' ')), quote }));
}

/** The text of a field, whether in a code span or in a block. */
function textOf({ quote = [], values = [] }: Partial<RecordItem> = {}): string | undefined {
  return quote.length > 2 ? unspell(quote.slice(1, -1).join('\n')) : values[0];
}

/** Everything that a reader sees of the items, in a form that can be compared. */
export function wordingOf(items: readonly RecordItem[]): string {
  const seen = ({ kind, shape, values, quote }: RecordItem): string =>
    JSON.stringify([kind, shape, values.map(squeeze), squeeze(unspell(quote.join(' ')))]);
  return items.map(seen).join('\n');
}
