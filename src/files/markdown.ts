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
