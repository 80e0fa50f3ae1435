/** Reads Markdown checklists: a plain one (or, without checkboxes, lists or headings), Kiro's and Spec Kit's. */
import { type ImportDraft, type ImportedTask, idFromWords, subtaskId } from '../draft/draft.js';
import {
  addUnder,
  type Outline,
  type OutlineEntry,
  PRIORITY,
  pathsIn,
  plainTitle,
  statedDependencies,
  statusOfEntry,
  type TaskEntry,
  taskEntriesOf,
} from '../markdown/outline.js';

const ID = /(?:[A-Z]{1,8}-?)?\d+(?:\.\d+)*[a-z]?\b/;
const LEADING_ID = new RegExp(`^\\[?(${ID.source})([\\].:)]*) +(?:[–—-] +)?(?=\\S)`);
const TASK_LIST = /^[\W\d]*(\w+ )?(tasks|steps|to-?dos?|roadmap|milestones|phases|(build|implementation) order)\W*$/i;

type Reading = [what: string, isTask: (entry: OutlineEntry) => boolean];

/** What counts as a task: the first of these that the file has. */
function readingOf({ entries, lines }: Outline, byHeading: boolean): Reading | undefined {
  const items = entries.filter(({ kind }) => kind === 'item');
  const text = lines.filter((line) => line.text.trim() && !line.starts);
  // Lists scattered through a design document are its details, not its tasks.
  const oneList = new Set(items.filter(({ numbered }) => numbered).map(({ section }) => section)).size === 1;
  const mostlyLists = items.length >= text.length;
  const headings: Reading = ['second-level headings', ({ kind, depth }) => kind === 'heading' && depth === 2];
  const readings: Reading[] = [
    ['checkboxes', ({ mark }) => mark !== undefined],
    ['the list of tasks or steps', ({ kind, section }) => kind === 'item' && TASK_LIST.test(section?.text ?? '')],
    ['numbered items', ({ numbered }) => numbered === true && (oneList || mostlyLists)],
    ['list items', ({ kind }) => kind === 'item' && mostlyLists],
    headings,
    ['list items', ({ kind }) => kind === 'item'],
  ];
  return (byHeading ? [headings] : readings).find(([, isTask]) => entries.some((each) => each.text && isTask(each)));
}

/** `1.2`, `3.` or `API-7:` in front of the text. A bare `3` or `UTF-8` is just the first word. */
function typedId(title: string): { id: string; name: string } | undefined {
  const [whole, id, ending] = LEADING_ID.exec(title) ?? [];
  const name = title.slice(whole?.length);
  if (!id || !(ending || /\.|^(?!UTF|SHA|ISO|RFC|AES|GPT)[A-Z]+-\d/.test(id))) return undefined;
  return { id, name };
}

/** Where the headings each start with an emoji, a tick in front of "Tests" is decoration, and does not mean done. */
function ignoreDecorativeTicks(items: TaskEntry[], { notes }: ImportDraft): void {
  const headings = items.map(({ entry }) => entry).filter(({ kind, mark }) => kind === 'heading' && !mark);
  const pictures = new Set(headings.flatMap(({ text }) => /^\p{Extended_Pictographic}/u.exec(text) ?? []));
  for (const heading of pictures.size > 4 ? headings.filter(({ text }) => text.startsWith('✅')) : []) {
    heading.mark = ' ';
    notes.add('A tick among other pictures was not read as done', `line ${heading.line}`);
  }
}

/** An id comes from the item's own words and those of its parents, never from its position. */
export function readChecklist(outline: Outline, draft: ImportDraft, byHeading = false): void {
  const [what, isTask] = readingOf(outline, byHeading) ?? [];
  if (!what || !isTask) return;
  if (what !== 'checkboxes' && !byHeading)
    draft.notes.add('The file has no checkboxes, so its tasks were taken from', what);
  const items = taskEntriesOf(outline, (entry) => entry.text !== '' && isTask(entry), draft);
  ignoreDecorativeTicks(items, draft);
  // One line that starts with "1.5 GB" does not make a numbering.
  const numbered = items.filter(({ title }) => typedId(plainTitle(title))).length >= Math.min(2, items.length);
  const typedIds = new Map<string, number>();
  for (const item of items) {
    const title = plainTitle(item.title);
    const typed = numbered ? typedId(title) : undefined;
    // 1.1 belongs to 1, indented or not.
    const outer = /^(.+)\./.exec(typed?.id ?? '')?.[1];
    const parent = item.parent?.id ?? (outer && typedIds.has(outer) ? outer : undefined);
    const slug = idFromWords(title.replace(PRIORITY, ''));
    const fields = {
      id: typed?.id ?? (parent ? subtaskId(parent, slug) : slug),
      name: typed?.name ?? title,
      status: statusOfEntry(item.entry, draft),
      heading: item.entry.kind === 'heading' ? item.entry.text : undefined,
      optional: item.entry.optional,
      description: item.body,
      parent,
    };
    item.id = addUnder(item.entry.section, fields, draft).id;
    if (typed) typedIds.set(item.id, typedIds.size);
  }
  if (typedIds.size === 0) return;
  for (const task of draft.tasks.values()) {
    // With ids as plain as `3`, "after 3 failures" must not read as a dependency.
    const text = `${task.name}\n${task.description}`.replace(/\b(after|requires)\b(?![*:\s]+[A-Z]+-?\d)/gi, '');
    task.dependsOn = statedDependencies(text, ID, typedIds);
  }
}

/** Started and queued. */
const KIRO_MARKS: Record<string, string> = { '-': '/', '~': ' ' };
/** The star follows the box, or in some files the number. */
const OPTIONAL = /^\\?\* +(?=\d)|(?<=^\d[\d.]*)\*(?= )/;

