import { setImmediate } from 'node:timers/promises';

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
