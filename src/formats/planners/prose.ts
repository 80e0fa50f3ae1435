import type { Status } from '../../plan/phase.js';
import type { ImportDraft, Task } from './draft.js';
import { PRIORITY, plainTitle, statusOfEntry, type TaskEntry, taskEntriesOf } from './markdown-tasks.js';
import { listedFiles } from './named-paths.js';
import type { Outline, OutlineEntry } from './outline.js';
import { type Fields, fieldsOf } from './stage-fields.js';
import {
  hintsAtDone,
  labelOf,
  stagesNamedIn,
  stageTitleOf,
  statusInTitle,
  statusInWords,
  withoutState,
} from './stage-titles.js';
import { above, type Stage } from './stages.js';
import { idFromWords, subtaskId } from './wording.js';

/** `byNumber`: phase 7.1 has the id `7.1`. `listsFiles`: the list under "Files" is the scope. */
type Style = { byNumber: boolean; listsFiles: boolean };

const NOT_STARTED = /^\W*(not started|planned|pending|to ?do|tbd|next)/i;

/** What the entry's box, its strike-through or its words say. An empty box says nothing, since few go back to tick it. */
function markOf(entry: OutlineEntry | undefined, draft: ImportDraft): Status | undefined {
  if (!entry || entry.mark === ' ') return undefined;
  return entry.mark || entry.text.startsWith('~~') ? statusOfEntry(entry, draft) : statusInTitle(entry.text);
}

function statusOf(stage: Stage, fields: Fields | undefined, draft: ImportDraft): Status {
  const { heading, item, rows } = stage;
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
  if (said === 'completed' && isOpen) draft.notes.add('Marked as done, though boxes are open', labelOf(stage));
  const status = said ?? (!isOpen && boxes.includes('completed') ? 'completed' : 'pending');
  if (heading && hintsAtDone(heading.text)) typed.push(heading.text);
  const unread = typed.find((text) => /\p{L}/u.test(text) && !NOT_STARTED.test(text));
  if (status === 'pending' && unread) {
    draft.notes.add(
      'These became pending, whatever their status says',
      `${labelOf(stage)} ("${unread.replace(/^[\s*_]+/, '')}")`,
    );
  }
  return status;
}

