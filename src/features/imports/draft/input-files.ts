/** Reads the files of an import, with a refusal for each that is missing, too large or in an unknown encoding. */

import { AsyncLocalStorage } from 'node:async_hooks';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { checkInputSize, readJson } from '../../../files/json-text.js';
import type { Json } from '../../../model/json.js';
import { Refusal } from '../../../model/refusal.js';
import {
  convert,
  decodeText,
  encodingNamed,
  encodingProblem,
  refuseEncoding,
  unicodeText,
} from '../../../model/text/encoding.js';
import { ifPossible } from '../../../platform/if-possible.js';

const importing = new AsyncLocalStorage<{ encoding?: string }>();

/** Runs an import, in which every file that is not Unicode is read in the encoding that the person named. */
export function withEncoding<T>(typed: string | undefined, read: () => T): T {
  return importing.run(typed === undefined ? {} : { encoding: encodingNamed(typed) }, read);
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' || code === 'ENOTDIR' ? 'does not exist' : `cannot be read (${code})`;
    throw new Refusal('INVALID_ARGUMENT', `${path} ${cause}.`, 'Check the path and its permissions.');
  }
}

export function isFile(path: string): boolean {
  return ifPossible(() => statSync(path))?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return ifPossible(() => statSync(path))?.isDirectory() ?? false;
}

export function namesIn(folder: string): string[] {
  return isFolder(folder) ? reading(folder, () => readdirSync(folder)).sort() : [];
}

export function bytesOf(file: string): Buffer {
  const stats = reading(file, () => statSync(file));
  if (!stats.isFile()) throw new Refusal('INVALID_ARGUMENT', `${file} is not a file.`, 'Save it to a file first.');
  checkInputSize(file, stats.size);
  const bytes = reading(file, () => readFileSync(file));
  const chosen = importing.getStore();
  if (!chosen || unicodeText(bytes) !== undefined) return bytes;
  const converted = chosen.encoding && convert(bytes, chosen.encoding);
  if (converted) return converted;
  const instead = chosen.encoding ? ` (it cannot be ${chosen.encoding})` : ', such as windows-1252 or utf-16le';
  throw refuseEncoding(encodingProblem(file, bytes), `, or name its encoding with --encoding NAME${instead}`);
}

/** With `\n` for every line end, and without the colour codes of text pasted from a terminal. */
export function textIn(file: string): string {
  return stripVTControlCharacters(decodeText(file, bytesOf(file)).text).replace(/\r\n?/g, '\n');
}

export function jsonIn(file: string): Json {
  return readJson(file, bytesOf(file));
}
