import { isUtf8 } from 'node:buffer';
import { describeProblem, type Problem, Refusal } from '../refusal.js';
import { toProblems } from './lines.js';

export type Encoding = { charset: 'utf-8' | 'utf-16le' | 'utf-16be'; bom: boolean };

const BOMS = { 'utf-8': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' };

function encodingOf(bytes: Buffer): Encoding {
  const start = bytes.toString('hex', 0, 3);
  const marked = (Object.keys(BOMS) as Encoding['charset'][]).find((charset) => start.startsWith(BOMS[charset]));
  return { charset: marked ?? 'utf-8', bom: marked !== undefined };
}

/** The text with U+FFFD for what is not Unicode: for searching only, never for showing or writing. */
export function roughText(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes).charset).decode(bytes);
}

/** The text without its BOM, line ends as they are; nothing unless it is UTF-8, or UTF-16 with its BOM. */
export function unicodeText(bytes: Buffer): string | undefined {
  try {
    const text = new TextDecoder(encodingOf(bytes).charset, { fatal: true }).decode(bytes);
    // Wider characters than we read pass for narrow ones with NULs between them.
    return (text[0] === '\0') === (text[1] === '\0') ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Where bytes stop being Unicode. */
export function encodingProblem(file: string, bytes: Buffer): Problem {
  const encoding = encodingOf(bytes);
  const text = roughText(bytes);
  const again = encodeText(text, encoding);
  const wide = text.slice(0, 2).includes('\0');
  const firstBadByte = bytes.findIndex((byte, at) => byte !== again[at]);
  const offset = wide ? 0 : roughText(bytes.subarray(0, firstBadByte)).length;
  const cause = wide ? 'this may be UTF-16 without a BOM' : `this is not ${encoding.charset.toUpperCase()}`;
  const message = `${cause}, and phaseline does not guess an encoding.`;
  return toProblems(file, text, [{ offset, message }])[0] as Problem;
}

export function refuseEncoding({ message, ...place }: Problem, orElse = ''): Refusal {
  const hint = `Save ${place.file} as UTF-8${orElse}. It was not touched.`;
  return new Refusal('INVALID_ARGUMENT', describeProblem({ ...place, message }), hint, place);
}

/** `encodeText` gives back the same bytes. */
export function decodeText(file: string, bytes: Buffer, refuse: (problem: Problem) => Refusal = refuseEncoding) {
  const text = unicodeText(bytes);
  if (text === undefined) throw refuse(encodingProblem(file, bytes));
  return { text, encoding: encodingOf(bytes) };
}

export function encodeText(text: string, { charset, bom }: Encoding): Buffer {
  const raw = bom ? `\ufeff${text}` : text;
  return charset === 'utf-16be' ? Buffer.from(raw, 'utf-16le').swap16() : Buffer.from(raw, charset);
}

export function sizeOfPart(part: string, { charset }: Encoding): number {
  return charset === 'utf-8' ? Buffer.byteLength(part) : part.length * 2;
}

/** A part of a text whose whole is known to be Unicode. */
export function decodePart(bytes: Buffer, { charset }: Encoding): string {
  return charset === 'utf-16be' ? Buffer.from(bytes).swap16().toString('utf-16le') : bytes.toString(charset);
}

export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
}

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
