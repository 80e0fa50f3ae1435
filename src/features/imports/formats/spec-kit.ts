/** Reads the tasks.md of a Spec Kit feature. */
import type { ImportDraft, ImportedTask } from '../draft/draft.js';
import {
  pathsIn,
  plainTitle,
  statedDependencies,
  statusOfEntry,
  type TaskEntry,
  taskEntriesOf,
} from '../markdown/entries.js';
import type { Outline, OutlineEntry } from '../markdown/outline.js';

const ID = /T(?:\d{3,}[A-Za-z]?(?:[.-]\d{1,2}(?!\d))?|XXX)/;
const TASK = new RegExp(`^((?:\\[\\w+\\] *)*)[*~\`[]*(${ID.source})(?!\\w)[*~\`\\]:.]*\\s*(.*)`, 's');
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

function taskOf({ entry, title, body, section }: TaskEntry, draft: ImportDraft): ImportedTask {
  const [, early = '', id = '', rest = ''] = TASK.exec(title) ?? [];
  const text = plainTitle(rest).replace(/^[–—-] +|(~~|\*\*)$/g, '');
  const tags = early + (TAGS.exec(text)?.[0] ?? '');
  const name = (early + text).replace(/\[P\] */, '').trim();
  const files = body.split('\n').filter((line) => /^[-* ]*(files?|paths?|location)\W*:/i.test(line));
  let phase = section;
  while (phase && !/^\W*phase\b/i.test(phase.text)) phase = phase.up;
  return {
    id,
    name,
    status: statusOfEntry(entry, draft),
    description: body,
    category: plainTitle((phase ?? (section?.depth === 1 ? undefined : section))?.text ?? ''),
    parallel: tags.includes('[P]') || text.endsWith('[P]'),
    scope: pathsIn([name, ...files].join('\n')),
  };
}

/** Tasks run in line order, except that a run of `[P]` tasks under one heading runs together. */
export function readSpecKit(outline: Outline, draft: ImportDraft): void {
  type Step = { ids: string[]; after: string[]; parallel?: boolean; section?: OutlineEntry };
  const steps = new Map<TaskEntry | undefined, Step>();
  const tasks = new Map<TaskEntry | undefined, ImportedTask>();
  for (const item of taskEntriesOf(outline, taskTest(outline), draft)) {
    const task = draft.add({ ...taskOf(item, draft), parent: tasks.get(item.parent)?.id });
    tasks.set(item, task);
    let step = steps.get(item.parent);
    if (!step?.parallel || !task.parallel || step.section !== item.section) {
      step = { ids: [], after: step?.ids ?? [], parallel: task.parallel, section: item.section };
      steps.set(item.parent, step);
    }
    step.ids.push(task.id);
    task.follows = step.after;
  }
  const order = new Map([...draft.tasks.keys()].map((id, index) => [id, index]));
  for (const task of draft.tasks.values()) {
    task.dependsOn = statedDependencies(`${task.name}\n${task.description}`, ID, order);
  }
}
