import { isDeepStrictEqual } from 'node:util';

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function entriesOf(object: JsonObject): [string, Json][] {
  return Object.entries(object).filter((entry): entry is [string, Json] => entry[1] !== undefined);
}

export function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

/** A string as JSON spells it in a note of the log. */
export const JSON_STRING = /"(?:[^"\\\p{Cc}]|\\["\\]|\\u[0-9a-f]{4})*"/gu;
export const quotedList = (texts: readonly string[]): string => texts.map((text) => JSON.stringify(text)).join(', ');
export const stringsIn = (list = ''): string[] => (list.match(JSON_STRING) ?? []).map((each) => JSON.parse(each));

/** Whether a value is what leaving the key out means anyway. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);
}

/** A value that both sides changed differently; `null` is a removal. */
export type Clash = { phase?: string; field: string; ours: Json; theirs: Json };

export type Fields = ReadonlyMap<string, Json>;

/** Decides between two changes of one field, or gives nothing if they truly clash. */
type Settle = (field: string, ours: Json, theirs: Json) => Json | undefined;

/** Three-way by field. A clash keeps ours, except that an edit beats a removal. */
export function mergeFields(ancestor: Fields, ours: Fields, theirs: Fields, settle?: Settle) {
  const fields = new Map<string, Json>();
  const clashes: Clash[] = [];
  for (const field of new Set([...ours.keys(), ...theirs.keys()])) {
    const [was = null, mine = null, other = null] = [ancestor.get(field), ours.get(field), theirs.get(field)];
    let value: Json | undefined = mine;
    if (isDeepStrictEqual(mine, was)) value = other;
    else if (!isDeepStrictEqual(other, was) && !isDeepStrictEqual(other, mine)) value = settle?.(field, mine, other);
    if (value === undefined) {
      clashes.push({ field, ours: mine, theirs: other });
      value = mine ?? other;
    }
    if (value !== null) fields.set(field, value);
  }
  return { fields, clashes };
}

/** What to set to turn the first fields into the second; `null` removes. */
export function fieldsBetween(before: Fields, after: Fields): Record<string, Json> {
  const keys = [...new Set([...after.keys(), ...before.keys()])];
  const differing = keys.filter((key) => !isDeepStrictEqual(before.get(key), after.get(key)));
  return Object.fromEntries(differing.map((key) => [key, after.get(key) ?? null]));
}
