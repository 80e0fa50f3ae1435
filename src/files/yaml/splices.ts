import { lineEndOf } from '../../model/text/encoding.js';
import { columnOf, lengthAt, lineEnd, lineStart, nextLine } from '../../model/text/lines.js';
import { nodesIn, type Span, type YamlNode } from './nodes.js';

export type Splice = Span & { text: string };

/** Which members of a collection go, and which texts are inserted after the member at an index (-1: first). */
export type MemberChanges = { removed: ReadonlySet<number>; inserted: ReadonlyMap<number, readonly string[]> };

const SPACES = /[ \t]*/y;
const COMMA = /[ \t\r\n]*,/y;

/** A splice that lies inside what an earlier one replaces is dropped. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  const parts: string[] = [];
  let cursor = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (splice.start < cursor && splice.end <= cursor && splice.end > splice.start) continue;
    parts.push(text.slice(cursor, splice.start), splice.text);
    cursor = Math.max(cursor, splice.end);
  }
  parts.push(text.slice(cursor));
  return parts.join('');
}

export const insertion = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });
const deletion = (start: number, end: number): Splice => ({ start, end, text: '' });

function startsLine(text: string, offset: number): boolean {
  let at = offset;
  while (text[at - 1] === ' ') at--;
  return at === 0 || text[at - 1] === '\n' || text[at - 1] === '\r';
}

/** The start of the line after a member and the comments that are indented under it. */
export function lineAfter(text: string, member: Span, indent: number): number {
  for (let line = nextLine(text, member.end); ; line = nextLine(text, line)) {
    const spaces = lengthAt(SPACES, text, line);
    if (spaces <= indent || text[line + spaces] !== '#') return line;
  }
}

function blankLineAbove(text: string, offset: number): number | undefined {
  const line = lineStart(text, offset);
  const above = lineStart(text, line - (text.endsWith('\r\n', line) ? 2 : 1));
  return line > 0 && text.slice(above, line).trim() === '' ? above : undefined;
}

/** Changes a block collection, of which at least one member stays or is inserted. */
export function spliceBlock(text: string, members: readonly Span[], changes: MemberChanges): Splice[] {
  const lineBreak = lineEndOf(text);
  const first = members[0] as Span;
  const indent = columnOf(text, first.start);
  const margin = ' '.repeat(indent);
  const isSpacedItem = ({ start }: Span): boolean => text[start] === '-' && blankLineAbove(text, start) !== undefined;
  const gap = members.length > 1 && members.slice(1).every(isSpacedItem) ? lineBreak : '';
  const splices: Splice[] = [];
  for (const [index, texts] of changes.inserted) {
    const member = members[index];
    const lines = texts.map((added) => margin + added + lineBreak);
    if (member) splices.push(insertion(lineAfter(text, member, indent), gap + lines.join(gap)));
    else splices.push(insertion(lineStart(text, first.start), lines.join(gap) + gap));
  }
  for (const index of changes.removed) {
    const { start, end } = members[index] as Span;
    const next = members[index + 1];
    if (startsLine(text, start)) {
      const blank = gap && index > 0 ? blankLineAbove(text, start) : undefined;
      splices.push(deletion(blank ?? lineStart(text, start), nextLine(text, end)));
    } else if (next && !changes.removed.has(index + 1) && text.slice(end, next.start).trim() === '') {
      splices.push(deletion(start, next.start));
    } else splices.push(deletion(start, lineEnd(text, end)));
  }
  return splices;
}

/** Whether the member has its lines to itself, but for a comma and a comment. */
function standsAlone(text: string, { start, end }: Span): boolean {
  return startsLine(text, start) && lengthAt(/[ \t]*,?[ \t]*[#\r\n]/y, text, end) > 0;
}

/** Changes a flow collection, of which at least one member stays. Insertions follow members that stay. */
export function spliceFlow(text: string, members: readonly Span[], { removed, inserted }: MemberChanges): Splice[] {
  const lineBreak = lineEndOf(text);
  const splices: Splice[] = [];
  const lastKept = members.findLastIndex((_, index) => !removed.has(index));
  const hasTrailingComma = lengthAt(COMMA, text, (members.at(-1) as Span).end) > 0;
  members.forEach((member, index) => {
    const comma = member.end + lengthAt(COMMA, text, member.end);
    if (!removed.has(index)) {
      if (removed.size > 0 && index === lastKept && !hasTrailingComma) splices.push(deletion(member.end, comma));
    } else if (standsAlone(text, member)) splices.push(deletion(lineStart(text, member.start), nextLine(text, comma)));
    else if (index < lastKept) splices.push(deletion(member.start, comma + lengthAt(SPACES, text, comma)));
    else splices.push(deletion(member.start - Number(text[member.start - 1] === ' '), comma));
  });
  for (const [index, texts] of inserted) {
    const member = members[Math.max(0, index)] as Span;
    const margin = standsAlone(text, member) ? ' '.repeat(columnOf(text, member.start)) : undefined;
    if (margin === undefined) {
      const added = texts.join(', ');
      splices.push(index < 0 ? insertion(member.start, `${added}, `) : insertion(member.end, `, ${added}`));
      continue;
    }
    const closes = index === lastKept && !hasTrailingComma;
    const lines = margin + texts.join(`,${lineBreak}${margin}`) + (closes ? '' : ',') + lineBreak;
    if (closes) splices.push(insertion(member.end, ','));
    splices.push(insertion(index < 0 ? lineStart(text, member.start) : nextLine(text, member.end), lines));
  }
  return splices;
}

export type Comment = { offset: number; text: string };

/** The comments in a stretch of YAML. `nodes` are those that lie there, since a `#` inside a scalar is text. */
export function commentsIn(text: string, { start, end }: Span, nodes: readonly YamlNode[]): Comment[] {
  const blanks = nodes
    .flatMap((node) => [...nodesIn(node)])
    .flatMap((node) => {
      if (node.kind !== 'scalar' || node.start < start || node.end > end) return [];
      const from = node.style === 'block' ? Math.min(node.end, nextLine(text, node.start)) : node.start;
      return [{ start: from - start, end: node.end - start, text: 'x'.repeat(node.end - from) }];
    });
  const found = applySplices(text.slice(start, end), blanks).matchAll(/(?<![^\s])#[^\r\n]*/g);
  return [...found].map((match) => ({ offset: start + match.index, text: match[0].trimEnd() }));
}

/** Insertions that put the comments which a splice would take with its `nodes` on lines of their own, just above. */
export function rescueComments(text: string, splice: Splice, nodes: readonly YamlNode[]): Splice[] {
  if (!text.slice(splice.start, splice.end).includes('#')) return [];
  const line = lineStart(text, splice.start);
  const margin = /^ *(?=\S)/m.exec(text.slice(line, splice.end))?.[0] ?? '';
  return commentsIn(text, splice, nodes)
    .filter((comment) => !splice.text.includes(comment.text))
    .map((comment) => insertion(line, margin + comment.text + lineEndOf(text)));
}
