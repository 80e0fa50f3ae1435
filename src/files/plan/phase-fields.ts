import { isDeepStrictEqual } from 'node:util';
import { entriesOf, type Json, type JsonObject } from '../../plan/json.js';
import type { PhaseSettings } from '../../plan/phase.js';
import {
  APPROVAL_MODES,
  APPROVAL_STATUSES,
  CHANNELS,
  type Phase,
  PRIORITY_LEVELS,
  type Priority,
  STATUSES,
} from '../../plan/phase.js';
import { didYouMean } from '../../plan/suggest.js';
import { faultOfId, quoted } from '../../plan/validate.js';
import {
  aboutKey,
  nearMiss,
  oneOf,
  type Reader,
  readBoolean,
  readPaths,
  readText,
  readTexts,
  reject,
  textItems,
  wholeNumber,
} from '../field-readers.js';
import type { Note } from '../lines.js';
import { normaliseStatus, speller, squash } from '../spellings.js';
import { isEmpty, isNull, pairsOf, resolve, toJson, type YamlNode } from '../yaml/nodes.js';

/** One item of the phase list. Without a usable id it has problems and no phase. */
export type PhaseReading = {
  phase: Phase | undefined;
  problems: readonly Note[];
  warnings: readonly Note[];
  /** The offsets of the values that can be at fault in the plan as a whole. */
  places: Partial<Record<'id' | 'parent' | 'depends_on', number[]>>;
};

const FACTORS = new Map([
  ['urgency', wholeNumber(1, 5)],
  ['importance', wholeNumber(1, 5)],
  ['effort', wholeNumber(1, 5)],
  ['dependencies', wholeNumber(0, 5)],
]);
const readLevel = oneOf(PRIORITY_LEVELS);

const readPriority: Reader<Priority> = (node, key, problems) => {
  if (resolve(node).kind !== 'mapping') return readLevel(node, key, problems);
  const factors: Record<string, number> = {};
  for (const pair of pairsOf(node)) {
    const name = squash(pair.key);
    const read = FACTORS.get(name);
    if (!read) {
      const names = [...FACTORS.keys()];
      const fix = `${didYouMean(pair.key, names)} Use: ${names.join(', ')}.`;
      reject(problems, pair.keyNode, `Unknown priority factor ${quoted(pair.key)}.${fix}`);
    }
    const factor = isNull(pair.value) ? undefined : read?.(pair.value, name, problems);
    if (factor !== undefined) factors[name] = factor;
  }
  return factors;
};

const readId: Reader<string> = (node, key, problems) => {
  const id = readText(node, key, problems);
  const fault = id === undefined ? undefined : faultOfId(id);
  return fault === undefined ? id : reject(problems, node, fault);
};

const readName: Reader<string> = (node, key, problems) => {
  const name = readText(node, key, problems);
  return name?.trim() === '' ? reject(problems, node, 'The name is empty. Give the phase a name.') : name;
};

const READERS: { [Key in Exclude<keyof Phase, 'extra' | 'settings'>]: Reader<Phase[Key]> } = {
  id: readId,
  name: readName,
  status: oneOf(STATUSES, normaliseStatus),
  description: readText,
  depends_on: readTexts,
  parallel: readBoolean,
  file_scope: readPaths,
  verify: readTexts,
  priority: readPriority,
  category: readText,
  attempts: wholeNumber(0),
  require_approval: readBoolean,
  require_review: readBoolean,
  resolution: readText,
  blocker: (node, key, problems) =>
    resolve(node).kind === 'mapping' ? (toJson(node) as JsonObject) : readText(node, key, problems),
  approval_status: oneOf(APPROVAL_STATUSES),
  approval_mode: oneOf(APPROVAL_MODES),
  approval_note: readText,
  approved_at: readText,
  approved_by: readText,
  approved_via: oneOf(CHANNELS),
  approved_for: readText,
  kind: readText,
  parent: readText,
};

const SETTINGS: { [Key in keyof Required<PhaseSettings>]: Reader<PhaseSettings[Key]> } = {
  prove: readPaths,
  covers: readTexts,
  brief_from: readText,
  agent: readText,
  model: readText,
  allow_empty: readBoolean,
};

export const SETTING_KEYS = Object.keys(SETTINGS) as (keyof PhaseSettings)[];
export const settingKey = speller(SETTING_KEYS);

/** A value that is not one of ours is only warned of. */
function readSetting(key: keyof PhaseSettings, node: YamlNode, warnings: Note[]): PhaseSettings {
  const notes: Note[] = [];
  const value = isNull(node) ? undefined : SETTINGS[key](node, key, notes);
  warnings.push(...aboutKey(key, notes));
  return value === undefined || notes.length > 0 ? {} : { [key]: value };
}

