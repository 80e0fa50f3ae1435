/** Reads a pull request's failed checks and comments as feedback that is safe to store and to show. */

import type { Project } from '../../../core/project.js';
import { shorten } from '../../../core/reply-size.js';
import { digest } from '../../../model/names.js';
import { isAncestor } from '../../../platform/git/commits.js';
import { maskSecrets, stripEscapes } from '../../../platform/secrets/mask.js';
import type { Claim } from '../../../work/attempt/claims.js';
import type { Remark } from '../../../work/attempt/pull-request-feedback.js';
import { lastStatusOf } from '../../../work/attempt/pull-request-feedback.js';
import { codeDigest } from '../../../work/checks/cache.js';
import type { FailedCheck, Forge, PullRequest, ReviewComment } from '../forges/forge.js';

const LONGEST_TEXT = 8000;

function cleaned(text: string | null | undefined, length: number): string {
  const lines = stripEscapes(text ?? '').replace(/[\u2028\u2029]/g, '\n');
  return shorten(maskSecrets(lines).trim(), length);
}

function checkRemark({ name, text, url }: FailedCheck, code: string): Remark {
  return {
    id: digest([code, digest(name)]),
    kind: 'failed check',
    from: cleaned(name, 200),
    url: url && url.length < 400 && /^https?:\/\/[!-~]+$/.test(url) ? maskSecrets(url) : undefined,
    text: cleaned(text, LONGEST_TEXT),
  };
}

function commentRemark({ id, text, author, requestsChanges, path, line, isOutsider }: ReviewComment): Remark {
  return {
    id: digest([id, text]),
    kind: requestsChanges ? 'changes requested' : 'comment',
    from: cleaned(author, 100) || undefined,
    at: path ? cleaned(line ? `${path}:${line}` : path, 400) : undefined,
    text: cleaned(text, LONGEST_TEXT),
    outsider: isOutsider || undefined,
  };
}

export const closedRemark = ({ number }: PullRequest): Remark => ({ id: `closed ${number}`, kind: 'closed', text: '' });

export async function readFeedback(project: Project, forge: Forge, claim: Claim, pull: PullRequest): Promise<Remark[]> {
  if (pull.state === 'merged') return [];
  // A forge takes a moment to notice a push, and the checks of the commit before it are out of date.
  const head = claim.pushed && (await isAncestor(project.checkout, pull.head, claim.pushed)) ? claim.pushed : pull.head;
  const checks = await forge.failedChecks({ ...pull, head }, lastStatusOf(project, claim)?.remarks ?? []);
  const comments = await forge.comments(pull);
  // Each completion makes a new commit, if only for its record. A check that fails on the same code is the same feedback.
  const code = head === claim.head && checks.length > 0 ? await codeDigest(project, head) : head;
  return [
    ...(pull.state === 'closed' ? [closedRemark(pull)] : []),
    ...checks.map((check) => checkRemark(check, code)),
    ...comments.map(commentRemark),
  ];
}
