import { Unreadable } from '../../plan/problem.js';
import { readFrontMatter, setFrontMatterValues } from '../front-matter.js';
import { joinLines, type Line } from './lines.js';
import { type Totals, totalsFrom } from './totals.js';

/** The front matter as saved, with its `---` lines and anything above it; empty when there is none. */
export type Header = { text: string; hasFormat: boolean; totals?: Totals };

const KEYS = { completed: 'attempts_completed', failed: 'attempts_failed', decisions: 'decisions_logged' } as const;

const isRule = ({ text, fenced }: Line): boolean => !fenced && text === '---';
const isTotal = ({ text, fenced }: Line): boolean => !fenced && text.startsWith(`${KEYS.completed}:`);

/** People's instructions use `---` as a rule too, so a block counts only if it is ours, or is first and has keys. */
function lengthOfHeader(file: string, lines: readonly Line[]): number {
  const open = lines.findIndex(isRule);
  if (open < 0) return 0;
  const close = lines.findIndex((line, at) => at > open && isRule(line));
  const inside = lines.slice(open + 1, close < 0 ? undefined : close);
  if (inside.some(isTotal)) {
    if (close >= 0) return close + 1;
    throw new Unreadable({
      file,
      line: open + 1,
      column: 1,
      message: 'the front matter never ends. Put its closing --- back.',
    });
  }
  const first = inside.find(({ text }) => !/^(?:#|$)/.test(text))?.text;
  const hasKeys = first === undefined ? inside.length === 0 : /^\s*(?:\{|["']?[\w-]+["']?\s*:(?: |$))/.test(first);
  return hasKeys && lines.slice(0, open).every(({ text }) => text === '') ? close + 1 : 0;
}

export function readHeader(
  file: string,
  lines: readonly Line[],
  previous?: Header,
): { header: Header; lineCount: number } {
  const lineCount = lengthOfHeader(file, lines);
  const text = joinLines(lines.slice(0, lineCount));
  if (text === '') return { header: { text, hasFormat: false }, lineCount };
  if (text === previous?.text) return { header: previous, lineCount };
  const { data } = readFrontMatter(file, text);
  const counts = totalsFrom((kind) => Number(data[KEYS[kind]] ?? Number.NaN));
  // Totals that someone spoiled are counted afresh.
  const totals = Object.values(counts).every(Number.isSafeInteger) ? counts : undefined;
  return { header: { text, hasFormat: 'format' in data, totals }, lineCount };
}

export function withTotals(file: string, header: Header, totals: Totals, lineEnd: string): Header {
  const values = {
    ...(header.hasFormat ? {} : { format: 1 }),
    [KEYS.completed]: totals.completed,
    [KEYS.failed]: totals.failed,
    [KEYS.decisions]: totals.decisions,
  };
  const fresh = ['---', ...Object.entries(values).map(([key, value]) => `${key}: ${value}`), '---', '', ''];
  const text = header.text === '' ? fresh.join(lineEnd) : setFrontMatterValues(file, header.text, values);
  return { text, hasFormat: true, totals };
}