export const PHASE_KEYS = Object.keys(READERS) as (keyof typeof READERS)[];

/** The known key of a phase that a spelling means. */
export const canonicalKey = speller(PHASE_KEYS, {
  dependencies: 'depends_on',
  depends: 'depends_on',
  deps: 'depends_on',
  filescopes: 'file_scope',
  requiresapproval: 'require_approval',
  requiresreview: 'require_review',
});

const NONE: readonly never[] = [];
export const DEFAULT_FIELDS: JsonObject = {
  status: 'pending',
  depends_on: NONE,
  parallel: false,
  file_scope: NONE,
  verify: NONE,
  attempts: 0,
};

export const identifyKey = (key: string): string => canonicalKey(key) ?? key;

/** What a key means when it has this value, or none. */
export function readField(key: string, node: YamlNode | undefined, problems: Note[]): Json | undefined {
  const known = canonicalKey(key);
  if (known === undefined) return node && toJson(node);
  const isAbsent = !node || (known === 'id' || known === 'name' ? isEmpty(node) : isNull(node));
  return (isAbsent ? undefined : READERS[known](node, known, problems)) ?? DEFAULT_FIELDS[known];
}

function countedFrom(origin: number, notes: readonly Note[]): readonly Note[] {
  return notes.length === 0 ? NONE : notes.map((note) => ({ ...note, offset: note.offset - origin }));
}

/** `src/a, src/b` without brackets is one path, which would match nothing and so hide every conflict. */
function listsInOneText(scope: YamlNode): Note[] {
  return textItems(scope).flatMap((item) => {
    const text = readText(item, 'file_scope', []) ?? '';
    if (!/^[^{]*, /.test(text)) return [];
    const message = `file_scope ${quoted(text)} is read as one path. For several, write a list: [a, b].`;
    return [{ offset: item.start, message }];
  });
}

/** The offsets in the result count from `origin`. */
export function readPhase(node: YamlNode, origin = 0): PhaseReading {
  const problems: Note[] = [];
  const warnings: Note[] = [];
  const places: PhaseReading['places'] = {};
  if (resolve(node).kind !== 'mapping') {
    reject(problems, node, 'A phase needs an id and a name. Write "- id: my-id" and, under it, "name: My name".');
    return { phase: undefined, problems: countedFrom(origin, problems), warnings, places };
  }
  const fields: Record<string, Json | undefined> = { id: undefined, name: undefined, ...DEFAULT_FIELDS };
  const extra: [string, Json][] = [];
  const given = new Map<string, string>();
  for (const { key, keyNode, value } of pairsOf(node, identifyKey)) {
    const known = canonicalKey(key);
    if (known === undefined) {
      extra.push([key, toJson(value)]);
      const setting = settingKey(key);
      if (setting)
        fields.settings = { ...(fields.settings as PhaseSettings), ...readSetting(setting, value, warnings) };
      else warnings.push(...nearMiss(key, keyNode, [...PHASE_KEYS, 'prove', 'allow_empty']));
    } else if (given.has(known)) {
      reject(problems, keyNode, `${quoted(key)} and "${given.get(known)}" are the same key. Keep one of them.`);
    } else if (!isEmpty(value)) {
      given.set(known, key);
      const field = readField(known, value, problems);
      if (field !== undefined) fields[known] = field;
      if (value.kind === 'scalar' && value.cut && (known === 'name' || known === 'description')) {
        const fix = 'To keep the rest, put it all in quotes.';
        reject(warnings, value, `This ${known} ends at the "#", which starts a comment. ${fix}`);
      }
      if (known === 'file_scope') warnings.push(...listsInOneText(value));
      if (known === 'id' || known === 'parent' || known === 'depends_on') {
        places[known] = textItems(value).map((item) => item.start - origin);
      }
    }
  }
  const { id } = fields;
  const subject = typeof id === 'string' ? `Phase ${quoted(id)}` : 'This phase';
  for (const key of ['id', 'name']) {
    if (!given.has(key)) reject(problems, node, `${subject} is missing its ${key}. Add a line "${key}: ...".`);
  }
  fields.name ??= id;
  fields.extra = Object.fromEntries(extra);
  return {
    phase: id === undefined ? undefined : (fields as Phase),
    problems: countedFrom(origin, problems),
    warnings: countedFrom(origin, warnings),
    places,
  };
}

/** Every key that has a value, known or not. */
export function flatFields({ extra, settings: _read, ...known }: Phase): Map<string, Json> {
  return new Map(entriesOf({ ...known, ...extra }).filter(([, value]) => value !== null));
}

export function isSamePhase(a: Phase | undefined, b: Phase | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && isDeepStrictEqual(flatFields(a), flatFields(b)));
}
