// The page's side of the server's routes: reads that stay up to date, and actions.

import { useEffect, useRef, useState } from 'preact/hooks';
import type { Reply } from '../../../../core/operation.js';
import type { ACTIONS, READS } from '../../routes.js';

export type Read<Name extends keyof typeof READS> = Reply<(typeof READS)[Name]> & { warnings: string[] };
export type ApiError = { code: string; message: string; hint: string };
/** When a read starts to fail, `data` is the last answer that it gave. */
export type Live<Data> = { data?: Data; problem?: ApiError };

const PAUSE = 300;
const PAUSE_WHILE_HIDDEN = 3000;
const TIMEOUT = 5000;
const OFFLINE: ApiError = {
  code: 'OFFLINE',
  message: 'phaseline ui is not answering.',
  hint: 'Run it again, and open the new address that it prints.',
};
const SILENT: ApiError = {
  code: 'OFFLINE',
  message: 'phaseline ui has not answered for a while.',
  hint: 'It may be suspended or busy. The page goes on as soon as it answers.',
};
const RESTARTED: ApiError = {
  code: 'OFFLINE',
  message: 'phaseline ui was restarted, and this address no longer works.',
  hint: 'Open the new address that it printed.',
};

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
export function useLive<Name extends keyof typeof READS>(
  name: Name,
  args: Record<string, string> = {},
): Live<Read<Name>> {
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

export async function act(name: keyof typeof ACTIONS, args: object): Promise<Live<{ warnings: string[] }>> {
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(args) };
  try {
    return await replyOf(await fetch(addressOf(`/api/${name}`), request));
  } catch {
    return { problem: OFFLINE };
  } finally {
    document.dispatchEvent(new Event('acted'));
  }
}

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
