import type { JsonObject } from '../../plan/json.js';
import { addTo } from '../../plan/lists.js';
import { setTopKeys } from '../front-matter.js';
import { columnOf } from '../lines.js';
import type { YamlEditor } from '../yaml/editor.js';
import { type Mapping, resolve, type Span, type YamlNode } from '../yaml/nodes.js';
import { renderInline, renderItem } from '../yaml/render.js';
import { itemOf, type ListItem } from './entries.js';
import { phasesPair } from './phase-list.js';
import type { PlanDocument } from './plan-file.js';
import type { ListChanges } from './rows.js';

/** The phase list as far as an edit needs it parsed. */
export type EditedList = { flow: boolean; root?: Mapping; item(index: number): YamlNode; spans(): Span[] };

export function outlinedList({ list: { entries, starts } }: PlanDocument, indent: number): EditedList {
  return {
    flow: false,
    item: (index) => itemOf(entries[index] as ListItem, starts[index] as number),
    spans: () =>
      starts.map((start, index) => ({ start: start + indent, end: start + (entries[index] as ListItem).end })),
  };
}

export function wholeList(root: Mapping | undefined): EditedList {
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

/** Adds and removes phases. */
export function changeList(
  editor: YamlEditor,
  plan: PlanDocument,
  list: EditedList,
  { removed, added }: ListChanges,
): void {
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
