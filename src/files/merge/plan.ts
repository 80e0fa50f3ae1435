/** Merges the text of PLAN.md, keeping both sides' comments and layout. */

import { isDeepStrictEqual } from 'node:util';
import { type Clash, entriesOf, type Fields, fieldsBetween } from '../../model/json.js';
import type { PlanEdit } from '../../model/phase.js';
import { squash } from '../../model/spellings.js';
import { encodeText } from '../../model/text/encoding.js';
import { nextLine } from '../../model/text/lines.js';
import { ifPossible } from '../../platform/if-possible.js';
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
import { mergePhases, withoutDefaults, withSameIds } from './phases.js';
import { eachSide, mergeText, type Sides } from './text.js';

type Phases = ReadonlyMap<string, Fields>;
type Merged = { plan: PlanDocument; clashes: Clash[] };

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
    if (!plan.byId.has(id)) edits.push({ op: 'add', phase: withoutDefaults(fields), after });
    after = id;
  }
  return editPlan(plan, edits);
}

/** Gives a phase's lines in our indentation and line ends. */
function sectionReader(plan: PlanDocument | undefined, ours: PlanDocument): (id: string) => string | undefined {
  const [from, to] = [plan?.list.outline?.indent, ours.list.outline?.indent];
  if (!plan || from === undefined || to === undefined) return () => undefined;
  const spans = spansOf(plan);
  return (id) => {
    const span = spans.get(id);
    return span && reindent(inLineEndsOf(ours.head, plan.head.slice(span.start, span.end)), from, to);
  };
}

function readsAs(section: string, fields: Fields): boolean {
  const root = ifPossible(() => parseYaml(section, 0).root);
  const [item, second] = root?.kind === 'list' ? root.items : [];
  const { phase, problems } = item && !second ? readPhase(item) : {};
  return phase !== undefined && problems?.length === 0 && isDeepStrictEqual(flatFields(phase), fields);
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
  const [owners, places] = [[...spansOf(side)], spansOf(plan)];
  let next = 0;
  const place = ({ offset, text }: Comment): Comment => {
    while ((owners[next]?.[1].end ?? Number.POSITIVE_INFINITY) <= offset) next++;
    return { text, offset: places.get(owners[next]?.[0] ?? '')?.start ?? end };
  };
  return reread(withComments(plan.text, lost.map(place), plan.list.outline?.indent), plan);
}

function hasPhases(plan: PlanDocument, phases: Phases): boolean {
  if (plan.byId.size !== phases.size) return false;
  return [...plan.byId].every(([id, phase]) => isDeepStrictEqual(flatFields(phase), phases.get(id)));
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

function mergeChanged(sides: Sides<PlanDocument>): Merged {
  const { ancestor, ours, theirs } = sides;
  const { phases, clashes } = mergePhases(ancestor, ours, theirs);
  const plain = withMembers(withValues(ours, phases), phases);
  const isBlockList = plain.list.outline !== undefined;
  const own = sectionsOf(plain);
  const frameOf = (plan: PlanDocument): string => (plan === plain ? own : sectionsOf(plan)).frame;
  const planned = { ...sides, ours: plain };
  const frames = ifReadable(() => mergeDocuments(PLAN_FILE, eachSide(planned, frameOf)));
  const lists = isBlockList && isWellKeyed(plain) ? [mergeList(sides, plain, phases), own.list] : [own.list];
  for (const list of lists) {
    const text = frames && ifReadable(() => assemble(frames.text, list, isBlockList));
    const plan = text === undefined ? undefined : ifReadable(() => reread(text, plain));
    if (frames && plan && hasPhases(plan, phases)) return { plan, clashes: [...clashes, ...frames.clashes] };
  }
  for (const clash of unmergedKeys(sides)) clashes.push(clash);
  const prose = mergeDocuments(PLAN_FILE, { ancestor: ancestor?.text, ours: plain.text, theirs: theirs.text }, false);
  const plan = ifReadable(() => reread(prose.text, plain));
  if (plan && hasPhases(plan, phases)) return { plan, clashes: [...clashes, ...prose.clashes] };
  return { plan: plain, clashes: [...clashes, { field: 'prose', ours: plain.text, theirs: theirs.text }] };
}

/**
 * Three-way by phase and field, never with conflict markers. A clash keeps ours, but an edit beats a removal. A clash
 * has the field `phase` when one side removed the phase, and `prose` when both changed the same lines of the body.
 */
export function mergePlans(ancestor: PlanDocument | undefined, ours: PlanDocument, theirs: PlanDocument): Merged {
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

function valueOfPhases(text: string): Span | undefined {
  return phasesPair(parseFrontMatter(PLAN_FILE, text).root)?.value;
}

/** A plan's text taken apart: the `list`, and the `frame` that is left, with an empty `phases:`. */
function sectionsOf(plan: PlanDocument): { frame: string; list: string } {
  const { text, list } = plan;
  const lines = list.outline && { start: list.outline.listStart, end: itemLines(plan)?.at(-1)?.end as number };
  let { start, end } = lines ?? valueOfPhases(text) ?? { start: 0, end: 0 };
  while (!lines && start < end && /\s/.test(text.charAt(start - 1))) start--;
  return { frame: text.slice(0, start) + text.slice(end), list: text.slice(start, end) };
}

/** In a block list: each phase's lines, with the comments above it. */
function spansOf(plan: PlanDocument): Map<string, Span> {
  const spans = new Map<string, Span>();
  itemLines(plan)?.forEach((span, index) => {
    const id = plan.list.entries[index]?.phase?.id;
    if (id !== undefined && !spans.has(id)) spans.set(id, span);
  });
  return spans;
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
