/** Tells the Markdown formats apart, and reads those of "Phase N" headings or rows, such as GSD and superpowers. */

import { basename, dirname, parse, resolve } from 'node:path';
import type { Status } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import {
  type ImportDraft,
  type ImportedTask,
  type ImportSource,
  idFromWords,
  READ_BY,
  type ReadBy,
  subtaskId,
} from '../draft/draft.js';
import {
  type HeadingFields,
  headingFieldsOf,
  isSuperpowers,
  type ProsePhase,
  phasesWithoutCheckboxes,
  prosePhasesOf,
} from '../markdown/find-phases.js';
import {
  addUnder,
  listedFiles,
  type Outline,
  type OutlineEntry,
  outlineOf,
  plainTitle,
  statusOfEntry,
  type TaskEntry,
  taskEntriesOf,
} from '../markdown/outline.js';
import {
  hintsAtDone,
  labelOf,
  phasesNamedIn,
  phaseTitleOf,
  statusInTitle,
  statusInWords,
  withoutState,
} from '../markdown/phase-titles.js';
import { isKiro, isSpecKit, readChecklist, readKiro, readSpecKit } from './checklist.js';

/** A phase with what stands under its heading, and the task that was made of it. */
type ReadPhase = ProsePhase & { fields?: HeadingFields; task: ImportedTask };

const NOT_STARTED = /^\W*(not started|planned|pending|to ?do|tbd|next)/i;

/** What the entry's box, its strike-through or its words say. An empty box says nothing, since few go back to tick it. */
function markOf(entry: OutlineEntry | undefined, draft: ImportDraft): Status | undefined {
  if (!entry || entry.mark === ' ') return undefined;
  return entry.mark || entry.text.startsWith('~~') ? statusOfEntry(entry, draft) : statusInTitle(entry.text);
}

function statusOf(phase: ProsePhase, fields: HeadingFields | undefined, draft: ImportDraft): Status {
  const { heading, item, rows } = phase;
  const typed = [...(fields?.status.slice(0, 1) ?? []), ...rows.flatMap(({ status }) => status ?? [])];
  const inRows = rows.flatMap(
    ({ title, status }) => statusInTitle(title) ?? (status === undefined ? [] : (statusInWords(status) ?? 'pending')),
  );
  const said =
    markOf(heading, draft) ??
    markOf(item, draft) ??
    statusInWords(fields?.status[0] ?? '') ??
    inRows.find((status) => status !== 'pending' && inRows.every((other) => other === status));
  const boxes = fields?.boxes.map((box) => statusOfEntry(box, draft)) ?? [];
  const isOpen = boxes.some((status) => status !== 'completed' && status !== 'skipped');
  if (said === 'completed' && isOpen) draft.notes.add('Marked as done, though boxes are open', labelOf(phase));
  const status = said ?? (!isOpen && boxes.includes('completed') ? 'completed' : 'pending');
  if (heading && hintsAtDone(heading.text)) typed.push(heading.text);
  const unread = typed.find((text) => /\p{L}/u.test(text) && !NOT_STARTED.test(text));
  if (status === 'pending' && unread) {
    const words = unread.replace(/^[\s*_]+/, '');
    draft.notes.add('These became pending, whatever their status says', `${labelOf(phase)} ("${words}")`);
  }
  return status;
}

