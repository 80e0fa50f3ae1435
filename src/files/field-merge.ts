import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../plan/json.js';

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
