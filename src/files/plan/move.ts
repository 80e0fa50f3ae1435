import { quoted } from '../../plan/validate.js';
import { checkedEdit } from '../front-matter.js';
import { parseBlock } from '../front-matter-block.js';
import { lengthAt } from '../lines.js';
import type { Span } from '../yaml/nodes.js';
import { applySplices, lineAfter } from '../yaml/splices.js';
import { wholeList } from './list-edit.js';
import { isSamePhase } from './phase-fields.js';
import { PLAN_FILE } from './phase-list.js';
import type { PlanDocument } from './plan-file.js';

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

/** The places that items can swap. The blank lines and commas between them stay where they are. */
function placesOf(plan: PlanDocument): Span[] {
  const { head, block } = plan;
  const lines = itemLines(plan);
  if (!lines) return wholeList(parseBlock(PLAN_FILE, head, block)).spans();
  return lines.map(({ start, end }) => ({ start: start + lengthAt(/\s*[\r\n]/y, head, start), end }));
}

/** Moves a phase's text as it was typed: before another phase, else to the end. */
export function movePhase(plan: PlanDocument, id: string, before: string | undefined): PlanDocument {
  const { entries } = plan.list;
  const indexOf = (wanted: string): number => entries.findIndex(({ phase }) => phase?.id === wanted);
  const [from, to] = [indexOf(id), before === undefined ? entries.length : indexOf(before)];
  if (from < 0 || to < 0 || to === from || to === from + 1) return plan;
  const order = [...entries.keys()].toSpliced(from, 1).toSpliced(to > from ? to - 1 : to, 0, from);
  const wanted = (): string => `move the phase ${quoted(id)} ${before ? `before ${quoted(before)}` : 'to the end'}`;
  return checkedEdit(PLAN_FILE, wanted, () => {
    const places = placesOf(plan);
    const texts = places.map(({ start, end }) => plan.head.slice(start, end));
    const swaps = places.map((place, at) => ({ ...place, text: texts[order[at] as number] as string }));
    const moved = plan.withHead(applySplices(plan.head, swaps));
    const isIntended = order.every((was, at) => isSamePhase(moved.list.entries[at]?.phase, entries[was]?.phase));
    return isIntended ? moved : undefined;
  });
}
