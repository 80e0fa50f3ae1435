import stringWidth from 'string-width';
import { colour } from './terminal.js';

/** Columns that the text takes. Most text is ASCII, which needs no look at graphemes. */
function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

/** The columns there are to fill; a pipe has no limit. */
export function screenWidth(stream: NodeJS.WriteStream = process.stdout): number {
  return (stream.isTTY && stream.columns) || Number.POSITIVE_INFINITY;
}

/** Cuts uncoloured text to a width. */
export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = '';
  let room = width - 1;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    room -= widthOf(segment);
    if (room < 0) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Colour is put on after measuring and cutting. */
export type Cell = string | { text: string; paint(text: string): string };

/** Aligned rows. To fit `width`, the columns in `shrink` give way, the widest first. */
export function table(rows: readonly (readonly Cell[])[], shrink: number[] = [], width = screenWidth()): string[] {
  const textOf = (cell: Cell): string => (typeof cell === 'string' ? cell : cell.text);
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(textOf(cell)));
  const size = (at: number): number => widths[at] ?? 0;
  for (let over = widths.reduce((sum, each) => sum + each + 2, -1) - width; over > 0; over--) {
    const [widest] = shrink.toSorted((a, b) => size(b) - size(a));
    if (widest === undefined || size(widest) <= 8) break;
    widths[widest] = size(widest) - 1;
  }
  const render = (cell: Cell, at: number): string => {
    const text = clip(textOf(cell), size(at));
    return (typeof cell === 'string' || text === '' ? text : cell.paint(text)) + ' '.repeat(size(at) - widthOf(text));
  };
  return rows.map((row) => row.map(render).join('  ').trimEnd());
}

export function indent(text: string, by = '  '): string {
  return text.replace(/^(?=.)/gm, by);
}

export function section(title: string, body: string | undefined): string {
  return body?.trim() ? `${colour.bold(title)}\n${indent(body.trimEnd())}` : '';
}
