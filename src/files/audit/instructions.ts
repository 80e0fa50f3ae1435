import { type Block, ownRecord } from './blocks.js';
import { withoutTotals } from './header.js';
import type { LogDocument } from './log-file.js';
import { isMarker, textOfParts } from './log-parts.js';
import { INTRODUCTION, TITLE, withSection, withTotals } from './section.js';

function isNote(block: Block): boolean {
  return !ownRecord(block) && !block.links && !block.rows && !INTRODUCTION.includes(block.text.trim());
}

/** All of AGENTS.md that phaseline did not write: the instructions, and notes between the records. */
export function instructionsIn({ layout: { header, before, blocks, after } }: LogDocument): string {
  const notes = blocks.filter(isNote).map(({ text }) => text);
  const withoutMarkers = (text: string): string => text.replace(/^.+$/gm, (line) => (isMarker(line) ? '' : line));
  const text = [withoutTotals(header), withoutMarkers(before), ...notes, withoutMarkers(after)]
    .map((part) => part.replace(/\r\n/g, '\n').replace(/^\n+|\n+$/g, ''))
    .filter(Boolean)
    .join('\n\n');
  return text === TITLE || text === '' ? '' : `${text}\n`;
}

/** The text that `now` would have with the instructions of `old`. It differs in those alone, and at their true lines. */
export function withInstructionsOf({ layout: old }: LogDocument, { layout: now }: LogDocument): string {
  if (now.after === '') return textOfParts(old);
  const isIn = (blocks: readonly Block[], { text }: Block): boolean => blocks.some((other) => other.text === text);
  const kept = now.blocks.filter((block) => !isNote(block) || isIn(old.blocks, block));
  const gone = old.blocks.filter((block) => isNote(block) && !isIn(now.blocks, block));
  const { totals } = now.header;
  return textOfParts({
    ...(totals ? withTotals(withSection(old), totals) : withSection(old)),
    blocks: [...kept, ...gone],
  });
}
