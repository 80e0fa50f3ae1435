/** Finds each phase's brief: the prose under the heading that names the phase. */

import { addTo } from '../../model/collections.js';
import type { Phase, Plan } from '../../model/phase.js';
import { decodePart, type Encoding, sizeOfPart } from '../../model/text/encoding.js';
import { type Heading, headingsOf, withLineEnds } from '../../model/text/lines.js';
import { squeeze } from '../audit-log/quoting.js';

/** The phases that a heading names; a lower rank is a surer match. */
type Match = { ids: readonly string[]; rank: number };

/** `start` and `end` are offsets in the bytes of the prose; the heading's count characters. */
export type BriefSection = { heading: Heading; start: number; end: number };
export type Briefs = ReadonlyMap<string, BriefSection>;

const RANKS = 4;
/** Ranks a heading named by `brief_from` below any that names the phase itself. */
const BORROWED = 8 * RANKS;

function fold(title: string): string {
  const bare = squeeze(title.replace(/\\(?=[^\w\s])|[`*]/g, '')).replace(/^_+(.+?)_+$/, '$1');
  return bare.normalize().toLowerCase();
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
    if (stage) addTo(stages, stage, id);
    addTo(ids, fold(id), id);
    addTo(names, fold(name), id);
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
    if (title) addTo(borrowers, title, phase.id);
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
  for (const [id, { start }] of best) addTo(owners, start, id);
  return owners;
}

export function indexBriefs(prose: Buffer, encoding: Encoding, plan: Plan): Briefs {
  const text = decodePart(prose, encoding);
  const owners = ownHeadings(headingsOf(text), plan);
  const sections = new Map<string, BriefSection>();
  let [characters, bytes] = [0, 0];
  const advanceTo = (offset: number): number => {
    bytes += sizeOfPart(text.slice(characters, offset), encoding);
    characters = offset;
    return bytes;
  };
  let open: BriefSection | undefined;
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

/** The first line keeps its indentation. */
export const trimSection = (text: string): string => text.replace(/^\s*\n/, '').trimEnd();

export function briefAt(prose: Buffer, encoding: Encoding, section: BriefSection | undefined): string | undefined {
  const text = section ? decodePart(prose.subarray(section.start, section.end), encoding) : '';
  return trimSection(withLineEnds(text, '\n')) || undefined;
}
