/** Adds, removes and moves the items of the phase list, in the style in which the list is written. */

import { addTo } from '../../model/collections.js';
import { entriesOf, type Json, type JsonObject } from '../../model/json.js';
import type { ListEdit } from '../../model/phase.js';
import { columnOf, lengthAt } from '../../model/text/lines.js';
import { quoted } from '../../model/wording.js';
import { checkedEdit, setTopKeys } from '../front-matter/edit.js';
import { parseBlock } from '../front-matter/read.js';
import type { YamlEditor } from '../yaml/editor.js';
import { type Mapping, resolve, type Span, type YamlNode } from '../yaml/nodes.js';
import { renderInline, renderItem } from '../yaml/render.js';
import { applySplices, lineAfter } from '../yaml/splices.js';
import { itemOf, type ListItem, PLAN_FILE, phasesPair } from './phase-list.js';
import type { PlanDocument } from './plan-file.js';
import { identifyKey, isSamePhase } from './read-phase.js';

/** New values by canonical key; `undefined` removes the key. */
type FieldChanges = Map<string, Json | undefined>;

/** The net effect of a batch of edits, by the index of each item in the file. */
export type ListChanges = {
  changed: Map<number, FieldChanges>;
  removed: Set<number>;
  /** The new phases that follow an item; -1 is the front of an empty list. */
  added: Map<number, JsonObject[]>;
};

/** An item that the edits name, or a new phase, which has no index. Rows are linked, so that inserting is cheap. */
type Row = { index?: number; changes: FieldChanges; removed?: true; next?: Row };

function change(row: Row, fields: JsonObject): void {
  for (const [key, value] of entriesOf(fields)) row.changes.set(identifyKey(key), value ?? undefined);
}

export function netChanges(entries: readonly ListItem[], edits: readonly ListEdit[]): ListChanges {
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
      if (!removed) addTo(net.added, above, Object.fromEntries(entriesOf(Object.fromEntries(changes))));
    } else if (removed) net.removed.add(index);
    else if (changes.size > 0) net.changed.set(index, changes);
  }
  return net;
}

/** The phase list as far as an edit needs it parsed. */
export type EditedList = { flow: boolean; root?: Mapping; item(index: number): YamlNode; spans(): Span[] };

/** Only the touched items are parsed, unless others may refer to them or the list itself is replaced. */
export function listFor(plan: PlanDocument, { changed, removed }: ListChanges): EditedList {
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

export function changeList(editor: YamlEditor, plan: PlanDocument, list: EditedList, net: ListChanges): void {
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
export function movePhase(plan: PlanDocument, id: string, before: string | undefined): PlanDocument {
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
