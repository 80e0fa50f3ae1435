import { createHash } from 'node:crypto';
import type { AttemptEntry, AuditRecord, Decision } from '../../plan/audit-record.js';
import { CHANNELS, type Channel } from '../../plan/phase.js';
import { type Item, outlineOf, textOf, wordingOf } from './outline.js';
import { SLOT } from './quoting.js';
import { LABELS, recordLines } from './render.js';

/** A record as read from a file. One that phaseline cannot have written keeps its whole text in `handwritten`. */
export type ReadRecord = AuditRecord & { handwritten?: string };

export function isHandwritten(record: ReadRecord): boolean {
  return record.handwritten !== undefined;
}

export const ENTRY_END = /^<!--\s*entry ([\w-]{1,64})\s*-->/;
export const DECISION_END = /\(id ([\w-]{1,64})\)/;
const DATE = /\d{4}-\d\d-\d\d(?:T[\d:]+Z)?/;

export function withoutUndefined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as T;
}

function channelIn(shape: string): Channel {
  const named = /^.*\bvia (\w+)/.exec(shape)?.[1];
  return CHANNELS.find((channel) => channel === named) ?? 'hand';
}

type Field = { item: Item; nested: Item[] };

function fieldsOf(items: readonly Item[]): Map<string, Field> {
  const fields = new Map<string, Field>();
  let nested: Item[] = [];
  for (const item of items) {
    if (item.kind === 'nested') nested.push(item);
    if (item.kind !== 'bullet') continue;
    nested = [];
    const label = item.shape.split(':', 1)[0] ?? '';
    if (!fields.has(label)) fields.set(label, { item, nested });
  }
  return fields;
}

function entryOf(items: readonly Item[], fallbackId: () => string): AttemptEntry {
  const fields = fieldsOf(items);
  const nested = (label: string): Item[] => fields.get(label)?.nested ?? [];
  const spans = (label: string): string[] => nested(label).flatMap(({ values }) => values);
  const text = (label: string): string | undefined => {
    const item = fields.get(label)?.item;
    return item && textOf(item);
  };
  const heading = items[0]?.shape ?? '';
  const files = spans(LABELS.files);
  const unlisted = /^and (\d+) more$/.exec(nested(LABELS.files).at(-1)?.shape ?? '')?.[1];
  return {
    type: 'attempt',
    id: items.map(({ shape }) => ENTRY_END.exec(shape)?.[1]).find(Boolean) ?? fallbackId(),
    date: DATE.exec(fields.get(LABELS.date)?.item.shape ?? heading)?.[0] ?? '',
    phase: items[0]?.values[0] ?? /^#+ (?:Phase:? )?([^\s:]+)/i.exec(heading)?.[1] ?? '',
    name: text(LABELS.name) ?? '',
    attempt: Number(/attempt (\d+)/i.exec(heading)?.[1] ?? 1),
    outcome: /\bfailed\b/i.test(heading) ? 'failed' : 'completed',
    executor: text(LABELS.executor) ?? '',
    summary: text(LABELS.summary),
    problems: text(LABELS.problems),
    error: text(LABELS.error),
    commit: text(LABELS.commit),
    files,
    files_total: unlisted === undefined ? undefined : files.length + Number(unlisted),
    out_of_scope: fields.has(LABELS.out_of_scope) ? spans(LABELS.out_of_scope) : undefined,
    checks: nested(LABELS.checks).map(({ shape, values }) => ({
      command: values[0] ?? '',
      passed: shape.includes('passed'),
      seconds: Number(/ (\d+(?:\.\d+)?) s$/.exec(shape)?.[1] ?? 0),
    })),
    approvals: nested(LABELS.approvals).map(({ shape, values: [by = '', note] }) =>
      withoutUndefined({ kind: shape.startsWith('review') ? 'review' : 'approval', by, via: channelIn(shape), note }),
    ),
    saved_ref: text(LABELS.saved_ref),
    trash: text(LABELS.trash),
    merged_as: text(LABELS.merged_as),
  };
}

function decisionOf(items: readonly Item[], fallbackId: () => string): Decision {
  const { shape = '', values = [] } = items[0] ?? {};
  const leads = shape.split(SLOT).slice(0, -1);
  const after = (lead: string): string | undefined => values[leads.findIndex((words) => words.endsWith(lead))];
  return {
    type: 'decision',
    id: DECISION_END.exec(shape)?.[1] ?? fallbackId(),
    date: DATE.exec(shape)?.[0] ?? '',
    action: /\*\*([^*]+)\*\*/.exec(shape)?.[1] ?? after('Z ') ?? /\b[a-z]{2,}/.exec(shape)?.[0] ?? '',
    phase: after(' phase '),
    by: after(' by '),
    via: channelIn(shape),
    note: after(': '),
  };
}

/** Reads loosely, then writes the result again: any word that the record does not account for shows as a difference. */
export function parseRecord(type: AuditRecord['type'], lines: readonly string[]): ReadRecord {
  const items = outlineOf(lines);
  const wording = wordingOf(items);
  const fallbackId = (): string => createHash('sha256').update(wording).digest('hex').slice(0, 12);
  const record = withoutUndefined(type === 'attempt' ? entryOf(items, fallbackId) : decisionOf(items, fallbackId));
  return wordingOf(outlineOf(recordLines(record))) === wording ? record : { ...record, handwritten: lines.join('\n') };
}
