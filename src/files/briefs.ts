import type { Plan } from '../plan/phase.js';
import { withLineEnds } from './lines.js';
import { type Line, proseLines } from './markdown.js';

type Heading = { level: number; title: string; start: number; next: number };
/** The phases that a heading names; a lower rank is a surer match. */
type Match = { ids: readonly string[]; rank: number };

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

/** Finds, for each phase, the section of the body whose heading names it best. */
export function indexBriefs(text: string, bodyStart: number, plan: Plan): (id: string) => string | undefined {
  type Section = Match & { level: number; start: number; end: number };
  const sections = new Map<string, Section>();
  let match: ReturnType<typeof matcherFor> | undefined;
  let open: Section | undefined;
  const headings = [...headingsOf(text, bodyStart)].map((heading) => {
    match ??= matcherFor(plan);
    return { ...heading, found: match(heading.title) };
  });
  // A phase's own heading is its surest and outermost one; `### Tests` inside another brief is only a sub-heading.
  const own = new Map<string, (typeof headings)[number]>();
  const weight = ({ found, level }: (typeof headings)[number]): number =>
    (found?.rank ?? 0) + (level === 1 ? 6 : level * 4) * Number(level > 2 || level === 1);
  for (const heading of headings) {
    for (const id of heading.found?.ids ?? []) {
      const best = own.get(id);
      if (!best || weight(heading) < weight(best)) own.set(id, heading);
    }
  }
  for (const heading of headings) {
    const ids = heading.found?.ids.filter((id) => own.get(id) === heading) ?? [];
    if (open && (heading.level <= open.level || ids.length > 0)) {
      open.end = heading.start;
      open = undefined;
    }
    if (ids.length === 0) continue;
    open = { ids, rank: 0, level: heading.level, start: heading.next, end: text.length };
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
