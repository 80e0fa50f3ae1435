import { LIMITS } from '../../plan/limits.js';
import { Refusal } from '../../plan/refusal.js';

/** A heading or a list item of a Markdown file. */
export type Entry = {
  kind: 'heading' | 'item';
  /** A heading's level, or an item's indentation. */
  depth: number;
  numbered?: boolean;
  /** What is inside its checkbox, if it has one. */
  mark?: string;
  text: string;
  line: number;
  /** The item or heading that it is under. */
  up?: Entry;
};

/** `owner` is the innermost entry that the line belongs to; `starts` is set on an entry's own first line. */
type Line = { text: string; owner?: Entry; starts?: boolean };
export type Outline = { entries: Entry[]; lines: Line[] };

const HEADING = /^ {0,3}(#{1,6}) +(.*)/s;
const ITEM = /^ *([-*+•–]|\d{1,9}[.)])(?: +|(?=\[[ xX]\]))(.*)/s;
const CHECKBOX = /^(?:[-*] +)?(?:\\?\[ *([xX]|[^\p{L}\p{N}\s\]]{1,2})? *\\?\](?![(:])|([☐☑☒])) *(.*)/su;
const RULE = /^ {0,3}([-*_=])(?: *\1){2,} *$/;

/** The closest heading above an entry. */
export function sectionOf(entry: Entry): Entry | undefined {
  let section = entry.up;
  while (section?.kind === 'item') section = section.up;
  return section;
}

function withCheckbox(text: string): { mark?: string; text: string } {
  const [, typed, symbol, rest] = CHECKBOX.exec(text) ?? [];
  if (rest === undefined) return { text: text.trim() };
  return { mark: typed ?? (symbol === undefined || symbol === '☐' ? ' ' : 'x'), text: rest.trim() };
}

function entryOf(text: string, line: number, below: string): Entry | undefined {
  const [, hashes, title = ''] = HEADING.exec(text) ?? [];
  if (hashes) return { kind: 'heading', depth: hashes.length, line, ...withCheckbox(title.replace(/ #+ *$/, '')) };
  if (RULE.test(text)) return undefined;
  const depth = text.search(/\S|$/);
  const [, bullet, rest = ''] = ITEM.exec(text) ?? [];
  if (bullet) return { kind: 'item', depth, numbered: /\d/.test(bullet), line, ...withCheckbox(rest) };
  if (/^ *(\[[ xX]\] |[☐☑☒])/.test(text)) return { kind: 'item', depth, line, ...withCheckbox(text.trim()) };
  if (!/^\S/.test(text) || !/^(={3,}|-{3,}) *$/.test(below)) return undefined;
  return { kind: 'heading', depth: below.startsWith('=') ? 1 : 2, line, text: text.trim() };
}

/** The nesting of headings and lists. Nothing inside a code fence or a comment is an entry. */
export function outlineOf(markdown: string): Outline {
  const source = markdown.split('\n');
  const outline: Outline = { entries: [], lines: [] };
  const open: Entry[] = [];
  const closeWhile = (ended: (entry: Entry) => boolean): void => {
    while (open.length > 0 && ended(open.at(-1) as Entry)) open.pop();
  };
  let closing: RegExp | undefined;
  let afterGap = true;
  for (const [index, raw] of source.entries()) {
    const text = raw
      .replace(/^(> ?)+(?=\s*[-*+] \[[ xX]\])/, '')
      .replaceAll('\t', '    ')
      .replace(/[\u00a0\u2007\u202f\u3000]/g, ' ')
      .replace(/[\u200b\ufeff]/g, '')
      .replace(/(\S) {2,}/g, '$1 ');
    const indent = text.search(/\S/);
    const entry =
      closing || /^ *(```|~~~|<!--)/.test(text)
        ? undefined
        : entryOf(text, index + 1, afterGap ? (source[index + 1] ?? '') : '');
    if (entry) {
      const { kind, depth } = entry;
      if (kind === 'heading') closeWhile((last) => last.kind === 'item' || last.depth >= depth);
      // One space more is a slip, not a level.
      else closeWhile((last) => last.kind === 'item' && last.depth + 1 >= depth);
      entry.up = open.at(-1);
      if (open.push(entry) > LIMITS.yamlDepth) {
        throw new Refusal(
          'LIMIT_EXCEEDED',
          `Line ${index + 1} is nested over ${LIMITS.yamlDepth} deep.`,
          'Flatten it.',
        );
      }
      outline.entries.push(entry);
    } else if (closing) {
      if (closing.test(text)) closing = undefined;
    } else {
      const fence = /^ *(`{3,}(?!.*`)|~{3,})/.exec(text)?.[1];
      if (fence) closing = new RegExp(`^ *${fence}+ *$`);
      else if (/^ *<!--/.test(text) && !text.includes('-->')) closing = /-->/;
      const interrupts = afterGap || RULE.test(text) || text.startsWith('<!--');
      if (indent >= 0 && interrupts) closeWhile((last) => last.kind === 'item' && last.depth >= indent);
    }
    afterGap = indent < 0;
    outline.lines.push({ text: raw, owner: open.at(-1), starts: entry !== undefined });
  }
  return outline;
}
