import { describe, expect, it } from 'vitest';
import { renderRecords } from '../../../src/files/audit-log/record-text.js';
import { digestOf, settleRecord } from '../../../src/files/audit-log/seal-record.js';
import { decision, entry, failure } from './samples.js';

const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(n));

describe('settleRecord', () => {
  it('leaves an ordinary record alone', () => {
    for (const record of [entry(1), failure(2), decision(3)]) expect(settleRecord(record)).toStrictEqual(record);
  });

  it('masks secrets, also one that colour codes split', () => {
    const token = ['ghp', '_\x1b[1m', 'a1'.repeat(18)].join('');
    const checks = [{ command: `TOKEN=${token} npm test`, passed: false, seconds: 1 }];
    expect(settleRecord(failure(1, { error: `401 ${token}`, checks }))).toMatchObject({
      error: '401 [masked]',
      checks: [{ command: 'TOKEN=[masked] npm test' }],
    });
  });

  it('keeps the head and the tail of a long log', () => {
    const { error } = settleRecord(failure(1, { error: numbered(5000, (n) => `line ${n}`).join('\n') }));
    expect(error).toMatch(/^line 0\n.*\nline \d+\n\[\.\.\. \d+ characters cut \.\.\.\]\nline \d+\n.*\nline 4999$/s);
  });

  it('lists the first 50 files and counts the rest', () => {
    const files = numbered(700, (n) => `src/${n}.ts`);
    expect(settleRecord(entry(1, { files }))).toMatchObject({ files: files.slice(0, 50), files_total: 700 });
  });

  it('keeps an entry within 6 KB when everything is huge, and still shows a failed check', () => {
    const huge = 'ошибка '.repeat(1000);
    const settled = settleRecord(
      entry(1, {
        ...{ name: huge, executor: huge, summary: huge, problems: huge, error: huge },
        files: numbered(100, () => huge),
        out_of_scope: numbered(100, () => huge),
        checks: numbered(40, (n) => ({ command: huge, passed: n < 39, seconds: 0.1 })),
        approvals: numbered(40, () => ({ kind: 'review', by: huge, via: 'cli', note: huge })),
      }),
    );
    expect(Buffer.byteLength(renderRecords([settled]))).toBeLessThan(6144);
    expect(settled.checks.at(-1).passed).toBe(false);
    expect(settleRecord(structuredClone(settled))).toStrictEqual(settled);
  });
});

describe('digestOf', () => {
  it('never changes between versions, since commits hold it', () => {
    expect([entry(1), failure(2), decision(3)].map(digestOf)).toMatchInlineSnapshot(`
      [
        "d524eefe473465b97da8",
        "1579cd5943c441d235dc",
        "63dd718cef6afd3fae76",
      ]
    `);
  });

  it('does not depend on the order of keys', () => {
    expect(digestOf(Object.fromEntries(Object.entries(entry(1)).reverse()))).toBe(digestOf(entry(1)));
  });
});
