// The page's state: the address, reads that stay up to date, actions, drafts and the search.

import { useEffect, useRef, useState } from 'preact/hooks';
import type { Reply } from '../../../core/operation.js';
import type { ACTIONS, READS } from '../routes.js';

export const VIEWS = ['board', 'graph', 'queue', 'sessions', 'audit', 'history', 'report'] as const;

export type PageRoute = { view: (typeof VIEWS)[number]; phase?: string };

export function currentRoute(): PageRoute {
  const params = new URLSearchParams(location.hash.slice(1));
  return { view: VIEWS.find((view) => params.has(view)) ?? 'board', phase: params.get('phase') || undefined };
}

export function linkTo({ view, phase }: PageRoute): string {
  return phase === undefined ? `#${view}` : `#${view}&${new URLSearchParams({ phase })}`;
}

/** Opens a phase beside the current view; without one, closes it. */
export function linkToPhase(phase?: string): string {
  return linkTo({ view: currentRoute().view, phase });
}

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

type ReadName = keyof typeof READS;
export type Read<Name extends ReadName> = Reply<(typeof READS)[Name]> & { warnings: string[] };
export type ActionName = keyof typeof ACTIONS;
export type ApiError = { code: string; message: string; hint: string };
/** When a read starts to fail, `data` is the last answer that it gave. */
export type Live<Data> = { data?: Data; problem?: ApiError };

const PAUSE = 300;
const PAUSE_WHILE_HIDDEN = 3000;
const TIMEOUT = 5000;

const offline = (message: string, hint: string): ApiError => ({ code: 'OFFLINE', message, hint });
const OFFLINE = offline('phaseline ui is not answering.', 'Run it again, and open the new address that it prints.');
const SILENT = offline(
  'phaseline ui has not answered for a while.',
  'It may be suspended or busy. The page goes on as soon as it answers.',
);
const RESTARTED = offline(
  'phaseline ui was restarted, and this address no longer works.',
  'Open the new address that it printed.',
);

export function addressOf(path: string, args: Record<string, string> = {}): string {
  const token = new URLSearchParams(location.search).get('token') ?? '';
  return `${path}?${new URLSearchParams({ ...args, token })}`;
}

async function replyOf<Data>(response: Response): Promise<Live<Data>> {
  if (response.status === 401) return { problem: RESTARTED };
  const body = await response.json();
  return response.ok ? { data: body } : { problem: body.error };
}

/** Follows a read. It asks rather than watches files, so it sees every kind of change, on any file system. */
export function useLive<Name extends ReadName>(name: Name, args: Record<string, string> = {}): Live<Read<Name>> {
  const [live, setLive] = useState<Live<Read<Name>>>({});
  const address = addressOf(`/api/${name}`, args);
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let etag = '';
    let timer: number | undefined;
    const lose = (problem: ApiError): void => {
      etag = '';
      if (!signal.aborted) setLive(({ data }) => ({ data, problem }));
    };
    const ask = async (): Promise<void> => {
      timer = undefined;
      const start = performance.now();
      let pause = document.hidden ? PAUSE_WHILE_HIDDEN : PAUSE;
      // A suspended server still accepts the request, which then neither fails nor ends.
      const overdue = setTimeout(() => lose(SILENT), TIMEOUT);
      try {
        const response = await fetch(address, { signal, headers: { 'if-none-match': etag } });
        clearTimeout(overdue);
        const isNew = response.headers.get('etag') !== etag;
        etag = response.headers.get('etag') ?? '';
        const outcome = response.status === 304 ? undefined : await replyOf<Read<Name>>(response);
        if (isNew && !signal.aborted) setLive(({ data }) => ({ data, ...outcome }));
        // A slow read that brings no news is asked for less often, so that it leaves the machine to the agents.
        if (!isNew) pause = Math.max(pause, Math.min(performance.now() - start, 5000));
      } catch {
        clearTimeout(overdue);
        lose(OFFLINE);
      }
      if (!signal.aborted) timer = window.setTimeout(ask, pause);
    };
    const askNow = (): void => {
      if (timer === undefined) return;
      clearTimeout(timer);
      void ask();
    };
    for (const event of ['visibilitychange', 'acted']) document.addEventListener(event, askNow, { signal });
    void ask();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [address]);
  return live;
}

/** Sends one action at a time. `send` tells whether it was carried out. */
export function useAction() {
  const busy = useRef(false);
  const [problem, setProblem] = useState<ApiError>();
  const send = async (click: MouseEvent, name: ActionName, args: object): Promise<boolean> => {
    // The second click of a double click would fall on whatever has taken the button's place.
    if (busy.current || click.detail > 1) return false;
    busy.current = true;
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(args) };
    const answered = fetch(addressOf(`/api/${name}`), request).then(replyOf<{ warnings: string[] }>);
    const { data, problem } = await answered.catch((): Live<never> => ({ problem: OFFLINE }));
    document.dispatchEvent(new Event('acted'));
    busy.current = false;
    setProblem(problem);
    if (data) document.dispatchEvent(new CustomEvent('warned', { detail: data.warnings }));
    return data !== undefined;
  };
  return { send, problem };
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

const folded = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/**
 * A test that every word of the search is in some text, whatever its case and accents. With `wholeNumbers`, "agent-1"
 * does not find agent-10.
 */
export function searchFor(search: string, wholeNumbers = false): (...texts: (string | undefined)[]) => boolean {
  const words = folded(search).split(/\s+/);
  const patterns = words.map((word) => {
    // The start of a commit's hash is no number.
    const isNumbered = wholeNumbers && /\d$/.test(word) && !/^[0-9a-f]{6,}$/.test(word);
    return new RegExp(word.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&') + (isNumbered ? '(?!\\d)' : ''));
  });
  return (...texts) => {
    const all = folded(texts.join(' '));
    return patterns.every((pattern) => pattern.test(all));
  };
}
