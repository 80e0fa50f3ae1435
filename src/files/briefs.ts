import type { Plan } from '../plan/phase.js';
import { withLineEnds } from './lines.js';
import { type Line, proseLines } from './markdown.js';

type Heading = { level: number; title: string; start: number; next: number };
/** The phases that a heading names; a lower rank is a surer match. */
type Match = { ids: readonly string[]; rank: number };

const RANKS = 4;
const LONGEST_TITLE = 1000;

function* headingsOf(text: string, bodyStart: number): Generator<Heading> {
  let paragraph: Line | undefined;
  for (const line of proseLines(text, bodyStart)) {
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

function matcherFor({ phases, byId }: Plan): (title: string) => Match | undefined {
  const ids = new Map<string, string[]>();
  const names = new Map<string, string[]>();
  for (const { id, name } of phases) {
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
      (names.get(words.join(' '))?.some((id) => fold(id) === word) ? named(word, ids, 1) : undefined)
    );
  };
}

/** A phase's own heading is its surest, outermost one. A leading `#` is usually the plan's title, so it comes last. */
function ownHeadings(headings: Iterable<Heading>, plan: Plan): Map<number, string[]> {
  const best = new Map<string, { start: number; distance: number }>();
  let match: ReturnType<typeof matcherFor> | undefined;
  for (const { level, title, start } of headings) {
    const depth = !match && level === 1 ? 7 : level;
    match ??= matcherFor(plan);
    const { ids = [], rank = 0 } = match(title) ?? {};
    const distance = depth * RANKS + rank;
    for (const id of ids) {
      if (distance < (best.get(id)?.distance ?? Number.POSITIVE_INFINITY)) best.set(id, { start, distance });
    }
  }
  const owners = new Map<number, string[]>();
  for (const [id, { start }] of best) if (!owners.get(start)?.push(id)) owners.set(start, [id]);
  return owners;
}

/** Finds, for each phase, the section of the body whose heading names it best. */
export function indexBriefs(text: string, bodyStart: number, plan: Plan): (id: string) => string | undefined {
  type Section = { level: number; start: number; end: number };
  const owners = ownHeadings(headingsOf(text, bodyStart), plan);
  const sections = new Map<string, Section>();
  let open: Section | undefined;
  for (const heading of headingsOf(text, bodyStart)) {
    const ids = owners.get(heading.start);
    if (open && (ids || heading.level <= open.level)) {
      open.end = heading.start;
      open = undefined;
    }
    if (!ids) continue;
    open = { level: heading.level, start: heading.next, end: text.length };
    for (const id of ids) sections.set(id, open);
  }
  return (id) => {
    const section = sections.get(id);
    if (!section) return undefined;
    return (
      withLineEnds(text.slice(section.start, section.end), '\n')
        .replace(/^\s*\n/, '')
        .trimEnd() || undefined
    );
  };
}
