import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import { readArchive } from '../../../src/files/audit-log/archive.js';
import { AUDIT_DIR, appendRecords, readLog } from '../../../src/files/audit-log/log-file.js';
import { digestOf } from '../../../src/files/audit-log/seal-record.js';
import { Unreadable } from '../../../src/model/refusal.js';
import { convert, encodeText } from '../../../src/model/text/encoding.js';
import { add, decision, edit, entry, failure, idOf, idsOf, many, read, textOf } from './samples.js';

const BEGIN = '<!-- phaseline:begin -->';
const END = '<!-- phaseline:end -->';
const sample = add(undefined, failure(1), decision(2), entry(3));

describe('an entry', () => {
  it('shows ordinary text as it was given', () => {
    const { summary, executor, commit, files } = entry(3);
    for (const text of [
      summary,
      executor,
      commit,
      ...files,
      'Problems: none',
      'expected 200, got 500',
      failure(1).saved_ref,
    ]) {
      expect(textOf(sample)).toContain(text);
    }
  });

  it('says when nothing changed', () => {
    expect(textOf(add(undefined, entry(1, { files: [] })))).toContain('Files changed: no changes');
  });

  it('is left as it is by Prettier, so that a format check passes', async () => {
    const log = add(
      sample,
      ...many(10, 60),
      decision(80),
      decision(81),
      failure(82, { summary: 'a `b`\nc', approvals: [] }),
    );
    expect(await format(textOf(log), { parser: 'markdown' })).toBe(textOf(log));
  });
});

