/** Merges PLAN.md: its phases as data, following each side's renames, and then both sides' comments and layout. */
import { isDeepStrictEqual } from 'node:util';
import type { Rename } from '../../model/audit/lineage.js';
import { addTo } from '../../model/collections.js';
import { type Clash, entriesOf, type Fields, fieldsBetween, type Json, mergeFields } from '../../model/json.js';
import { digest } from '../../model/names.js';
import {
  DEFAULT_FIELDS,
  fieldsOf,
  isDefault,
  isFinished,
  type Phase,
  type PhaseFields,
  type Plan,
  type PlanEdit,
} from '../../model/phase.js';
import { squash } from '../../model/spellings.js';
import { encodeText } from '../../model/text/encoding.js';
import { nextLine } from '../../model/text/lines.js';
import { ifPossible } from '../../platform/if-possible.js';
import { lostComments, withComments } from '../front-matter/edit.js';
import { parseFrontMatter, readFrontMatter } from '../front-matter/read.js';
import { editPlan, itemLines } from '../plan/edit.js';
import { PLAN_FILE, phasesPair } from '../plan/phase-list.js';
import type { PlanDocument } from '../plan/plan-file.js';
import { readPlan } from '../plan/plan-file.js';
import { flatFields, isSamePhase, readPhase } from '../plan/read-phase.js';
import type { Span } from '../yaml/nodes.js';
import { parseYaml } from '../yaml/parse.js';
import type { Comment } from '../yaml/splices.js';
import { ifReadable, inLineEndsOf, mergeDocuments } from './document.js';
import type { Sides } from './text.js';
import { eachSide, mergeText } from './text.js';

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
    const lines = span && inLineEndsOf(ours.head, plan.head.slice(span.start, span.end));
    const moved = (spaces: string): string => ' '.repeat(Math.max(0, spaces.length + to - from));
    return from === to ? lines : lines?.replace(/(?<![^\r\n]) *(?=[^\r\n])/g, moved);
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

export function withoutDefaults(fields: Fields): PhaseFields {
  return Object.fromEntries([...fields].filter(([key, value]) => !isDefault(key, value))) as PhaseFields;
}

function settle(field: string, ours: Json, theirs: Json): Json | undefined {
  if (field === 'attempts') return Math.max(Number(ours), Number(theirs));
  if (field !== 'status') return undefined;
  if (ours === 'completed' || theirs === 'in_progress') return ours;
  return theirs === 'completed' || ours === 'in_progress' ? theirs : undefined;
}

/** A second failure leaves the status as it was, yet it ends the attempt that the other side shows in progress. */
function failedAgain(was: Phase | undefined, sides: readonly Phase[]): boolean {
  const hasFailed = ({ status, attempts }: Phase): boolean => status === 'failed' && attempts > (was?.attempts ?? 0);
  return sides.some(hasFailed) && sides.some(({ status }) => status === 'in_progress');
}

/** The order of the side that moved phases, else ours. The other side's new phases follow their neighbours. */
function mergeOrder(ancestor: Plan | undefined, ours: Plan, theirs: Plan, kept: ReadonlyMap<string, Fields>): string[] {
  const shared = (plan: Plan, other: Plan): string[] =>
    [...plan.byId.keys()].filter((id) => kept.has(id) && other.byId.has(id));
  const moved = (plan: Plan): boolean =>
    ancestor !== undefined && !isDeepStrictEqual(shared(plan, ancestor), shared(ancestor, plan));
  const [lead, other] = moved(theirs) && !moved(ours) ? [theirs, ours] : [ours, theirs];
  const followers = new Map<string | undefined, string[]>();
  let neighbour: string | undefined;
  for (const id of other.byId.keys()) {
    if (lead.byId.has(id)) neighbour = id;
    else addTo(followers, neighbour, id);
  }
  const groups: string[][] = [];
  let waiting = followers.get(undefined) ?? [];
  for (const id of lead.byId.keys()) {
    if (other.byId.has(id)) {
      groups.push(waiting);
      waiting = followers.get(id) ?? [];
    }
    groups.push([id]);
  }
  return [...groups, waiting].flat().filter((id) => kept.has(id));
}

