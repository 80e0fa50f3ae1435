/** Applies `PlanEdit`s to the text of PLAN.md, and checks the result by reading it again. */
import { isDeepStrictEqual } from 'node:util';
import { addTo } from '../../model/collections.js';
import { relink } from '../../model/dependencies.js';
import { entriesOf, fieldsBetween, type Json, type JsonObject } from '../../model/json.js';
import { digest, quoted } from '../../model/names.js';
import type { ListEdit, Phase, PlanEdit } from '../../model/phase.js';
import { phaseKeyName } from '../../model/spellings.js';
import { encodeText, lineEndOf } from '../../model/text/encoding.js';
import { columnOf, lengthAt, type PlacedProblem, withLineEnds } from '../../model/text/lines.js';
import type { Archive } from '../audit-log/archive.js';
import { checkDepth, checkedEdit, setTopKeys, withoutNulls } from '../front-matter/edit.js';
import { parseBlock } from '../front-matter/read.js';
import { type KeyChanges, YamlEditor } from '../yaml/editor.js';
import { fromJson, isNull, type Mapping, pairsOf, resolve, type Span, type YamlNode } from '../yaml/nodes.js';
import { renderInline, renderItem } from '../yaml/render.js';
import { applySplices, lineAfter } from '../yaml/splices.js';
import { itemOf, type ListItem, PLAN_FILE, phasesPair } from './phase-list.js';
import { borrowedTitle, matcherFor, PlanDocument } from './plan-file.js';
import { flatFields, identifyKey, isSamePhase, readField, readPhase } from './read-phase.js';

/** The changes that alter what the phase means. Removing a key that is there always counts. */
function realChanges(item: YamlNode, changes: KeyChanges): KeyChanges {
  const values = new Map(pairsOf(item, identifyKey).map(({ key, value }) => [identifyKey(key), value]));
  const isReal = ([key, value]: [string, Json | undefined]): boolean => {
    if (value === undefined) return values.has(key);
    const problems: PlacedProblem[] = [];
    const before = readField(key, values.get(key), problems);
    return !isDeepStrictEqual(before, readField(key, fromJson(value), problems)) || problems.length > 0;
  };
  // `depends_on: a` gets no brackets when `a` is renamed.
  const asTyped = ([key, value]: [string, Json | undefined]): [string, Json | undefined] => {
    const old = values.get(key);
    if (key !== 'depends_on' || old?.kind !== 'scalar' || isNull(old) || !Array.isArray(value)) return [key, value];
    const [first = null] = value;
    return [key, isDeepStrictEqual(readField(key, fromJson(first), []), value) ? first : value];
  };
  return new Map([...changes].filter(isReal).map(asTyped));
}

function withMembersChanged(phases: (Phase | undefined)[], { removed, added }: ListChanges): (Phase | undefined)[] {
  if (removed.size === 0 && added.size === 0) return phases;
  const after = (index: number) => (added.get(index) ?? []).map((fields) => readPhase(fromJson(fields)).phase);
  return [...after(-1), ...phases.flatMap((phase, index) => [...(removed.has(index) ? [] : [phase]), ...after(index)])];
}

/** The edited plan, and the phases that it should have. */
function write(plan: PlanDocument, edits: readonly ListEdit[], oneLine: boolean) {
  const net = netChanges(plan.list.entries, edits);
  const list = listFor(plan, net);
  const editor = new YamlEditor(plan.head, oneLine);
  const phases = plan.list.entries.map(({ phase }) => phase);
  for (const [index, given] of net.changed) {
    const item = list.item(index);
    const changes = realChanges(item, given);
    if (item.kind === 'mapping') editor.setKeys(item, changes, identifyKey, (key) => phaseKeyName(key) !== undefined);
    else if (changes.size > 0) editor.override(item, changes);
    const changed = fromJson(Object.fromEntries(changes)) as Mapping;
    const kept = pairsOf(item, identifyKey).filter(({ key }) => !changes.has(identifyKey(key)));
    phases[index] = readPhase({ ...changed, pairs: [...kept, ...changed.pairs] }).phase;
  }
  changeList(editor, plan, list, net);
  const head = editor.finish(list.root);
  return { result: head === plan.head ? plan : plan.withHead(head), intended: withMembersChanged(phases, net) };
}

/** Edits that give back their old values to the phases that inherit from an edited one through `<<`. */
function restoreInherited({ list }: PlanDocument, intended: readonly (Phase | undefined)[]): ListEdit[] {
  return list.entries.flatMap(({ phase }, index): ListEdit[] => {
    const wanted = intended[index];
    if (!phase || !wanted || phase.id !== wanted.id || isSamePhase(phase, wanted)) return [];
    return [{ op: 'set', id: phase.id, fields: fieldsBetween(flatFields(phase), flatFields(wanted)) }];
  });
}

