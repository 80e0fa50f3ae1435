import type { Phase, Plan } from '../../plan/phase.js';
import { decodePart, type Encoding, sizeOfPart } from '../encoding.js';
import { withLineEnds } from '../lines.js';
import { type Line, proseLines } from '../markdown.js';

export type Heading = { level: number; title: string; start: number; next: number };
/** The phases that a heading names; a lower rank is a surer match. */
type Match = { ids: readonly string[]; rank: number };

/** `start` and `end` are offsets in the bytes of the prose; the heading's count characters. */
export type Section = { heading: Heading; start: number; end: number };
export type Briefs = ReadonlyMap<string, Section>;

const RANKS = 4;
/** Further than any heading of a phase's own. */
const BORROWED = 8 * RANKS;
const LONGEST_TITLE = 1000;

export function* headingsOf(text: string): Generator<Heading> {
  let paragraph: Line | undefined;
  for (const line of proseLines(text, 0)) {
    const isShort = line.text.length <= LONGEST_TITLE;
    const atx = isShort ? /^ {0,3}(#{1,6})(?:\s+(.*))?$/.exec(line.text) : null;
    const underline = /^ {0,3}(?:(=+)|-+)\s*$/.exec(line.text);
    if (atx) {
      const title = (atx[2] ?? '').replace(/\s#+\s*$/, '');
      yield { level: atx[1]?.length ?? 1, title, start: line.start, next: line.next };
    } else if (underline && paragraph?.next === line.start) {
      yield { level: underline[1] ? 1 : 2, title: paragraph.text, start: paragraph.start, next: line.next };
    }
    paragraph = isShort && !atx && !underline && /^ {0,3}(?![-*+] |>)\S/.test(line.text) ? line : undefined;
  }
}

function fold(title: string): string {
  const bare = title
    .replace(/\\(?=[^\w\s])|[`*]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  return bare
    .replace(/^_+(.+?)_+$/, '$1')
    .normalize()
    .toLowerCase();
}

/** People go on marking a heading such as "Phase 2: Billing" with a tick, a box or "(done)". */
function unmarked(folded: string): string {
  const marks =
    /[\p{Extended_Pictographic}✓]|\ufe0f|~~|\[[ x~/]\]|(?:[([]|[–—-] |(?<=✅) ?)(?:done|completed?|in progress|wip)[)\]]?$/gu;
  const bare = folded.replace(marks, '').trim();
  return /^\p{L}+ ?\d/u.test(bare) ? bare : '';
}

export function matcherFor({ phases, byId }: Plan): (title: string) => Match | undefined {
  const ids = new Map<string, string[]>();
  const names = new Map<string, string[]>();
  const stages = new Map<string, string[]>();
  for (const { id, name } of phases) {
    const stage = unmarked(fold(name));
    if (stage && !stages.get(stage)?.push(id)) stages.set(stage, [id]);
    if (!ids.get(fold(id))?.push(id)) ids.set(fold(id), [id]);
    if (!names.get(fold(name))?.push(id)) names.set(fold(name), [id]);
  }
  const named = (text: string, index: Map<string, string[]>, rank: number): Match | undefined => {
    const found = text === '' ? undefined : index.get(text);
    return found && { ids: found, rank };
  };
  return (title) => {
    const exact = title.replaceAll('`', '').trim();
    if (byId.has(exact)) return { ids: [exact], rank: 0 };
    const whole = fold(title);
    const bare = whole.replace(/^[^\p{L}\p{N}[]+/u, '').replace(/^(?:phase|step|task)\b:? ?/, '');
    const [, first = '', rest = ''] = /^\[?(.+?)(?:[:.)\]] | [-–—|] |[–—]| \(|[:\]]$)(.*)/.exec(bare) ?? [];
    const [word = '', ...words] = bare.split(' ');
    return (
      named(whole, ids, 1) ??
      named(whole, names, 2) ??
      named(bare, ids, 1) ??
      named(bare, names, 2) ??
      named(first, ids, 1) ??
      named(/\(([^()]+)\)$/.exec(bare)?.[1] ?? '', ids, 3) ??
      named(rest, names, 3) ??
      named(first, names, 3) ??
      named(unmarked(whole), stages, 3) ??
      (names.get(words.join(' '))?.some((id) => fold(id) === word) ? named(word, ids, 1) : undefined)
    );
  };
}

/** The title of a heading that the phase borrows while it has none of its own, as the parts of a split do. */
export function borrowedTitle({ brief_from }: Phase): string | undefined {
  return brief_from === undefined ? undefined : fold(brief_from);
}

/** A phase's own heading is its surest, outermost one. A leading `#` is usually the plan's title, so it comes last. */
function ownHeadings(headings: Iterable<Heading>, plan: Plan): Map<number, string[]> {
  const best = new Map<string, { start: number; distance: number }>();
  const borrowers = new Map<string, string[]>();
  for (const phase of plan.phases) {
    const title = borrowedTitle(phase);
    if (title && !borrowers.get(title)?.push(phase.id)) borrowers.set(title, [phase.id]);
  }
  const offer = (ids: readonly string[], start: number, distance: number): void => {
    for (const id of ids) {
      if (distance < (best.get(id)?.distance ?? Number.POSITIVE_INFINITY)) best.set(id, { start, distance });
    }
  };
  let match: ReturnType<typeof matcherFor> | undefined;
  for (const { level, title, start } of headings) {
    const depth = !match && level === 1 ? 7 : level;
    match ??= matcherFor(plan);
    const { ids = [], rank = 0 } = match(title) ?? {};
    offer(ids, start, depth * RANKS + rank);
    if (borrowers.size > 0) offer(borrowers.get(fold(title)) ?? [], start, BORROWED + depth);
  }
  const owners = new Map<number, string[]>();
  for (const [id, { start }] of best) if (!owners.get(start)?.push(id)) owners.set(start, [id]);
  return owners;
}

/** Finds, for each phase, the section of the prose whose heading names it best. */
export function indexBriefs(prose: Buffer, encoding: Encoding, plan: Plan): Briefs {
  const text = decodePart(prose, encoding);
  const owners = ownHeadings(headingsOf(text), plan);
  const sections = new Map<string, Section>();
  let [characters, bytes] = [0, 0];
  const advanceTo = (offset: number): number => {
    bytes += sizeOfPart(text.slice(characters, offset), encoding);
    characters = offset;
    return bytes;
  };
  let open: Section | undefined;
  for (const heading of headingsOf(text)) {
    const ids = owners.get(heading.start);
    if (open && (ids || heading.level <= open.heading.level)) {
      open.end = advanceTo(heading.start);
      open = undefined;
    }
    if (!ids) continue;
    open = { heading, start: advanceTo(heading.next), end: prose.length };
    for (const id of ids) sections.set(id, open);
  }
  return sections;
}

export function briefAt(prose: Buffer, encoding: Encoding, section: Section | undefined): string | undefined {
  const text = section ? decodePart(prose.subarray(section.start, section.end), encoding) : '';
  return (
    withLineEnds(text, '\n')
      .replace(/^\s*\n/, '')
      .trimEnd() || undefined
  );
}
