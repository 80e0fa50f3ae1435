import type { JsonObject } from '../plan/json.js';
import { setTopKeys } from './front-matter.js';
import { columnOf } from './lines.js';
import type { ParsedPlan } from './plan-document.js';
import { type Entry, itemOf } from './plan-entries.js';
import { phasesPair } from './plan-layout.js';
import { fieldsOfRow, type Row } from './plan-rows.js';
import { spansOf, type YamlEditor } from './yaml/editor.js';
import { type Mapping, resolve, type Span, type YamlNode } from './yaml/nodes.js';
import { renderInline, renderItem } from './yaml/render.js';

/** The phase list as far as an edit needs it parsed. */
export type PhaseList = { flow: boolean; root?: Mapping; item(index: number): YamlNode; spans(): Span[] };

export function outlinedList({ layout: { entries, starts } }: ParsedPlan, indent: number): PhaseList {
  return {
    flow: false,
    item: (index) => itemOf(entries[index] as Entry, starts[index] as number),
    spans: () => starts.map((start, index) => ({ start: start + indent, end: start + (entries[index] as Entry).end })),
  };
}

export function wholeList(root: Mapping | undefined): PhaseList {
  const value = phasesPair(root)?.value;
  const list = value && resolve(value);
  return {
    root,
    flow: list?.kind === 'list' && list.flow,
    item: (index) => (list?.kind === 'list' ? list.items[index] : undefined) as YamlNode,
    spans: () => (list?.kind === 'list' ? spansOf(list) : []),
  };
}

/** Writes new phases the way the list's last one is written. */
function rendererFor(editor: YamlEditor, list: PhaseList, spans: readonly Span[]): (fields: JsonObject) => string {
  const model = list.item(spans.length - 1);
  const { start } = spans.at(-1) as Span;
  const style = model.kind === 'mapping' ? editor.styleIn(model) : editor.style;
  if (list.flow) return (fields) => renderInline(fields, style, true);
  if (model.kind === 'mapping' && model.flow) return (fields) => `- ${renderInline(fields, style, true)}`;
  const indent = columnOf(editor.text, start);
  const gap = Math.max(2, columnOf(editor.text, model.start) - indent);
  return (fields) => renderItem(fields, style, indent, undefined, gap);
}

/** Adds and removes phases. */
export function changeList(editor: YamlEditor, plan: ParsedPlan, list: PhaseList, rows: readonly Row[]): void {
  if (rows.every((row) => row.index !== undefined && !row.removed)) return;
  if (rows.every((row) => row.index === undefined || row.removed)) {
    const phases = rows.filter((row) => !row.removed).map(fieldsOfRow);
    const pair = phasesPair(list.root);
    if (!pair || !list.root) setTopKeys(editor, new Map([['phases', phases]]), plan.block, list.root);
    else if (!plan.layout.problems.length) editor.replace(editor.slotOf(list.root, pair), phases);
    return;
  }
  const spans = list.spans();
  const render = rendererFor(editor, list, spans);
  const removed = new Set<number>();
  const inserted = new Map<number, string[]>();
  let kept = -1;
  for (const row of rows) {
    if (row.index === undefined) {
      const text = render(fieldsOfRow(row));
      if (!inserted.get(kept)?.push(text)) inserted.set(kept, [text]);
    } else if (row.removed) {
      removed.add(row.index);
      if (list.root) editor.discard(list.item(row.index));
    } else kept = row.index;
  }
  editor.changeMembers(list.flow, spans, { removed, inserted });
}
