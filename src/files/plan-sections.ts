import { findBlock, parseBlock } from './front-matter-block.js';
import { nextLine } from './lines.js';
import type { ParsedPlan } from './plan-document.js';
import { PLAN_FILE, phasesPair } from './plan-layout.js';
import type { Span } from './yaml/nodes.js';
import { lineAfter } from './yaml/splices.js';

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
  const block = findBlock(PLAN_FILE, text);
  return phasesPair(block && parseBlock(PLAN_FILE, text, block))?.value;
}

export function sectionsOf({ text, layout: { outline, entries, starts } }: ParsedPlan): Sections {
  const spans = new Map<string, Span>();
  let start: number;
  let end: number;
  if (outline) {
    start = outline.listStart;
    end = start;
    entries.forEach((entry, index) => {
      const at = starts[index] as number;
      const span = { start: end, end: lineAfter(text, { start: at, end: at + entry.end }, outline.indent) };
      if (entry.phase && !spans.has(entry.phase.id)) spans.set(entry.phase.id, span);
      end = span.end;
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
