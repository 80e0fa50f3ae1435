import { useState } from 'preact/hooks';

/** Where the browser refuses storage, a draft still lasts as long as the page. */
const drafts = new Map<string, unknown>();

function stored<Value>(key: string): Value | undefined {
  try {
    return (drafts.get(key) ?? JSON.parse(sessionStorage.getItem(key) ?? '')) as Value;
  } catch {
    return undefined;
  }
}

/** State for what a person types. It outlasts a closed panel, another view and a reload. */
export function useDraft<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [, redraw] = useState({});
  const keep = (value: Value): void => {
    drafts.set(key, value);
    redraw({});
    try {
      sessionStorage.setItem(key, JSON.stringify(value));
    } catch {}
  };
  return [stored<Value>(key) ?? initial, keep];
}
