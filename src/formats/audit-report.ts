import { isHandwritten } from '../files/audit/parse-record.js';
import { renderRecords } from '../files/audit/render.js';
import type { AttemptEntry, AuditRecord, Decision } from '../plan/audit-record.js';
import { toCsv } from './csv.js';

/** The records as the log shows them. */
export function auditAsMarkdown(records: readonly AuditRecord[]): string {
  const doubtful = records.filter(isHandwritten).map(({ id }) => id);
  const caution =
    doubtful.length > 0 ? `Typed or changed by hand, and shown only in part: ${doubtful.join(', ')}.\n\n` : '';
  return `# Audit log\n\n${caution}${renderRecords(records) || 'No records.\n'}`;
}

const COLUMNS = [
  'date',
  'type',
  'phase',
  'name',
  'attempt',
  'outcome',
  'executor',
  'via',
  'summary',
  'problems',
  'error',
  'note',
  'commit',
  'merged_as',
  'files',
  'files_total',
  'out_of_scope',
  'checks',
  'approvals',
  'saved_ref',
  'trash',
  'id',
  'handwritten',
] as const;

type Row = Partial<Record<(typeof COLUMNS)[number], string | number>>;

function entryRow(entry: AttemptEntry): Row {
  return {
    ...entry,
    files: entry.files.join('\n'),
    files_total: entry.files_total ?? entry.files.length,
    out_of_scope: entry.out_of_scope?.join('\n'),
    checks: entry.checks
      .map(({ command, passed, seconds }) => `${command}: ${passed ? 'passed' : 'failed'} (${seconds} s)`)
      .join('\n'),
    approvals: entry.approvals
      .map(({ kind, by, via, note }) => `${kind} by ${by} via ${via}${note ? `: ${note}` : ''}`)
      .join('\n'),
  };
}

function decisionRow(decision: Decision): Row {
  return { ...decision, outcome: decision.action, executor: decision.by };
}

/** A row for each record; a list is one cell with a line for each item. */
export function auditAsCsv(records: readonly AuditRecord[]): string {
  const rows = records.map((record) => (record.type === 'attempt' ? entryRow(record) : decisionRow(record)));
  return toCsv([COLUMNS, ...rows.map((row) => COLUMNS.map((column) => String(row[column] ?? '')))]);
}
