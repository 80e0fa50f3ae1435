// Masks the secrets in a log that a command wrote itself. The length stays, since readers keep their place by it.

import { readSync, writeSync } from 'node:fs';
import { withFile } from '../disk/paths.js';
import { knownSecrets } from './known-values.js';
import { MASK, replaceShapes, replaceValues, replaceWords } from './mask.js';

const PIECE = 4 * 2 ** 20;
/** What is read twice, so that no secret falls between two pieces. */
const OVERLAP = 16_384;
const JSON_LINE = /^(\{".*)$/m;
const JSON_STRING = /(?<=")[^"\\]*(?:\\.[^"\\]*)*(?=")/g;

/** A backslash at its end may belong to the quote that follows. */
function paddedMask(secret: string): string {
  const stars = secret.replace(/[^\n\\]|\\(?!\\*$)/g, '*');
  return stars.replace(/^\*{8,}/, (run) => `${MASK.slice(0, -1).padEnd(run.length - 1, '*')}]`);
}

function maskKeepingLength(text: string, values: readonly string[]): string {
  const plain = replaceWords(replaceValues(text, values, paddedMask), paddedMask);
  if (replaceShapes(plain, paddedMask) === plain) return plain;
  // An agent's events have to stay JSON, so there no shape reaches beyond one string.
  const inStrings = (line: string): string => line.replace(JSON_STRING, (string) => replaceShapes(string, paddedMask));
  return plain
    .split(JSON_LINE)
    .map((part, at) => (at % 2 === 1 ? inStrings(part) : replaceShapes(part, paddedMask)))
    .join('');
}

export function maskLog(path: string, start: number): void {
  // As Latin-1, a character is a byte, whatever the log holds.
  const values = knownSecrets().likely.map((value) => Buffer.from(value).toString('latin1'));
  const buffer = Buffer.allocUnsafe(PIECE);
  withFile(path, 'r+', (file) => {
    for (let from = start; ; ) {
      const size = readSync(file, buffer, 0, PIECE, from);
      const text = buffer.toString('latin1', 0, size);
      const masked = maskKeepingLength(text, values);
      if (masked !== text) writeSync(file, masked, from, 'latin1');
      if (size < PIECE) return;
      from += text.lastIndexOf('\n', PIECE - OVERLAP) + 1 || PIECE - OVERLAP;
    }
  });
}
