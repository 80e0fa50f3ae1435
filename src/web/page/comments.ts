import type { PatchLine } from './patch.js';

/** `line` counts in the old file for a removed line, else in the new. `quote` is that line. */
export type LineComment = { file: string; line: number; isRemoved: boolean; quote: string; text: string };

/** The comments that go with the next decision. */
export interface Comments {
  all: readonly LineComment[];
  set(all: readonly LineComment[]): void;
}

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
