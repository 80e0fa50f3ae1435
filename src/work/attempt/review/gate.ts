/** The review gate: when work needs a person's review, whether the latest one covers it, and which denial still stands. */
import type { Call } from '../../../core/call.js';
import { now, type Project } from '../../../core/project.js';
import { sizeOf } from '../../../core/reply-size.js';
import type { StoredRound } from '../../../core/store/attempt-fields.js';
import type { Attempt } from '../../../core/store/state.js';
import { Cache } from '../../../model/collections.js';
import { gateLoosenings, isDeniedByPerson, landingRequirements, protectedAmong } from '../../../model/gates.js';
import { digest, shortList } from '../../../model/names.js';
import type { Phase } from '../../../model/phase.js';
import { deniedRefusal } from '../../../model/readiness.js';
import { advice, askPersonTo, calling, Refusal, toolNamed } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { changesBetween, isAncestor, mergeBase, mergeTrees, parentsOf } from '../../../platform/git/commits.js';
import { committedChanges } from '../../workspace/changed-files.js';
import { codeAmong, type Tips, tipsOf } from '../../workspace/workspace.js';
import { notify } from '../notify.js';
import { type CheckChange, changesToChecks, reviewableAmong } from './check-changes.js';
import { ControlChanges } from './control-changes.js';
import { commitOfRound, digestOfCommit, notesText, openDenials, roundsOf, unsentReviewNotes } from './rounds.js';

/** An attempt, and the rules that it is judged by. */
type Terms = { rules: Rules; phase: Phase; attempt: Attempt };

/** With the commit that it wants to land. */
export type Submission = Terms & Tips;

export async function sameCode(project: Project, a: string, b: string): Promise<boolean> {
  return codeAmong(project, await changesBetween(project.checkout, a, b)).length === 0;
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
    if ((!second && changes.length === 0) || codeAmong(project, changes).length > 0) return false;
    at = first;
  }
  return false;
}

/** A digest of how the checks were weakened during the attempt. A review covers only what was so at its time. */
export function gatesDigest({ rules, phase, attempt }: Terms): string {
  return digest([gateLoosenings(attempt.gates, landingRequirements(rules, phase)), attempt.rewrote]);
}

/** Two commits and the checks decide the answer, so it can be kept. */
const knownCheckChanges = new Cache<CheckChange[]>(64);

/** How an attempt's commits change what judges them. */
export function checkChangesOf(project: Project, submission: Submission): Promise<CheckChange[]> {
  const { rules, phase, baseTip, head } = submission;
  const work = { to: head, verify: rules.verify, own: phase.verify, prove: landingRequirements(rules, phase).prove };
  const from = (): Promise<string> => mergeBase(project.checkout, baseTip, head);
  return knownCheckChanges.getOr(digest([project.root, baseTip, work]), async () =>
    changesToChecks(project, { ...work, from, changes: await committedChanges(project, baseTip, head) }),
  );
}

/** Why a person must see this attempt before it lands, if they must. `files` are those that it changed. */
export function reasonForReview(terms: Terms, files: string[] = [], changes: CheckChange[] = []): string | undefined {
  const { rules, phase, attempt } = terms;
  const gates = landingRequirements(rules, phase);
  const weaker = gateLoosenings(attempt.gates, gates);
  const guarded = new Set([attempt.gates, gates].flatMap(({ protect }) => protectedAmong(protect, files)));
  const ofChecks = attempt.gates.protects_checks || gates.protects_checks ? reviewableAmong(changes) : [];
  const reasons = [
    weaker.length > 0 && `its checks were weakened since the attempt began: ${weaker.join('; ')}`,
    attempt.rewrote && `it rewrote verify in its own copy of ${attempt.rewrote}`,
    ofChecks.length > 0 && `it ${shortList(ofChecks, 8, '; ')}`,
    guarded.size > 0 && `it changes what SPEC.md protects: ${shortList([...guarded], 20)}`,
  ].filter(Boolean);
  return reasons.join(', and ') || (gates.review ? 'require_review is on' : undefined);
}

/** The same, counting the changes to the checks that the attempt's branch has now. */
export async function reasonForReviewNow(project: Project, terms: Terms, files: string[]): Promise<string | undefined> {
  const tips = await tipsOf(project, terms.attempt);
  const changes = tips && (await checkChangesOf(project, { ...terms, ...tips }));
  return reasonForReview(terms, files, changes) ?? terms.attempt.review_wanted?.why;
}

/**
 * The latest denial, if the agent has not been told of it or has not changed the work. In the root, an edit of a control
 * file is such a change. It may be a person's edit too, so it counts only where the work needs a review anyway.
 */
async function standingDenial(project: Project, submission: Submission): Promise<StoredRound | undefined> {
  const { attempt, head, baseTip } = submission;
  const denials = openDenials(attempt);
  if (unsentReviewNotes(attempt)) return denials.at(-1);
  const isDeniedWork = async ({ work, commit }: StoredRound): Promise<boolean> => {
    if (work) return work === (await digestOfCommit(project, baseTip, head));
    return (await project.checkout.hasCommit(commit)) && isReviewedWork(project, commit, head, baseTip);
  };
  const matches = await Promise.all(denials.map(isDeniedWork));
  if (!matches.includes(true)) return undefined;
  const controls = attempt.review?.controls;
  const isEdited = controls && !attempt.worktree && new ControlChanges(project, attempt).differingFrom(controls).length;
  return isEdited && (await reasonInRules(project, submission)) ? undefined : denials.at(-1);
}

