import type { AttemptRecord, AuditRecord, CheckResult, Decision, Usage } from '../../model/audit/record.js';
import { quotedBlock, span } from './quoting.js';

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
export const USAGE_UNITS = {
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

function decisionLine(decision: Decision): string {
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
