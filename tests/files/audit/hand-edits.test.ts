// @module-tag slow

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readArchive } from '../../../src/files/audit-log/archive.js';
import { appendRecords, readLog } from '../../../src/files/audit-log/log-file.js';
import { digestOf } from '../../../src/files/audit-log/seal-record.js';
import { mergeLogs } from '../../../src/files/merge/audit-log.js';
import { Unreadable } from '../../../src/model/refusal.js';
import { add, decision, entry, failure, many, read, textOf } from './samples.js';

const TYPED = [
  ...['', '  ', 'A note.', '  indented', '- bullet', '> quote', '```', '~~~', '<!--', '-->', '---', '## Heading'],
  ...['### Phase x completed', '- Summary: mine', '- 2026-03-02 approved x', '<!-- entry 1 -->', 'Older records (1'],
];
const lines = textOf(add(read('# Rules\n'), failure(1), decision(2), decision(3), entry(4))).split('\n');
const edits = fc.array(
  fc.record({ at: fc.integer({ min: 7, max: lines.length }), removed: fc.nat(1), typed: fc.constantFrom(...TYPED) }),
  { minLength: 1, maxLength: 4 },
);

const ownDigests = (records) =>
  records
    .filter(({ handwritten }) => !handwritten)
    .map(digestOf)
    .sort();

const applied = (changes) => changes.reduce((all, { at, removed, typed }) => all.toSpliced(at, removed, typed), lines);

function readable(text) {
  try {
    return read(text);
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

it('after any hand edit, an append keeps what was typed and changes no record', () => {
  const property = fc.property(edits, fc.constantFrom(0, 1, 45), (changes, count) => {
    const edited = applied(changes);
    const before = readable(edited.join('\n'));
    fc.pre(before !== undefined);
    const added = [decision(9), ...many(10, count)];
    const { log, archives } = appendRecords(before, added);
    const after = readLog(log.bytes);
    const all = [...archives.flatMap(({ name, bytes }) => readArchive(name, bytes)), ...after.records];
    expect(after.records).toEqual(log.records);
    expect(ownDigests(all)).toEqual(ownDigests([...before.records, ...added]));
    const kept = [log, ...archives].map(textOf).join('\n').split('\n');
    expect(edited.filter((line) => TYPED.includes(line) && line.trim() && !kept.includes(line))).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

it('after any hand edits on both sides, a merge holds the new records of both', () => {
  const ancestor = read(lines.join('\n'));
  const property = fc.property(edits, edits, (ourChanges, theirChanges) => {
    const [ours, theirs] = [ourChanges, theirChanges].map((changes) => readable(applied(changes).join('\n')));
    fc.pre(ours !== undefined && theirs !== undefined);
    const { log } = mergeLogs(ancestor, add(ours, entry(5)), add(theirs, decision(6)), () => false);
    expect(readLog(log.bytes).records).toEqual(expect.arrayContaining([entry(5), decision(6)]));
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});
