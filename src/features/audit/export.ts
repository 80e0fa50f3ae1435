import { isHandwritten } from '../../files/audit-log/parse-record.js';
import { renderRecords } from '../../files/audit-log/render-record.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { toCsv } from '../../platform/csv.js';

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
  'checked_with',
  'proof',
  'marks',
  'seconds',
  'model',
  'input_tokens',
  'output_tokens',
  'cost_usd',
] as const;

type Row = Partial<Record<(typeof COLUMNS)[number], string | number>>;

function rowOf(record: AuditRecord): Row {
  if (record.type !== 'attempt') return { ...record, outcome: record.action, executor: record.by };
  return {
    ...record,
    ...record.usage,
    checked_with: record.checked_with?.join('\n'),
    proof: record.proof && [record.proof.command, ...record.proof.tests].join('\n'),
    marks: record.marks?.join('\n'),
    files: record.files.join('\n'),
    files_total: record.files_total ?? record.files.length,
    out_of_scope: record.out_of_scope?.join('\n'),
    checks: record.checks
      .map(
        ({ command, passed, seconds, retry }) =>
          `${command}: ${passed ? 'passed' : 'failed'}${retry ? ` on retry ${retry}` : ''} (${seconds} s)`,
      )
      .join('\n'),
    approvals: record.approvals
      .map(({ kind, by, via, note }) => `${kind} by ${by} via ${via}${note ? `: ${note}` : ''}`)
      .join('\n'),
  };
}

/** A row for each record; a list is one cell with a line for each item. */
export function auditAsCsv(records: readonly AuditRecord[]): string {
  const rows = records.map(rowOf);
  return toCsv([COLUMNS, ...rows.map((row) => COLUMNS.map((column) => String(row[column] ?? '')))]);
}
