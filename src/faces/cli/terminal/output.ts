import pc from 'picocolors';
import stringWidth from 'string-width';
import { stripEscapes } from '../../../platform/secrets/mask.js';

function wantsColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb';
}

export const colour = pc.createColors(wantsColour(process.stdout));
export const errorColour = pc.createColors(wantsColour(process.stderr));
export const TICK = colour.green('✓');

/** Users' text, made safe for a terminal. */
export function plain(text: unknown): string {
  return stripEscapes(String(text));
}

/** Users' text, made safe for one line of a terminal. */
export function oneLine(text: unknown): string {
  // A bidirectional control character would reverse the rest of the row too.
  return plain(text)
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Users' text as a name or a title. */
export function bold(text: unknown): string {
  return colour.bold(oneLine(text));
}

type Part = string | false | 0 | undefined | readonly string[];

/** The parts that have something to say, one to a line. */
export function lines(...parts: Part[]): string {
  return parts.flat().filter(Boolean).join('\n');
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) process.stderr.write(`${errorColour.yellow('warning:')} ${plain(warning)}\n`);
}

export function print(text: string): void {
  if (text !== '') process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** JSON escapes ESC, but not the 8-bit controls that a terminal also obeys. */
export function withoutHighControls(json: string): string {
  return json.replace(/[\x7f-\x9f]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
}

export function printJson(value: unknown): void {
  print(withoutHighControls(JSON.stringify(value)));
}

// `phaseline audit | head` is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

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
export type Painted = { text: string; paint(text: string): string };
export type Cell = string | Painted;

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

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

export function section(title: string, ...parts: Part[]): string {
  const body = lines(...parts).trimEnd();
  return body && `${colour.bold(title)}\n${indent(body)}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d`;
}

export function since(time: string): string {
  return duration(Date.now() - Date.parse(time));
}
