/** Reads the issues.jsonl of beads. */

import { malformed, readJson } from '../../../files/json-text.js';
import { isJsonObject, type Json, type JsonObject, objectsIn } from '../../../model/json.js';
import { paragraphs } from '../../../model/names.js';
import type { ImportDraft } from '../draft/draft.js';
import { labelledTexts, listOf, textOf } from '../draft/text.js';

const TEXT_FIELDS = {
  description: '',
  design: 'Design:\n',
  acceptance_criteria: 'Acceptance criteria:\n',
  notes: 'Notes:\n',
  close_reason: 'Closed: ',
};
const OTHER_FIELDS = ['status', 'priority', 'issue_type', 'dependencies', 'labels', 'assignee', 'comments'];
const READ = ['_type', 'id', 'title', ...OTHER_FIELDS, ...Object.keys(TEXT_FIELDS)];
const STATUSES: Record<string, string> = { hooked: 'in_progress', pinned: 'deferred' };
/** From P0 to P4. */
const PRIORITIES = ['high', 'high', 'medium', 'low', 'low'];

/** One JSON object a line, the first of which is an issue. */
export function isBeads(file: string, text: string): boolean {
  return /\.(jsonl|ndjson)$/i.test(file) || /^\s*\{(?=.*"issue_type")(?!.*"(tasks|items)"\s*:).*\}\s*(\n|$)/.test(text);
}

function recordAt(file: string, line: string, index: number): JsonObject {
  let record: Json;
  try {
    record = readJson(file, Buffer.from(line));
  } catch {
    // Once more, for a message with the file's own line number.
    record = readJson(file, Buffer.from('\n'.repeat(index) + line));
  }
  if (isJsonObject(record) && ('_type' in record || '_schema' in record || ('id' in record && 'title' in record)))
    return record;
  throw malformed(file, index + 1, 1, 'this is not an issue of beads, which has an "id" and a "title"');
}

/** A merge can leave an issue in the file twice, and the later change counts. */
function issuesIn(file: string, text: string, { notes }: ImportDraft): JsonObject[] {
  const issues = new Map<string, JsonObject>();
  const changed = (issue?: JsonObject): number => Date.parse(textOf(issue?.updated_at));
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const record = recordAt(file, line, index);
    const id = textOf(record.id);
    if ((record._type ?? 'issue') !== 'issue' || id === '')
      notes.add('Lines that are no issues were left out', `line ${index + 1}`);
    else {
      if (issues.has(id)) notes.add('Of issues that are in the file twice, the newer was read', id);
      if (!(changed(issues.get(id)) > changed(record))) issues.set(id, record);
    }
  }
  return [...issues.values()];
}

export function readBeads(file: string, text: string, draft: ImportDraft): void {
  for (const issue of issuesIn(file, text, draft)) {
    const [id, status, priority] = [textOf(issue.id), textOf(issue.status), textOf(issue.priority)];
    if (status === 'tombstone' || issue.is_template === true || issue.ephemeral === true) {
      draft.notes.add('Deleted issues, templates and ephemeral issues were left out', id);
      continue;
    }
    const [parents, dependsOn]: [string[], string[]] = [[], []];
    for (const link of objectsIn(issue.dependencies)) {
      const [other, type] = [textOf(link.depends_on_id), textOf(link.type) || 'blocks'];
      if (type === 'blocks' || type === 'waits-for') dependsOn.push(other);
      else if (type === 'parent-child' && parents.length === 0) parents.push(other);
      else draft.notes.add('Links that are no dependencies here were left out', `${id} ${type} ${other}`);
    }
    const comments = objectsIn(issue.comments).map((comment) => `Comment: ${textOf(comment.text)}`);
    draft.leftOut(issue, READ);
    draft.add({
      id,
      name: textOf(issue.title),
      status: draft.statusOf(Object.hasOwn(STATUSES, status) ? (STATUSES[status] as string) : status, id),
      description: paragraphs(labelledTexts(issue, TEXT_FIELDS), ...comments),
      priority: PRIORITIES[Number.parseInt(priority.replace(/^p/i, ''), 10)] ?? priority,
      category: textOf(issue.issue_type),
      parent: parents[0],
      dependsOn,
      extra: { labels: listOf(issue.labels), assignee: listOf(issue.assignee) },
    });
  }
}
