import { format } from 'prettier';
import { expect, test } from 'vitest';
import { readArchive } from '../../../src/files/audit-log/archive.js';
import { appendRecords } from '../../../src/files/audit-log/log-file.js';
import { mergeLogs } from '../../../src/files/merge/audit-log.js';
import { readSpec } from '../../../src/files/spec/spec-file.js';
import { add, decision, edit, entry, failure, idOf, idsOf, many, read, textOf } from './samples.js';

const sectionOf = (log) => textOf(log).slice(textOf(log).indexOf('<!-- phaseline:begin'));
const rowsOf = (log) => textOf(log).match(/^\| \d.*/gm) ?? [];

/** One writer's log and archives. */
function writer(name, bytes, log = undefined) {
  const archives = new Map();
  const self = {
    log,
    archives,
    archived: () => [...archives].flatMap(([file, text]) => readArchive(file, text).map(({ id }) => id)),
    add(...records) {
      const [file, text] = [...archives].at(-1) ?? [];
      const limit = { bytes, tag: `${name}-${archives.size + 1}`, open: file && { name: file, bytes: text } };
      const result = appendRecords(self.log, records, limit);
      for (const archive of result.archives) archives.set(archive.name, archive.bytes);
      self.log = result.log;
      return self;
    },
  };
  return self;
}

test.each([
  ['2', 2],
  ['2 KB', 2],
  ['2kb', 2],
  ['0.5', 0.5],
  ['0', 0],
  ['small', undefined],
  ['-1', undefined],
  ['2 MB', undefined],
])('audit_size: %s is read as %s', (typed, size) => {
  const { rules, problems, warnings } = readSpec(Buffer.from(`---\naudit_size: ${typed}\n---\n`));
  expect(rules.audit_size).toEqual(size);
  expect(problems).toEqual([]);
  expect(warnings.length).toEqual(size === undefined ? 1 : 0);
});

test.each([500, 1000, 2000, 3000])('a section stays within %i bytes, and nothing is lost', (bytes) => {
  const one = writer('aaaaaaaa', bytes);
  const records = Array.from({ length: 12 }, (_, n) => [entry, failure, decision][n % 3](n));
  for (const record of records) {
    const { log } = one.add(record);
    const newest = Buffer.byteLength(log.layout.blocks.at(-1).text) + 1;
    expect(Buffer.byteLength(sectionOf(log))).toBeLessThanOrEqual(bytes + (bytes < 2000 ? newest : 0));
    expect(log.records.at(-1)).toEqual(add(undefined, record).records[0]);
    expect(one.add().log).toBe(log);
  }
  expect([...one.archived(), ...idsOf(one.log)]).toEqual(records.map(({ id }) => id));
  expect(one.archives.size).toBe(1);
  expect(read(textOf(one.log)).warnings).toEqual([]);
});

test('a full or spoiled archive is followed by a new one', () => {
  const one = writer('aaaaaaaa', 2000)
    .add(...many(0, 100))
    .add(...many(100, 5));
  expect(one.archives.size).toBe(2);
  const [name, bytes] = [...one.archives].at(-1);
  one.archives.set(name, Buffer.from(`${bytes}\n<!-- a comment left open\n`));
  one.add(...many(105, 5));
  expect(one.archives.size).toBe(3);
  expect([...one.archived(), ...idsOf(one.log)]).toEqual(many(0, 110).map(({ id }) => id));
});

test("the table keeps users' text as text, and Prettier leaves it alone", async () => {
  const names = ['a | b \\| c', '`x` <!-- [y](z)', '<!-- phaseline:end -->', '日本語'.repeat(30)];
  const one = writer('aaaaaaaa', 4000).add(...names.map((name, n) => entry(n, { name })));
  const { log } = one.add(entry(4, { summary: 'word '.repeat(440).trim() }));
  expect(rowsOf(log).map((row) => row.split('|').length)).toEqual([6, 6, 6, 6]);
  expect(rowsOf(log)[0]).toContain(`| \`a {U+007C} b \\{U+007C} c\` | [1, completed](.phaseline/audit/`);
  expect(await format(textOf(log), { parser: 'markdown' })).toBe(textOf(log));
  // A formatter that does pad it makes no second table.
  one.log = edit(log, / \| /g, '   |  ');
  expect(textOf(one.add(...many(5, 3)).log).match(/\| Date/g)).toHaveLength(1);
});

test('two clones that both archived merge to one table and true totals, also a second time', () => {
  const ours = writer('aaaaaaaa', 3000).add(...many(0, 8));
  const ancestor = ours.log;
  const theirs = writer('bbbbbbbb', 3000, ancestor);
  for (const n of [10, 12, 14, 16, 18]) [ours.add(entry(n)), theirs.add(entry(n + 1))];
  const archived = new Set([...ours.archived(), ...theirs.archived()]);
  const merge = (log) => mergeLogs(ancestor, log, theirs.log, (id) => archived.has(id));
  const { log, clashed } = merge(ours.log);
  expect(clashed).toBe(false);
  expect(textOf(log)).toContain('attempts_completed: 18\n');
  expect(textOf(log).match(/\| Date/g)).toHaveLength(1);
  expect(rowsOf(log).at(-1)).toContain('bbbbbbbb-1.md');
  expect(rowsOf(log).at(-2)).toContain('aaaaaaaa-1.md');
  expect(idsOf(log)).toEqual(expect.arrayContaining([idOf(18), idOf(19)]));
  expect(textOf(merge(log).log)).toBe(textOf(log));
});
