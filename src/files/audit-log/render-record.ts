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

function field(label: string, text: string | undefined, otherwise?: string): string[] {
  if (text === undefined) return otherwise ? [`- ${label}: ${otherwise}`] : [];
  return [`- ${label}: ${span(text)}`];
}

function prose(label: string, text: string | undefined, otherwise?: string): string[] {
  return text?.includes('\n') ? [`- ${label}:`, ...quotedBlock(text)] : field(label, text, otherwise);
}

function list(label: string, items: readonly string[], otherwise?: string): string[] {
  if (items.length === 0) return field(label, undefined, otherwise);
  return [`- ${label}:`, ...items.map((item) => `  - ${item}`)];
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

function usageLine({ model, ...figures }: Usage = {}): string[] {
  const parts = Object.entries(USAGE_UNITS).flatMap(([key, unit]) => {
    const figure = figures[key as keyof typeof USAGE_UNITS];
    return figure === undefined ? [] : [`${figure} ${unit}`];
  });
  if (model) parts.push(`model ${span(model)}`);
  return parts.length > 0 ? [`- ${LABELS.usage}: ${parts.join(', ')}`] : [];
}

function entryLines(entry: AttemptRecord): string[] {
  const unlisted = entry.files_total === undefined ? [] : [`and ${entry.files_total - entry.files.length} more`];
  const checks = entry.checks.map((check) => `${span(check.command)} ${checkOutcome(check)}`);
  const { checked_with, proof } = entry;
  const covers = (entry.covers ?? []).map(({ name, digest }) => `${span(name)} as ${span(digest)}`);
  const approvals = entry.approvals.map(
    ({ kind, by, via, note }) => `${kind} by ${span(by)} via ${via}${optional(': ', note)}`,
  );
  return [
    `### Phase ${span(entry.phase)} ${entry.outcome} (attempt ${entry.attempt})`,
    '',
    ...field(LABELS.name, entry.name),
    `- ${LABELS.date}: ${plainDate(entry.date)}`,
    ...field(LABELS.executor, entry.executor),
    ...field(LABELS.sandbox, entry.sandbox),
    ...prose(LABELS.summary, entry.summary),
    ...prose(LABELS.problems, entry.problems, entry.outcome === 'completed' ? 'none' : undefined),
    ...prose(LABELS.error, entry.error),
    ...field(LABELS.commit, entry.commit),
    ...field(LABELS.merged_as, entry.merged_as),
    ...list(LABELS.files, [...entry.files.map(span), ...unlisted], 'no changes'),
    ...list(LABELS.out_of_scope, (entry.out_of_scope ?? []).map(span)),
    ...list(LABELS.checks, checks, 'none run'),
    ...(checked_with ? list(LABELS.checked_with, checked_with.map(span), 'no other phase') : []),
    ...(proof
      ? [
          `- ${LABELS.proof}: ${span(proof.command)} fails on the base with these tests:`,
          ...proof.tests.map((test) => `  - ${span(test)}`),
        ]
      : []),
    ...list(LABELS.marks, (entry.marks ?? []).map(span)),
    ...field(LABELS.brief, entry.brief),
    ...list(LABELS.earlier_briefs, (entry.earlier_briefs ?? []).map(span)),
    ...list(LABELS.covers, covers),
    ...usageLine(entry.usage),
    ...list(LABELS.approvals, approvals),
    ...field(LABELS.saved_ref, entry.saved_ref),
    ...field(LABELS.trash, entry.trash),
    '',
    `<!-- entry ${idAndSeal(entry)} -->`,
  ];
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
  return records
    .map(
      (record, at) =>
        `${at === 0 || needsNoGap(records[at - 1], record) ? '' : '\n'}${recordLines(record).join('\n')}\n`,
    )
    .join('');
}
