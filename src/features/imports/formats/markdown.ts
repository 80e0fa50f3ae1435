/** Tells the Markdown formats apart, and chooses between reading by headings and by checkboxes. */
import { basename, dirname, parse, resolve } from 'node:path';
import { Refusal } from '../../../model/refusal.js';
import type { ImportDraft } from '../draft/draft.js';
import { isSuperpowers, type ProsePhase, phasesWithoutCheckboxes, prosePhasesOf } from '../markdown/find-phases.js';
import { type Outline, outlineOf } from '../markdown/outline.js';
import { labelOf, phaseTitleOf } from '../markdown/phase-titles.js';
import { readChecklist } from './checklist.js';
import { isKiro, readKiro } from './kiro.js';
import { readProse } from './phase-headings.js';
import { isSpecKit, readSpecKit } from './spec-kit.js';

export const READ_BY = ['heading', 'checkbox'] as const;
export type ReadBy = (typeof READ_BY)[number];
export type MarkdownFormat = 'spec-kit' | 'kiro' | 'gsd' | 'superpowers' | 'checklist';
/** `otherWay` is there when the file can be read in both ways. */
type Read = { format: MarkdownFormat; source: string; otherWay?: ReadBy };

const BOLD_LINE = /^(?:\p{Extended_Pictographic}\ufe0f? )?\*\*[^*]+\*\*[^a-z(]*(\(.*\))?\s*$/u;

function isGsd(path: string, { lines }: Outline): boolean {
  const has = (field: RegExp): boolean => lines.some(({ text, hidden }) => !hidden && field.test(text));
  const hasFields = has(/^\*\*Goal:?\*\*/) && has(/^\*\*Depends on:?\*\*/);
  return /\.planning[\\/].*ROADMAP\.md$/i.test(path) || (hasFields && has(/^\*\*Plans:?\*\*|^- \[.\] \**Phase \d/));
}

function formatOf(path: string, outline: Outline, phases: ProsePhase[]): MarkdownFormat {
  if (isSpecKit(outline)) return 'spec-kit';
  if (phases.length > 0 && isGsd(path, outline)) return 'gsd';
  if (isSuperpowers(outline)) return 'superpowers';
  return isKiro(path, outline) ? 'kiro' : 'checklist';
}

/** A line such as "**Phase 1: Schema** (May)" is a heading too, in a file whose real ones name no phases. */
function withBoldHeadings(outline: Outline): Outline {
  const isBold = ({ text, hidden }: Outline['lines'][number]): boolean =>
    !hidden && BOLD_LINE.test(text) && phaseTitleOf(text)?.word === 'phase';
  const hasHeadings = outline.entries.some(
    ({ kind, depth, text }) => kind === 'heading' && depth > 1 && phaseTitleOf(text),
  );
  if (hasHeadings || outline.lines.filter(isBold).length < 2) return outline;
  return outlineOf(outline.lines.map((line) => (isBold(line) ? `###### ${line.text}` : line.text)).join('\n'));
}

/** Says why a plain Markdown file was read by its headings or its table. */
function noteChoice(phases: ProsePhase[], dropped: ProsePhase[], hasBoxes: boolean, { notes }: ImportDraft): void {
  const isTable = phases.every(({ heading }) => !heading);
  const what = isTable ? 'the table of phases' : 'headings such as "Phase 1"';
  if (!hasBoxes) notes.add('The file has no checkboxes, so its tasks were taken from', what);
  for (const phase of hasBoxes ? dropped : []) {
    notes.add(`The phases were taken from ${what}, since --by checkbox would leave out`, labelOf(phase));
  }
}

/** Reads a Markdown file by its headings or by its checkboxes. Without `by`, it takes the way that drops no phase. */
export function readMarkdown(file: string, text: string, by: ReadBy | undefined, draft: ImportDraft): Read {
  const [path, { name }] = [resolve(file), parse(file)];
  const outline = outlineOf(text);
  const headed = withBoldHeadings(outline);
  const { phases, passedOver } = prosePhasesOf(headed);
  const format = formatOf(path, outline, phases);
  const isTaskList = format === 'spec-kit' || format === 'kiro';
  const source = isTaskList && name === 'tasks' ? basename(dirname(path)) : name;
  const hasBoxes = outline.entries.some((entry) => entry.mark && entry.text !== '');
  if (by === 'checkbox' && !hasBoxes) {
    throw new Refusal('INVALID_ARGUMENT', `${file} has no checkboxes.`, 'Leave out --by, or use --by heading.');
  }
  const dropped = phasesWithoutCheckboxes(phases, headed);
  // A lone "Phase 2" beside a checklist is a remark on later work.
  const wouldDrop = phases.length > 1 ? dropped.length > 0 : !hasBoxes && phases[0]?.heading !== undefined;
  const way = by ?? ((format === 'checklist' ? wouldDrop : !isTaskList) ? 'heading' : 'checkbox');
  const other = hasBoxes && phases.length > 0 && { otherWay: READ_BY.find((one) => one !== way) };

  for (const row of passedOver)
    draft.notes.add('Rows that match no heading were left out', `${labelOf(row)} on line ${row.line}`);
  if (way === 'checkbox') {
    (format === 'spec-kit' ? readSpecKit : format === 'kiro' ? readKiro : readChecklist)(outline, draft);
    for (const phase of other && format !== 'spec-kit' ? dropped : []) {
      draft.notes.add('These have no checkboxes, so only --by heading imports them', labelOf(phase));
    }
    if (other && !by && !isTaskList)
      draft.notes.add('Each checkbox became a phase; for one a heading, use', '--by heading');
    return { format: isTaskList ? format : 'checklist', source, ...other };
  }

  if (phases.length === 0) readChecklist(outline, draft, true);
  else {
    if (!by && format === 'checklist') noteChoice(phases, dropped, hasBoxes, draft);
    const byNumber = format === 'gsd' || phases.every(({ heading }) => !heading);
    readProse(phases, headed, { byNumber, listsFiles: format === 'superpowers' }, draft);
  }
  return { format: isTaskList ? 'checklist' : format, source, ...other };
}
