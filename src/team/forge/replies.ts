import { z } from 'zod';
import { shorten } from '../../engine/reply-size.js';
import { digest } from '../../plan/names.js';
import type { Remark } from '../../store/pull-requests.js';
import { maskSecrets, stripEscapes } from '../../system/secrets.js';
import { listOf } from './api.js';

// Gitea's API follows GitHub's, so one set of shapes reads both.
const text = z.string().nullish();
const WEB_ADDRESS = /^https?:\/\/[!-~]+$/;
const LONGEST_REMARK = 8000;

export const user = z.object({ login: z.string(), type: text });
const side = z.object({
  ref: z.string(),
  /** Gitea's `ref` is no longer the branch once that is deleted. */
  label: text,
  sha: z.string().regex(/^[0-9a-f]*$/),
  repo: z.object({ id: z.number().optional(), private: z.boolean().optional() }).nullish(),
});

export const pull = z.object({
  number: z.int(),
  html_url: z.string().regex(WEB_ADDRESS),
  state: z.string(),
  merged_at: text,
  merge_commit_sha: z
    .string()
    .regex(/^[0-9a-f]*$/)
    .nullish(),
  body: text,
  head: side,
  base: side,
});
export type Pull = z.output<typeof pull>;

/** A review, a comment on a line, or one in the conversation. */
const comment = z.object({
  id: z.number(),
  user: user.nullish(),
  body: text,
  state: text,
  path: text,
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  /** GitHub's. */
  author_association: text,
  pull_request_review_id: z.number().nullish(),
  /** Gitea's. Its `position` is a line of the file, and GitHub's is not. */
  position: z.number().nullish(),
  original_position: z.number().nullish(),
  comments_count: z.number().optional(),
  dismissed: z.boolean().optional(),
  resolver: user.nullish(),
});
export type Comment = z.output<typeof comment>;
export const comments = listOf(comment);

const status = z.object({
  id: z.number(),
  context: z.string(),
  state: text,
  status: text,
  description: text,
  target_url: text,
});
export const statuses = listOf(status);

function clean(words: string | null | undefined, length: number): string {
  const lines = stripEscapes(words ?? '').replace(/[\u2028\u2029]/g, '\n');
  return shorten(maskSecrets(lines).trim(), length);
}

export function failedCheck(name: string, words?: string | null, url?: string | null): Remark {
  return {
    id: digest(name),
    kind: 'failed check',
    from: clean(name, 200),
    url: url && url.length < 400 && WEB_ADDRESS.test(url) ? maskSecrets(url) : undefined,
    text: clean(words, LONGEST_REMARK),
  };
}

/** Only the latest status of each name counts. */
export function failedStatuses(all: readonly z.output<typeof status>[]): Remark[] {
  const latest = new Map(all.toSorted((a, b) => a.id - b.id).map((each) => [each.context, each]));
  return [...latest.values()]
    .filter((each) => ['failure', 'error'].includes(each.state ?? each.status ?? ''))
    .map(({ context, description, target_url }) => failedCheck(context, description, target_url));
}

/** An approval asks for nothing, and neither does a review that is unsent or was dismissed. */
export function remarksIn(all: readonly Comment[], isOutsider: (comment: Comment) => boolean): Remark[] {
  return all.flatMap((each) => {
    const { id, user, body, state, path, line, original_line, dismissed } = each;
    if (!body?.trim() || dismissed || ['APPROVED', 'PENDING', 'DISMISSED'].includes(state ?? '')) return [];
    const row = line || original_line;
    return {
      id: digest([id, body]),
      kind: ['CHANGES_REQUESTED', 'REQUEST_CHANGES'].includes(state ?? '') ? 'changes requested' : 'comment',
      from: clean(user?.login, 100) || undefined,
      at: path ? clean(`${path}${row ? `:${row}` : ''}`, 400) : undefined,
      text: clean(body, LONGEST_REMARK),
      outsider: isOutsider(each) || undefined,
    };
  });
}