export function isKiro(path: string, { entries }: Outline): boolean {
  const tasks = entries.filter(({ mark, text }) => mark && /^(\\?\* +)?\d/.test(text));
  const cites = ({ text }: OutlineEntry): boolean => /^[_*]Requirements:/.test(text);
  const isSign =
    /\.kiro[\\/]specs[\\/]/.test(path) || entries.some(cites) || tasks.some(({ text }) => OPTIONAL.test(text));
  return tasks.length > 0 && isSign;
}

/** The "Task Dependency Graph" is JSON in a fence: waves of tasks, each of which follows the one before. */
function linkWaves({ lines }: Outline, { tasks, notes }: ImportDraft): void {
  const code = lines.flatMap(({ text, hidden }) => (hidden ? text : [])).join('\n');
  const [, graph = ''] = /"waves"\s*:([^`]*)/.exec(code) ?? [];
  let before: string[] = [];
  for (const [, list = ''] of graph.matchAll(/"tasks"\s*:\s*\[([^\]]*)\]/g)) {
    const wave = (list.match(/[\w.]+/g) ?? []).flatMap((id) => {
      if (!tasks.has(id)) notes.add('The dependency graph names unknown tasks', id);
      return tasks.get(id) ?? [];
    });
    for (const task of wave) task.follows = before;
    const required = wave.filter(({ optional }) => !optional);
    if (required.length > 0) before = required.map(({ id }) => id);
  }
}

/** A numbered checklist, with marks of its own. */
export function readKiro(outline: Outline, draft: ImportDraft): void {
  for (const entry of outline.entries) {
    if (!entry.mark) continue;
    entry.mark = KIRO_MARKS[entry.mark] ?? entry.mark;
    entry.optional = OPTIONAL.test(entry.text);
    entry.text = entry.text.replace(OPTIONAL, '');
  }
  readChecklist(outline, draft);
  for (const task of draft.tasks.values()) {
    const [, stated = ''] = /_Depends:([^_\n]*)/.exec(task.description ?? '') ?? [];
    task.dependsOn?.push(...(stated.match(/\d+(\.\d+)*/g) ?? []));
    if (!task.optional || task.status !== 'pending') continue;
    task.priority = 'low';
    draft.notes.add('Optional tasks have a low priority, and nothing waits for them', task.id);
  }
  linkWaves(outline, draft);
}

const SPEC_KIT_ID = /T(?:\d{3,}[A-Za-z]?(?:[.-]\d{1,2}(?!\d))?|XXX)/;
const TASK = new RegExp(`^((?:\\[\\w+\\] *)*)[*~\`[]*(${SPEC_KIT_ID.source})(?!\\w)[*~\`\\]:.]*\\s*(.*)`, 's');
const TAGS = /^(?:\[[\w ,+-]{1,24}\](?!\() *)*/;

/** Early files make each task a heading, with no checkbox. */
function taskTest({ entries }: Outline): (entry: OutlineEntry) => boolean {
  const isCheckbox = (entry: OutlineEntry): boolean => entry.mark !== undefined && TASK.test(entry.text);
  return entries.some(isCheckbox) ? isCheckbox : (entry) => entry.kind === 'heading' && TASK.test(entry.text);
}

/** A checklist that mentions one such id in passing is still a checklist. */
export function isSpecKit(outline: Outline): boolean {
  const tasks = outline.entries.filter(taskTest(outline));
  const boxes = outline.entries.filter(({ mark, up }) => mark && up?.mark === undefined);
  return tasks.length > 2 || (tasks.length > 0 && tasks.length * 2 > boxes.length);
}

function taskOf({ entry, title, body, parent }: TaskEntry, draft: ImportDraft): ImportedTask {
  const [, early = '', id = '', rest = ''] = TASK.exec(title) ?? [];
  const text = plainTitle(rest).replace(/^[–—-] +|(~~|\*\*)$/g, '');
  const tags = early + (TAGS.exec(text)?.[0] ?? '');
  const name = (early + text).replace(/\[P\] */, '').trim();
  const files = body.split('\n').filter((line) => /^[-* ]*(files?|paths?|location)\W*:/i.test(line));
  const phase = entry.above.find(({ kind, text }) => kind === 'heading' && /^\W*phase\b/i.test(text));
  return {
    id,
    name,
    status: statusOfEntry(entry, draft),
    description: body,
    parent: parent?.id,
    category: plainTitle((phase ?? (entry.section?.depth === 1 ? undefined : entry.section))?.text ?? ''),
    parallel: tags.includes('[P]') || text.endsWith('[P]'),
    scope: pathsIn([name, ...files].join('\n')),
  };
}

/** Tasks run in line order, except that a run of `[P]` tasks under one heading runs together. */
export function readSpecKit(outline: Outline, draft: ImportDraft): void {
  type Step = { ids: string[]; after: string[]; parallel?: boolean; section?: OutlineEntry };
  const steps = new Map<TaskEntry | undefined, Step>();
  for (const item of taskEntriesOf(outline, taskTest(outline), draft)) {
    const task = draft.add(taskOf(item, draft));
    item.id = task.id;
    let step = steps.get(item.parent);
    if (!step?.parallel || !task.parallel || step.section !== item.entry.section) {
      step = { ids: [], after: step?.ids ?? [], parallel: task.parallel, section: item.entry.section };
      steps.set(item.parent, step);
    }
    step.ids.push(task.id);
    task.follows = step.after;
  }
  const order = new Map([...draft.tasks.keys()].map((id, index) => [id, index]));
  for (const task of draft.tasks.values()) {
    task.dependsOn = statedDependencies(`${task.name}\n${task.description}`, SPEC_KIT_ID, order);
  }
}
