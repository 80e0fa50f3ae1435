import matter from 'gray-matter';
import { load, parseEvents } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { setFrontMatterValues } from '../../src/files/front-matter/edit.js';
import { readFrontMatter } from '../../src/files/front-matter/read.js';
import { fenced, planOf, read, thrown } from './plan-text.js';

const readText = (text) => readFrontMatter('A.md', text);
const setIn = (text, values) => setFrontMatterValues('A.md', text, values);

describe('finding front matter', () => {
  it.each([
    '',
    'Prose.\n',
    '# Title\n\n---\n\nProse.\n\n---\n',
    'Title\n---\nNote: this is prose.\n\nNext\n---\n',
    'Title\n---\nnote: prose\n\nNext\n---\n',
    '# Title\n\n---\n\nName: Sam\n\n---\n',
    '---\n\n# Title\n\nProse.\n\n---\n',
    '---\n# Title\nNote: be careful.\n',
    '---\n\n# Title\n\nSee this:\n\nnote: be careful.\n',
    '# Title\n\n```yaml\n---\nformat: 1\n---\n```\n',
    '----\na: 1\n----\n',
  ])('takes %j for prose, and can put front matter above it', (text) => {
    expect(readText(text)).toEqual({ data: {}, bodyStart: 0 });
    expect(setIn(text, { format: 1 })).toBe(fenced('format: 1', text));
  });

  it.each(['', '\ufeff', '\n\n', '# Title\n', 'Title\n=====\n\n'])('finds it below %j', (above) => {
    const text = above + fenced('title: x', 'Body\n');
    expect(readText(text)).toEqual({ data: { title: 'x' }, bodyStart: text.indexOf('Body') });
  });

  it('reads a block that says it is JSON', () => {
    expect(readText('---json\n{"a": [1]}\n---').data).toEqual({ a: [1] });
  });
});

describe('setting front matter values', () => {
  it('changes, adds and removes keys and nothing else', () => {
    const text = '---\r\n# mine\r\na:  1 # one\r\nb: 2\r\ntotals: {x: 1,  z: 1.0}\r\n---\r\nBody';
    expect(setIn(text, { a: 5, b: null, c: 'no', totals: { x: 2, z: 1 } })).toBe(
      '---\r\n# mine\r\na:  5 # one\r\ntotals: {x: 2,  z: 1.0}\r\nc: "no"\r\n---\r\nBody',
    );
  });

  it('creates no block for nothing', () => {
    expect(setIn('Body', { a: null })).toBe('Body');
  });
});

describe("gray-matter's traps", () => {
  it.each(['js', 'javascript', ' JS'])('it evaluates ---%s, which we refuse', (language) => {
    const text = `---${language}\n{a: (globalThis.evaluated = true)}\n---\n`;
    expect(thrown(() => readText(text)).message).toContain('never run');
    expect(globalThis.evaluated).toBeUndefined();
    expect(matter(`---${language}\n{a: 1 + 1}\n---\n`, {}).data).toEqual({ a: 2 });
  });

  it('its cache hides an error the second time; we give the same message twice', () => {
    const text = fenced('a: [1');
    expect(() => matter(text)).toThrow();
    expect(matter(text).data).toEqual({});
    expect(thrown(() => readText(text)).message).toBe(thrown(() => readText(text)).message);
  });

  it('it ends the block at any line that begins with dashes', () => {
    const text = fenced('a: |\n  ---\n  x\n---b: 2');
    expect(matter(text, {}).data).toEqual({ a: '---\nx\n' });
    expect(readText(text).data).toEqual({ a: '---\nx\n', '---b': 2 });
  });

  it('it takes quadratic time on blank lines; we read a million, and keep those inside a text', () => {
    expect(readText(fenced(`a: 1${'\n'.repeat(1_000_000)}b: 2`)).data).toEqual({ a: 1, b: 2 });
    const text = `x${'\n'.repeat(62)}# y${'\n'.repeat(200)}z`;
    expect(readText(fenced(`a: |-\n  ${text.replace(/\n(?=.)/g, '\n  ')}`)).data).toEqual({ a: text });
  });

  it('it takes all that follows a comment for more of it, where lines end in CR alone', () => {
    expect(matter('---\n# note\ra: 1\n---\n', {}).data).toEqual({});
    expect(readText('---\r# note\ra: 1\r---\r').data).toEqual({ a: 1 });
  });

  it('it misses a block below a blank line', () => {
    expect(matter(`\n${fenced('a: 1')}`, {}).data).toEqual({});
    expect(readText(`\n${fenced('a: 1')}`).data).toEqual({ a: 1 });
  });

  it('it lets an unclosed block swallow the body', () => {
    expect(matter('---\na: 1\n# Body\n', {}).content).toBe('');
    expect(thrown(() => readText('---\na: 1\n# Body\n')).message).toContain('never closed');
  });

  it('it rewrites YAML when it writes', () => {
    const text = fenced('a: 1.10 # note', 'Body\n');
    expect(matter.stringify(text, { b: 2 }, {})).toContain('a: 1.1\n');
    expect(setIn(text, { b: 2 })).toContain('a: 1.10 # note\n');
  });
});

describe("js-yaml's traps", () => {
  it('it turns ids and hashes into numbers', () => {
    expect(load('[1.10, 007, 1234e56]')).toEqual([1.1, 7, 1234e56]);
    expect([...read(planOf('id: 1.10', 'id: 007', 'id: 1234e56')).byId.keys()]).toEqual(['1.10', '007', '1234e56']);
  });

  it('it gives no offset for an empty value or the end of a collection', () => {
    const events = parseEvents('a:\nb: [ ]', {});
    expect(events[3].valueStart).toBe(-1);
    expect(Object.keys(events[6])).toEqual(['type']);
    expect(setIn(fenced('a:\nb: [ ] # ]'), { a: 1, b: 2 })).toBe(fenced('a: 1\nb: 2 # ]'));
  });

  it('it expands any number of aliases', () => {
    const yaml = `a: &a ${'x'.repeat(100_000)}\nb: [${'*a, '.repeat(200)}]`;
    expect(load(yaml).b).toHaveLength(200);
    expect(thrown(() => readText(fenced(yaml))).code).toBe('LIMIT_EXCEEDED');
  });
});
