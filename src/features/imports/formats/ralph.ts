/** Reads Ralph's prd.json. */

import { isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { normaliseBoolean } from '../../../model/spellings.js';
import type { ImportDraft } from '../draft/draft.js';
import { labelledTexts, listOf, textOf } from '../draft/text.js';

const TEXT_FIELDS = { description: '', acceptanceCriteria: 'Acceptance criteria:\n', notes: 'Notes: ' };
const READ = ['id', 'title', 'priority', 'passes', 'dependsOn', 'dependencies', ...Object.keys(TEXT_FIELDS)];

type Prd = JsonObject & { userStories: readonly Json[] };

export function isRalph(json: Json): json is Prd {
  return isJsonObject(json) && Array.isArray(json.userStories) && !Array.isArray(json.tasks);
}

/** Ralph takes the story with the lowest number first. */
function rankOf({ priority }: JsonObject): number {
  return Number(/^p?(\d+(?:\.\d+)?)$/i.exec(textOf(priority))?.[1] ?? Number.MAX_VALUE);
}

/** Reads the stories in the order in which Ralph would work them. Returns the feature's name. */
export function readRalph(prd: Prd, draft: ImportDraft): string {
  draft.leftOut(prd, ['userStories']);
  for (const entry of prd.userStories) {
    if (!isJsonObject(entry)) draft.notes.add('Entries that are not tasks were left out', JSON.stringify(entry));
  }
  for (const story of prd.userStories.filter(isJsonObject).sort((a, b) => rankOf(a) - rankOf(b))) {
    const [id, passes] = [textOf(story.id), textOf(story.passes)];
    const done = normaliseBoolean(passes);
    draft.leftOut(story, passes ? READ : [...READ, 'status']);
    draft.add({
      id,
      name: textOf(story.title),
      status: done === undefined ? draft.statusOf(passes || textOf(story.status), id) : done ? 'completed' : 'pending',
      description: labelledTexts(story, TEXT_FIELDS),
      priority: rankOf(story) === Number.MAX_VALUE ? textOf(story.priority) : undefined,
      dependsOn: listOf(story.dependsOn ?? story.dependencies),
    });
  }
  return textOf(prd.branchName).replace(/^ralph\//, '') || 'prd';
}
