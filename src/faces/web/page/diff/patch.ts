// A patch as numbered lines, and a reviewer's comments on them.

import parseDiff, { type Change } from 'parse-diff';
import { filesOfPatch, type PatchFile } from '../../../../model/patch.js';

export type PatchLine = { kind: 'added' | 'removed' | 'same' | 'note'; number?: number; text: string };
type FilePatch = { path: string; lines: PatchLine[]; added: number; removed: number };

/** Control and direction characters could make code read differently from how it runs, so they are spelt out. */
function revealed(text: string): string {
  const spelt = (char: string): string => `‹U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
  return text.replace(/\r$/, '').replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029]/gu, spelt);
}

const note = (text: string): PatchLine => ({ kind: 'note', text });

function lineOf(change: Change): PatchLine {
  const text = change.content.slice(1);
  if (change.content.startsWith('\\')) return note(change.content);
  if (change.type === 'normal') return { kind: 'same', number: change.ln2, text };
  return { kind: change.type === 'add' ? 'added' : 'removed', number: change.ln, text };
}

export const nameOf = ({ path, from }: Pick<PatchFile, 'path' | 'from'>): string =>
  revealed(from ? `${from} → ${path}` : path);

/** What the header says beyond names is kept: parse-diff does not say that a file is binary, or became executable. */
function linesOf(raw: string): PatchLine[] {
  const patch = raw.replace(/\n$/, '').replace(/[^\n]+/g, revealed);
  const header = patch.replace(/\n@@.*/s, '').split('\n');
  const notes = header.filter((line) => !/^(diff|rename|index|---|\+\+\+|new file mode 100644)( |$)/.test(line));
  const hunks = parseDiff(patch)[0]?.chunks ?? [];
  return [...notes.map(note), ...hunks.flatMap(({ content, changes }) => [note(content), ...changes.map(lineOf)])];
}

/** Splits Git's unified diff by file, with line numbers: the old one for a removed line, else the new. */
export function readPatch(patch: string): FilePatch[] {
  return filesOfPatch(patch).map((file) => ({ ...file, path: nameOf(file), lines: linesOf(file.patch) }));
}

/** `line` counts in the old file for a removed line, else in the new. `quote` is that line. */
export type LineComment = { file: string; line: number; isRemoved: boolean; quote: string; text: string };

/** The comments that go with the next decision. */
export type Comments = { all: readonly LineComment[]; set(all: readonly LineComment[]): void };

const LONGEST_QUOTE = 100;

export function commentOn(file: string, { kind, number = 0, text }: PatchLine): LineComment {
  return { file, line: number, isRemoved: kind === 'removed', quote: text.trim().slice(0, LONGEST_QUOTE), text: '' };
}

export function isSamePlace(a: LineComment, b: LineComment): boolean {
  return a.file === b.file && a.line === b.line && a.isRemoved === b.isRemoved && a.quote === b.quote;
}

export function placeOf({ file, line, isRemoved }: LineComment): string {
  return `${file}:${line}${isRemoved ? ' (removed line)' : ''}`;
}

export function written({ all }: Comments): LineComment[] {
  return all.filter(({ text }) => text.trim()).sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

/** The comments become part of the note, so they reach whoever that reaches. The quote finds a line that has moved. */
export function noteWith(note: string, comments: readonly LineComment[]): string {
  const each = comments.map((it) => `${placeOf(it)}: ${it.text.trim()}${it.quote && `\n> ${it.quote}`}`);
  return [note.trim(), ...each].filter(Boolean).join('\n\n');
}
