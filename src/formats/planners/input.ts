import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { decodeText } from '../../files/encoding.js';
import { Refusal } from '../../plan/refusal.js';
import { checkInputSize } from '../json-text.js';

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' || code === 'ENOTDIR' ? 'does not exist' : `cannot be read (${code})`;
    throw new Refusal('INVALID_ARGUMENT', `${path} ${cause}.`, 'Check the path and its permissions.');
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

export function namesIn(folder: string): string[] {
  return isFolder(folder) ? reading(folder, () => readdirSync(folder)).sort() : [];
}

export function bytesOf(file: string): Buffer {
  const stats = reading(file, () => statSync(file));
  if (!stats.isFile()) throw new Refusal('INVALID_ARGUMENT', `${file} is not a file.`, 'Save it to a file first.');
  checkInputSize(file, stats.size);
  return reading(file, () => readFileSync(file));
}

/** With `\n` for every line end, and without the colour codes of text pasted from a terminal. */
export function textIn(file: string): string {
  return stripVTControlCharacters(decodeText(bytesOf(file)).text).replace(/\r\n?/g, '\n');
}

/** Splits off YAML front matter. `line` counts the lines before the YAML, and `body` keeps its line numbers. */
export function frontMatterOf(text: string): { yaml?: string; line: number; body: string } {
  const match = /^(\s*---[ \t]*\n)((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/.exec(text);
  const [whole = '', opening = '', yaml = ''] = match ?? [];
  // Two rules with Markdown between them are not front matter.
  if (!/^[\w"'-]+[ \t]*:/.test(yaml.replace(/^(\s|#.*)+/, ''))) return { line: 0, body: text };
  return { yaml, line: opening.split('\n').length - 1, body: whole.replace(/[^\n]/g, '') + text.slice(whole.length) };
}
