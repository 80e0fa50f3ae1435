import type { Json } from '../../plan/json.js';
import { addTo } from '../../plan/lists.js';

export type ItemChanges = {
  removed: Set<number>;
  replaced: Map<number, Json>;
  /** By the index of the item that they follow; -1 is the front. */
  inserted: Map<number, Json[]>;
};

/** Turns a list, given as the JSON of each item, into `values`, keeping the items that are still there in order. */
export function matchItems(keys: readonly string[], values: readonly Json[]): ItemChanges {
  const changes: ItemChanges = { removed: new Set(), replaced: new Map(), inserted: new Map() };
  const positions = new Map<string, number[]>();
  for (let index = keys.length - 1; index >= 0; index--) addTo(positions, keys[index] as string, index);
  let next = 0;
  let pending: Json[] = [];
  const settle = (kept: number): void => {
    const overwritten = Math.min(pending.length, kept - next);
    for (let index = next; index < kept; index++) {
      if (index - next < overwritten) changes.replaced.set(index, pending[index - next] as Json);
      else changes.removed.add(index);
    }
    if (pending.length > overwritten) changes.inserted.set(kept - 1, pending.slice(overwritten));
    pending = [];
    next = kept + 1;
  };
  for (const value of values) {
    const candidates = positions.get(JSON.stringify(value)) ?? [];
    let index = candidates.pop();
    while (index !== undefined && index < next) index = candidates.pop();
    if (index === undefined) pending.push(value);
    else settle(index);
  }
  settle(keys.length);
  return changes;
}
