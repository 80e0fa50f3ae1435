import { describe, expect, it } from 'vitest';
import { auditAsCsv, auditAsMarkdown } from '../../../src/features/audit/list.js';
import { readArchive } from '../../../src/files/audit-log/archive.js';
import { add, decision, edit, entry, failure, idOf } from '../../files/audit/samples.js';

describe('auditAsMarkdown', () => {
  it('shows the records in full', () => {
    const records = [failure(1), decision(2), entry(3)];
    expect(readArchive('report.md', Buffer.from(auditAsMarkdown(records)))).toEqual(records);
  });

  it('says when there are none', () => {
    expect(auditAsMarkdown([])).toBe('# Audit log\n\nNo records.\n');
  });

  it('does not pass off a handwritten record as ours', () => {
    const { records } = edit(add(undefined, entry(1)), '- Checks:', '- Mood: good\n$&');
    expect(auditAsMarkdown(records)).toContain(`by hand, and shown only in part: ${idOf(1)}`);
  });
});

describe('auditAsCsv', () => {
  it('gives entries and decisions the same columns', () => {
    const csv = auditAsCsv([entry(1, { summary: '=1+1', files: ['a.ts'] }), decision(2)]);
    const [columns, ...rows] = csv
      .trimEnd()
      .split('\r\n')
      .map((line) => line.split(','));
    expect(rows.map((row) => Object.fromEntries(row.map((cell, at) => [columns[at], cell])))).toMatchObject([
      {
        phase: 'api-1',
        outcome: 'completed',
        executor: 'build_bot',
        summary: "'=1+1",
        files: 'a.ts',
        checks: 'npm test: passed (1.5 s)',
      },
      { type: 'decision', outcome: 'approved', executor: 'Sam Lee', via: 'cli', id: idOf(2) },
    ]);
  });
});
