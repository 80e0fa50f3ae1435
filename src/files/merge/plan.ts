/** Merges the text of PLAN.md, keeping both sides' comments and layout. */
import { isDeepStrictEqual } from 'node:util';
import { type Clash, entriesOf, type Fields, fieldsBetween } from '../../model/json.js';
import { isDefault, type PhaseFields, type PlanEdit } from '../../model/phase.js';
import { squash } from '../../model/spellings.js';
import { encodeText } from '../../model/text/encoding.js';
import { nextLine } from '../../model/text/lines.js';
import { lostComments, withComments } from '../front-matter/edit.js';
import { parseFrontMatter, readFrontMatter } from '../front-matter/read.js';
import { editPlan } from '../plan/edit.js';
import { itemLines } from '../plan/edit-list.js';
import { PLAN_FILE, phasesPair } from '../plan/phase-list.js';
import { type PlanDocument, readPlan } from '../plan/plan-file.js';
import { flatFields, readPhase } from '../plan/read-phase.js';
import type { Span } from '../yaml/nodes.js';
import { parseYaml } from '../yaml/parse.js';
import type { Comment } from '../yaml/splices.js';
import { ifReadable, inLineEndsOf, mergeDocuments } from './document.js';
import { mergePhases, withSameIds } from './phases.js';
import { mergeText, type Sides } from './text.js';

type Phases = ReadonlyMap<string, Fields>;

const reread = (text: string, like: PlanDocument): PlanDocument =>
  text === like.text ? like : readPlan(encodeText(text, like.encoding), like);

/** The plan with the merged values in the phases that it has. */
function withValues(plan: PlanDocument, phases: Phases): PlanDocument {
  const edits = [...plan.byId].flatMap(([id, phase]): PlanEdit[] => {
    const merged = phases.get(id);
    const fields = merged ? fieldsBetween(flatFields(phase), merged) : {};
    return Object.keys(fields).length > 0 ? [{ op: 'set', id, fields }] : [];
  });
  return editPlan(plan, edits);
}

/** The plan with just the merged phases. */
function withMembers(plan: PlanDocument, phases: Phases): PlanDocument {
  const edits: PlanEdit[] = [...plan.byId.keys()].filter((id) => !phases.has(id)).map((id) => ({ op: 'remove', id }));
  let after: string | undefined;
  for (const [id, fields] of phases) {
    if (!plan.byId.has(id)) {
      const given = [...fields].filter(([key, value]) => !isDefault(key, value));
      edits.push({ op: 'add', phase: Object.fromEntries(given) as PhaseFields, after });
    }
    after = id;
  }
  return editPlan(plan, edits);
}

/** Gives a phase's lines in our indentation and line ends. */
function sectionReader(plan: PlanDocument | undefined, ours: PlanDocument): (id: string) => string | undefined {
  const [from, to] = [plan?.list.outline?.indent, ours.list.outline?.indent];
  if (!plan || from === undefined || to === undefined) return () => undefined;
  const { spans } = sectionsOf(plan);
  return (id) => {
    const span = spans.get(id);
    return span && reindent(inLineEndsOf(ours.head, plan.head.slice(span.start, span.end)), from, to);
  };
}

function readsAs(section: string, fields: Fields): boolean {
  try {
    const { root } = parseYaml(section, 0);
    const [item, second] = root?.kind === 'list' ? root.items : [];
    const { phase, problems } = item && !second ? readPhase(item) : {};
    return phase !== undefined && problems?.length === 0 && isDeepStrictEqual(flatFields(phase), fields);
  } catch {
    return false;
  }
}

/** All sides have the merged values by now, so only comments and layout are left to merge, phase by phase. */
function mergeList({ ancestor, ours, theirs }: Sides<PlanDocument>, plain: PlanDocument, phases: Phases): string {
  const align = (plan?: PlanDocument): PlanDocument | undefined => plan && ifReadable(() => withValues(plan, phases));
  const [was, other] = [sectionReader(align(ancestor), plain), sectionReader(align(theirs), plain)];
  const mine = sectionReader(plain, plain);
  const sections = [...phases].map(([id, fields]) => {
    const [base, own = '', their = own] = [was(id), mine(id), other(id)];
    if (!ours.byId.has(id)) return their;
    const merged = base === undefined ? own : mergeText(base, own, their).text;
    return merged === own || merged === their || readsAs(merged, fields) ? merged : own;
  });
  return sections.join('');
}

/** Comments that found no place by line go above their phase, or to the end of the front matter. */
function withLostComments(plan: PlanDocument, ancestor: PlanDocument | undefined, side: PlanDocument): PlanDocument {
  const lost = lostComments(PLAN_FILE, ancestor?.text ?? '', side.text, plan.text);
  const end = plan.block?.end;
  if (lost.length === 0 || end === undefined) return plan;
  const [owners, places] = [[...sectionsOf(side).spans], sectionsOf(plan).spans];
  let next = 0;
  const place = ({ offset, text }: Comment): Comment => {
    while ((owners[next]?.[1].end ?? Number.POSITIVE_INFINITY) <= offset) next++;
    return { text, offset: places.get(owners[next]?.[0] ?? '')?.start ?? end };
  };
  return reread(withComments(plan.text, lost.map(place), plan.list.outline?.indent), plan);
}

function hasPhases(plan: PlanDocument, phases: Phases): boolean {
  return (
    plan.byId.size === phases.size &&
    [...plan.byId].every(([id, phase]) => isDeepStrictEqual(flatFields(phase), phases.get(id)))
  );
}

/** Whether every item is a phase with an id of its own, so that the list can be put together by id. */
const isWellKeyed = (plan: PlanDocument): boolean => plan.byId.size === plan.list.entries.length;

