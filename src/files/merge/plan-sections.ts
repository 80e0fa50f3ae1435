import { parseFrontMatter } from '../front-matter-block.js';
import { nextLine } from '../lines.js';
import { itemLines } from '../plan/move.js';
import { PLAN_FILE, phasesPair } from '../plan/phase-list.js';
import type { PlanDocument } from '../plan/plan-file.js';
import type { Span } from '../yaml/nodes.js';

/** A plan's text taken apart for merging. */
export type Sections = {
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

export function sectionsOf(plan: PlanDocument): Sections {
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
export function assemble(frame: string, list: string, isBlockList: boolean): string | undefined {
  const place = list === '' ? 0 : valueOfPhases(frame)?.end;
  if (place === undefined) return undefined;
  const at = isBlockList ? nextLine(frame, place) : place;
  return frame.slice(0, at) + list + frame.slice(at);
}

/** The lines moved from one indentation to another. */
export function reindent(lines: string, from: number, to: number): string {
  if (from === to) return lines;
  return lines.replace(/(?<![^\r\n]) *(?=[^\r\n])/g, (spaces) => ' '.repeat(Math.max(0, spaces.length + to - from)));
}