function describeEdit(edit: ListEdit): string {
  if (edit.op === 'add') return `add the phase ${quoted(edit.phase.id)}`;
  if (edit.op === 'remove') return `remove the phase ${quoted(edit.id)}`;
  const values = entriesOf(edit.fields).map(([key, value]) => `${key} to ${JSON.stringify(value).slice(0, 80)}`);
  return `in the phase ${quoted(edit.id)}, set ${values.join(', ')}`;
}

function editList(plan: PlanDocument, edits: readonly ListEdit[]): PlanDocument {
  if (edits.length === 0) return plan;
  checkDepth(PLAN_FILE, edits);
  const wanted = (): string => edits.slice(0, 5).map(describeEdit).join('; ');
  return checkedEdit(PLAN_FILE, wanted, (oneLine) => {
    const { result, intended } = write(plan, edits, oneLine);
    const isIntended = ({ list: { entries } }: PlanDocument): boolean =>
      entries.length === intended.length && entries.every(({ phase }, index) => isSamePhase(phase, intended[index]));
    if (isIntended(result)) return result;
    if (!plan.head.includes('<<')) return undefined;
    const pinned = write(result, restoreInherited(result, intended), oneLine).result;
    return isIntended(pinned) ? new PlanDocument(pinned.bytes, pinned.head, plan.encoding, plan) : undefined;
  });
}

function rename(plan: PlanDocument, from: string, to: string): PlanDocument {
  if (!plan.byId.has(from) || plan.byId.has(to)) return plan;
  const links = relink(plan, (id) => (id === from ? [to] : undefined));
  const renamed = editList(plan, [...links, { op: 'set', id: from, fields: { id: to } }]);
  const section = plan.section(from);
  if (!section) return renamed;
  const { heading } = section;
  const old = heading.title.trim();
  const match = matcherFor(renamed);
  const titles = [...replacements(old, from, to, 'gu'), old, ...replacements(old, from, to, 'giu')];
  const fitting = titles.find((each) => match(each)?.ids.includes(to));
  // A heading stays as it is if it still names the phase, by its name, or is only borrowed.
  if (fitting === old || (!fitting && renamed.section(to)?.heading.start === heading.start)) return renamed;
  const title = fitting ?? `\`${to}\``;
  const { prose } = renamed;
  const start = prose.indexOf(old, heading.start);
  const retitled = renamed.withProse(prose.slice(0, start) + title + prose.slice(start + old.length));
  const borrowers = plan.phases.filter((phase) => borrowedTitle(phase) && plan.section(phase.id) === section);
  const fields = { brief_from: title };
  const edits = borrowers.map(({ id }): ListEdit => ({ op: 'set', id: id === from ? to : id, fields }));
  return editList(retitled, edits);
}

const isListEdit = (edit: PlanEdit): edit is ListEdit => edit.op !== 'rename' && edit.op !== 'move';

/** Changes only the bytes of the values that change. The result has been read again and compared with the intent. */
export function editPlan(plan: PlanDocument, edits: readonly PlanEdit[]): PlanDocument {
  const at = edits.findIndex((edit) => !isListEdit(edit));
  const batch = (at < 0 ? edits : edits.slice(0, at)).filter(isListEdit);
  const edited = editList(withoutBriefs(plan, batch), batch);
  const next = edits[at];
  if (!next || isListEdit(next)) return edited;
  const revised = next.op === 'rename' ? rename(edited, next.id, next.to) : movePhase(edited, next.id, next.before);
  return editPlan(revised, edits.slice(at + 1));
}

/** A plan of just these phases and their briefs, each as it was typed. */
export function planArchiveOf(plan: PlanDocument, ids: ReadonlySet<string>, number: number): Archive {
  const removals = plan.phases.flatMap(({ id }): PlanEdit[] => (ids.has(id) ? [] : [{ op: 'remove', id }]));
  const { head } = editPlan(plan, removals);
  const { prose } = plan;
  const sections = [...new Set([...ids].flatMap((id) => plan.section(id) ?? []))].sort((a, b) => a.start - b.start);
  const title = `\n# Archived phases\n\nMoved here from [PLAN.md](../../PLAN.md) by phaseline.\n\n`;
  const text = head + withLineEnds(title, lineEndOf(head)) + sections.map((each) => plan.textOf(each, prose)).join('');
  // The number keeps the archives in order; the digest tells one clone's from another's.
  const name = `plan-${String(number).padStart(3, '0')}-${digest(text, 8)}.md`;
  return { name, bytes: encodeText(text, plan.encoding) };
}