/** A summary's line is "Phase 1: Name - what it is for", or ends in "(2/2 plans) - completed". */
function summaryName({ item, name }: ProsePhase): string {
  const bold = /^\*\*(.+?)\*\*/.exec(item?.text ?? '')?.[1];
  return (bold && phaseTitleOf(bold)?.name) || (item ? name.replace(/ (\(\d+\/\d+ plans?|[–—-]+ ).*/, '') : name);
}

/** `byNumber`: phase 7.1 has the id `7.1`. */
function identityOf(phase: ProsePhase, byNumber: boolean): { id: string; name: string } {
  const { heading, word, number } = phase;
  const own = withoutState(heading ? (phaseTitleOf(withoutState(heading.text))?.name ?? '') : summaryName(phase));
  const label = `${word.replace(/^./, (first) => first.toUpperCase())} ${number}`;
  if (byNumber) return { id: /\s/.test(number) ? idFromWords(number) : number, name: own || label };
  const name = heading ? withoutState(heading.text) : `${label}: ${own}`;
  // A heading with a tick keeps the words after it in its id, which plans that were imported before depend on.
  return { id: idFromWords(heading && /✅|✔/.test(heading.text) ? plainTitle(heading.text) : name), name };
}

function descriptionOf({ heading, item, rows }: ProsePhase, entry: TaskEntry | undefined): string {
  if (heading) return entry?.body ?? '';
  const parts = [item && plainTitle(entry?.title ?? ''), entry?.body, ...rows.map(({ text }) => text)];
  return parts.filter(Boolean).join('\n');
}

/** Reads the "Depends on" lines and cells. Where numbers start again, one means the closest phase above. */
function linkPhases(phases: ReadPhase[], { notes }: ImportDraft): void {
  const order = new Map([...new Set(phases.map(({ key }) => key))].map((key, index) => [key, index]));
  const ids = new Map(phases.toReversed().map(({ key, task }) => [key, task.id]));
  for (const { fields, rows, key, task } of phases) {
    const { dependsOn: lines = [], unclear = [] } = fields ?? {};
    for (const text of unclear)
      notes.add('Dependencies that are not clear stay in the text alone', `${task.id} ("${text}")`);
    const stated = [...lines, ...rows.map(({ dependsOn }) => dependsOn)];
    task.dependsOn = stated.flatMap((typed) => {
      const [keys, text] = [phasesNamedIn(typed, order), typed.replace(/^[\s*_]+/, '')];
      if (keys.length === 0 && /^(?!no|n\/a)\p{L}/iu.test(text)) {
        notes.add('Dependencies that name no phase stay in the text alone', `${task.id} ("${text}")`);
      }
      return keys.map((other) => ids.get(other) ?? other);
    });
    ids.set(key, task.id);
  }
}

/** Notes where the reading may have gone wrong. */
function noteAmbiguities(phases: ReadPhase[], { entries, lines }: Outline, { notes }: ImportDraft): void {
  const seen = new Set<string>();
  for (const phase of phases) {
    const isInner = phase.heading?.above.some(({ text }) => phaseTitleOf(text));
    if (seen.has(labelOf(phase)) && !isInner)
      notes.add('Several headings have one number, and each became a phase', labelOf(phase));
    seen.add(labelOf(phase));
  }
  const pending = new Set(phases.filter(({ task }) => task.status === 'pending' && !task.parent).map(labelOf));
  for (const { mark, text, line } of entries) {
    const title = phaseTitleOf(text);
    if (title && pending.has(labelOf(title)) && (/x/i.test(mark ?? '') || statusInTitle(text) === 'completed')) {
      notes.add('Left pending, though a ticked line has their number', `${labelOf(title)} on line ${line}`);
    }
  }
  for (const [index, { text, hidden }] of lines.entries()) {
    const title = hidden && /^##+ /.test(text) ? phaseTitleOf(text) : undefined;
    if (title && title.word === phases[0]?.word && !seen.has(labelOf(title))) {
      notes.add('Headings inside a code fence or a comment are no phases', `line ${index + 1}`);
    }
  }
}

/** A heading such as "Final phase" or "Polish" may be work too, when it stands among the phases or has open boxes. */
function noteUnnumberedHeadings(phases: ProsePhase[], { entries }: Outline, { notes }: ImportDraft): void {
  const headings = new Set(phases.flatMap(({ heading }) => heading ?? []));
  const [first] = headings;
  if (!first) return;
  const last = [...headings].at(-1) ?? first;
  const holders = new Set([...headings].flatMap(({ above }) => above));
  const open = new Set(entries.filter(({ mark }) => mark === ' ').flatMap(({ above }) => above));
  for (const entry of entries) {
    const { kind, depth, line, text } = entry;
    if (kind !== 'heading' || depth !== first.depth || entry.up !== first.up) continue;
    const isAmong = line > first.line && (line < last.line || open.has(entry));
    if (!headings.has(entry) && !holders.has(entry) && (isAmong || /^\W*(\w+ )?phase\W*([:–—-]|$)/i.test(text))) {
      notes.add('These headings have no phase number, and became no phase', `"${text}" on line ${line}`);
    }
  }
}

/** One task for each phase of a prose plan, with all that stands under its heading. */
function readProse(phases: ProsePhase[], outline: Outline, format: ImportSource['format'], draft: ImportDraft): void {
  const byNumber = format === 'gsd' || phases.every(({ heading }) => !heading);
  const read = new Set(phases.map(({ heading, item }) => heading ?? item));
  const used = new Set(phases.flatMap(({ item, rows }) => [item?.line ?? 0, ...rows.map(({ line }) => line)]));
  const items = taskEntriesOf(outline, (entry) => read.has(entry), draft, used);
  const entries = new Map<OutlineEntry | undefined, TaskEntry>(items.map((one) => [one.entry, one]));
  const fields = headingFieldsOf(phases, outline);
  const tasks = phases.map((phase): ReadPhase => {
    const entry = entries.get(phase.heading ?? phase.item);
    const parent = entry?.parent?.id;
    const { id, name } = identityOf(phase, byNumber);
    const description = descriptionOf(phase, entry);
    const own = {
      id: parent && !byNumber ? subtaskId(parent, id) : id,
      name,
      heading: phase.heading?.mark ? undefined : phase.heading?.text,
      status: statusOf(phase, fields.get(phase.heading), draft),
      description,
      parent,
      scope: format === 'superpowers' ? listedFiles(description) : [],
    };
    const task = addUnder(entry?.entry.section, own, draft);
    if (byNumber) task.category = undefined;
    if (entry) entry.id = task.id;
    return { ...phase, fields: fields.get(phase.heading), task };
  });
  linkPhases(tasks, draft);
  noteAmbiguities(tasks, outline, draft);
  noteUnnumberedHeadings(phases, outline, draft);
}

const BOLD_LINE = /^(?:\p{Extended_Pictographic}\ufe0f? )?\*\*[^*]+\*\*[^a-z(]*(\(.*\))?\s*$/u;

function isGsd(path: string, { lines }: Outline): boolean {
  const has = (field: RegExp): boolean => lines.some(({ text, hidden }) => !hidden && field.test(text));
  const hasFields = has(/^\*\*Goal:?\*\*/) && has(/^\*\*Depends on:?\*\*/);
  return /\.planning[\\/].*ROADMAP\.md$/i.test(path) || (hasFields && has(/^\*\*Plans:?\*\*|^- \[.\] \**Phase \d/));
}

function formatOf(path: string, outline: Outline, phases: ProsePhase[]): ImportSource['format'] {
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

/** Reads a Markdown file by its headings or by its checkboxes. Without `by`, it takes the way that drops no phase. */
export function readMarkdown(file: string, text: string, by: ReadBy | undefined, draft: ImportDraft): ImportSource {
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
    const what = phases.some(({ heading }) => heading) ? 'headings such as "Phase 1"' : 'the table of phases';
    const isChosen = !by && format === 'checklist';
    if (isChosen && !hasBoxes) draft.notes.add('The file has no checkboxes, so its tasks were taken from', what);
    for (const phase of isChosen && hasBoxes ? dropped : [])
      draft.notes.add(`The phases were taken from ${what}, since --by checkbox would leave out`, labelOf(phase));
    readProse(phases, headed, format, draft);
  }
  return { format: isTaskList ? 'checklist' : format, source, ...other };
}
