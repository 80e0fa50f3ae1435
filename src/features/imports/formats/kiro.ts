/** Reads the tasks.md of a Kiro spec. */

import type { ImportDraft } from '../draft/draft.js';
import type { Outline, OutlineEntry } from '../markdown/outline.js';
import { readChecklist } from './checklist.js';

/** Started and queued. */
const MARKS: Record<string, string> = { '-': '/', '~': ' ' };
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
    entry.mark = MARKS[entry.mark] ?? entry.mark;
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