/** The title with each whole-word mention of `from` in turn replaced. */
function replacements(title: string, from: string, to: string, flags: string): string[] {
  const literal = from.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const mentions = title.matchAll(new RegExp(`(?<![\\p{L}\\p{N}]-?)${literal}(?!-?[\\p{L}\\p{N}])`, flags));
  return [...mentions].map(({ index, 0: word }) => title.slice(0, index) + to + title.slice(index + word.length));
}

/** Takes out the briefs that go with their phases. */
function withoutBriefs(plan: PlanDocument, edits: readonly ListEdit[]): PlanDocument {
  const removals = edits.filter((edit) => edit.op === 'remove');
  const going = new Set(
    removals.flatMap(({ id, brief }) => (brief && brief === briefSectionDigest(plan, id) ? id : [])),
  );
  if (going.size === 0) return plan;
  const sections = new Set([...going].flatMap((id) => plan.section(id) ?? []));
  for (const { id } of plan.phases) {
    const needed = !going.has(id) && plan.section(id);
    if (needed) sections.delete(needed);
  }
  const { prose } = plan;
  const cuts = [...sections].map((section) => {
    const { start } = section.heading;
    return { start, end: start + plan.textOf(section, prose).length, text: '' };
  });
  return plan.withProse(applySplices(prose, cuts));
}

export function briefSectionDigest(plan: PlanDocument, id: string): string {
  return digest([plan.section(id)?.heading.title, plan.brief(id)]);
}

/** The net effect of a batch of edits, by the index of each item in the file. */
type ListChanges = {
  changed: Map<number, KeyChanges>;
  removed: Set<number>;
  /** The new phases that follow an item; -1 is the front of an empty list. */
  added: Map<number, JsonObject[]>;
};

/** An item that the edits name, or a new phase, which has no index. Rows are linked, so that inserting is cheap. */
type Row = { index?: number; changes: Map<string, Json | undefined>; removed?: true; next?: Row };

function change(row: Row, fields: JsonObject): void {
  for (const [key, value] of entriesOf(fields)) row.changes.set(identifyKey(key), value ?? undefined);
}

function netChanges(entries: readonly ListItem[], edits: readonly ListEdit[]): ListChanges {
  const named = new Set(edits.flatMap((edit) => (edit.op === 'add' ? [edit.phase.id, edit.after] : [edit.id])));
  const byId = new Map<string, Row>();
  const head: Row = { changes: new Map() };
  let last = head;
  const insert = (after: Row, index?: number): Row => {
    const row: Row = { index, changes: new Map(), next: after.next };
    after.next = row;
    if (after === last) last = row;
    return row;
  };
  entries.forEach(({ phase }, index) => {
    if (phase && named.has(phase.id) && !byId.has(phase.id)) byId.set(phase.id, insert(last, index));
    else if (index === entries.length - 1) insert(last, index);
  });
  for (const edit of edits) {
    const id = edit.op === 'add' ? edit.phase.id : edit.id;
    const row = byId.get(id);
    if (edit.op === 'add' && !row) {
      const added = insert((edit.after === undefined ? undefined : byId.get(edit.after)) ?? last);
      change(added, { id, name: edit.phase.name });
      change(added, edit.phase);
      byId.set(id, added);
    } else if (edit.op === 'remove' && row) {
      row.removed = true;
      byId.delete(id);
    } else if (edit.op === 'set' && row) {
      change(row, edit.fields);
      if (typeof edit.fields.id === 'string' && byId.delete(id)) byId.set(edit.fields.id, row);
    }
  }

  const net: ListChanges = { changed: new Map(), removed: new Set(), added: new Map() };
  let above = -1;
  for (let row = head.next; row; row = row.next) {
    const { index, changes, removed } = row;
    above = index ?? above;
    if (index === undefined) {
      if (!removed) addTo(net.added, above, withoutNulls(Object.fromEntries(changes)));
    } else if (removed) net.removed.add(index);
    else if (changes.size > 0) net.changed.set(index, changes);
  }
  return net;
}

/** The phase list as far as an edit needs it parsed. */
type EditedList = { flow: boolean; root?: Mapping; item(index: number): YamlNode; spans(): Span[] };

