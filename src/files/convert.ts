import { isUtf8 } from 'node:buffer';
import { Refusal } from '../plan/refusal.js';
import { unicodeText } from './encoding.js';

/** The standard name of an encoding that a person named. */
export function encodingNamed(typed: string): string {
  try {
    return new TextDecoder(typed).encoding;
  } catch {
    const hint = 'Give a name such as windows-1252, windows-1251, shift_jis, gbk, utf-16le or utf-16be.';
    throw new Refusal('INVALID_ARGUMENT', `There is no encoding ${JSON.stringify(typed)}.`, hint);
  }
}

/** The lines of bytes with one-byte line ends, each with its end. */
export function byteLines(bytes: Buffer): Buffer[] {
  const lines = bytes.toString('latin1').split(/(?<=\n|\r(?!\n))/);
  return lines.map((line) => Buffer.from(line, 'latin1'));
}

/**
 * Bytes in a named encoding as UTF-8; nothing if they cannot be in it. A line that is UTF-8 already stays as it is, so
 * that one stray byte does not garble the rest.
 */
export function convert(bytes: Buffer, encoding: string): Buffer | undefined {
  const decoder = new TextDecoder(encoding, { fatal: true });
  // Unless it streams, Node 20 reads Windows-1252 as Latin-1, which lacks its quotes and dashes.
  const decode = (part: Buffer): Buffer => Buffer.from(decoder.decode(part, { stream: true }) + decoder.decode());
  const bom = bytes.subarray(0, bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0);
  const wide = encoding.startsWith('utf-16');
  if (wide !== bytes.includes(0)) return undefined;
  try {
    const parts = wide ? [decode(bytes)] : byteLines(bytes.subarray(bom.length));
    const converted = Buffer.concat([bom, ...parts.map((part) => (isUtf8(part) ? part : decode(part)))]);
    // UTF-16 in the wrong byte order decodes too, but to text without one blank or line end.
    return !wide || /[ \r\n]/.test(unicodeText(converted) ?? '') ? converted : undefined;
  } catch {
    return undefined;
  }
}
