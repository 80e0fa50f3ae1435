/** The adapter for Gitea and Forgejo, through their API. */
import { z } from 'zod';
import { Refusal } from '../../../model/refusal.js';
import { afterAwake } from '../../../platform/awake-clock.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { maskSecrets } from '../../../platform/secrets/mask.js';
import { type ForgeAddress, SET_SITE } from './address.js';
import type { Forge, PullRequest, ReviewComment } from './forge.js';
import * as dialect from './github-dialect.js';
import {
  forgeUnreachable,
  type HttpReply,
  ifNotFound,
  REQUEST_TIMEOUT,
  RestClient,
  type Transport,
} from './rest-client.js';

const MOST_REDIRECTS = 5;
const OWN_HOST_ONLY = "GITEA_TOKEN is sent only to the remote's own host.";

const comments = dialect.pageOf(
  dialect.commentReply.extend({
    /** A line of the file, unlike GitHub's. */
    position: dialect.maybeNumber,
    original_position: dialect.maybeNumber,
    comments_count: z.number().optional(),
    dismissed: z.boolean().optional(),
    resolver: dialect.account.nullish(),
  }),
);

/** A renamed repository redirects, and so does a server that wants HTTPS. */
function isSameHost(from: URL, to: URL): boolean {
  return to.origin === from.origin || (from.protocol === 'http:' && to.origin === `https://${from.hostname}`);
}

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === 'AbortError') return 'it did not answer in time.';
  const { message, code } = (error.cause ?? error) as NodeJS.ErrnoException;
  return `${message || code}.`;
}

function transportTo({ site, host, owner, name: repository }: ForgeAddress, stopping: AbortSignal): Transport {
  const name = `Gitea at ${site}`;
  const loginHint = `Put a token with write:repository and read:issue in GITEA_TOKEN; ${site}/user/settings/applications makes one.`;
  const token = process.env.GITEA_TOKEN?.trim() ?? '';
  if (new URL(site).hostname !== host)
    throw new Refusal('FORGE_FAILED', `phaseline.forgeUrl is not on ${host}. ${OWN_HOST_ONLY}`, `Set it: ${SET_SITE}`);
  if (!/^[!-~]+$/.test(token))
    throw new Refusal('FORGE_FAILED', `GITEA_TOKEN ${token ? 'holds more than a token' : 'is not set'}.`, loginHint);

  async function request(url: URL, init: RequestInit): Promise<HttpReply> {
    const headers = { authorization: `token ${token}`, accept: 'application/json', 'content-type': 'application/json' };
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const limit = afterAwake(REQUEST_TIMEOUT, abort);
    stopping.addEventListener('abort', abort);
    try {
      const response = await fetch(url, { ...init, headers, redirect: 'manual', signal: controller.signal });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      const hint = `Check the network. If its pages are elsewhere on ${host}: ${SET_SITE}`;
      throw forgeUnreachable(name, causeOf(error), hint);
    } finally {
      limit.cancel();
      stopping.removeEventListener('abort', abort);
    }
  }

  const send: Transport['send'] = async (method, path, body) => {
    let url = new URL(`${site}/api/v1/repos/${owner}/${repository}/${path}`);
    for (let hops = 0; ; hops++) {
      const reply = await request(url, { method, body: body && JSON.stringify(body) });
      const location = reply.status >= 300 && reply.status < 400 && reply.headers.get('location');
      if (!location || hops === MOST_REDIRECTS) return reply;
      const next = ifPossible(() => new URL(location, url));
      if (!next || !isSameHost(url, next)) {
        const message = `${name} redirects to ${maskSecrets(next?.origin ?? 'no address')}. ${OWN_HOST_ONLY}`;
        throw new Refusal('FORGE_FAILED', message, 'If the repository has moved, say so with git remote set-url.');
      }
      url = next;
    }
  };
  return { name, loginHint, pageSize: 'limit=50', send };
}

async function commentsOn(api: RestClient, { number, isPublic }: PullRequest): Promise<ReviewComment[]> {
  const all: NonNullable<z.output<typeof comments>> = [];
  for (const review of await api.all(comments, `pulls/${number}/reviews`)) {
    all.push(review);
    if (review.comments_count === 0 || review.state === 'PENDING') continue;
    for (const each of await api.all(comments, `pulls/${number}/reviews/${review.id}/comments`))
      if (!each.resolver) all.push({ ...each, line: each.position || each.original_position });
  }
  all.push(...(await api.all(comments, `issues/${number}/comments`)));
  // Those who may be assigned are those who may write to the repository.
  const members =
    isPublic && all.length > 0 && (await api.all(dialect.pageOf(dialect.account), 'assignees').catch(ifNotFound));
  return all.flatMap((each) => {
    const isBot = /^(gitea|forgejo)-actions$/.test(each.user?.login ?? '');
    const isMember = (members || []).some(({ login }) => login === each.user?.login);
    return each.dismissed ? [] : dialect.commentFrom(each, isBot || (isPublic && !isMember));
  });
}

export function gitea(address: ForgeAddress, stopping: AbortSignal): Forge {
  const api = new RestClient(transportTo(address, stopping));
  return {
    ...dialect.pullRoutes(api, () => 'sort=recentupdate'),
    comments: (pull) => commentsOn(api, pull),
    failedChecks: async ({ head }) => (head ? dialect.failedStatuses(api, head) : []),
  };
}
