import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readTree } from '../../../src/core/history/read-tree.js';
import { findEntry, lineTo, route } from '../../../src/core/history/tree.js';
import { scratch } from './fixture.js';

const meta = { type: 'meta', sessionId: 'Xy12Ab34Cd56', created: '2026-01-02T03:04:05Z', model: 'm1' };
const record = (type, turnId, parentTurnId, more) => ({
  type,
  turnId,
  parentTurnId,
  timestamp: '2026-01-02T03:04:06Z',
  ...more,
});
const jsonl = (records) => records.map((one) => `${JSON.stringify(one)}\n`).join('');
const ids = (turns) => turns.map(({ id }) => id);

function read(content) {
  const file = join(scratch(), 'other.jsonl');
  writeFileSync(file, content);
  return readTree(file);
}

const SHARED_IDS = jsonl([
  meta,
  record('user', 'aaaa1', null, { content: '\nAdd a café page\nwith a form' }),
  record('assistant', 'aaaa1', null, { content: 'On it', toolCalls: [{ name: 'write', input: { path: 'a' } }] }),
  record('tool_result', 'aaaa1', null, { content: 'ok' }),
  record('user', 'aaaa2', 'aaaa1', { content: [{ type: 'text', text: 'Use cookies' }] }),
  record('checkpoint', 'aaaa2', 'aaaa1', { label: 'v1', model: 'm2', tokens: 12 }),
  record('capsule', 'aaaa2', 'aaaa1', { content: 'Cookies work' }),
  record('user', 'bbbb3', 'aaaa1', { content: 'v1' }),
  record('loop_decision', 'bbbb3', 'aaaa1', { content: 'stop' }),
  record('telemetry', 'cccc4', 'bbbb3'),
]);

describe("another tool's file", () => {
  test('records that share an id are one turn', () => {
    expect(read(SHARED_IDS)).toMatchObject({
      session: 'Xy12Ab34Cd56',
      model: 'm2',
      head: 'bbbb3',
      damagedLines: [],
      entries: [
        { id: 'aaaa1', parent: undefined, label: 'Add a café page', tool: 'write', args: { path: 'a' } },
        {
          parent: 'aaaa1',
          label: 'Use cookies',
          checkpoints: ['v1'],
          tokens: 12,
          capsules: [{ text: 'Cookies work' }],
        },
        { parent: 'aaaa1', decisions: ['stop'] },
      ],
    });
  });

  test('records with their own ids are turns, and a status between them does not break the line', () => {
    const tree = read(
      jsonl([
        record('user', 0, null, { content: 'Hello', timestamp: 1767225600000 }),
        record('status', 1, 0, { content: 'thinking' }),
        record('assistant', 2, 1, { toolCalls: [{ function: { name: 'read' } }] }),
        record('checkpoint', 3, 2, { content: 'saved' }),
        { type: 'capsule', content: { goal: 'x' } },
      ]),
    );
    expect(lineTo(tree, tree.head)).toMatchObject([
      { id: '0', label: 'Hello', timestamp: '2026-01-01T00:00:00.000Z' },
      { id: '2', label: 'read' },
      { id: '3', checkpoints: ['saved'], capsules: [{ text: '{"goal":"x"}' }] },
    ]);
    expect(tree.session).toBe('other');
  });

  test.each([
    ['a BOM, CRLF and blank lines', `\ufeff${SHARED_IDS.replaceAll('\n', '\r\n\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${SHARED_IDS}`, 'utf16le')],
    ['no last line end', SHARED_IDS.trimEnd()],
    ['megabytes of blank space', `\ufeff${SHARED_IDS.replaceAll('\n', `${' '.repeat(1_100_000)}\r\n`)}`],
  ])('reads the same with %s', (_, content) => {
    expect(read(content)).toEqual(read(SHARED_IDS));
  });

  test('a torn line is skipped and reported', () => {
    expect(read(`${SHARED_IDS}{"type":"user","turnId":"d`)).toEqual({ ...read(SHARED_IDS), damagedLines: [11] });
  });

  test('a line torn inside a character garbles no other, and a record in another encoding is refused', () => {
    const whole = jsonl([record('user', 'a', null, { label: 'café' })]);
    const then = (line) => Buffer.concat([Buffer.from(whole), Buffer.from(line, 'latin1')]);
    expect(read(then('{"label":"caf\xc3'))).toEqual({ ...read(whole), damagedLines: [2] });
    expect(() => read(then('{"label":"caf\xe9"}'))).toThrow('line 2, column 14: this is not UTF-8');
  });

  test('parents that are missing or circular end the line', () => {
    const tree = read(jsonl([record('user', 'a', 'b'), record('user', 'b', 'a'), record('user', 'c', 'c')]));
    expect(ids(lineTo(tree, 'b'))).toEqual(['a', 'b']);
    expect(ids(lineTo(tree, 'c'))).toEqual(['c']);
  });

  test('an empty file is an empty tree', () => {
    expect(read('\n')).toMatchObject({ head: undefined, entries: [] });
  });

  test('a file that is no history is refused', () => {
    expect(() => read('# Notes\n')).toThrow(/has no history records/);
    expect(() => readTree(join(scratch(), 'missing.jsonl'))).toThrow(/Cannot read the history file/);
  });
});

describe('finding the way', () => {
  test('by id, checkpoint, label or prefix', () => {
    const tree = read(SHARED_IDS);
    expect(['aaaa1', 'v1', 'Use cookies', 'bbbb'].map((name) => findEntry(tree, name).id)).toEqual([
      'aaaa1',
      'aaaa2',
      'aaaa2',
      'bbbb3',
    ]);
    expect(() => findEntry(tree, 'aaaa')).toThrow('2 turn ids start with "aaaa"');
    expect(() => findEntry(tree, 'v2')).toThrow('Did you mean "v1"?');
    expect(() => findEntry(tree, 'b')).toThrow('No turn or checkpoint');
  });

  test('the latest checkpoint of a name wins', () => {
    expect(findEntry(read(SHARED_IDS + jsonl([record('checkpoint', 'e', 'bbbb3', { label: 'v1' })])), 'v1').id).toBe(
      'e',
    );
  });

  test('between the lines of a tree 100,000 turns deep', () => {
    const turns = Array.from({ length: 100_000 }, (_, n) => ({ id: `${n}`, parent: n > 0 ? `${n - 1}` : undefined }));
    turns.push({ id: 'fork', parent: '99997' });
    const tree = { entries: turns, byId: new Map(turns.map((turn) => [turn.id, turn])) };
    const { ancestor, undone, redone } = route(tree, '99999', 'fork');
    expect(ancestor.id).toBe('99997');
    expect(ids(undone)).toEqual(['99999', '99998']);
    expect(ids(redone)).toEqual(['fork']);
    expect(route(tree, '5', 'fork').ancestor.id).toBe('5');
    expect(lineTo(tree, '99999').length).toBe(100_000);
  });
});
