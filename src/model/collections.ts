import { setImmediate } from 'node:timers/promises';

/** A map that starts afresh when it is full, for answers that can be worked out again. */
export class Cache<Value> extends Map<string, Value> {
  constructor(private readonly limit: number) {
    super();
  }

  override set(key: string, value: Value): this {
    if (this.size >= this.limit && !this.has(key)) this.clear();
    return super.set(key, value);
  }

  async getOr(key: string, find: () => Promise<Value>): Promise<Value> {
    const value = this.get(key) ?? (await find());
    this.set(key, value);
    return value;
  }
}

/** The items of one list that another lacks, counting repeats. */
export function without<T>(items: readonly T[], others: readonly T[]): T[] {
  const left = new Map<T, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(item) ?? 0;
    left.set(item, count - 1);
    return count <= 0;
  });
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Calls `make` the first time, and gives the same result from then on. */
export function lazy<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Gathers the calls that are made side by side, as under `Promise.all`, and answers them with one call of `ask`. */
export function batched<Key, Value>(ask: (keys: Key[]) => Promise<Value[]>): (key: Key) => Promise<Value> {
  let keys: Key[] = [];
  let answers: Promise<Value[]>;
  return async (key) => {
    const index = keys.push(key) - 1;
    if (index === 0)
      answers = setImmediate().then(() => {
        const asked = keys;
        keys = [];
        return ask(asked);
      });
    return (await answers)[index] as Value;
  };
}
