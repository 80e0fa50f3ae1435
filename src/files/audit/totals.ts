/** The running totals in the front matter of AGENTS.md. */
import type { AuditRecord } from '../../plan/audit-record.js';

export type Totals = { completed: number; failed: number; decisions: number };

export function totalsFrom(count: (kind: keyof Totals) => number): Totals {
  return { completed: count('completed'), failed: count('failed'), decisions: count('decisions') };
}

export const NO_TOTALS = totalsFrom(() => 0);

export function countRecords(records: readonly AuditRecord[], from: Totals = NO_TOTALS): Totals {
  const totals = { ...from };
  for (const record of records) totals[record.type === 'attempt' ? record.outcome : 'decisions']++;
  return totals;
}
