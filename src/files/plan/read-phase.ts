import { isDeepStrictEqual } from 'node:util';
import { entriesOf, type Json, type JsonObject } from '../../model/json.js';
import { quoted } from '../../model/names.js';
import { DEFAULT_FIELDS, PHASE_KEY_NAMES, PHASE_KEYS, type Phase, phaseKey } from '../../model/phase.js';
import { phaseKeyName } from '../../model/spellings.js';
import type { PlacedProblem } from '../../model/text/lines.js';
import { keyWarnings, nearMiss, readersOf, reject, sameKeyTwice, textItems } from '../front-matter/key-readers.js';
import { fromJson, isEmpty, isNull, pairsOf, resolve, type Scalar, toJson, type YamlNode } from '../yaml/nodes.js';

/** One item of the phase list. Without a usable id it has problems and no phase. */
export type PhaseReading = {
  phase: Phase | undefined;
  problems: readonly PlacedProblem[];
  warnings: readonly PlacedProblem[];
  /** The offsets of the values that can be at fault in the plan as a whole. */
  places: Partial<Record<'id' | 'parent' | 'depends_on', number[]>>;
};

const READERS = readersOf(PHASE_KEYS);
const REQUIRED = PHASE_KEY_NAMES.filter((name) => phaseKey(name).required);
export const LENIENT: ReadonlySet<string> = new Set(PHASE_KEY_NAMES.filter((name) => phaseKey(name).lenient));
const NONE: readonly never[] = [];

/** A slip in a lenient key that bears on nothing is likelier to be a key of the person's own, such as `agents`. */
const SUGGESTED = PHASE_KEY_NAMES.filter((name) => !LENIENT.has(name) || phaseKey(name).loosens !== 'never');

export const identifyKey = (key: string): string => phaseKeyName(key) ?? key;

/** What a key means when it has this value, or none. */
export function readField(key: string, node: YamlNode | undefined, problems: PlacedProblem[]): Json | undefined {
  const name = phaseKeyName(key);
  if (name === undefined) return node && toJson(node);
  // An id or a name may be the text `null`.
  const isAbsent = !node || (REQUIRED.includes(name) ? isEmpty(node) : isNull(node));
  return (isAbsent ? undefined : READERS[name](node, name, problems)) ?? DEFAULT_FIELDS[name];
}

/** Whether a phase that is given this key and value gives both back unchanged. */
export function readsAsTyped(key: string, value: Json): boolean {
  const { phase } = readPhase(fromJson({ id: 'any', [key]: value }));
  return isDeepStrictEqual(phase && flatFields(phase).get(key), value);
}

function relativeTo(origin: number, notes: readonly PlacedProblem[]): readonly PlacedProblem[] {
  return notes.length === 0 ? NONE : notes.map((note) => ({ ...note, offset: note.offset - origin }));
}

/** `src/a, src/b` without brackets is one path, which would match nothing and so hide every conflict. */
function listsInOneText(scope: YamlNode): PlacedProblem[] {
  return textItems(scope).flatMap((item) => {
    const { text } = resolve(item) as Scalar;
    if (!/^[^{]*, /.test(text)) return [];
    const message = `file_scope ${quoted(text)} is read as one path. For several, write a list: [a, b].`;
    return [{ offset: item.start, message }];
  });
}

/** The offsets in the result count from `origin`. */
export function readPhase(node: YamlNode, origin = 0): PhaseReading {
  const problems: PlacedProblem[] = [];
  const warnings: PlacedProblem[] = [];
  const places: PhaseReading['places'] = {};
  if (resolve(node).kind !== 'mapping') {
    reject(problems, node, 'A phase needs an id and a name. Write "- id: my-id" and, under it, "name: My name".');
    return { phase: undefined, problems: relativeTo(origin, problems), warnings, places };
  }
  const fields: Record<string, Json | undefined> = { id: undefined, name: undefined, ...DEFAULT_FIELDS };
  const extra: [string, Json][] = [];
  const given = new Map<string, string>();
  for (const { key, keyNode, value } of pairsOf(node, identifyKey)) {
    const name = phaseKeyName(key);
    if (name === undefined) {
      extra.push([key, toJson(value)]);
      warnings.push(...nearMiss(key, keyNode, SUGGESTED));
    } else if (LENIENT.has(name)) {
      const notes: PlacedProblem[] = [];
      const field = readField(name, value, notes);
      warnings.push(...keyWarnings(name, notes));
      if (notes.length > 0) extra.push([name, toJson(value)]);
      else if (field !== undefined) fields[name] = field;
    } else if (given.has(name)) reject(problems, keyNode, sameKeyTwice(key, given.get(name) as string));
    else if (!isEmpty(value)) {
      given.set(name, key);
      const field = readField(name, value, problems);
      if (field !== undefined) fields[name] = field;
      if (name === 'file_scope') warnings.push(...listsInOneText(value));
      if (value.kind === 'scalar' && value.cut && (name === 'name' || name === 'description')) {
        const fix = 'To keep the rest, put it all in quotes.';
        reject(warnings, value, `This ${name} ends at the "#", which starts a comment. ${fix}`);
      }
      if (name === 'id' || name === 'parent' || name === 'depends_on') {
        places[name] = textItems(value).map((item) => item.start - origin);
      }
    }
  }
  const { id } = fields;
  for (const key of REQUIRED) {
    if (given.has(key)) continue;
    const subject = typeof id === 'string' ? `Phase ${quoted(id)}` : 'This phase';
    reject(problems, node, `${subject} is missing its ${key}. Add a line "${key}: ...".`);
  }
  fields.name ??= id;
  fields.extra = Object.fromEntries(extra);
  return {
    phase: id === undefined ? undefined : (fields as Phase),
    problems: relativeTo(origin, problems),
    warnings: relativeTo(origin, warnings),
    places,
  };
}

/** Every key that has a value, known or not. */
export function flatFields({ extra, ...known }: Phase): Map<string, Json> {
  return new Map(entriesOf({ ...known, ...extra }).filter(([, value]) => value !== null));
}

export function isSamePhase(a: Phase | undefined, b: Phase | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && isDeepStrictEqual(flatFields(a), flatFields(b)));
}

/** Stored fields as a phase has them now. Earlier versions stored the lenient keys as typed: `Login` for `[Login]`. */
export function asRead(stored: JsonObject): Record<string, Json> {
  const fields = entriesOf(stored).map(([key, value]): [string, Json] => {
    const name = phaseKeyName(key);
    if (!name || !LENIENT.has(name)) return [key, value];
    const notes: PlacedProblem[] = [];
    const read = readField(name, fromJson(value), notes) ?? null;
    return [name, notes.length > 0 ? value : read];
  });
  return Object.fromEntries(fields);
}
