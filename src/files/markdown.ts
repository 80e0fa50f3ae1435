import { lineEnd, nextLine, unreadableAt } from './lines.js';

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
