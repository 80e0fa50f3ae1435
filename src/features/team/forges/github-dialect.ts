/** The routes and reply shapes of GitHub that Gitea copies. Only those two adapters use them. */
import { z } from 'zod';
import type { FailedCheck, Forge, PullRequest, ReviewComment } from './forge.js';
import { ifNotFound, type RestClient } from './rest-client.js';

export const maybeText = z.string().nullish();
export const maybeNumber = z.number().nullish();
export const account = z.object({ login: z.string(), type: maybeText });
const hash = z.string().regex(/^[0-9a-f]*$/);

const side = z.object({
  ref: z.string(),
  label: maybeText,
  sha: hash,
  repo: z.object({ id: z.number().optional(), private: z.boolean().optional() }).nullish(),
});
const pullReply = z.object({
  number: z.int(),
  html_url: z.string().regex(/^https?:\/\/[!-~]+$/),
  state: z.string(),
  merged_at: maybeText,
  merge_commit_sha: hash.nullish(),
  body: maybeText,
  head: side,
  base: side,
});

function pullRequestFrom({ head, base, ...pull }: z.output<typeof pullReply>, asked?: string): PullRequest {
  return {
    number: pull.number,
    url: pull.html_url,
    state: pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    body: pull.body ?? '',
    // Once the branch is deleted, Gitea has its name only in the label.
    branch: asked && head.label === asked ? asked : head.ref,
    base: base.ref,
    head: head.sha,
    mergeCommit: pull.merge_commit_sha ?? undefined,
    isFromFork: head.repo?.id !== base.repo?.id,
    isPublic: base.repo?.private === false,
  };
}

/** Gitea gives null for some empty lists. */
export function pageOf<T>(item: z.ZodType<T>): z.ZodType<T[] | null> {
  return z.array(item).nullable();
}

/** `queryFor` narrows a list of pull requests towards one branch, the latest first. */
export function pullRoutes(
  api: RestClient,
  queryFor: (branch: string) => string,
): Pick<Forge, 'read' | 'list' | 'open' | 'updateBody'> {
  return {
    read: (number) => api.one(pullReply, `pulls/${number}`).then(pullRequestFrom, ifNotFound),
    async list(branch, state) {
      const [page, path] = [pageOf(pullReply), `pulls?state=${state}&${queryFor(branch)}`];
      const pulls = await (state === 'open' ? api.all(page, path) : api.one(page, path));
      return (pulls ?? []).map((pull) => pullRequestFrom(pull, branch));
    },
    open: ({ branch, ...rest }) => api.one(pullReply, 'pulls', 'POST', { head: branch, ...rest }).then(pullRequestFrom),
    updateBody: async (number, body) => void (await api.send('PATCH', `pulls/${number}`, { body })),
  };
}

const statusReply = z.object({
  id: z.number(),
  context: z.string(),
  state: maybeText,
  status: maybeText,
  description: maybeText,
  target_url: maybeText,
});

/** Only the latest status of each name counts. */
export async function failedStatuses(api: RestClient, commit: string): Promise<FailedCheck[]> {
  const all = await api.all(pageOf(statusReply), `commits/${commit}/statuses`);
  const latest = new Map(all.toSorted((a, b) => a.id - b.id).map((each) => [each.context, each]));
  return [...latest.values()]
    .filter((each) => ['failure', 'error'].includes(each.state ?? each.status ?? ''))
    .map(({ context, description, target_url }) => ({ name: context, text: description, url: target_url }));
}

/** A review, a comment on a line, or one in the conversation. Each forge adds fields of its own. */
export const commentReply = z.object({
  id: z.number(),
  user: account.nullish(),
  body: maybeText,
  state: maybeText,
  path: maybeText,
  line: maybeNumber,
});

/** Nothing for one that is empty, an approval, unsent or dismissed. */
export function commentFrom(reply: z.output<typeof commentReply>, isOutsider: boolean): ReviewComment[] {
  const { id, user, body, state, path, line } = reply;
  if (!body?.trim() || ['APPROVED', 'PENDING', 'DISMISSED'].includes(state ?? '')) return [];
  const requestsChanges = state === 'CHANGES_REQUESTED' || state === 'REQUEST_CHANGES';
  return [{ id, text: body, author: user?.login, requestsChanges, path, line, isOutsider }];
}