/** Their changes to other top-level keys, for when the text around the list cannot be merged apart from it. */
function unmergedKeys({ ancestor, ours, theirs }: Sides<PlanDocument>): Clash[] {
  const keysOf = (plan?: PlanDocument): Fields =>
    new Map(entriesOf(readFrontMatter(PLAN_FILE, plan?.head ?? '').data).filter(([key]) => squash(key) !== 'phases'));
  const mine = keysOf(ours);
  return Object.entries(fieldsBetween(keysOf(ancestor), keysOf(theirs)))
    .map(([field, value]) => ({ field, ours: mine.get(field) ?? null, theirs: value }))
    .filter((clash) => !isDeepStrictEqual(clash.ours, clash.theirs));
}

function mergeChanged(sides: Sides<PlanDocument>): { plan: PlanDocument; clashes: Clash[] } {
  const { ancestor, ours, theirs } = sides;
  const { phases, clashes } = mergePhases(ancestor, ours, theirs);
  const plain = withMembers(withValues(ours, phases), phases);
  const isBlockList = plain.list.outline !== undefined;
  const own = sectionsOf(plain);
  const frames = ifReadable(() =>
    mergeDocuments(PLAN_FILE, ancestor && sectionsOf(ancestor).frame, own.frame, sectionsOf(theirs).frame),
  );
  const lists = isBlockList && isWellKeyed(plain) ? [mergeList(sides, plain, phases), own.list] : [own.list];
  for (const list of lists) {
    const text = frames && ifReadable(() => assemble(frames.text, list, isBlockList));
    const plan = text === undefined ? undefined : ifReadable(() => reread(text, plain));
    if (frames && plan && hasPhases(plan, phases)) return { plan, clashes: [...clashes, ...frames.clashes] };
  }
  for (const clash of unmergedKeys(sides)) clashes.push(clash);
  const prose = mergeDocuments(PLAN_FILE, ancestor?.text, plain.text, theirs.text, false);
  const plan = ifReadable(() => reread(prose.text, plain));
  if (plan && hasPhases(plan, phases)) return { plan, clashes: [...clashes, ...prose.clashes] };
  return { plan: plain, clashes: [...clashes, { field: 'prose', ours: plain.text, theirs: theirs.text }] };
}

/**
 * Three-way by phase and field, never with conflict markers. A clash keeps ours, but an edit beats a removal. A clash
 * has the field `phase` when one side removed the phase, and `prose` when both changed the same lines of the body.
 */
export function mergePlans(
  ancestor: PlanDocument | undefined,
  ours: PlanDocument,
  theirs: PlanDocument,
): { plan: PlanDocument; clashes: Clash[] } {
  if (ancestor?.bytes.equals(ours.bytes)) return { plan: theirs, clashes: [] };
  if (ancestor?.bytes.equals(theirs.bytes) || ours.bytes.equals(theirs.bytes)) return { plan: ours, clashes: [] };
  const isUnchanged = ({ text }: PlanDocument): boolean =>
    ancestor !== undefined && inLineEndsOf(text, ancestor.text) === text;
  if (isUnchanged(theirs)) return { plan: ours, clashes: [] };
  if (isUnchanged(ours)) return { plan: reread(inLineEndsOf(ours.text, theirs.text), ours), clashes: [] };
  const same = withSameIds({ ancestor, ours, theirs });
  const { plan, clashes } = mergeChanged(same.sides);
  clashes.unshift(...same.clashes);
  if (!isWellKeyed(theirs)) {
    clashes.push({ field: 'phases', ours: null, theirs: theirs.problems.map(({ message }) => message) });
  }
  return { plan: withLostComments(withLostComments(plan, ancestor, ours), ancestor, theirs), clashes };
}

/** A plan's text taken apart for merging. */
type Sections = {
  /** The file with an empty `phases:`. */
  frame: string;
  /** What was taken out of the frame. */
  list: string;
  /** In a block list: each phase's lines, with the comments above it. */
  spans: Map<string, Span>;
};

function valueOfPhases(text: string): Span | undefined {
  return phasesPair(parseFrontMatter(PLAN_FILE, text).root)?.value;
}

function sectionsOf(plan: PlanDocument): Sections {
  const { text, list } = plan;
  const lines = itemLines(plan);
  const spans = new Map<string, Span>();
  let start: number;
  let end: number;
  if (list.outline && lines) {
    start = list.outline.listStart;
    end = lines.at(-1)?.end ?? start;
    lines.forEach((span, index) => {
      const id = list.entries[index]?.phase?.id;
      if (id !== undefined && !spans.has(id)) spans.set(id, span);
    });
  } else {
    ({ start, end } = valueOfPhases(text) ?? { start: 0, end: 0 });
    while (start < end && /\s/.test(text.charAt(start - 1))) start--;
  }
  return { frame: text.slice(0, start) + text.slice(end), list: text.slice(start, end), spans };
}

/** Puts a list back into a frame; nothing if the frame has no place for it. */
function assemble(frame: string, list: string, isBlockList: boolean): string | undefined {
  const place = list === '' ? 0 : valueOfPhases(frame)?.end;
  if (place === undefined) return undefined;
  const at = isBlockList ? nextLine(frame, place) : place;
  return frame.slice(0, at) + list + frame.slice(at);
}

/** The lines moved from one indentation to another. */
function reindent(lines: string, from: number, to: number): string {
  if (from === to) return lines;
  return lines.replace(/(?<![^\r\n]) *(?=[^\r\n])/g, (spaces) => ' '.repeat(Math.max(0, spaces.length + to - from)));
}
