// @module-tag slow

import fc from 'fast-check';
import { format } from 'prettier';
import { parsers } from 'prettier/plugins/markdown';
import { describe, expect, it } from 'vitest';
import { readArchive } from '../../../src/files/audit-log/archive.js';
import { appendRecords, readLog } from '../../../src/files/audit-log/log-file.js';
import { digestOf, settleRecord } from '../../../src/files/audit-log/seal-record.js';
import { add, decision, entry, failure, read, textOf } from './samples.js';

const PIECES = [
  ...[
    '\n',
    '\n',
    '\n\n',
    '\r',
    '\r\n',
    ' ',
    ' ',
    '    ',
    '\t',
    '`',
    '``',
    '```',
    '~~~',
    '\\',
    '*',
    '_',
    '|',
    '$',
    '> ',
  ],
  ...['# ', '- ', '1. ', '---', '=======', '<<<<<<< HEAD', '>>>>>>> main', '<!--', '-->', '{{', '}}', '[[', ']]'],
  ...['<!-- phaseline:end -->', '<!-- phaseline:begin -->', '<!-- entry a00000000001 -->', ' (id a00000000001)'],
  ...['### Phase `x` completed (attempt 1)', '- 2026-03-01T09:00:00Z **approved** via cli', '- Problems: none'],
  ...['<script>', '![x](http://example.com/x)', '[x]: y', 'www.example.com', '&amp;', '{U+0041}', '{U+000A}'],
  ...['\x1b[31m', '\0', '\u202e', '\u2028', '\u00a0', '\u3000', '\ufeff', '\ufffc', '\ud83d', '😀', 'план', '漢字'],
  ...['word', 'none', 'a few ordinary words', 'PASSWORD=', 'token: ', '"', 'https://u:p@h', ' via web', ' by '],
];
const short = fc.array(fc.constantFrom(...PIECES), { maxLength: 10 }).map((pieces) => pieces.join(''));
const long = fc.tuple(short, fc.integer({ min: 50, max: 400 })).map(([piece, times]) => piece.repeat(times));
const text = fc.oneof({ arbitrary: short, weight: 15 }, { arbitrary: long, weight: 1 });
const few = (item) => fc.array(item, { maxLength: 3 });
const entries = fc.record(
  {
    ...{ phase: text, name: text, executor: text, summary: text, problems: text, error: text, saved_ref: text },
    outcome: fc.constantFrom('completed', 'failed'),
    files: few(text),
    out_of_scope: few(text),
    marks: few(text),
    checks: few(fc.record({ command: text, passed: fc.boolean(), seconds: fc.double() })),
    approvals: few(fc.record({ kind: fc.constant('approval'), by: text, via: fc.constant('web'), note: text })),
  },
  { requiredKeys: [] },
);
const decisions = fc.record({ action: text, phase: text, by: text, note: text }, { requiredKeys: [] });
const records = fc
  .tuple(entries, decisions, decisions)
  .map(([a, b, c]) => [entry(1, a), decision(2, b), decision(3, c)]);
const runs = (numRuns) => ({ seed: 7, numRuns });

function nodesOf(node) {
  return [node, ...(node.children ?? []).flatMap(nodesOf)];
}

describe('records with hostile text', () => {
  it('read back exactly as settled, and settling again changes nothing', () => {
    const property = fc.property(records, (raw) => {
      const settled = raw.map(settleRecord);
      const log = add(undefined, ...raw);
      expect(log.records).toStrictEqual(settled);
      expect(readLog(log.bytes).records).toStrictEqual(settled);
      expect(structuredClone(settled).map(settleRecord)).toStrictEqual(settled);
    });
    fc.assert(property, runs(300));
  });

  it('read back from a file in UTF-16, and from an archive', () => {
    const wide = readLog(Buffer.from('\ufeff# Café\n', 'utf16le'));
    const filler = [4, 5, 6, 7].map((n) => failure(n, { error: 'x '.repeat(2000) }));
    const property = fc.property(records, (raw) => {
      expect(readLog(add(wide, ...raw).bytes).records).toStrictEqual(raw.map(settleRecord));
      const [{ name, bytes }] = appendRecords(wide, [...raw, ...filler]).archives;
      expect(readArchive(name, bytes).slice(0, 3)).toStrictEqual(raw.map(settleRecord));
    });
    fc.assert(property, runs(60));
  });

  it('never become a heading, link, image, marker or HTML', async () => {
    const property = fc.asyncProperty(records, async (raw) => {
      const saved = textOf(add(undefined, ...raw));
      const nodes = nodesOf(await parsers.markdown.parse(saved, {}));
      const ofType = (pattern) => nodes.filter(({ type }) => pattern.test(type));
      expect(ofType(/heading/)).toHaveLength(3);
      expect(ofType(/html/)).toHaveLength(3);
      expect(ofType(/link|image|definition|table|break|math|liquid/i)).toEqual([]);
      expect(saved.match(/^\s*#/gm)).toHaveLength(3);
      expect(saved.match(/phaseline:(begin|end)|<!-- entry/g)).toHaveLength(3);
      expect(saved).not.toMatch(/^\s*[<=>]{7}|[^\P{Cc}\n\t]|[\u202e\u2028]/mu);
    });
    await fc.assert(property, runs(80));
  });

  it.each([
    {},
    { proseWrap: 'always' },
    { proseWrap: 'never' },
    { proseWrap: 'always', printWidth: 20, tabWidth: 4, useTabs: true },
  ])('keep their digests through Prettier with %j', async (options) => {
    const property = fc.asyncProperty(records, async (raw) => {
      const log = add(undefined, ...raw);
      const formatted = read(await format(textOf(log), { parser: 'markdown', ...options }));
      expect(formatted.warnings).toEqual([]);
      expect(formatted.records.map(digestOf)).toEqual(log.records.map(digestOf));
    });
    await fc.assert(property, runs(50));
  });
});
