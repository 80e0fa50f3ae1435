import { isUtf8 } from 'node:buffer';

export type Encoding = { charset: 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1'; bom: boolean };

export const UTF8: Encoding = { charset: 'utf-8', bom: false };

function charsetOf(bytes: Buffer): Encoding['charset'] {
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

export function encodeText(text: string, { charset, bom }: Encoding): Buffer {
  const raw = bom ? `\ufeff${text}` : text;
  return charset === 'utf-16be' ? Buffer.from(raw, 'utf-16le').swap16() : Buffer.from(raw, charset);
}

/** Whether a file in this encoding can hold the text as it is; if not, the writer escapes it. */
export function canEncode(text: string, { charset }: Encoding): boolean {
  return charset !== 'latin1' || Buffer.from(text, 'latin1').toString('latin1') === text;
}

/** The line end that the text uses. */
export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
}
