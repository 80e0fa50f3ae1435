import { basename, dirname, parse, resolve } from 'node:path';
import { Refusal } from '../../plan/refusal.js';
import { readChecklist } from './checklist.js';
import type { ImportDraft } from './draft.js';
import { isKiro, readKiro } from './kiro.js';
import { type Outline, outlineOf } from './outline.js';
import { readProse } from './prose.js';
import { isSpecKit, readSpecKit } from './spec-kit.js';
import { labelOf, stageTitleOf } from './stage-titles.js';
import { isSuperpowers, type Stage, stagesOf, withoutCheckboxes } from './stages.js';

export const WAYS = ['heading', 'checkbox'] as const;
export type Way = (typeof WAYS)[number];
export type MarkdownFormat = 'spec-kit' | 'kiro' | 'gsd' | 'superpowers' | 'checklist';
/** `otherWay` is there when the file can be read in both ways. */
type Read = { format: MarkdownFormat; source: string; otherWay?: Way };

const BOLD_LINE = /^(?:\p{Extended_Pictographic}\ufe0f? )?\*\*[^*]+\*\*[^a-z(]*(\(.*\))?\s*$/u;

function isGsd(path: string, { lines }: Outline): boolean {
  const has = (field: RegExp): boolean => lines.some(({ text, hidden }) => !hidden && field.test(text));
  const hasFields = has(/^\*\*Goal:?\*\*/) && has(/^\*\*Depends on:?\*\*/);
  return /\.planning[\\/].*ROADMAP\.md$/i.test(path) || (hasFields && has(/^\*\*Plans:?\*\*|^- \[.\] \**Phase \d/));
}

function formatOf(path: string, outline: Outline, stages: Stage[]): MarkdownFormat {
  if (isSpecKit(outline)) return 'spec-kit';
  if (stages.length > 0 && isGsd(path, outline)) return 'gsd';
  if (isSuperpowers(outline)) return 'superpowers';
  return isKiro(path, outline) ? 'kiro' : 'checklist';
}

/** A line such as "**Phase 1: Schema** (May)" is a heading too, in a file whose real ones name no phases. */
function withBoldHeadings(outline: Outline): Outline {
  const isBold = ({ text, hidden }: Outline['lines'][number]): boolean =>
    !hidden && BOLD_LINE.test(text) && stageTitleOf(text)?.word === 'phase';
  const hasHeadings = outline.entries.some(
    ({ kind, depth, text }) => kind === 'heading' && depth > 1 && stageTitleOf(text),
  );
  if (hasHeadings || outline.lines.filter(isBold).length < 2) return outline;
  return outlineOf(outline.lines.map((line) => (isBold(line) ? `###### ${line.text}` : line.text)).join('\n'));
}

/** Says why a plain Markdown file was read by its headings or its table. */
function noteChoice(stages: Stage[], dropped: Stage[], hasBoxes: boolean, { notes }: ImportDraft): void {
  const isTable = stages.every(({ heading }) => !heading);
  const what = isTable ? 'the table of phases' : 'headings such as "Phase 1"';
  if (!hasBoxes) notes.add('The file has no checkboxes, so its tasks were taken from', what);
  for (const stage of hasBoxes ? dropped : []) {
    notes.add(`The phases were taken from ${what}, since --by checkbox would leave out`, labelOf(stage));
  }
}

/** Reads a Markdown file by its headings or by its checkboxes. Left to itself, it takes the way that drops no phase. */
export function readMarkdown(file: string, text: string, by: Way | undefined, draft: ImportDraft): Read {
  const [path, { name }] = [resolve(file), parse(file)];
  const outline = outlineOf(text);
  const headed = withBoldHeadings(outline);
  const { stages, passedOver } = stagesOf(headed);
  const format = formatOf(path, outline, stages);
  const isTaskList = format === 'spec-kit' || format === 'kiro';
  const source = isTaskList && name === 'tasks' ? basename(dirname(path)) : name;
  const hasBoxes = outline.entries.some((entry) => entry.mark && entry.text !== '');
  if (by === 'checkbox' && !hasBoxes) {
    throw new Refusal('INVALID_ARGUMENT', `${file} has no checkboxes.`, 'Leave out --by, or use --by heading.');
  }
  const dropped = withoutCheckboxes(stages, headed);
  // A lone "Phase 2" beside a checklist is a remark on later work.
  const wouldDrop = stages.length > 1 ? dropped.length > 0 : !hasBoxes && stages[0]?.heading !== undefined;
  const way = by ?? ((format === 'checklist' ? wouldDrop : !isTaskList) ? 'heading' : 'checkbox');
  const other = hasBoxes && stages.length > 0 && { otherWay: WAYS.find((one) => one !== way) };

  for (const row of passedOver)
    draft.notes.add('Rows that match no heading were left out', `${labelOf(row)} on line ${row.line}`);
  if (way === 'checkbox') {
    (format === 'spec-kit' ? readSpecKit : format === 'kiro' ? readKiro : readChecklist)(outline, draft);
    for (const stage of other && format !== 'spec-kit' ? dropped : []) {
      draft.notes.add('These have no checkboxes, so only --by heading imports them', labelOf(stage));
    }
    if (other && !by && !isTaskList)
      draft.notes.add('Each checkbox became a phase; for one a heading, use', '--by heading');
    return { format: isTaskList ? format : 'checklist', source, ...other };
  }

  if (stages.length === 0) readChecklist(outline, draft, true);
  else {
    if (!by && format === 'checklist') noteChoice(stages, dropped, hasBoxes, draft);
    const byNumber = format === 'gsd' || stages.every(({ heading }) => !heading);
    readProse(stages, headed, { byNumber, listsFiles: format === 'superpowers' }, draft);
  }
  return { format: isTaskList ? 'checklist' : format, source, ...other };
}
