import { isUtf8 } from 'node:buffer';
import { fromLatin1, toLatin1 } from './windows-1252.js';

export type Encoding = { charset: 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1' | 'windows-1252'; bom: boolean };

export const UTF8: Encoding = { charset: 'utf-8', bom: false };

function charsetOf(bytes: Buffer): Exclude<Encoding['charset'], 'windows-1252'> {
  if (bytes.length >= 2 && bytes.length % 2 === 0) {
    if (bytes.readUInt16LE(0) === 0xfeff || (bytes[0] !== 0 && bytes[1] === 0)) return 'utf-16le';
    if (bytes.readUInt16BE(0) === 0xfeff || (bytes[0] === 0 && bytes[1] !== 0)) return 'utf-16be';
  }
  return isUtf8(bytes) ? 'utf-8' : 'latin1';
}

/** The text without its BOM, line ends as they are. `encodeText` gives back the same bytes. */
export function decodeText(bytes: Buffer): { text: string; encoding: Encoding } {
  const charset = charsetOf(bytes);
  const raw = charset === 'utf-16be' ? Buffer.from(bytes).swap16().toString('utf-16le') : bytes.toString(charset);
  const bom = raw.startsWith('\ufeff');
  return { text: bom ? raw.slice(1) : raw, encoding: { charset, bom } };
}

/** The bytes of UTF-8's BOM, as they read in a file that a stray byte keeps from being UTF-8. */
const SINGLE_BYTE_BOM = '\xef\xbb\xbf';

/** Like `decodeText`, but what is not Unicode is Windows' "ANSI", whose quotes and dashes Latin-1 lacks. */
export function decodeTypedText(bytes: Buffer): { text: string; encoding: Encoding } {
  const { text, encoding } = decodeText(bytes);
  if (encoding.charset !== 'latin1') return { text, encoding };
  const bom = text.startsWith(SINGLE_BYTE_BOM);
  return { text: fromLatin1(text.slice(bom ? SINGLE_BYTE_BOM.length : 0)), encoding: { charset: 'windows-1252', bom } };
}

export function isSingleByte({ charset }: Pick<Encoding, 'charset'>): boolean {
  return charset === 'latin1' || charset === 'windows-1252';
}

export function encodeText(text: string, { charset, bom }: Encoding): Buffer {
  if (charset === 'windows-1252') return Buffer.from((bom ? SINGLE_BYTE_BOM : '') + toLatin1(text), 'latin1');
  const raw = bom ? `\ufeff${text}` : text;
  return charset === 'utf-16be' ? Buffer.from(raw, 'utf-16le').swap16() : Buffer.from(raw, charset);
}

/** Whether a file in this encoding can hold the text as it is; if not, the writer escapes it. */
export function canEncode(text: string, { charset }: Encoding): boolean {
  return !isSingleByte({ charset }) || !/[\u0100-\uffff]/.test(charset === 'latin1' ? text : toLatin1(text));
}

/** The line end that the text uses. */
export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
}
