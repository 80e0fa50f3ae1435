import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { decodeText } from '../../files/encoding.js';
import { type Block, findBlock } from '../../files/front-matter-block.js';
import { Unreadable } from '../../plan/problem.js';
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

/** Another tool's file may well open with a rule; a block that PLAN.md could not have is just text here. */
function blockIn(text: string): Block | undefined {
  try {
    return findBlock('', text);
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

/** Splits off YAML front matter. `line` counts the lines before the YAML, and `body` keeps its line numbers. */
export function frontMatterOf(text: string): { yaml?: string; line: number; body: string } {
  const block = blockIn(text);
  if (!block) return { line: 0, body: text };
  const above = text.slice(0, block.start).replace(/---.*\n$/, '\n');
  const gap = text.slice(block.start, block.bodyStart).replace(/[^\n]+/g, '');
  const body = above + gap + text.slice(block.bodyStart);
  return { yaml: text.slice(block.start, block.end), line: above.split('\n').length - 1, body };
}