/** Why a person must look again although the work differs from what was last denied, if they must. */
async function whyUnanswered(project: Project, submission: Submission): Promise<string | undefined> {
  const { attempt, head, baseTip } = submission;
  const denials = roundsOf(attempt).filter(({ status }) => status === 'denied');
  if (denials.length === 0) return undefined;
  const work = await digestOfCommit(project, baseTip, head);
  const open = openDenials(attempt).at(-1);
  if (open && attempt.heard?.work === work)
    return `${open.by} asked for changes, and the work has not changed since its agent heard of that`;
  for (const denial of denials) {
    const commit = await commitOfRound(project, denial);
    if (denial.work === work || (commit && (await digestOfCommit(project, baseTip, commit)) === work))
      return `${denial.by} denied these very changes, in commit ${denial.commit.slice(0, 12)}`;
  }
  return undefined;
}

/** A longer note is left to `review_note`, where it is not cut. */
const LONGEST_QUOTED = 1000;

function quotedNotes(attempt: Attempt): string | undefined {
  const notes = notesText(openDenials(attempt));
  return notes && sizeOf(notes) <= LONGEST_QUOTED ? notes : undefined;
}

/** Denied work is not checked until its agent has been told of the denial, and has changed the work. */
export async function requireNotDenied(project: Project, submission: Submission): Promise<void> {
  const { phase, attempt, head } = submission;
  // Typed into PLAN.md, or given in another clone.
  if (isDeniedByPerson(phase)) throw deniedRefusal(phase);
  const denial = await standingDenial(project, submission);
  if (!denial) return;
  const [notes, unheard] = [quotedNotes(attempt), unsentReviewNotes(attempt) !== ''];
  const isUnseen = !notes && !unheard && notesText(openDenials(attempt)) !== '';
  const again = isUnseen ? advice` ${toolNamed('get_phase')} has their comments.` : '';
  throw new Refusal(
    'REVIEW_REQUIRED',
    `${denial.by} asked for changes to phase "${phase.id}"${notes ? `: ${notes}` : '.'}`,
    advice`Make the changes, commit them, and ${calling('complete_phase')} again.${again}`,
    { phase_id: phase.id, commit: head, denied: true, ...(unheard && { unheard }) },
  );
}

/** Why the latest review does not cover all that would land now, if it does not. */
async function whyLapsed(project: Project, submission: Submission): Promise<string | undefined> {
  const { attempt, head, baseTip } = submission;
  const { review } = attempt;
  if (!review || !(await isReviewedWork(project, review.commit, head, baseTip))) return 'the work changed after it';
  if (review.gates !== gatesDigest(submission)) return 'its checks changed after it';
  const unseen = review.controls ? await new ControlChanges(project, attempt).beyond(review.controls) : [];
  return unseen.length > 0 ? `${shortList(unseen)} changed after it, and would land with the phase` : undefined;
}

export async function isApproved(project: Project, submission: Submission): Promise<boolean> {
  return submission.attempt.review?.status === 'approved' && !(await whyLapsed(project, submission));
}

async function reasonInRules(project: Project, submission: Submission): Promise<string | undefined> {
  const changes = await committedChanges(project, submission.baseTip, submission.head);
  return reasonForReview(submission, codeAmong(project, changes), await checkChangesOf(project, submission));
}

export async function reviewOwed(project: Project, submission: Submission): Promise<string | undefined> {
  const why = (await reasonInRules(project, submission)) ?? (await whyUnanswered(project, submission));
  return why && !(await isApproved(project, submission)) ? why : undefined;
}

/**
 * Refuses work that is owed a review. The request is noted, and announced once for each commit. It returns only if a
 * person has decided meanwhile.
 */
export async function askForReview(project: Project, call: Call, submission: Submission, why: string): Promise<void> {
  const { rules, phase, attempt, head } = submission;
  const { review } = attempt;
  if (attempt.review_wanted?.commit !== head) {
    const live = await project.updateAttempt(call, attempt, { review_wanted: { commit: head, why, at: now() } });
    if (live.review?.id !== review?.id)
      return void (await project.updateAttempt(call, attempt, { review_wanted: undefined }));
    await notify(project, call, rules, 'review_wanted', attempt, { commit: head, reason: why });
  }
  const since =
    review?.status === 'approved' ? ` The earlier review lapsed, because ${await whyLapsed(project, submission)}.` : '';
  const asked = quotedNotes(attempt);
  throw new Refusal(
    'REVIEW_REQUIRED',
    `Commit ${head.slice(0, 12)} of phase "${phase.id}" needs a person's review: ${why}.${since}${asked ? ` The last review asked: ${asked}` : ''}`,
    askPersonTo('review', phase.id),
    { phase_id: phase.id, commit: head },
  );
}

/** Why the attempt's latest approval or denial no longer applies to its work, if it does not. */
export async function whyReviewLapsed(
  project: Project,
  rules: Rules,
  phase: Phase,
  attempt: Attempt,
): Promise<string | undefined> {
  if (!attempt.review || attempt.stage !== 'running') return undefined;
  const tips = await tipsOf(project, attempt);
  if (!tips) return 'its branch is gone';
  const submission = { rules, phase, attempt, ...tips };
  if (attempt.review.status === 'approved') return whyLapsed(project, submission);
  if (await standingDenial(project, submission)) return undefined;
  // What was denied may have been uncommitted, and still be.
  const isOpen = !attempt.review_wanted && (await whyUnanswered(project, submission));
  return isOpen ? undefined : 'the work changed after it';
}

/** The reviewed work as it would be on `start`, so that what the base has brought since does not count as new. */
export async function reviewedOn({ checkout }: Project, reviewed: string, start: string): Promise<string | undefined> {
  if (!(await checkout.hasCommit(reviewed))) return undefined;
  const isOnIt = (await mergeBase(checkout, reviewed, start)) === start;
  return isOnIt ? reviewed : (await mergeTrees(checkout, reviewed, start)).tree;
}
