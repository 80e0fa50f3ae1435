import { Refusal } from '../../plan/refusal.js';
import { afterAwake } from '../../system/awake.js';
import { ifPossible } from '../../system/if-possible.js';
import { maskSecrets } from '../../system/secrets.js';
import { type Address, SET_SITE } from './address.js';
import { type Answer, Api, ifMissing, type Line, listOf, PATIENCE, unreachable } from './api.js';
import type { Dialect } from './forge.js';
import { type Comment, comments, failedStatuses, remarksIn, statuses, user } from './replies.js';

const MOST_REDIRECTS = 5;
const OWN_HOST_ONLY = "GITEA_TOKEN is sent only to the remote's own host.";

/** A renamed repository redirects, and so does a server that wants HTTPS. */
function staysHome(from: URL, to: URL): boolean {
  return to.origin === from.origin || (from.protocol === 'http:' && to.origin === `https://${from.hostname}`);
}

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === 'AbortError') return 'it did not answer in time.';
  const { message, code } = (error.cause ?? error) as NodeJS.ErrnoException;
  return `${message || code}.`;
}

function lineTo({ site, host, owner, name: repository }: Address, stopping: AbortSignal): Line {
  const name = `Gitea at ${site}`;
  const login = `Put a token with write:repository and read:issue in GITEA_TOKEN; ${site}/user/settings/applications makes one.`;
  const token = process.env.GITEA_TOKEN?.trim() ?? '';
  if (new URL(site).hostname !== host)
    throw new Refusal('FORGE_FAILED', `phaseline.forgeUrl is not on ${host}. ${OWN_HOST_ONLY}`, `Set it: ${SET_SITE}`);
  if (!/^[!-~]+$/.test(token))
    throw new Refusal('FORGE_FAILED', `GITEA_TOKEN ${token ? 'holds more than a token' : 'is not set'}.`, login);

  async function request(url: URL, init: RequestInit): Promise<Answer> {
    const headers = { authorization: `token ${token}`, accept: 'application/json', 'content-type': 'application/json' };
    const giveUp = new AbortController();
    const abort = (): void => giveUp.abort();
    const limit = afterAwake(PATIENCE, abort);
    stopping.addEventListener('abort', abort);
    try {
      const response = await fetch(url, { ...init, headers, redirect: 'manual', signal: giveUp.signal });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      throw unreachable(name, causeOf(error), `Check the network. If its pages are elsewhere on ${host}: ${SET_SITE}`);
    } finally {
      limit.cancel();
      stopping.removeEventListener('abort', abort);
    }
  }

  const send: Line['send'] = async (method, path, body) => {
    let url = new URL(`${site}/api/v1/repos/${owner}/${repository}/${path}`);
    for (let hops = 0; ; hops++) {
      const answer = await request(url, { method, body: body && JSON.stringify(body) });
      const location = answer.status >= 300 && answer.status < 400 && answer.headers.get('location');
      if (!location || hops === MOST_REDIRECTS) return answer;
      const next = ifPossible(() => new URL(location, url));
      if (!next || !staysHome(url, next)) {
        const message = `${name} redirects to ${maskSecrets(next?.origin ?? 'no address')}. ${OWN_HOST_ONLY}`;
        throw new Refusal('FORGE_FAILED', message, 'If the repository has moved, say so with git remote set-url.');
      }
      url = next;
    }
  };
  return { name, login, pageSize: 'limit=50', send };
}

async function commentsOn(api: Api, number: number): Promise<Comment[]> {
  const all: Comment[] = [];
  for (const review of await api.all(comments, `pulls/${number}/reviews`)) {
    all.push(review);
    if (review.comments_count === 0 || review.state === 'PENDING') continue;
    for (const each of await api.all(comments, `pulls/${number}/reviews/${review.id}/comments`))
      if (!each.resolver) all.push({ ...each, line: each.position || each.original_position });
  }
  return [...all, ...(await api.all(comments, `issues/${number}/comments`))];
}

/** Gitea and Forgejo, through their API. */
export function gitea(address: Address, stopping: AbortSignal): Dialect {
  const api = new Api(lineTo(address, stopping));
  return {
    api,
    narrow: () => 'sort=recentupdate',
    async remarksOn({ number, head, base }) {
      const checks = head.sha ? failedStatuses(await api.all(statuses, `commits/${head.sha}/statuses`)) : [];
      const said = await commentsOn(api, number);
      // Anyone can comment on a public repository. Those who may be assigned are those who may write to it.
      const isOpenToAll = said.length > 0 && base.repo?.private === false;
      const members = isOpenToAll ? ((await api.all(listOf(user), 'assignees').catch(ifMissing)) ?? []) : undefined;
      const isOutsider = ({ user: author }: Comment): boolean =>
        /^(gitea|forgejo)-actions$/.test(author?.login ?? '') ||
        (members !== undefined && !members.some(({ login }) => login === author?.login));
      return [...checks, ...remarksIn(said, isOutsider)];
    },
  };
}
