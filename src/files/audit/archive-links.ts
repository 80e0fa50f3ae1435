/** What the audit section says of its archives: a paragraph of links, and a table of their last attempts. */
import { squeeze } from './quoting.js';
import type { Totals } from './totals.js';

export const AUDIT_DIR = '.phaseline/audit';
export const LINKED_ARCHIVES = 3;

/** What the section says about the archives. */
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
