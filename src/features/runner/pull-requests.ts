// A run's dealings with pull requests: asking the forge for feedback, and what follows from it.

import type { Project } from '../../core/project.js';
import type { View } from '../../core/view.js';
import type { Phase } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { commandFor } from '../../model/shell-words.js';
import type { Claim } from '../../work/attempt/claims.js';
import { claimsElsewhere } from '../../work/attempt/claims-elsewhere.js';
import {
  claimOn,
  isDueForRepair,
  MOST_REPAIRS,
  pullRequestOf,
  pullRequestSummary,
} from '../../work/attempt/pull-request-feedback.js';
import type { JobProgress } from '../../work/landing/job-progress.js';
import { followAllPullRequests } from '../team/protected-base/pull-requests.js';
import { Remote } from '../team/remote/connection.js';
import type { Run } from './run.js';
import { REPAIR_PULL_REQUEST } from './turn/follow-ups.js';

/** Milliseconds between questions to the forge, which counts them. */
const ASK_EVERY = 60_000;

export class ForgePoller {
  private next = 0;
  private limitedUntil = 0;
  /** How many jobs had ended when the forge was last asked. */
  private askedAfter = 0;

  constructor(private readonly run: Run) {}

  /** Asks the forge when that is due. With `isLast`, the run is about to end, and any job since makes it due. */
  async poll(view: View, ended: number, isLast = false): Promise<boolean> {
    const { project } = this.run;
    const isDue = Date.now() >= this.next || (isLast && ended > this.askedAfter);
    const call = this.run.call();
    const remote =
      view.rules.forge && isDue && Date.now() >= this.limitedUntil && (await Remote.of(project, call, view));
    if (!remote) return false;
    const failure = await followAllPullRequests(remote, view);
    [this.next, this.askedAfter] = [Date.now() + ASK_EVERY, ended];
    this.limitedUntil = Date.parse(String(failure?.details.retry_at)) || 0;
    this.run.warn(...call.warnings);
    return true;
  }
}

/** The phases whose pull requests have feedback that no agent has had. */
export function phasesWithFeedback(project: Project, view: View): Phase[] {
  const due = view.rules.forge ? claimsElsewhere(project, view).filter((claim) => isDueForRepair(project, claim)) : [];
  return due.flatMap(({ phase }) => view.plan.byId.get(phase) ?? []);
}

/** The feedback that will count as answered when the phase is next completed. */
export function feedbackInHand(project: Project, id: string): string[] {
  return claimOn(project, id)?.pull_request?.in_hand ?? [];
}

/** A repair begins from what was said of the whole phase, which stands unless the agent says more. */
export function progressOfRepair(project: Project, id: string): JobProgress {
  return { summary: claimOn(project, id)?.entry?.summary, request: REPAIR_PULL_REQUEST };
}

/** Why a run leaves a phase's pull request as it is. */
export function whyItWaits(project: Project, { phase: id, branch, pull_request }: Claim): Refusal {
  const news = pullRequestOf(project, id, false);
  const message = `Phase "${id}" waits for its pull request: ${news ? pullRequestSummary(news) : branch}.`;
  const waits = (hint: string): Refusal => new Refusal('ALREADY_RUNNING', message, hint);
  const resume = commandFor('start --resume', id);
  if (news?.state === 'closed') return waits(`Reopen it; or ${resume}, then complete the phase anew or fail it.`);
  if (!news?.feedback.length) return waits('Run again once it is merged or has feedback.');
  const spent = (pull_request?.repairs ?? 0) >= MOST_REPAIRS ? `It has had its ${MOST_REPAIRS} repairs. ` : '';
  return waits(`${spent}${commandFor('show', id)} has the feedback; to work on it yourself: ${resume}`);
}
