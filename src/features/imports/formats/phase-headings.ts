/** Reads a plan of "Phase N" headings or rows, which is also the form of GSD and superpowers. */
import type { Status } from '../../../model/phase.js';
import type { ImportDraft, ImportedTask } from '../draft/draft.js';
import { idFromWords, subtaskId } from '../draft/text.js';
import {
  addUnder,
  listedFiles,
  plainTitle,
  statusOfEntry,
  type TaskEntry,
  taskEntriesOf,
} from '../markdown/entries.js';
import { ancestorsOf, type HeadingFields, headingFieldsOf, type ProsePhase } from '../markdown/find-phases.js';
import type { Outline, OutlineEntry } from '../markdown/outline.js';
import {
  hintsAtDone,
  labelOf,
  phasesNamedIn,
  phaseTitleOf,
  statusInTitle,
  statusInWords,
  withoutState,
} from '../markdown/phase-titles.js';

/** `byNumber`: phase 7.1 has the id `7.1`. `listsFiles`: the list under "Files" is the scope. */
type Style = { byNumber: boolean; listsFiles: boolean };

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
    draft.notes.add(
      'These became pending, whatever their status says',
      `${labelOf(phase)} ("${unread.replace(/^[\s*_]+/, '')}")`,
    );
  }
  return status;
}

/** A summary's line is "Phase 1: Name - what it is for", or ends in "(2/2 plans) - completed". */
function summaryName({ item, name }: ProsePhase): string {
  const bold = /^\*\*(.+?)\*\*/.exec(item?.text ?? '')?.[1];
  return (bold && phaseTitleOf(bold)?.name) || (item ? name.replace(/ (\(\d+\/\d+ plans?|[–—-]+ ).*/, '') : name);
}

function identityOf(phase: ProsePhase, { byNumber }: Style): { id: string; name: string } {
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
  return [item && plainTitle(entry?.title ?? ''), entry?.body, ...rows.map(({ text }) => text)]
    .filter(Boolean)
    .join('\n');
}

/** Reads the "Depends on" lines and cells. Where numbers start again, one means the closest phase above. */
function linkPhases(
  phases: ProsePhase[],
  tasks: ImportedTask[],
  fields: ReturnType<typeof headingFieldsOf>,
  { notes }: ImportDraft,
): void {
  const order = new Map([...new Set(phases.map(({ key }) => key))].map((key, index) => [key, index]));
  const ids = new Map(phases.map(({ key }, index) => [key, tasks[index]?.id] as const).reverse());
  for (const [index, { heading, rows, key }] of phases.entries()) {
    const task = tasks[index] as ImportedTask;
    const { dependsOn: lines = [], unclear = [] } = fields.get(heading) ?? {};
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
function noteAmbiguities(
  phases: ProsePhase[],
  tasks: ImportedTask[],
  { entries, lines }: Outline,
  { notes }: ImportDraft,
): void {
  const seen = new Set<string>();
  for (const phase of phases) {
    const isInner = phase.heading && ancestorsOf(phase.heading).some(({ text }) => phaseTitleOf(text));
    if (seen.has(labelOf(phase)) && !isInner)
      notes.add('Several headings have one number, and each became a phase', labelOf(phase));
    seen.add(labelOf(phase));
  }
  const pending = new Set(phases.filter((_, at) => tasks[at]?.status === 'pending' && !tasks[at].parent).map(labelOf));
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
  const holders = new Set([...headings].flatMap(ancestorsOf));
  const open = new Set(entries.filter(({ mark }) => mark === ' ').flatMap(ancestorsOf));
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
export function readProse(phases: ProsePhase[], outline: Outline, style: Style, draft: ImportDraft): void {
  const read = new Set(phases.map(({ heading, item }) => heading ?? item));
  const used = new Set(phases.flatMap(({ item, rows }) => [item?.line ?? 0, ...rows.map(({ line }) => line)]));
  const entries = new Map<OutlineEntry | undefined, TaskEntry>(
    taskEntriesOf(outline, (entry) => read.has(entry), draft, used).map((one) => [one.entry, one]),
  );
  const fields = headingFieldsOf(phases, outline);
  const ids = new Map<TaskEntry | undefined, string>();
  const tasks = phases.map((phase): ImportedTask => {
    const entry = entries.get(phase.heading ?? phase.item);
    const parent = entry?.parent && ids.get(entry.parent);
    const { id, name } = identityOf(phase, style);
    const description = descriptionOf(phase, entry);
    const own = {
      id: parent && !style.byNumber ? subtaskId(parent, id) : id,
      name,
      heading: phase.heading?.mark ? undefined : phase.heading?.text,
      status: statusOf(phase, fields.get(phase.heading), draft),
      description,
      parent,
      scope: style.listsFiles ? listedFiles(description) : [],
    };
    const task = addUnder(entry?.section, own, outline, draft);
    if (style.byNumber) task.category = undefined;
    ids.set(entry, task.id);
    return task;
  });
  linkPhases(phases, tasks, fields, draft);
  noteAmbiguities(phases, tasks, outline, draft);
  noteUnnumberedHeadings(phases, outline, draft);
}
