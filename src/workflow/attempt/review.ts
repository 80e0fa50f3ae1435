import { changesBetween, isAncestor, mergeTrees, parentsOf } from '../../git/commits.js';
import { gatesOf, weakenings } from '../../plan/gates.js';
import { commandFor, digest } from '../../plan/names.js';
import type { Phase } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import type { Attempt } from '../../store/state.js';
import type { Call } from '../call/call.js';
import { now, type Project } from '../project/project.js';
import { notify } from './notify.js';

export async function sameCode(project: Project, a: string, b: string): Promise<boolean> {
  const isControl = project.layout.controlTest();
  return (await changesBetween(project.checkout, a, b)).every(({ path }) => isControl(path));
}

/** Whether `head` is the reviewed commit, with nothing on top but clean merges of the base and its control files. */
export async function isReviewedWork(
  project: Project,
  reviewed: string,
  head: string,
  baseTip: string,
): Promise<boolean> {
  const { checkout } = project;
  for (let at = head, steps = 0; steps < 200; steps++) {
    if (at === reviewed) return true;
    // With no work of its own, the branch just follows the base.
    if (await isAncestor(checkout, at, baseTip)) return isAncestor(checkout, reviewed, at);
    const [first, second] = await parentsOf(checkout, at);
    if (!first || (second && !(await isAncestor(checkout, second, baseTip)))) return false;
    const expected = second ? (await mergeTrees(checkout, first, second)).tree : first;
    const changes = await changesBetween(checkout, expected, at);
    if ((!second && changes.length === 0) || !(await sameCode(project, expected, at))) return false;
    at = first;
  }
  return false;
}

/** A digest of the checks that a review is given under. */
export function gatesDigest(rules: Rules, phase: Phase, attempt: Attempt): string {
  return digest([weakenings(attempt.gates, gatesOf(rules, phase)), attempt.rewrote]);
}

/** Why a person must see this attempt before it lands, if they must. */
export function reasonForReview(rules: Rules, phase: Phase, attempt: Attempt): string | undefined {
  const gates = gatesOf(rules, phase);
  const weaker = weakenings(attempt.gates, gates);
  if (weaker.length > 0) return `its checks were weakened since the attempt began: ${weaker.join('; ')}`;
  if (attempt.rewrote) return `it rewrote verify in its own copy of ${attempt.rewrote}`;
  return gates.review ? 'require_review is on' : undefined;
}

export interface Candidate {
  rules: Rules;
  phase: Phase;
  attempt: Attempt;
  head: string;
  baseTip: string;
}

/** The review gate. A request for a review is noted, and announced once for each commit. */
export async function requireReview(
  project: Project,
  call: Call,
  { rules, phase, attempt, head, baseTip }: Candidate,
): Promise<void> {
  const { review } = attempt;
  const why = reasonForReview(rules, phase, attempt);
  const current = review !== undefined && (await isReviewedWork(project, review.commit, head, baseTip));
  const details = { phase_id: phase.id, commit: head };
  if (current && review.status === 'denied') {
    const message = `${review.by} asked for changes to phase "${phase.id}"${review.note ? `: ${review.note}` : '.'}`;
    throw new Refusal('REVIEW_REQUIRED', message, 'Make the changes, commit them, and call complete_phase again.', {
      ...details,
      denied: true,
    });
  }
  if (!why || (current && review.gates === gatesDigest(rules, phase, attempt))) return;
  if (attempt.review_wanted?.commit !== head) {
    await project.annotate(call, attempt, { review_wanted: { commit: head, why, at: now() } });
    await notify(project, call, rules, 'review_wanted', attempt, { commit: head, reason: why });
  }
  const since =
    review?.status === 'approved' ? ' The earlier review lapsed, because the work or its checks changed after it.' : '';
  const answered = review?.status === 'denied' && review.note ? ` The last review asked: ${review.note}` : '';
  throw new Refusal(
    'REVIEW_REQUIRED',
    `Commit ${head.slice(0, 12)} of phase "${phase.id}" needs a person's review: ${why}.${since}${answered}`,
    `Ask the person to look (${commandFor('diff', phase.id)}) and to run this, which is theirs to run, not an agent's: ${commandFor('approve', phase.id)}`,
    details,
  );
}
