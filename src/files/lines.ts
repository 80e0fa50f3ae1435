/** Walks the lines and headings of a Markdown text, and turns offsets into lines and columns. */
import { type Problem, Unreadable } from '../plan/problem.js';

/** A problem that knows its offset in a text, but not yet its line. */
export type PlacedProblem = { offset: number; message: string; stopsLanding?: true };

const isBreak = (code: number): boolean => code === 10 || code === 13;

export function lineStart(text: string, offset: number): number {
  let at = offset;
  while (at > 0 && !isBreak(text.charCodeAt(at - 1))) at--;
  return at;
}

/** Where the line's break begins. */
export function lineEnd(text: string, offset: number): number {
  let at = offset;
  while (at < text.length && !isBreak(text.charCodeAt(at))) at++;
  return at;
}

export function nextLine(text: string, offset: number): number {
  const end = lineEnd(text, offset);
  return Math.min(text.length, end + (text.startsWith('\r\n', end) ? 2 : 1));
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** The length of what a sticky pattern matches at the offset. */
export function lengthAt(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex - offset : 0;
}

/** The offset after any of these characters and YAML comments. A pattern would overflow its stack on many lines. */
export function skipComments(text: string, offset: number, skipped = ' \t\r\n'): number {
  let at = offset;
  while (at < text.length) {
    if (text[at] === '#') at = lineEnd(text, at);
    else if (skipped.includes(text.charAt(at))) at++;
    else break;
  }
  return at;
}

export function withLineEnds(text: string, lineBreak: string): string {
  return text.replace(/\r\n|\r|\n/g, lineBreak);
}

/** The notes in file order, with lines and columns, in one pass over the text. */
export function toProblems(file: string, text: string, notes: readonly PlacedProblem[]): Problem[] {
  let line = 1;
  let start = 0;
  let end = lineEnd(text, 0);
  return notes
    .toSorted((a, b) => a.offset - b.offset)
    .map(({ offset, ...note }) => {
      while (end < offset && end < text.length) {
        start = nextLine(text, end);
        end = lineEnd(text, start);
        line++;
      }
      return { file, line, column: Math.max(1, offset - start + 1), ...note };
    });
}

export function unreadableAt(file: string, text: string, note: PlacedProblem): Unreadable {
  return new Unreadable(toProblems(file, text, [note])[0] as Problem);
}
