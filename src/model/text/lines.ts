import { type Problem, Unreadable } from '../refusal.js';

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

export type Line = { text: string; start: number; next: number };

export function* linesOf(text: string, from = 0, to = text.length): Generator<Line> {
  for (let start = from; start < to; ) {
    const end = lineEnd(text, start);
    const next = nextLine(text, end);
    yield { text: text.slice(start, end), start, next };
    start = next;
  }
}

/** The lines that are outside fenced code. */
export function* proseLines(text: string, from: number): Generator<Line> {
  let open: string | undefined;
  for (const line of linesOf(text, from)) {
    const [, bullet, fence, rest = ''] = /^\s*((?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})(.*)/.exec(line.text) ?? [];
    if (open !== undefined) {
      if (!bullet && fence?.startsWith(open) && rest.trim() === '') open = undefined;
    } else if (fence !== undefined && !(fence[0] === '`' && rest.includes('`'))) open = fence;
    else yield line;
  }
}

/** Throws at the first marker that Git left in the lines. A row of `=` alone is a heading's underline. */
export function refuseConflictMarkers(file: string, text: string, lines: Iterable<Line>): void {
  if (!text.includes('<<<<<<<') && !text.includes('>>>>>>>')) return;
  for (const line of lines) {
    if (!/^(?:<{7}|>{7})(?: |$)/.test(line.text)) continue;
    const message = 'A Git conflict marker is left here. Keep the lines that you want and delete the markers.';
    throw unreadableAt(file, text, { offset: line.start, message });
  }
}

export type Heading = { level: number; title: string; start: number; next: number };

const LONGEST_TITLE = 1000;

export function* headingsOf(text: string): Generator<Heading> {
  let paragraph: Line | undefined;
  for (const line of proseLines(text, 0)) {
    const isShort = line.text.length <= LONGEST_TITLE;
    const atx = isShort ? /^ {0,3}(#{1,6})(?:\s+(.*))?$/.exec(line.text) : null;
    const underline = /^ {0,3}(?:(=+)|-+)\s*$/.exec(line.text);
    if (atx) {
      const title = (atx[2] ?? '').replace(/\s#+\s*$/, '');
      yield { level: atx[1]?.length ?? 1, title, start: line.start, next: line.next };
    } else if (underline && paragraph?.next === line.start) {
      yield { level: underline[1] ? 1 : 2, title: paragraph.text, start: paragraph.start, next: line.next };
    }
    paragraph = isShort && !atx && !underline && /^ {0,3}(?![-*+] |>)\S/.test(line.text) ? line : undefined;
  }
}
