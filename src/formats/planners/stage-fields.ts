import type { Outline, OutlineEntry } from './outline.js';
import { labelOf, namesPhase, phaseTitleOf } from './stage-titles.js';
import { ancestorsOf, type ProsePhase } from './stages.js';

/** What stands under a phase's heading: its checkboxes, and what its fields say, as typed. `unclear` may be dependencies. */
export type HeadingFields = { boxes: OutlineEntry[]; status: string[]; dependsOn: string[]; unclear: string[] };

const STATUS = /^[^\p{L}\p{N}]*status[*_]*(?::|$)(.*)/iu;
const DEPENDS =
  /^[^\p{L}\p{N}]*(?:depends(?: on)?|dependenc(?:y|ies)(?: on \w+ phases)?|prerequisites?|requires|blocked by)[*_]*(?::|$|(?<=depends on)(?=\W+phases? \d))(.*)/iu;
/** In a list of dependencies, "Phase 4 needs this" and "Unlocks Phase 4" point the other way. */
const OTHER_WAY = /^[^–—:-]*\b(depends?|needs?|builds?|rel(y|ies)|will|uses?|waits?|requires)\b|\bthis\b/i;

/** A label with nothing after it is followed by its values: a list or a paragraph. */
function valuesAfter({ lines }: Outline, label: number): string[] {
  const values: string[] = [];
  for (let at = label + 1; at < lines.length; at++) {
    const { text, owner, starts, hidden } = lines[at] as Outline['lines'][number];
    const isBlank = text.trim() === '';
    const isSibling = starts && lines[label]?.owner?.kind === 'item' && owner?.up === lines[label]?.owner?.up;
    if (hidden || isSibling || (starts && owner?.kind === 'heading') || /^\*\*[^*]+(:\*\*|\*\*:)/.test(text)) break;
    if (isBlank && values.length > 0) break;
    if (!isBlank) values.push(text.replace(/^\s*(?:[-*+]|\d+[.)]) +(?:\[.\] +)?/, ''));
  }
  return values;
}

/** Such a list also has packages and accounts, so only a line that starts with a phase counts. */
function readDependencies(values: string[], { dependsOn, unclear }: HeadingFields): void {
  for (const value of values) {
    const stated = DEPENDS.exec(value)?.[1] ?? /^\W*(?:requires|needs|after) (.*)/i.exec(value)?.[1] ?? value;
    const isPhase = /^\W*\w+[ #-]*\d/.test(stated) && namesPhase(stated.slice(0, 20));
    if (isPhase && !OTHER_WAY.test(stated.replace(/\(.*?\)/g, ''))) dependsOn.push(stated);
    else if (namesPhase(value) || /^\W*all (previous|prior|earlier)/i.test(value)) unclear.push(value);
  }
}

/** The fields of each phase that has a heading. One may be a line, a label above a list, or a heading of its own. */
export function headingFieldsOf(phases: ProsePhase[], outline: Outline): Map<OutlineEntry | undefined, HeadingFields> {
  const fields = new Map<OutlineEntry | undefined, HeadingFields>();
  for (const { heading } of phases)
    if (heading) fields.set(heading, { boxes: [], status: [], dependsOn: [], unclear: [] });
  for (const box of outline.entries) if (box.mark) for (const up of ancestorsOf(box)) fields.get(up)?.boxes.push(box);
  for (const [index, { text, owner, hidden, starts }] of outline.lines.entries()) {
    const own = hidden ? undefined : fields.get(starts ? owner?.up : owner);
    if (!own) continue;
    const [status, depends] = [STATUS, DEPENDS].map((label) => label.exec(text.trimEnd())?.[1]);
    const isEmpty = (value: string): boolean => /^[\s*_]*$/.test(value);
    if (status !== undefined)
      own.status.push(...(isEmpty(status) ? valuesAfter(outline, index).slice(0, 1) : [status]));
    if (depends === undefined) continue;
    if (isEmpty(depends)) readDependencies(valuesAfter(outline, index), own);
    else own.dependsOn.push(depends);
  }
  // A section on the plan's order has lines such as "Phase 2 depends on Phase 1".
  for (const { kind, text } of outline.entries) {
    const title = kind === 'item' ? phaseTitleOf(text) : undefined;
    const stated = /^depends on(.*)/i.exec(title?.name ?? '')?.[1];
    if (!title || !stated) continue;
    const [only, ...others] = phases.filter((phase) => labelOf(phase) === labelOf(title));
    if (others.length === 0) fields.get(only?.heading)?.dependsOn.push(stated);
  }
  return fields;
}
