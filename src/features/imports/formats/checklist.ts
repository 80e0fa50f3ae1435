/** Reads a Markdown checklist, or in a file without checkboxes its lists or headings. */
import type { ImportDraft, ImportedTask } from '../draft/draft.js';
import { idFromWords, subtaskId } from '../draft/text.js';
import {
  addUnder,
  PRIORITY,
  plainTitle,
  statedDependencies,
  statusOfEntry,
  type TaskEntry,
  taskEntriesOf,
} from '../markdown/entries.js';
import { type Outline, type OutlineEntry, sectionOf } from '../markdown/outline.js';

const ID = /(?:[A-Z]{1,8}-?)?\d+(?:\.\d+)*[a-z]?\b/;
const LEADING_ID = new RegExp(`^\\[?(${ID.source})([\\].:)]*) +(?:[–—-] +)?(?=\\S)`);
const TASK_LIST = /^[\W\d]*(\w+ )?(tasks|steps|to-?dos?|roadmap|milestones|phases|(build|implementation) order)\W*$/i;

type Reading = [what: string, isTask: (entry: OutlineEntry) => boolean];

/** What counts as a task: the first of these that the file has. */
function readingOf({ entries, lines }: Outline, byHeading: boolean): Reading | undefined {
  const items = entries.filter(({ kind }) => kind === 'item');
  const text = lines.filter((line) => line.text.trim() && !line.starts);
  // Lists scattered through a design document are its details, not its tasks.
  const oneList = new Set(items.filter(({ numbered }) => numbered).map(sectionOf)).size === 1;
  const mostlyLists = items.length >= text.length;
  const readings: Reading[] = [
    ['checkboxes', ({ mark }) => mark !== undefined],
    ['the list of tasks or steps', (entry) => entry.kind === 'item' && TASK_LIST.test(sectionOf(entry)?.text ?? '')],
    ['numbered items', ({ numbered }) => numbered === true && (oneList || mostlyLists)],
    ['list items', ({ kind }) => kind === 'item' && mostlyLists],
    ['second-level headings', ({ kind, depth }) => kind === 'heading' && depth === 2],
    ['list items', ({ kind }) => kind === 'item'],
  ];
  return readings.find(
    ([what, isTask]) =>
      (!byHeading || what.endsWith('headings')) && entries.some((entry) => entry.text !== '' && isTask(entry)),
  );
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
  const tasks = new Map<TaskEntry | undefined, ImportedTask>();
  const typedIds = new Map<string, number>();
  for (const item of items) {
    const title = plainTitle(item.title);
    const typed = numbered ? typedId(title) : undefined;
    // 1.1 belongs to 1, indented or not.
    const outer = /^(.+)\./.exec(typed?.id ?? '')?.[1];
    const parent = tasks.get(item.parent)?.id ?? (outer && typedIds.has(outer) ? outer : undefined);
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
    const task = addUnder(item.section, fields, outline, draft);
    tasks.set(item, task);
    if (typed) typedIds.set(task.id, typedIds.size);
  }
  if (typedIds.size === 0) return;
  for (const task of tasks.values()) {
    // With ids as plain as `3`, "after 3 failures" must not read as a dependency.
    const text = `${task.name}\n${task.description}`.replace(/\b(after|requires)\b(?![*:\s]+[A-Z]+-?\d)/gi, '');
    task.dependsOn = statedDependencies(text, ID, typedIds);
  }
}
