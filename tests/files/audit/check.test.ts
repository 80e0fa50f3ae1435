import { describe, expect, it } from 'vitest';
import { checkRecords } from '../../../src/files/audit-log/check-seals.js';
import { renderRecords } from '../../../src/files/audit-log/record-text.js';
import { readTrailers, sealTrailers } from '../../../src/files/audit-log/trailers.js';
import { add, decision, edit, entry, failure, idOf, read, textOf } from './samples.js';

const END = '<!-- phaseline:end -->';
const log = add(undefined, failure(1), decision(2), entry(3));
const sealsOf = (records) => readTrailers(`Land\n\n${sealTrailers(records).join('\n')}`).seals;
const seals = sealsOf(log.records);
const CLEAN = { ok: true, verified: 3, altered: [], removed: [], invented: [], unsealed: [] };
const checkEdit = (from, to) => checkRecords(edit(log, from, to).records, seals);

describe('checkRecords', () => {
  it('passes an untouched log, and counts a record in two archives once', () => {
    expect(checkRecords([...log.records, ...read(textOf(log)).records], [...seals, ...seals])).toEqual(CLEAN);
  });

  it('notices a change to any word of any record', () => {
    const text = textOf(log);
    const words = [...text.matchAll(/[\p{L}\d]+/gu)].filter(
      ({ index }) => index > text.indexOf('###') && index < text.indexOf(END),
    );
    expect(words.length).toBeGreaterThan(150);
    const unnoticed = words.filter(
      ({ index }) => checkRecords(read(`${text.slice(0, index)}7${text.slice(index)}`).records, seals).ok,
    );
    expect(unnoticed.map(([word]) => word)).toEqual([]);
  });

  it.each([
    ['other words', 'got 500', 'got 200'],
    ['another outcome', '` failed (', '` completed ('],
    ['a field less', '- Executor: `build_bot`\n', ''],
    ['a field more', '- Checks:', '- Approved by: the board\n$&'],
    ['a field after its end', `${idOf(1)} -->\n`, '$&- Problems: none\n'],
    ['a paragraph inside', '- Checks:', '\nThis was not my fault.\n\n$&'],
    ['words after a value', '`build_bot`', '$& and Sam'],
    ['a word spelled out', 'got 500', 'got {U+0035}00'],
  ])('names an entry with %s as altered', (_, from, to) => {
    expect(checkEdit(from, to)).toMatchObject({
      ...CLEAN,
      ok: false,
      verified: 2,
      altered: [{ id: idOf(1), phase: 'api-1' }],
    });
  });

  it.each([
    ['deleted', ''],
    ['commented out', '<!--\n$&\n-->'],
    ['hidden behind an open comment', '<!--\n\n$&'],
    ['put in a code block', '~~~\n$&\n~~~'],
  ])('names the phase of an entry that was %s', (_, to) => {
    expect(checkEdit(/### Phase `api-1`.*?-->/s, to)).toMatchObject({
      ok: false,
      removed: [{ id: idOf(1), phase: 'api-1' }],
    });
  });

  it.each([
    ['with a new id', renderRecords([entry(9, { phase: 'fake' })]), 'fake'],
    ['with a taken id', renderRecords([entry(3, { phase: 'fake' })]), 'fake'],
    ['with no id', renderRecords([entry(3, { phase: 'fake' })]).replace(/<!--.*/, ''), 'fake'],
    ['copied exactly', renderRecords([entry(3)]), 'api-3'],
  ])('names an entry %s as invented, in the section or below it', (_, text, phase) => {
    const expected = { ...CLEAN, ok: false, invented: [{ phase }] };
    expect(checkEdit(END, `${text}\n$&`)).toMatchObject(expected);
    expect(checkEdit(END, `$&\n\n${text}`)).toMatchObject(expected);
  });

  it("takes a rough likeness for an entry inside the section, but not in people's own part", () => {
    const rough = '### Phase fake: completed\n\n- Done by: me\n';
    expect(checkEdit(END, `${rough}\n$&`).invented).toMatchObject([{ phase: 'fake' }]);
    expect(checkEdit(END, `$&\n\n${rough}`)).toEqual(CLEAN);
  });

  it('lists new decisions as unsealed, which is no failure', () => {
    expect(checkRecords(add(log, decision(4)).records, seals)).toEqual({ ...CLEAN, unsealed: [decision(4)] });
    expect(checkEdit(END, '- 2026-03-02 approved api-9\n$&')).toMatchObject({
      ...CLEAN,
      unsealed: [{ action: 'approved', via: 'hand', handwritten: '- 2026-03-02 approved api-9' }],
    });
  });

  it('is not fooled by sealing an altered record again', () => {
    const { records } = edit(log, 'Go ahead', 'Never');
    expect(checkRecords(records, [...sealsOf(records), ...seals]).altered).toMatchObject([{ id: idOf(2) }]);
  });
});