describe('appending', () => {
  it('makes the section without any record', () => {
    const log = add(undefined);
    expect(readLog(log.bytes)).toMatchObject({ hasSection: true, records: [], warnings: [] });
    expect(textOf(log)).toMatch(/^---\nformat: 1\nattempts_completed: 0\n/);
  });

  it('keeps running totals, and skips ids that are there', () => {
    const log = add(sample, entry(3), entry(4), entry(4), decision(5));
    expect(idsOf(log)).toEqual([1, 2, 3, 4, 5].map(idOf));
    expect(textOf(log)).toContain('attempts_completed: 2\nattempts_failed: 1\ndecisions_logged: 2\n');
  });

  it('gives a decision one line, whatever its note', () => {
    const before = add(sample, decision(4));
    const after = add(before, decision(5, { note: 'one\n\ntwo' }));
    expect(textOf(after).split('\n')).toHaveLength(textOf(before).split('\n').length + 1);
  });

  it.each([
    ['no final newline', '# Rules\n\nUse tabs.  '],
    ['markers in a fence', `# Rules\n\n\`\`\`md\n${BEGIN}\n<<<<<<< HEAD\n\`\`\`\n`],
    ['markers in inline code', `Leave \`${BEGIN}\` and\n\`${END}\` alone.\n`],
    ['a fence left open', '# Rules\n\n~~~sh\nnpm test\n'],
    ['rules that look like front matter', '# Rules\n\n---\nNote: be brief: always\n---\n'],
    ['a rule on the first line', '---\nBe brief.\n\n---\nReally.\n'],
    ['a heading underlined', 'Rules\n=======\n'],
  ])("keeps a person's file with %s", (_, text) => {
    const own = read(text);
    expect(own).toMatchObject({ hasSection: false, records: [], warnings: [] });
    const log = add(read(textOf(add(own, entry(1)))), entry(2));
    expect(textOf(log)).toContain(text);
    expect(textOf(log)).toContain('attempts_completed: 2');
    expect(readLog(log.bytes).records).toEqual([entry(1), entry(2)]);
  });

  it("adds to a person's front matter", () => {
    const log = add(add(read('---\n# for Cursor\nglobs:   [ "*.ts" ]\n---\n# Rules\n'), entry(1)), failure(2));
    expect(textOf(log)).toMatch(
      /^---\n# for Cursor\nglobs: {3}\[ "\*.ts" \]\nformat: 1\nattempts_completed: 1\nattempts_failed: 1\n.*\n---\n# Rules\n/,
    );
  });

  it.each([
    ['a title above it', '---', '# Shop\n\n---', /^# Shop\n\n---\nformat: 1\nattempts_completed: 2\n/],
    ['a comment on a total', 'completed: 1', 'completed:   "1" # so far', /completed: {3}"?2"? # so far\n/],
    ['nothing left of it', /^---.*?---\n\n/s, '', /^---\nformat: 1\nattempts_completed: 2\nattempts_failed: 1\n/],
  ])('goes on counting in front matter with %s', (_, from, to, expected) => {
    expect(textOf(add(edit(sample, from, to), entry(4)))).toMatch(expected);
  });

  it.each([
    [{ charset: 'utf-8', bom: true }, '\r\n'],
    [{ charset: 'utf-16le', bom: true }, '\r\n'],
    [{ charset: 'utf-16be', bom: true }, '\n'],
    [{ charset: 'utf-8', bom: false }, '\r'],
  ])('writes %j with %j back the same way', (encoding, lineEnd) => {
    const saved = (log) => encodeText(textOf(log).replaceAll('\n', lineEnd), encoding);
    const own = read('# Café\n');
    const log = add(readLog(add(readLog(saved(own)), failure(1)).bytes), decision(2));
    expect(log.bytes).toEqual(saved(add(own, failure(1), decision(2))));
    expect(readLog(log.bytes).records).toEqual([failure(1), decision(2)]);
  });

  it('still reads its records once a byte that is not UTF-8 has been converted', () => {
    const log = readLog(convert(Buffer.concat([sample.bytes, Buffer.from('Caf\xe9\n', 'latin1')]), 'windows-1252'));
    expect(log.records).toEqual(sample.records);
  });

  it('keeps notes above, inside and below the section, also when records move out', () => {
    const notes = ['Above.\n', '#### Why this failed\n\n- the database was down\n', 'Last *word*.\n', 'Below.'];
    const text = textOf(sample)
      .replace(BEGIN, `${notes[0]}\n$&`)
      .replace('- 2026', `${notes[1]}\n$&`)
      .replace(END, `${notes[2]}$&`);
    const noted = read(text + notes[3]);
    expect(noted).toMatchObject({ records: sample.records, warnings: [] });
    const log = add(noted, ...many(10, 60));
    for (const note of notes) expect(textOf(log)).toContain(note);
    expect(idsOf(log)).not.toContain(idOf(1));
    expect(readLog(log.bytes)).toMatchObject({ records: log.records, warnings: [] });
  });
});

describe('archives', () => {
  function grow(records) {
    let log = add(undefined);
    const archives = [];
    let largest = 0;
    for (const record of records) {
      const result = appendRecords(log, [record]);
      log = result.log;
      archives.push(...result.archives);
      largest = Math.max(largest, log.bytes.length);
    }
    return { log, archives, largest };
  }
  const recordsOf = ({ archives, log }) => [
    ...archives.toSorted((a, b) => (a.name < b.name ? -1 : 1)).flatMap(({ name, bytes }) => readArchive(name, bytes)),
    ...readLog(log.bytes).records,
  ];

  it('take the oldest records in order, even within one second, and keep the file small', () => {
    const records = many(1, 300).map((record) => ({ ...record, date: entry(1).date }));
    const grown = grow(records);
    expect(recordsOf(grown)).toEqual(records);
    expect(grown.largest).toBeLessThan(16_384);
    expect(textOf(grown.log)).toContain('attempts_completed: 300');
    expect(textOf(grown.log)).toContain(`(${AUDIT_DIR}/${grown.archives.at(-1).name})`);
    expect(textOf(grown.log)).not.toContain(grown.archives[0].name);
  });

  it('are named the same for the same records, and differently in another clone', () => {
    const nameOf = (records) => grow(records).archives[0].name;
    expect(nameOf(many(1, 40))).toBe(nameOf(many(1, 40)));
    expect(nameOf(many(1, 40).with(3, entry(4, { id: idOf(999) })))).not.toBe(nameOf(many(1, 40)));
  });

  it('stay small when many records come at once', () => {
    const result = appendRecords(undefined, many(1, 400));
    expect(recordsOf(result)).toEqual(many(1, 400));
    expect(Math.max(...result.archives.map(({ bytes }) => bytes.length))).toBeLessThan(72_000);
  });

  it('leave an entry that a person wrote in where it is', () => {
    const log = add(edit(sample, '- Checks:', '- Ask Sam about this\n$&'), ...many(10, 60));
    expect(textOf(log)).toContain('- Ask Sam about this');
    expect(log.warnings).toMatchObject([
      { line: textOf(log).split('\n').indexOf('### Phase `api-1` failed (attempt 1)') + 1 },
    ]);
  });
});

describe('reading', () => {
  it.each([
    ['emptied', /.*/s, ' \n', /line 1.*empty/],
    ['in conflict', '- Name', '<<<<<<< HEAD\n- Name', /line 18.*conflict marker/],
    ['cut short', END, '', /line 10.*never ends/],
    ['without its begin marker', BEGIN, '', /never begins/],
    ['with two sections', END, `${END}\n${BEGIN}\n${END}`, /one audit marker too many/],
    ['swallowed by a code block', /<!-- phaseline:begin.*/s, '```\n$&```\n', /inside a code block/],
    ['overwritten with zeros', '- Name', '\0\0\0\0', /line 18.*binary/],
    ['with broken front matter', 'format: 1', 'format: [1', /AGENTS.md line \d/],
  ])('names the fault in a file %s', (_, from, to, message) => {
    expect(() => edit(sample, from, to)).toThrow(Unreadable);
    expect(() => edit(sample, from, to)).toThrow(message);
  });

  it('refuses a file over the limit', () => {
    expect(() => readLog(Buffer.alloc(17 * 2 ** 20, 'a'))).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
  });

  it('sees an edit of the same size, and reuses what did not change', () => {
    const log = readLog(Buffer.from(textOf(sample).replace('got 500', 'got 200')), sample);
    expect(log.records[0].error).toContain('got 200');
    expect(log.records[2]).toBe(sample.records[2]);
  });

  it.each([
    ['trailing blanks', /$/gm, '  '],
    ['other bullets', /^( *)- /gm, '$1* '],
    ['blank lines between items', /^- /gm, '\n- '],
    ['tabs made spaces', /\t/g, '    '],
  ])('gives the same digests with %s', (_, from, to) => {
    expect(edit(sample, from, to).records.map(digestOf)).toEqual(sample.records.map(digestOf));
  });
});