/** Only the touched items are parsed, unless others may refer to them or the list itself is replaced. */
function listFor(plan: PlanDocument, { changed, removed }: ListChanges): EditedList {
  const { entries, starts, outline } = plan.list;
  const touchesAnchor = [...changed.keys(), ...removed].some((index) => entries[index]?.defines.size);
  if (!outline || removed.size >= entries.length || touchesAnchor) return wholeList(plan);
  return {
    flow: false,
    item: (index) => itemOf(entries[index] as ListItem, starts[index] as number),
    spans: () =>
      starts.map((at, index) => ({ start: at + outline.indent, end: at + (entries[index] as ListItem).end })),
  };
}

function wholeList({ head, block }: PlanDocument): EditedList {
  const root = parseBlock(PLAN_FILE, head, block);
  const value = phasesPair(root)?.value;
  const list = value && resolve(value);
  const { flow = false, items = [], spans = [] } = list?.kind === 'list' ? list : {};
  return { root, flow, item: (index) => items[index] as YamlNode, spans: () => spans };
}

/** Writes new phases the way the list's last one is written. */
function rendererFor(editor: YamlEditor, list: EditedList, spans: readonly Span[]): (fields: JsonObject) => string {
  const model = list.item(spans.length - 1);
  const { start } = spans.at(-1) as Span;
  const style = model.kind === 'mapping' ? editor.styleIn(model) : editor.style;
  if (list.flow) return (fields) => renderInline(fields, style, true);
  if (model.kind === 'mapping' && model.flow) return (fields) => `- ${renderInline(fields, style, true)}`;
  const indent = columnOf(editor.text, start);
  const gap = Math.max(2, columnOf(editor.text, model.start) - indent);
  return (fields) => renderItem(fields, style, indent, undefined, gap);
}

function changeList(editor: YamlEditor, plan: PlanDocument, list: EditedList, net: ListChanges): void {
  const { removed, added } = net;
  if (removed.size === 0 && added.size === 0) return;
  if (removed.size === plan.list.entries.length) {
    const phases = [...added.values()].flat();
    const pair = phasesPair(list.root);
    if (!pair || !list.root) setTopKeys(editor, new Map([['phases', phases]]), { block: plan.block, root: list.root });
    else if (!plan.list.problems.length) editor.replace(editor.slotOf(list.root, pair), phases);
    return;
  }
  const spans = list.spans();
  const render = rendererFor(editor, list, spans);
  const inserted = new Map<number, string[]>();
  let kept = -1;
  for (const index of spans.keys()) {
    if (!removed.has(index)) kept = index;
    else if (list.root) editor.discard(list.item(index));
    for (const fields of added.get(index) ?? []) addTo(inserted, kept, render(fields));
  }
  editor.changeMembers(list.flow, spans, { removed, inserted });
}

/** In a block list: each item's lines, with the comments above it. */
export function itemLines({ head, list: { outline, entries, starts } }: PlanDocument): Span[] | undefined {
  if (!outline) return undefined;
  let end = outline.listStart;
  return entries.map((entry, index) => {
    const [start, at] = [end, starts[index] as number];
    end = lineAfter(head, { start: at, end: at + entry.end }, outline.indent);
    return { start, end };
  });
}

const BLANK = /\s*[\r\n]/y;

/** Moves a phase's text as it was typed: before another phase, else to the end. */
function movePhase(plan: PlanDocument, id: string, before: string | undefined): PlanDocument {
  const { entries } = plan.list;
  const indexOf = (wanted: string): number => entries.findIndex(({ phase }) => phase?.id === wanted);
  const [from, to] = [indexOf(id), before === undefined ? entries.length : indexOf(before)];
  if (from < 0 || to < 0 || to === from || to === from + 1) return plan;
  const order = [...entries.keys()].toSpliced(from, 1).toSpliced(to > from ? to - 1 : to, 0, from);
  const wanted = (): string => `move the phase ${quoted(id)} ${before ? `before ${quoted(before)}` : 'to the end'}`;
  return checkedEdit(PLAN_FILE, wanted, () => {
    // The blank lines and commas between the items stay where they are.
    const lines = itemLines(plan)?.map(({ start, end }) => ({ start: start + lengthAt(BLANK, plan.head, start), end }));
    const places = lines ?? wholeList(plan).spans();
    const texts = places.map(({ start, end }) => plan.head.slice(start, end));
    const swaps = places.map((place, at) => ({ ...place, text: texts[order[at] as number] as string }));
    const moved = plan.withHead(applySplices(plan.head, swaps));
    const isIntended = order.every((was, at) => isSamePhase(moved.list.entries[at]?.phase, entries[was]?.phase));
    return isIntended ? moved : undefined;
  });
}
