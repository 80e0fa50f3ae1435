import { describe, expect, it } from 'vitest';
import { convert, decodeText, encodingNamed } from '../../src/model/text/encoding.js';

const raw = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(text, 'utf16le');
const both = (utf8, stray) => Buffer.concat([Buffer.from(utf8), raw(stray)]);

describe('bytes that are not Unicode', () => {
  it.each([
    ['a stray byte below UTF-8', both('café \ufffd\r\n\r\n', 'It\x92s'), 'line 3, column 3: this is not UTF-8'],
    ['a stray byte after a BOM', both('\ufeffé', '\xe9\n'), 'line 1, column 2: this is not UTF-8'],
    ['half a pair in UTF-16', utf16('\ufeffa\nb\ud800\n'), 'line 2, column 2: this is not UTF-16LE'],
    ['UTF-16LE without a BOM', utf16('a\n'), 'line 1, column 1: this may be UTF-16 without a BOM'],
    ['UTF-16BE without a BOM', utf16('a\n').swap16(), 'line 1, column 1: this may be UTF-16 without a BOM'],
  ])('are refused at their place: %s', (_name, bytes, message) => {
    expect(() => decodeText('A.md', bytes)).toThrow(`A.md ${message}`);
  });

  it.each([
    ['windows-1252', raw('\x93It\x92s\x94 \x96 5\x80 caf\xe9\r\n'), '“It’s” – 5€ café\r\n'],
    ['windows-1252', both('café/**\r', 'It\x92s'), 'café/**\rIt’s'],
    ['windows-1252', both('\ufeff', 'It\x92s\n'), '\ufeffIt’s\n'],
    ['CP1251', raw('\xcf\xeb\xe0\xed\n'), 'План\n'],
    ['shift_jis', raw('\x93\xfa\x96\x7b\n'), '日本\n'],
    ['utf-16le', utf16('é 😀\n'), 'é 😀\n'],
    ['utf-16be', utf16('é 😀\n').swap16(), 'é 😀\n'],
  ])('are converted from %s', (name, bytes, text) => {
    expect(convert(bytes, encodingNamed(name))).toEqual(Buffer.from(text));
  });

  it.each([
    ['windows-1252', utf16('a b\n')],
    ['utf-16le', raw('caf\xe9 \n')],
    ['utf-16be', utf16('a b\n')],
    ['shift_jis', raw('caf\xe9\n')],
  ])('are not converted from %s when they cannot be in it', (name, bytes) => {
    expect(convert(bytes, name)).toBeUndefined();
  });
});
