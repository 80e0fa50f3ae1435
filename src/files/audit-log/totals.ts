/** The running totals in the front matter of AGENTS.md. */
import type { AuditRecord } from '../../model/audit/record.js';
import { setFrontMatterValues } from '../front-matter/edit.js';
import { findBlock, readFrontMatter } from '../front-matter/read.js';

export type Totals = { completed: number; failed: number; decisions: number };

export function totalsFrom(count: (kind: keyof Totals) => number): Totals {
  return { completed: count('completed'), failed: count('failed'), decisions: count('decisions') };
}

export const NO_TOTALS = totalsFrom(() => 0);

export function countRecords(records: readonly AuditRecord[], from: Totals = NO_TOTALS): Totals {
  const totals = { ...from };
  for (const record of records) totals[record.type === 'attempt' ? record.outcome : 'decisions']++;
  return totals;
}

/** The front matter as saved, with its `---` lines and anything above it; empty when there is none. */
export type Header = { text: string; hasFormat: boolean; totals?: Totals };

const KEYS = { completed: 'attempts_completed', failed: 'attempts_failed', decisions: 'decisions_logged' } as const;

/** Whoever keeps both sides of a Git conflict has each total twice. The later one stays. */
function withoutRepeats(text: string): string {
  return text.replace(new RegExp(`^(${Object.values(KEYS).join('|')}):.*\\r?\\n(?=[^]*^\\1:)`, 'gm'), '');
}

export function readHeader(file: string, fileText: string, previous?: Header): Header {
  const text = fileText.slice(0, findBlock(file, fileText)?.bodyStart ?? 0);
  if (text === previous?.text) return previous;
  const { data } = readFrontMatter(file, withoutRepeats(text));
  const counts = totalsFrom((kind) => Number(data[KEYS[kind]] ?? Number.NaN));
  // Totals that someone spoiled are counted afresh.
  const totals = Object.values(counts).every(Number.isSafeInteger) ? counts : undefined;
  return { text, hasFormat: 'format' in data, totals };
}

/** The front matter without phaseline's own keys; empty when it has no others. */
export function withoutTotals({ text }: Header): string {
  const rest = text.replace(new RegExp(`^(?:format|${Object.values(KEYS).join('|')}): \\d+\\r?\\n`, 'gm'), '');
  return /^---\s+---\s*$/.test(rest) ? '' : rest;
}

/** Every call that logs sets the totals, so those that stand as we wrote them are changed without parsing. */
function withPlainTotals(header: Header, totals: Totals, lineEnd: string): string | undefined {
  const { text, hasFormat, totals: old } = header;
  if (!hasFormat || !old) return undefined;
  let edited = text;
  for (const [kind, key] of Object.entries(KEYS) as [keyof Totals, string][]) {
    const lineOf = (counts: Totals): string => `\n${key}: ${counts[kind]}${lineEnd}`;
    if (text.indexOf(key) !== text.lastIndexOf(key) || !text.includes(lineOf(old))) return undefined;
    edited = edited.replace(lineOf(old), lineOf(totals));
  }
  return edited;
}

export function setTotals(file: string, header: Header, totals: Totals, lineEnd: string): Header {
  const values = {
    ...(header.hasFormat ? {} : { format: 1 }),
    [KEYS.completed]: totals.completed,
    [KEYS.failed]: totals.failed,
    [KEYS.decisions]: totals.decisions,
  };
  const fresh = ['---', ...Object.entries(values).map(([key, value]) => `${key}: ${value}`), '---', ''];
  const plain = header.text === '' ? fresh.join(lineEnd) : withPlainTotals(header, totals, lineEnd);
  return { text: plain ?? setFrontMatterValues(file, withoutRepeats(header.text), values), hasFormat: true, totals };
}