/** A summary's line is "Phase 1: Name - what it is for", or ends in "(2/2 plans) - completed". */
function summaryName({ item, name }: Stage): string {
  const bold = /^\*\*(.+?)\*\*/.exec(item?.text ?? '')?.[1];
  return (bold && stageTitleOf(bold)?.name) || (item ? name.replace(/ (\(\d+\/\d+ plans?|[–—-]+ ).*/, '') : name);
}

function identityOf(stage: Stage, { byNumber }: Style): { id: string; name: string } {
  const { heading, word, number } = stage;
  const own = withoutState(heading ? (stageTitleOf(withoutState(heading.text))?.name ?? '') : summaryName(stage));
  const label = `${word.replace(/^./, (first) => first.toUpperCase())} ${number}`;
  if (byNumber) return { id: /\s/.test(number) ? idFromWords(number) : number, name: own || label };
  const name = heading ? withoutState(heading.text) : `${label}: ${own}`;
  // Ids that were made from a heading with a tick have always kept the words after it.
  return { id: idFromWords(heading && /✅|✔/.test(heading.text) ? plainTitle(heading.text) : name), name };
}

function textOf({ heading, item, rows }: Stage, entry: TaskEntry | undefined): string {
  if (heading) return entry?.body ?? '';
  return [item && plainTitle(entry?.title ?? ''), entry?.body, ...rows.map(({ text }) => text)]
    .filter(Boolean)
    .join('\n');
}

/** Reads the "Depends on" lines and cells. Where numbers start again, one means the closest phase above. */
function linkStages(stages: Stage[], tasks: Task[], fields: ReturnType<typeof fieldsOf>, { notes }: ImportDraft): void {
  const order = new Map([...new Set(stages.map(({ key }) => key))].map((key, index) => [key, index]));
  const ids = new Map(stages.map(({ key }, index) => [key, tasks[index]?.id] as const).reverse());
  for (const [index, { heading, rows, key }] of stages.entries()) {
    const task = tasks[index] as Task;
    const { dependsOn: lines = [], unclear = [] } = fields.get(heading) ?? {};
    for (const text of unclear)
      notes.add('Dependencies that are not clear stay in the text alone', `${task.id} ("${text}")`);
    const stated = [...lines, ...rows.map(({ dependsOn }) => dependsOn)];
    task.dependsOn = stated.flatMap((typed) => {
      const [keys, text] = [stagesNamedIn(typed, order), typed.replace(/^[\s*_]+/, '')];
      if (keys.length === 0 && /^(?!no|n\/a)\p{L}/iu.test(text)) {
        notes.add('Dependencies that name no phase stay in the text alone', `${task.id} ("${text}")`);
      }
      return keys.map((other) => ids.get(other) ?? other);
    });
    ids.set(key, task.id);
  }
}

/** Where a reading may have gone wrong, it says so. */
function noteDoubts(stages: Stage[], tasks: Task[], { entries, lines }: Outline, { notes }: ImportDraft): void {
  const seen = new Set<string>();
  for (const stage of stages) {
    const isInner = stage.heading && above(stage.heading).some(({ text }) => stageTitleOf(text));
    if (seen.has(labelOf(stage)) && !isInner)
      notes.add('Several headings have one number, and each became a phase', labelOf(stage));
    seen.add(labelOf(stage));
  }
  const pending = new Set(stages.filter((_, at) => tasks[at]?.status === 'pending' && !tasks[at].parent).map(labelOf));
  for (const { mark, text, line } of entries) {
    const title = stageTitleOf(text);
    if (title && pending.has(labelOf(title)) && (/x/i.test(mark ?? '') || statusInTitle(text) === 'completed')) {
      notes.add('Left pending, though a ticked line has their number', `${labelOf(title)} on line ${line}`);
    }
  }
  for (const [index, { text, hidden }] of lines.entries()) {
    const title = hidden && /^##+ /.test(text) ? stageTitleOf(text) : undefined;
    if (title && title.word === stages[0]?.word && !seen.has(labelOf(title))) {
      notes.add('Headings inside a code fence or a comment are no phases', `line ${index + 1}`);
    }
  }
}

/** A heading such as "Final phase" or "Polish" may be work too, when it stands among the phases or has open boxes. */
function noteNeighbours(stages: Stage[], { entries }: Outline, { notes }: ImportDraft): void {
  const headings = new Set(stages.flatMap(({ heading }) => heading ?? []));
  const [first] = headings;
  if (!first) return;
  const last = [...headings].at(-1) ?? first;
  const holders = new Set([...headings].flatMap(above));
  const open = new Set(entries.filter(({ mark }) => mark === ' ').flatMap(above));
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
export function readProse(stages: Stage[], outline: Outline, style: Style, draft: ImportDraft): void {
  const read = new Set(stages.map(({ heading, item }) => heading ?? item));
  const used = new Set(stages.flatMap(({ item, rows }) => [item?.line ?? 0, ...rows.map(({ line }) => line)]));
  const entries = new Map<OutlineEntry | undefined, TaskEntry>(
    taskEntriesOf(outline, (entry) => read.has(entry), draft, used).map((one) => [one.entry, one]),
  );
  const fields = fieldsOf(stages, outline);
  const ids = new Map<TaskEntry | undefined, string>();
  const tasks = stages.map((stage): Task => {
    const entry = entries.get(stage.heading ?? stage.item);
    const parent = entry?.parent && ids.get(entry.parent);
    const { section } = entry ?? {};
    const group = section && plainTitle(section.text);
    const own = identityOf(stage, style);
    let id = parent && !style.byNumber ? subtaskId(parent, own.id) : own.id;
    if (draft.tasks.has(id) && group && !parent) id = `${idFromWords(group)}.${id}`;
    const isTitle = section?.depth === 1 && section === outline.entries[0];
    const description = textOf(stage, entry);
    const task = draft.add({
      id,
      name: own.name,
      heading: stage.heading?.mark ? undefined : stage.heading?.text,
      status: statusOf(stage, fields.get(stage.heading), draft),
      description,
      priority: PRIORITY.exec(own.name)?.[1],
      category: parent || isTitle || style.byNumber ? undefined : group,
      parent,
      scope: style.listsFiles ? listedFiles(description) : [],
    });
    ids.set(entry, task.id);
    return task;
  });
  linkStages(stages, tasks, fields, draft);
  noteDoubts(stages, tasks, outline, draft);
  noteNeighbours(stages, outline, draft);
}
