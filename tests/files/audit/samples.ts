import { appendRecords, readLog } from '../../../src/files/audit-log/log-file.js';

export const idOf = (n) => `a${String(n).padStart(11, '0')}`;
const dateOf = (n) => new Date(Date.UTC(2026, 2, 1, 9, 0, n)).toISOString().replace('.000', '');

export const entry = (n, more = {}) => ({
  type: 'attempt',
  id: idOf(n),
  date: dateOf(n),
  phase: `api-${n}`,
  name: 'REST API',
  attempt: 1,
  outcome: 'completed',
  executor: 'build_bot',
  summary: 'Added the orders endpoint, with paging and tests for every filter that the spec names',
  commit: '1234e56'.padEnd(40, '0'),
  files: ['src/api/__init__.py', 'docs/план работ.md', '-rf'],
  checks: [{ command: 'npm test', passed: true, seconds: 1.5 }],
  approvals: [{ kind: 'review', by: 'Sam Lee', via: 'cli', note: 'Looks right' }],
  ...more,
});

export const failure = (n, more = {}) => {
  const { summary, ...rest } = entry(n);
  return {
    ...rest,
    outcome: 'failed',
    error: 'FAIL\torders.test.ts\n\n    expected 200, got 500',
    out_of_scope: ['-rf'],
    checks: [{ command: 'npm test', passed: false, seconds: 12 }],
    approvals: [],
    saved_ref: `refs/phaseline/attempts/api-${n}/1`,
    ...more,
  };
};

export const decision = (n, more = {}) => ({
  type: 'decision',
  id: idOf(n),
  date: dateOf(n),
  action: 'approved',
  phase: `api-${n}`,
  by: 'Sam Lee',
  via: 'cli',
  note: 'Go ahead once the schema has landed',
  ...more,
});

export const read = (text) => readLog(Buffer.from(text));
export const add = (log, ...records) => appendRecords(log, records).log;
export const textOf = (log) => log.bytes.toString();
export const edit = (log, from, to) => read(textOf(log).replace(from, to));
export const idsOf = (log) => log.records.map(({ id }) => id);
export const many = (from, count) => Array.from({ length: count }, (_, n) => entry(from + n));
