import { addTo } from '../../model/collections.js';
import { type GraphFault, haveSameGraph, validateGraph } from '../../model/dependencies.js';
import type { Phase, Plan } from '../../model/phase.js';
import type { Problem } from '../../model/refusal.js';
import { decodePart, type Encoding, encodeText, sizeOfPart } from '../../model/text/encoding.js';
import { type Heading, headingsOf, type PlacedProblem, toProblems, withLineEnds } from '../../model/text/lines.js';
import { squeeze } from '../audit-log/quoting.js';
import { checkSize, decodeControlFile, openControlText } from '../control-text.js';
import type { FrontMatterBlock } from '../front-matter/read.js';
import { detached, type PhaseList, PLAN_FILE, readPhaseList } from './phase-list.js';

/**
 * A plan together with where each part of it stands in the text. The prose is kept as bytes alone: it can be most of
 * the file, no edit touches it, and as a string it would take twice as much again.
 */
export class PlanDocument implements Plan {
  readonly phases: readonly Phase[];
  readonly byId: ReadonlyMap<string, Phase>;
  /** What makes the plan invalid, in file order. */
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** False for a file of prose alone, or whose front matter has no `phases` key. */
  readonly hasPhaseList: boolean;
  /** The text up to the end of the front matter; all of it when there is none. */
  readonly head: string;
  readonly block: FrontMatterBlock | undefined;
  readonly list: PhaseList;
  readonly #faults: readonly GraphFault[];
  readonly #prose: Buffer;
  #briefs: Briefs | undefined;

  /** `text` need not go beyond the front matter if the prose is that of a plan that was read. */
  constructor(
    readonly bytes: Buffer,
    text: string,
    readonly encoding: Encoding,
    previous?: PlanDocument,
  ) {
    checkSize(PLAN_FILE, bytes);
    this.block = openControlText(PLAN_FILE, text);
    const bodyStart = this.block?.bodyStart ?? text.length;
    this.head = bodyStart < text.length ? detached(text.slice(0, bodyStart)) : text;
    this.#prose = bytes.subarray(sizeOfPart((encoding.bom ? '\ufeff' : '') + this.head, encoding));
    this.list = readPhaseList(this.head, this.block, previous);
    this.hasPhaseList = this.list.hasPhaseList;
    const phases: Phase[] = [];
    const byId = new Map<string, Phase>();
    const [problems, warnings] = [[...this.list.problems], [...this.list.warnings]];
    const { entries, starts } = this.list;
    const inFile = (note: PlacedProblem, index: number) => ({ ...note, offset: note.offset + (starts[index] ?? 0) });
    entries.forEach((item, index) => {
      const { phase } = item;
      if (item.problems.length > 0) for (const note of item.problems) problems.push(inFile(note, index));
      if (item.warnings.length > 0) for (const note of item.warnings) warnings.push(inFile(note, index));
      if (!phase) return;
      phases.push(phase);
      if (!byId.has(phase.id)) byId.set(phase.id, phase);
    });
    this.phases = phases;
    this.byId = byId;
    this.#faults = previous && haveSameGraph(previous.phases, phases) ? previous.#faults : validateGraph(phases);
    this.problems = toProblems(PLAN_FILE, text, problems.concat(this.graphNotes()));
    this.warnings = toProblems(PLAN_FILE, text, warnings);
    if (previous && this.hasBriefsOf(previous)) this.#briefs = previous.#briefs;
  }

  /** All of the file. It is decoded each time. */
  get text(): string {
    return this.head + this.prose;
  }

  /** What follows the front matter. It is decoded each time. */
  get prose(): string {
    return decodePart(this.#prose, this.encoding);
  }

  withHead(head: string): PlanDocument {
    return new PlanDocument(Buffer.concat([encodeText(head, this.encoding), this.#prose]), head, this.encoding, this);
  }

  withProse(prose: string): PlanDocument {
    return new PlanDocument(encodeText(this.head + prose, this.encoding), this.head, this.encoding, this);
  }

  /** Where the heading that names the phase stands, and the prose under it. */
  section(id: string): BriefSection | undefined {
    this.#briefs ??= indexBriefs(this.#prose, this.encoding, this);
    return this.#briefs.get(id);
  }

  /** A section as it was typed, with its heading. */
  textOf({ heading, start, end }: BriefSection, prose: string): string {
    return prose.slice(heading.start, heading.next) + decodePart(this.#prose.subarray(start, end), this.encoding);
  }

  brief(id: string): string | undefined {
    return briefAt(this.#prose, this.encoding, this.section(id));
  }

  private hasBriefsOf(other: PlanDocument): boolean {
    if (!other.#briefs) return false;
    const isNamedAlike = (phase: Phase, at: number): boolean => {
      const was = other.phases[at];
      return phase.id === was?.id && phase.name === was.name && borrowedTitle(phase) === borrowedTitle(was);
    };
    const { phases } = this;
    return phases.length === other.phases.length && phases.every(isNamedAlike) && this.#prose.equals(other.#prose);
  }

  private graphNotes(): PlacedProblem[] {
    if (this.#faults.length === 0) return [];
    const { entries, starts } = this.list;
    const entryIndexes = entries.flatMap(({ phase }, index) => (phase ? [index] : []));
    return this.#faults.map(({ index, field, item, message }) => {
      const at = entryIndexes[index] as number;
      return { offset: (starts[at] ?? 0) + (entries[at]?.places[field]?.[item] ?? 0), message };
    });
  }
}

/**
 * Reads PLAN.md, parsing only the phases whose text is not in `previous`. Throws `Unreadable`, or a `Refusal` when a
 * limit is passed; what is readable but invalid is in `problems`.
 */
export function readPlan(bytes: Buffer, previous?: PlanDocument): PlanDocument {
  if (previous?.bytes.equals(bytes)) return previous;
  const { text, encoding } = decodeControlFile(PLAN_FILE, bytes);
  return new PlanDocument(bytes, text, encoding, previous);
}

/** Finds each phase's brief: the prose under the heading that names the phase. */

/** The phases that a heading names; a lower rank is a surer match. */
type Match = { ids: readonly string[]; rank: number };

/** `start` and `end` are offsets in the bytes of the prose; the heading's count characters. */
type BriefSection = { heading: Heading; start: number; end: number };
type Briefs = ReadonlyMap<string, BriefSection>;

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
