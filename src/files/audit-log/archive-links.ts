/** What the audit section says of its archives: a paragraph of links, and a table of their last attempts. */

import type { AuditRecord } from '../../model/audit/record.js';
import { span, squeeze } from './quoting.js';
import type { Totals } from './totals.js';

export const AUDIT_DIR = '.phaseline/audit';
export const LINKED_ARCHIVES = 3;

export type ArchiveLinks = {
  /** How much they hold. */
  totals: Totals;
  /** The latest, newest first. One that grows is followed by `#` and the count of all that was archived by then. */
  names: readonly string[];
  /** The table of their last entries. */
  rows?: readonly string[];
};

export const LINKS_START = /^Older records \(\d/;

export function renderLinks({ totals: { completed, failed, decisions }, names }: ArchiveLinks): string {
  const latest = names.map((name) => `[${name}](${AUDIT_DIR}/${name})`).join(', ');
  const counts = `${completed} completed, ${failed} failed, ${decisions} decisions`;
  return `Older records (${counts}) are in [${AUDIT_DIR}](${AUDIT_DIR}/). Latest: ${latest}.`;
}

/** Undefined unless the paragraph is ours word for word: one that a person added to is theirs to keep. */
export function readLinks(paragraph: string): ArchiveLinks | undefined {
  const text = squeeze(paragraph);
  const [completed = 0, failed = 0, decisions = 0] = (text.match(/\d+/g) ?? []).map(Number);
  const names = Array.from(text.matchAll(/\[([\w-]+\.md(?:#\d+)?)\]/g), ([, name = '']) => name);
  const links = { totals: { completed, failed, decisions }, names };
  return renderLinks(links) === text ? links : undefined;
}

/** Padded to the width of its links, the table would be half as large again. */
export const TABLE_START = '<!-- prettier-ignore -->';
const HEAD = ['| Date | Phase | Name | Attempt |', '| - | - | - | - |'];
const ROW = /^\| [\dTZ:-]+ \| `[^|]+` \| `[^|]+` \| \[\d+, (?:completed|failed)\]\([\w./-]+\) \|$/;
const CELL_LENGTH = 40;

function cell(text: string): string {
  const characters = [...text];
  const short = characters.length > CELL_LENGTH ? `${characters.slice(0, CELL_LENGTH - 1).join('')}…` : text;
  // A bar ends a cell even inside a code span.
  return span(short).replaceAll('|', '{U+007C}');
}

export function rowOf(record: AuditRecord, archive: string): string[] {
  if (record.type !== 'attempt') return [];
  const { date, phase, name, attempt, outcome } = record;
  const row = `| ${date} | ${cell(phase)} | ${cell(name)} | [${attempt}, ${outcome}](${AUDIT_DIR}/${archive}) |`;
  return ROW.test(row) ? [row] : [];
}

/** Oldest first, and each entry once, though two clones may each have archived it. */
export function uniteRows(ours: readonly string[], theirs: readonly string[]): string[] {
  const byEntry = new Map([...theirs, ...ours].map((row) => [row.slice(0, row.lastIndexOf('(')), row]));
  const dateOf = (row: string): string => row.split(' ')[1] ?? '';
  return [...byEntry.values()].sort((a, b) => dateOf(a).localeCompare(dateOf(b), 'en'));
}

export function renderTable(rows: readonly string[], lineEnd: string): string {
  return [TABLE_START, ...HEAD, ...rows, ''].join(lineEnd);
}

/** The rows, however they were padded. Undefined unless the table is ours: one that a person added to is theirs. */
export function readTable(lines: readonly string[]): string[] | undefined {
  const cells = lines.map((line) => line.split('|').map((text) => text.trim()));
  const [start, head, , ...rows] = cells.map((row) => row.join(' | ').trim());
  return start === TABLE_START && head === HEAD[0] && rows.every((row) => ROW.test(row)) ? rows : undefined;
}