/** The merged plan as data: each phase's fields by its id, in order. */
function mergePhases(ancestor: Plan | undefined, ours: Plan, theirs: Plan) {
  const kept = new Map<string, Fields>();
  const dropped = new Map<string, Phase>();
  const clashes: Clash[] = [];
  const keepRemoved = (phase: Phase): void => {
    const side = (plan: Plan): Json => (plan.byId.has(phase.id) ? fieldsOf(phase) : null);
    kept.set(phase.id, flatFields(phase));
    clashes.push({ phase: phase.id, field: 'phase', ours: side(ours), theirs: side(theirs) });
  };
  for (const id of new Set([...ours.byId.keys(), ...theirs.byId.keys()])) {
    const [was, mine, other] = [ancestor?.byId.get(id), ours.byId.get(id), theirs.byId.get(id)];
    const phase = (mine ?? other) as Phase;
    if (mine && other && mine !== other && other !== was) {
      const base = was ? flatFields(was) : new Map(entriesOf(DEFAULT_FIELDS));
      const merged = mergeFields(base, flatFields(mine), flatFields(other), settle);
      kept.set(id, failedAgain(was, [mine, other]) ? new Map(merged.fields).set('status', 'failed') : merged.fields);
      for (const clash of merged.clashes) clashes.push({ phase: id, ...clash });
    } else if (!was || (mine && other)) kept.set(id, flatFields(phase));
    else if (isSamePhase(was, phase)) dropped.set(id, phase);
    else keepRemoved(phase);
  }
  // Removing a phase that the other side has come to depend on would leave the plan invalid.
  for (const fields of dropped.size > 0 ? kept.values() : []) {
    for (const id of [fields.get('depends_on'), fields.get('parent')].flat()) {
      const phase = dropped.get(id as string);
      if (phase && !kept.has(phase.id)) keepRemoved(phase);
    }
  }
  const order = mergeOrder(ancestor, ours, theirs, kept);
  return { phases: new Map(order.map((id) => [id, kept.get(id) as Fields])), clashes };
}

/** The phases that only `plan` has, by their words. Words that several have name none. */
function onlyIn(plan: Plan, other: Plan): Map<string, Phase | undefined> {
  const found = new Map<string, Phase | undefined>();
  for (const phase of plan.phases.filter(({ id }) => !other.byId.has(id))) {
    const words = digest([phase.name, phase.description]);
    found.set(words, found.has(words) ? undefined : phase);
  }
  return found;
}

/** Git's merge driver sees PLAN.md alone, so a rename is known by what it leaves: the same phase under a new id. */
function renamesIn(side: Plan, ancestor: Plan): Rename[] {
  const added = onlyIn(side, ancestor);
  return [...(added.size > 0 ? onlyIn(ancestor, side) : [])].flatMap(([words, old]) => {
    const now = added.get(words);
    // A finished phase that was archived, and a new one like it, are two phases.
    return !old || !now || (isFinished(old) && !isFinished(now)) ? [] : { from: old.id, to: now.id };
  });
}

const asEdit = ({ from, to }: Rename): PlanEdit => ({ op: 'rename', id: from, to });

/**
 * The three sides with each one's renames made in all, so that a change under an old id finds its phase. Where both
 * renamed a phase, our id stands.
 */
function withSameIds(sides: Sides<PlanDocument>): { sides: Sides<PlanDocument>; clashes: Clash[] } {
  const { ancestor, ours, theirs } = sides;
  if (!ancestor) return { sides, clashes: [] };
  const [ourRenames, theirRenames] = [renamesIn(ours, ancestor), renamesIn(theirs, ancestor)];
  const rivals = ourRenames.flatMap(({ from, to }) => {
    const their = theirRenames.find((each) => each.from === from)?.to;
    return their === undefined || ours.byId.has(their) || theirs.byId.has(to) ? [] : { from, to, their };
  });
  // The other side must have just one of the two ids: the old, or the new because it did the same.
  const editsFor = ({ byId }: Plan, renames: readonly Rename[]): PlanEdit[] =>
    renames.filter(({ from, to }) => byId.has(from) !== byId.has(to)).map(asEdit);
  const [mine, other] = [editsFor(theirs, ourRenames), editsFor(ours, theirRenames)];
  const aligned = ifReadable(() => ({
    ancestor: editPlan(ancestor, [...mine, ...other, ...rivals.map(asEdit)]),
    ours: editPlan(ours, other),
    theirs: editPlan(theirs, [...mine, ...rivals.map(({ their, to }) => asEdit({ from: their, to }))]),
  }));
  const clashes = rivals.map(({ from, to, their }) => ({ phase: from, field: 'id', ours: to, theirs: their }));
  return { sides: aligned ?? sides, clashes };
}
