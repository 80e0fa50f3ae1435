import type { z } from 'zod';
import { isJsonObject } from '../../../model/json.js';
import { toTheSecond } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { maskSecrets, stripEscapes } from '../../../platform/secrets/mask.js';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH';
export type HttpReply = { status: number; headers: Headers; text: string };

/** How requests reach one repository of a forge. */
export interface Transport {
  /** For messages, as in "Gitea at https://example.com". */
  name: string;
  /** What to do about a login that is refused. */
  loginHint: string;
  /** The query that asks for the largest page. */
  pageSize: string;
  /** `path` follows the repository's own. */
  send(method: Method, path: string, body?: object): Promise<HttpReply>;
}

/** In milliseconds. */
export const REQUEST_TIMEOUT = 15_000;
const MOST_PAGES = 100;

export function forgeUnreachable(name: string, cause: string, hint: string): Refusal {
  return new Refusal('FORGE_FAILED', `${name} could not be reached: ${excerptOf(cause)}`, hint);
}

function excerptOf(text: string): string {
  return maskSecrets(stripEscapes(text)).replace(/\s+/g, ' ').trim().slice(0, 300);
}

/** Empty for a reply that is not JSON, such as a proxy's page. */
function errorMessageIn(text: string): string {
  const json: unknown = ifPossible(() => JSON.parse(text));
  if (!isJsonObject(json)) return '';
  const errors = [json.errors].flat().map((error) => (isJsonObject(error) ? error.message : error));
  return excerptOf([json.message, ...errors].filter((words) => typeof words === 'string').join(': '));
}

function rateLimitEnd(headers: Headers): string {
  const after = headers.get('retry-after') ?? '';
  const reset = headers.get('x-ratelimit-remaining') === '0' ? Number(headers.get('x-ratelimit-reset')) * 1000 : 0;
  const given = /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after) || reset;
  return toTheSecond(new Date(given).getTime() || Date.now() + 60_000);
}

function refusalFor({ name, loginHint }: Transport, { status, headers, text }: HttpReply): Refusal {
  const message = errorMessageIn(text);
  const failure = (what: string, hint: string, more = {}): Refusal =>
    new Refusal('FORGE_FAILED', `${name} ${what} (${status}${message && `: ${message}`}).`, hint, { status, ...more });
  const isSpent = headers.get('x-ratelimit-remaining') === '0' || headers.has('retry-after');
  if (status === 429 || (status === 403 && (isSpent || /rate limit/i.test(message)))) {
    const retry_at = rateLimitEnd(headers);
    return failure('has reached its rate limit', `Wait until ${retry_at}.`, { retry_at });
  }
  if (status === 401) return failure('refused the token, which is wrong or has expired', loginHint);
  if (status === 403) return failure('does not allow this with the token', loginHint);
  if (status === 404) {
    const hint = `Check git remote -v. ${loginHint}`;
    return failure('has no such repository or pull request, or hides it from the token', hint);
  }
  if (status >= 500) return failure('is out of order', 'Wait until it is back.');
  return failure('refused the request', 'See to what it names.');
}

/** For `catch`: a 404 becomes undefined. */
export function ifNotFound(error: unknown): undefined {
  if (!(error instanceof Refusal && error.details.status === 404)) throw error;
}

export class RestClient {
  constructor(private readonly transport: Transport) {}

  async send(method: Method, path: string, body?: object): Promise<HttpReply> {
    const reply = await this.transport.send(method, path, body);
    if (reply.status >= 300) throw refusalFor(this.transport, reply);
    return reply;
  }

  private parse<T>(schema: z.ZodType<T>, path: string, { text }: HttpReply): T {
    const parsed = schema.safeParse(ifPossible(() => JSON.parse(text)));
    if (parsed.success) return parsed.data;
    const message = `${this.transport.name} gave an answer to ${path.split('?')[0]} that is not its API's.`;
    throw new Refusal('FORGE_FAILED', message, 'Check "forge" in SPEC.md, and any proxy or login page in between.');
  }

  async one<T>(schema: z.ZodType<T>, path: string, method: Method = 'GET', body?: object): Promise<T> {
    return this.parse(schema, path, await this.send(method, path, body));
  }

  /** Pages are asked for by number: a link to the next could lead anywhere, and only says that there is one. */
  async all<T>(schema: z.ZodType<T[] | null>, path: string): Promise<T[]> {
    const { name, pageSize } = this.transport;
    const items: T[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const reply = await this.send('GET', `${path}${path.includes('?') ? '&' : '?'}${pageSize}&page=${page}`);
      const found = this.parse(schema, path, reply) ?? [];
      items.push(...found);
      const hasNext = /rel="?next/.test(reply.headers.get('link') ?? '');
      if (found.length === 0 || !(hasNext || Number(reply.headers.get('x-total-count')) > items.length)) return items;
    }
    const message = `${name} has more than ${MOST_PAGES} pages of ${path.split('?')[0]}, so none was used.`;
    throw new Refusal('FORGE_FAILED', message, 'Read the pull request on the forge.');
  }
}
