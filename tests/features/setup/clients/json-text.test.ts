import { describe, expect, it } from 'vitest';
import { readJson } from '../../../../src/files/json-text.js';
import { encodeText } from '../../../../src/model/text/encoding.js';

const read = (text) => readJson('in.json', Buffer.from(text));
const refusal = (code, message) => expect.objectContaining({ code, message: expect.stringContaining(message) });

describe('reading JSON as people save it', () => {
  it.each([
    ['utf-8', true],
    ['utf-16le', true],
    ['utf-16be', true],
  ])('reads %s (BOM: %s) with CRLF, comments and trailing commas', (charset, bom) => {
    const text = '// mine\r\n{\r\n  "a": ["café // text",], /* too */\r\n}\r\n';
    expect(readJson('in.json', encodeText(text, { charset, bom }))).toStrictEqual({ a: ['café // text'] });
  });

  it.each([
    ['latin1', 'in.json line 2, column 5: this is not UTF-8'],
    ['utf16le', 'in.json line 1, column 1: this may be UTF-16 without a BOM'],
  ])('does not guess at %s', (charset, message) => {
    expect(() => readJson('in.json', Buffer.from('[\n"café"]', charset))).toThrow(refusal('INVALID_ARGUMENT', message));
  });

  it('keeps __proto__ an ordinary key', () => {
    const value = read('{"__proto__": {"admin": true}}');
    expect(Object.keys(value)).toEqual(['__proto__']);
    expect(value.admin).toBeUndefined();
  });

  it.each([
    ['{\r\n  "a": 1\r\n  "b": 2\r\n}', 'in.json line 3, column 3: a "," is missing'],
    ["{'a': 1}", 'line 1, column 2: this is not JSON; keys and text need straight double quotes'],
    ['{"a": "C:\\dir"}', 'line 1, column 7: a backslash'],
    ['{"a": [1', 'line 1, column 9: a closing "]"'],
    ['{}\n{}', 'line 2, column 1: there is more text'],
    ['{\n<<<<<<< HEAD\n', 'line 2, column 1: a merge conflict'],
    ['', 'the file is empty'],
  ])('says where %j is broken', (text, message) => {
    expect(() => read(text)).toThrow(refusal('INVALID_ARGUMENT', message));
  });

  it('refuses what is too deep or too large', () => {
    expect(read(`${'['.repeat(64)}${']'.repeat(64)}`)).toHaveLength(1);
    expect(() => read('['.repeat(100_000))).toThrow(refusal('LIMIT_EXCEEDED', '64 deep'));
    expect(() => read(Buffer.alloc(16 * 1024 * 1024 + 1, ' '))).toThrow(refusal('LIMIT_EXCEEDED', '16 MB'));
  });
});
