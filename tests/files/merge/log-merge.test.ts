import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readArchive } from '../../../src/files/audit-log/archive.js';
import { appendRecords, readLog } from '../../../src/files/audit-log/log-file.js';
import { mergeLogs } from '../../../src/files/merge/audit-log.js';
import { add, decision, edit, entry, failure, idOf, idsOf, many, read, textOf } from '../audit/samples.js';

const END = '<!-- phaseline:end -->';
const never = () => false;
const own = read('# Rules\n\nUse tabs.\n\nRun the tests.\n\nBe brief.\n');
const base = add(own, entry(1), decision(2));
const merge = (ancestor, ours, theirs) => mergeLogs(ancestor, ours, theirs, never);

describe('mergeLogs', () => {
  it('gives the file that their records and then ours would have made', () => {
    const { log, clashed } = merge(base, add(base, decision(3), failure(4)), add(base, entry(5), decision(6)));
    expect(textOf(log)).toBe(textOf(add(base, entry(5), decision(6), decision(3), failure(4))));
    expect(clashed).toBe(false);
  });

  it('gives the changed side exactly when only one changed', () => {
    const changed = edit(add(base, entry(3)), /\n/g, '\r\n');
    expect(merge(base, base, changed).log.bytes).toEqual(changed.bytes);
    expect(merge(base, changed, base).log.bytes).toEqual(changed.bytes);
  });

  it.each([own, undefined])('joins two sections that were begun apart', (ancestor) => {
    const { log, clashed } = merge(ancestor, add(own, entry(1)), add(own, failure(2)));
    expect(textOf(log)).toBe(textOf(add(own, failure(2), entry(1))));
    expect(clashed).toBe(false);
  });

  it("merges people's text in the front matter, above, inside and below the section", () => {
    const ours = edit(edit(add(base, entry(3)), 'Use tabs.', 'Use spaces.'), '- 2026', 'Our note.\n\n$&');
    const theirs = edit(
      edit(edit(base, 'Be brief.', 'Be kind.'), END, 'Their note.\n\n$&\n\nBye.'),
      'format',
      'owner: sam\n$&',
    );
    const { log, clashed } = merge(base, ours, theirs);
    expect(textOf(log)).toMatch(
      /owner: sam.*completed: 2.*Use spaces.*Be kind.*api-1.*Our note.*api-2.*Their note.*api-3.*Bye/s,
    );
    expect(clashed).toBe(false);
    expect(textOf(merge(base, log, theirs).log)).toBe(textOf(log));
  });

  it('lets a deleted note go, but never a record', () => {
    const noted = edit(base, END, 'A note.\n\n$&');
    const { log } = merge(noted, edit(base, /^- 2026.*\n\n/m, ''), add(noted, entry(3)));
    expect(textOf(log)).toBe(textOf(add(base, entry(3))));
  });

  it('reports a clash of lines without conflict markers', () => {
    const { log, clashed } = merge(base, edit(base, 'tabs', 'spaces'), edit(add(base, entry(3)), 'tabs', 'nothing'));
    expect(clashed).toBe(true);
    expect(textOf(log)).toContain('Use spaces.');
    expect(textOf(log)).not.toMatch(/^[<=>]{7}/m);
    expect(idsOf(log)).toEqual([1, 2, 3].map(idOf));
  });

  it('stays readable when both sides add one key to the front matter', () => {
    const { log, clashed } = merge(
      base,
      edit(base, 'format', 'owner: a\n$&'),
      edit(base, 'logged: 1\n', '$&owner: b\n'),
    );
    expect(textOf(log).match(/owner: ./g)).toEqual(['owner: a']);
    expect(clashed).toBe(true);
  });

  it('keeps one record under an id, and says so when the two differ', () => {
    const { log, clashed } = merge(undefined, edit(base, 'Go ahead', 'Stop'), base);
    expect(log.records).toEqual(base.records);
    expect(clashed).toBe(true);
  });

  it.each([
    ['an entry', /### Phase `api-1`.*?-->\n\n/s],
    ['the section', /\n<!-- phaseline:begin.*/s],
  ])('restores %s from an older copy', (_, lost) => {
    const ours = add(edit(edit(base, lost, ''), 'Be brief.', 'Be brief.\n\nBe kind.'), entry(3));
    const expected = add(edit(base, 'Be brief.', 'Be brief.\n\nBe kind.'), entry(3));
    expect(textOf(merge(undefined, ours, base).log)).toBe(textOf(expected));
  });

  it('keeps our encoding and line ends', () => {
    const ours = readLog(Buffer.from('\ufeff# Café\r\n', 'utf16le'));
    const { log } = merge(undefined, add(ours, entry(1)), add(read('# Café\n'), entry(2)));
    expect(log.bytes).toEqual(add(ours, entry(2), entry(1)).bytes);
  });

  it('loses and doubles nothing, and keeps the totals, as clones append, archive and merge through one remote', () => {
    const steps = fc.array(fc.record({ clone: fc.nat(2), count: fc.nat(25), sync: fc.boolean() }), {
      minLength: 6,
      maxLength: 12,
    });
    const property = fc.property(steps, (moves) => {
      let remote = { log: base, archived: new Set() };
      const clones = [0, 1, 2].map(() => ({ ...remote, ancestor: base, own: [] }));
      const pushed = new Set([idOf(1), idOf(2)]);
      let next = 10;
      for (const { clone: at, count, sync } of moves) {
        const clone = clones[at];
        const records = many(next, count);
        next += count;
        const { log, archives } = appendRecords(clone.log, records);
        const moved = archives.flatMap(({ name, bytes }) => readArchive(name, bytes)).map(({ id }) => id);
        Object.assign(clone, {
          log,
          archived: new Set([...clone.archived, ...moved]),
          own: [...clone.own, ...records],
        });
        if (!sync) continue;

        const archived = new Set([...clone.archived, ...remote.archived]);
        const again = (ours) => mergeLogs(clone.ancestor, ours, remote.log, (id) => archived.has(id));
        const merged = again(log);
        for (const { id } of clone.own) pushed.add(id);
        expect([...idsOf(merged.log), ...archived].sort()).toEqual([...pushed].sort());
        expect(textOf(merged.log)).toContain(
          `attempts_completed: ${pushed.size - 1}\nattempts_failed: 0\ndecisions_logged: 1\n`,
        );
        expect(merged.clashed).toBe(false);
        expect(textOf(again(merged.log).log)).toBe(textOf(merged.log));
        remote = { log: merged.log, archived };
        Object.assign(clone, { ...remote, ancestor: merged.log });
      }
    });
    fc.assert(property, { seed: 7, numRuns: 25 });
  });
});
