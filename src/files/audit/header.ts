import type { Layout } from './layout.js';
import { joinLines, type Line } from './lines.js';
import { type Totals, totalsFrom } from './totals.js';

/** The front matter as saved, with its `---` lines; empty when there is none. */
export type Header = { text: string; totals?: Totals };

const KEYS = { completed: 'attempts_completed', failed: 'attempts_failed', decisions: 'decisions_logged' } as const;

export function readHeader(
  _file: string,
  lines: readonly Line[],
  _previous?: Header,
): { header: Header; lineCount: number } {
  const lineCount = lines[0]?.text === '---' ? lines.findIndex(({ text }, at) => at > 0 && text === '---') + 1 : 0;
  const text = joinLines(lines.slice(0, lineCount));
  const count = (kind: keyof Totals): number => Number(new RegExp(`^${KEYS[kind]}: (\\d+)`, 'm').exec(text)?.[1] ?? 0);
  return { header: { text, totals: text.includes(KEYS.completed) ? totalsFrom(count) : undefined }, lineCount };
}

export function withTotals(_file: string, { header, lineEnd }: Layout, totals: Totals): Header {
  let text = header.text || ['---', 'format: 1', '---', '', ''].join(lineEnd);
  for (const [kind, key] of Object.entries(KEYS)) {
    const line = `${key}: ${totals[kind as keyof Totals]}`;
    const old = new RegExp(`^${key}: \\d+`, 'm');
    text = old.test(text) ? text.replace(old, line) : text.replace(/---\s*$/, `${line}${lineEnd}$&`);
  }
  return { text, totals };
}
