import { useEffect, useRef, useState } from 'preact/hooks';
import { act, type Live } from './live.js';

/** Sends one action at a time. `send` tells whether it was carried out. */
export function useAction() {
  const busy = useRef(false);
  const [outcome, setOutcome] = useState<Live<{ warnings: string[] }>>({});
  const send = async (click: MouseEvent, ...request: Parameters<typeof act>): Promise<boolean> => {
    // The second click of a double click would fall on whatever has taken the button's place.
    if (busy.current || click.detail > 1) return false;
    busy.current = true;
    const result = await act(...request);
    busy.current = false;
    setOutcome(result);
    if (result.data) document.dispatchEvent(new CustomEvent('warned', { detail: result.data.warnings }));
    return result.data !== undefined;
  };
  return { send, problem: outcome.problem };
}

/** The warnings of the last action, which outlive the form that sent it. They go with the view. */
export function useActionWarnings(view: string): readonly string[] {
  const [warnings, setWarnings] = useState<readonly string[]>([]);
  useEffect(() => {
    const hear = (event: Event): void => setWarnings((event as CustomEvent<string[]>).detail);
    setWarnings([]);
    document.addEventListener('warned', hear);
    return () => document.removeEventListener('warned', hear);
  }, [view]);
  return warnings;
}
