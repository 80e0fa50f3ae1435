import { z } from 'zod';
import { isJsonObject } from '../../plan/json.js';
import { Refusal } from '../../plan/refusal.js';
import { toTheSecond } from '../../plan/time.js';
import { ifPossible } from '../../system/if-possible.js';
import { maskSecrets, stripEscapes } from '../../system/secrets.js';

export type Method = 'GET' | 'POST' | 'PATCH';
export type Answer = { status: number; headers: Headers; text: string };

/** How requests reach one repository of a forge. */
export interface Line {
  /** For messages, as in "Gitea at https://example.com". */
  name: string;
  /** What to do about a login that is refused. */
  login: string;
  /** The query that asks for the largest page. */
  pageSize: string;
  /** `path` follows the repository's own. */
  send(method: Method, path: string, body?: object): Promise<Answer>;
}

/** Milliseconds for one request. */
export const PATIENCE = 15_000;
const MOST_PAGES = 100;

export function unreachable(name: string, cause: string, hint = 'Check the network.'): Refusal {
  return new Refusal('FORGE_FAILED', `${name} could not be reached: ${gistOf(cause)}`, hint);
}

function gistOf(text: string): string {
  return maskSecrets(stripEscapes(text)).replace(/\s+/g, ' ').trim().slice(0, 300);
}

/** An error's own words. A proxy's page has none. */
function wordsIn(text: string): string {
  const json: unknown = ifPossible(() => JSON.parse(text));
  if (!isJsonObject(json)) return '';
  const errors = [json.errors].flat().map((error) => (isJsonObject(error) ? error.message : error));
  return gistOf([json.message, ...errors].filter((words) => typeof words === 'string').join(': '));
}

function limitEnds(headers: Headers): string {
  const after = headers.get('retry-after') ?? '';
  const reset = headers.get('x-ratelimit-remaining') === '0' ? Number(headers.get('x-ratelimit-reset')) * 1000 : 0;
  const given = /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after) || reset;
  return toTheSecond(new Date(given).getTime() || Date.now() + 60_000);
}

function failureOf({ name, login }: Line, { status, headers, text }: Answer): Refusal {
  const words = wordsIn(text);
  const said = `(${status}${words && `: ${words}`})`;
  const failure = (what: string, hint: string, more = {}): Refusal =>
    new Refusal('FORGE_FAILED', `${name} ${what} ${said}.`, hint, { status, ...more });
  const isSpent = headers.get('x-ratelimit-remaining') === '0' || headers.has('retry-after');
  if (status === 429 || (status === 403 && (isSpent || /rate limit/i.test(words)))) {
    const retry_at = limitEnds(headers);
    return failure('has reached its rate limit', `Wait until ${retry_at}.`, { retry_at });
  }
  if (status === 401) return failure('refused the token, which is wrong or has expired', login);
  if (status === 403) return failure('does not allow this with the token', login);
  if (status === 404)
    return failure(
      'has no such repository or pull request, or hides it from the token',
      `Check git remote -v. ${login}`,
    );
  if (status >= 500) return failure('is out of order', 'Wait until it is back.');
  return failure('refused the request', 'See to what it names.');
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Refusal && statuses.includes(Number(error.details.status));
}

/** For `catch`, where a forge may lack something. */
export function ifMissing(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
  return undefined;
}

/** A forge's REST API: checked replies, whole lists, and every failure as a refusal. */
export class Api {
  constructor(private readonly line: Line) {}

  async send(method: Method, path: string, body?: object): Promise<Answer> {
    const answer = await this.line.send(method, path, body);
    if (answer.status >= 300) throw failureOf(this.line, answer);
    return answer;
  }

  private parse<T>(schema: z.ZodType<T>, path: string, { text }: Answer): T {
    const parsed = schema.safeParse(ifPossible(() => JSON.parse(text)));
    if (parsed.success) return parsed.data;
    const message = `${this.line.name} gave an answer to ${path.split('?')[0]} that is not its API's.`;
    throw new Refusal('FORGE_FAILED', message, 'Check "forge" in SPEC.md, and any proxy or login page in between.');
  }

  async one<T>(schema: z.ZodType<T>, path: string, method: Method = 'GET', body?: object): Promise<T> {
    return this.parse(schema, path, await this.send(method, path, body));
  }

  /** Pages are asked for by number: a link to the next could lead anywhere, and only says that there is one. */
  async all<T>(schema: z.ZodType<T[] | null>, path: string): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const answer = await this.send(
        'GET',
        `${path}${path.includes('?') ? '&' : '?'}${this.line.pageSize}&page=${page}`,
      );
      const found = this.parse(schema, path, answer) ?? [];
      items.push(...found);
      const { headers } = answer;
      const hasMore =
        /rel="?next/.test(headers.get('link') ?? '') || Number(headers.get('x-total-count')) > items.length;
      if (!hasMore || found.length === 0) return items;
    }
    const message = `${this.line.name} has more than ${MOST_PAGES} pages of ${path.split('?')[0]}, so none was used.`;
    throw new Refusal('FORGE_FAILED', message, 'Read the pull request on the forge.');
  }
}

/** Gitea gives null for some empty lists. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[] | null> {
  return z.array(item).nullable();
}
