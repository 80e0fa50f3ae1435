import { readIfThere } from '../../system/disk.js';
import { ifPossible } from '../../system/if-possible.js';

/** For the sandbox: the hosts of these addresses, each with its port. */
export function hostsOf(...addresses: (string | undefined)[]): string[] {
  return addresses.flatMap((address) => {
    const url = ifPossible(() => new URL(address ?? ''));
    return url?.hostname ? `${url.hostname}:${url.port || (url.protocol === 'http:' ? 80 : 443)}` : [];
  });
}

const BASE_URL = /^(?![ \t]*(?:#|\/\/)).*?base_?url"?\s*[=:]\s*["'](https?:[^"']+)/gim;
const known = new Map<string, string[]>();

/** The hosts that a program's settings name as a base URL. A file is read once, so that no agent can add to it. */
export function hostsInSettings(path: string): string[] {
  const hosts =
    known.get(path) ??
    hostsOf(...[...String(ifPossible(() => readIfThere(path))).matchAll(BASE_URL)].map(([, url]) => url));
  known.set(path, hosts);
  return hosts;
}
