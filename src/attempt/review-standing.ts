import type { Project } from '../engine/project.js';
import { mergeBase, mergeTrees } from '../git/commits.js';
import { hasCommit } from '../git/replay.js';
import type { Phase } from '../plan/phase.js';
import type { Rules } from '../plan/rules.js';
import type { Attempt } from '../store/state.js';
import { standingDenial, whyLapsed, whyUnanswered } from './review.js';

/** Why the attempt's latest approval or denial no longer applies to its work, if it does not. */
export async function whyReviewLapsed(
  project: Project,
  rules: Rules,
  phase: Phase,
  attempt: Attempt,
): Promise<string | undefined> {
  if (!attempt.review || attempt.stage !== 'running') return undefined;
  const [head, baseTip] = [await project.checkout.tipOf(attempt.branch), await project.checkout.tipOf(attempt.base)];
  if (!head || !baseTip) return 'its branch is gone';
  const submission = { rules, phase, attempt, head, baseTip };
  if (attempt.review.status === 'approved') return whyLapsed(project, submission);
  if (await standingDenial(project, submission)) return undefined;
  // What was denied may have been uncommitted, and still be.
  const isOpen = !attempt.review_wanted && (await whyUnanswered(project, submission));
  return isOpen ? undefined : 'the work changed after it';
}

/** The reviewed work as it would be on `start`, so that what the base has brought since does not count as new. */
export async function reviewedOn({ checkout }: Project, reviewed: string, start: string): Promise<string | undefined> {
  if (!(await hasCommit(checkout, reviewed))) return undefined;
  const isOnIt = (await mergeBase(checkout, reviewed, start)) === start;
  return isOnIt ? reviewed : (await mergeTrees(checkout, reviewed, start)).tree;
}
