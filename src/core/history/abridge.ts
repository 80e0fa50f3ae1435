import { entriesOf, isJsonObject, type Json, type JsonObject } from '../../model/json.js';

const TOTAL = 2000;
const TEXT = 400;
const ITEMS = 20;
const DEPTH = 6;

export function abridgeText(text: string, limit = TEXT): string {
  if (text.length <= limit) return text;
  const kept = text.slice(0, limit).replace(/[\ud800-\udbff]$/, '');
  return `${kept}… (${text.length - kept.length} more characters)`;
}

/** Arguments and replies are only for people to read: a copy of a few kilobytes at most, which says where it was cut. */
export function abridge(object: JsonObject): JsonObject {
  let left = TOTAL;

  function value(item: Json, depth: number): Json {
    left -= 8;
    if (typeof item === 'string') {
      const text = abridgeText(item, Math.max(40, Math.min(TEXT, left)));
      left -= text.length;
      return text;
    }
    if (item === null || typeof item !== 'object') return item;
    if (depth > DEPTH) return '…';
    if (isJsonObject(item)) return fields(item, depth);
    const kept: Json[] = [];
    while (kept.length < Math.min(item.length, ITEMS) && left > 0)
      kept.push(value(item[kept.length] ?? null, depth + 1));
    return kept.length < item.length ? [...kept, `… (${item.length - kept.length} more)`] : kept;
  }

  function fields(item: JsonObject, depth: number): JsonObject {
    const entries = entriesOf(item);
    const kept: [string, Json][] = [];
    for (const [key, field] of entries) {
      // The outermost fields name the phase and the outcome, so a long neighbour does not crowd them out.
      if (left <= 0 && (depth > 0 || kept.length >= ITEMS)) break;
      const name = abridgeText(key, 100);
      left -= name.length;
      kept.push([name, value(field, depth + 1)]);
    }
    if (kept.length < entries.length) kept.push(['…', `${entries.length - kept.length} more`]);
    return Object.fromEntries(kept);
  }

  return fields(object, 0);
}
