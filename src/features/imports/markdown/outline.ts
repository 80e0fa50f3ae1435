/** Parses Markdown, as people type it, into an outline of headings and list items. */

import { createRequire } from 'node:module';
import type * as Lezer from '@lezer/markdown';
import { LIMITS } from '../../../model/limits.js';
import { Refusal } from '../../../model/refusal.js';

/** A heading or a list item of a Markdown file. */
export type OutlineEntry = {
  kind: 'heading' | 'item';
  /** A heading's level, or an item's indentation. */
  depth: number;
  numbered?: boolean;
  /** What is inside its checkbox, if it has one. */
  mark?: string;
  /** Kiro's `[ ]*`. */
  optional?: boolean;
  text: string;
  line: number;
  /** The item or heading that it is under. */
  up?: OutlineEntry;
};

/**
 * `owner` is the innermost entry that the line belongs to; `starts` is set on an entry's own first line, and `hidden`
 * in a code fence or a comment.
 */
type OwnedLine = { text: string; owner?: OutlineEntry; starts?: boolean; hidden?: boolean };
export type Outline = { entries: OutlineEntry[]; lines: OwnedLine[] };

/** Wider than Markdown's: people also type `•`, `-[x]` and a checkbox with no bullet. */
const ITEM = /^ *(?![-* ]{5,}$)(?:([-*+•–]|\d{1,9}[.)])(?: +|(?=\[[ xX]\]))|(?=\[[ xX]\] |[☐☑☒]))(.*)/s;
const CHECKBOX = /^(?:[-*] +)?(?:\\?\[ *([xX]|[^\p{L}\p{N}\s\]]{1,2})? *\\?\](?![(:])|([☐☑☒])) *(.*)/su;

/** The closest heading above an entry. */
export function sectionOf(entry: OutlineEntry): OutlineEntry | undefined {
  let section = entry.up;
  while (section?.kind === 'item') section = section.up;
  return section;
}

function withCheckbox(text: string): { mark?: string; text: string } {
  const [, typed, symbol, rest] = CHECKBOX.exec(text) ?? [];
  if (rest === undefined) return { text: text.trim() };
  return { mark: typed ?? (symbol === undefined || symbol === '☐' ? ' ' : 'x'), text: rest.trim() };
}

function withPlainSpaces(line: string): string {
  const plain = line.replaceAll('\t', '    ').replace(/[\u00a0\u2007\u202f\u3000]/g, ' ');
  return plain.replace(/^(> ?)+(?=\s*[-*+] \[[ xX]\])|[\u200b\ufeff]/g, '').replace(/(\S) {2,}/g, '$1 ');
}

/** People indent and rule lines by eye, so a line is rewritten where the parser would take a task for code, HTML or text. */
function forParser(line: string, index: number, lines: string[]): string {
  if (ITEM.test(line)) return `- \\${line}`;
  const isUnderline = /^\S/.test(lines[index - 1] ?? '') && !lines[index - 2]?.trim();
  if (/^ *[-=]{3,} *$/.test(line) && !isUnderline) return '***';
  return line.replace(/^ *(?=[[>]|<(?!!--)|[-=]{1,2} *$)|^ {4,}(?=#)/, '\\').trimStart();
}

/** For each line, the parser's name for the block that begins there, such as `ListItem` or `ATXHeading2`. */
function blocksOf(lines: string[]): { block: string; hidden: boolean }[] {
  // Loaded on demand, so that only an import pays for it.
  const { parser }: typeof Lezer = createRequire(import.meta.url)('@lezer/markdown');
  const blocksOnly = parser.configure({ parseInline: [{ name: 'Text', before: 'Escape', parse: ({ end }) => end }] });
  const blocks = new Map<number, { name: string; to: number }>();
  const text = lines.join('\n');
  blocksOnly
    .parse(text)
    .iterate({ enter: ({ from, to, name }) => blocks.set(from, { name, to }) && /Document|List$/.test(name) });
  let hiddenTo = 0;
  return [...text.matchAll(/(?<![^\n])[^\n]*/g)].map(({ 0: line, index }) => {
    const { name = '', to = 0 } = (line && blocks.get(index)) || {};
    if (/Fenced|Comment/.test(name)) hiddenTo = to;
    return { block: name, hidden: index < hiddenTo };
  });
}

function entryOf(text: string, line: number, block: string): OutlineEntry | undefined {
  const [, bullet = '', rest = text.replace(/^ *#+(?: |$)| #+ *$/g, '')] = ITEM.exec(text) ?? [];
  const own = { line, ...withCheckbox(rest) };
  if (block === 'ListItem') return { kind: 'item', depth: text.search(/\S/), numbered: /\d/.test(bullet), ...own };
  return block.includes('Heading') ? { kind: 'heading', depth: Number(block.at(-1)), ...own } : undefined;
}

/** The nesting of headings and lists. Nothing inside a code fence or a comment is an entry. */
export function outlineOf(markdown: string): Outline {
  const source = markdown.split('\n');
  const plain = source.map(withPlainSpaces);
  const outline: Outline = { entries: [], lines: [] };
  let open: OutlineEntry[] = [];
  for (const [index, { block, hidden }] of blocksOf(withoutInnerFences(plain.map(forParser))).entries()) {
    const text = plain[index] as string;
    const entry = entryOf(text, index + 1, block);
    // One space more is a slip, not a level.
    const indent = text.search(/\S/) - Number(block === 'ListItem');
    if (entry?.kind === 'heading') open = open.filter(({ kind, depth }) => kind === 'heading' && depth < entry.depth);
    else if (block && (/Item|Rule|Comment/.test(block) || !plain[index - 1]?.trim())) {
      open = open.filter(({ kind, depth }) => kind === 'heading' || depth < indent);
    }
    if (entry) outline.entries.push(Object.assign(entry, { up: open.at(-1) }));
    if (entry && open.push(entry) > LIMITS.yamlDepth) {
      throw new Refusal('LIMIT_EXCEEDED', `Line ${index + 1} is nested over ${LIMITS.yamlDepth} deep.`, 'Flatten it.');
    }
    outline.lines.push({ text: source[index] as string, owner: open.at(-1), starts: entry !== undefined, hidden });
  }
  return outline;
}

const FENCE = /^(`{3,}|~{3,}) *([^`]*?) *$/;

/** A fence with no language opens a block when it is introduced, and code follows at once. */
function looksOpening(lines: string[], index: number): boolean {
  const isIntroduced = /^$|:\**$/.test(lines[index - 1]?.trim() ?? '');
  if (!isIntroduced || !lines[index + 1]?.trim()) return false;
  for (let at = index + 1; at < lines.length; at++) {
    const [, fence, language] = FENCE.exec(lines[at] as string) ?? [];
    if (fence) return !language;
  }
  return false;
}

/**
 * A sample of Markdown often holds fences as short as its own. To Markdown, the first of them ends the sample, whose
 * headings then count, and its real end hides the tasks that follow. So those that would end it are escaped.
 */
function withoutInnerFences(lines: string[]): string[] {
  let [outer, isSample, inner] = ['', false, 0];
  return lines.map((line, index) => {
    const [, fence, language = ''] = FENCE.exec(line) ?? [];
    if (!fence?.startsWith(outer)) return line;
    if (!outer) [outer, isSample] = [fence, /^(markdown|md)$/i.test(language)];
    else if (language) inner += Number(isSample);
    else if (inner === 0 && !(isSample && fence.length === 3 && looksOpening(lines, index))) outer = '';
    else {
      inner += inner === 0 ? 1 : -1;
      return `\\${line}`;
    }
    return line;
  });
}
