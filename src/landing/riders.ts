import { hasNewBrief } from '../attempt/briefing.js';
import { reviewOwed } from '../attempt/review.js';
import { isTakenOver } from '../attempt/running.js';
import type { Project } from '../engine/project.js';
import { readProject, type View } from '../engine/view.js';
import { commitTree } from '../git/build.js';
import { isAncestor, mergeTrees } from '../git/commits.js';
import { gatesOf } from '../plan/gates.js';
import { landingTerms } from '../plan/landing-terms.js';
import { readTickets, type Ticket } from '../store/queue.js';
import { attemptOf } from '../store/state.js';
import { checkoutOf, uncommittedWork, workspaceOf } from '../workspace/workspace.js';
import type { Candidate } from './candidate.js';
import { areForOnePhase } from './checks/clean.js';
import type { Work } from './gather.js';
import type { Report } from './report.js';
import type { Landing } from './stage.js';
import { termsOf, unheardFailure, type Verified } from './verdict.js';

/** What a waiting call tells the holder of the slot: all that it gathered, and on which terms. */
export type Offer = {
  terms: string;
  report: Report;
  work: Omit<Work, 'rules' | 'phase' | 'attempt' | 'checkout' | 'status'>;
};

/** A phase that waits, as the holder of the slot sees it. */
export type Rider = Candidate & { report: Report; ticket: string };

export function needsOwnRun(project: Project, { rules, phase, attempt }: Work): Promise<boolean> {
  return areForOnePhase(gatesOf(rules, phase).verify, workspaceOf(project, attempt));
}

/** Whether the work can be checked together with other work. What a person has yet to review cannot land with it. */
export async function canShareChecks(project: Project, work: Work): Promise<boolean> {
  const { rules, attempt } = work;
  if (rules.checks !== 'clean' || !attempt.worktree || (await needsOwnRun(project, work))) return false;
  return (await reviewOwed(project, work)) === undefined;
}

/**
 * Undefined for work that cannot ride: merging the base into it takes its workspace, or it changes the checks, and so
 * could pass those ahead of it.
 */
export async function offerOf({ project, report }: Landing, work: Work): Promise<Offer | undefined> {
  const { rules: _rules, phase: _phase, attempt: _attempt, checkout: _checkout, status: _status, ...rest } = work;
  const isPlain = work.files.length > 0 && work.strays.length === 0 && !work.submodules;
  if (!isPlain || work.marks?.length || !(await canShareChecks(project, work))) return undefined;
  return { terms: termsOf(work, work.head), report, work: rest };
}

/** The offered work, if it is still all that the phase has, on the same terms, and bound for the leader's base. */
async function riderOf(project: Project, view: View, leader: Candidate, ticket: Ticket): Promise<Rider | undefined> {
  const offer = ticket.offer as Offer | undefined;
  const [phase, attempt] = [view.plan.byId.get(ticket.phase), attemptOf(view.state, ticket.phase)];
  if (!offer || !phase || attempt?.stage !== 'running' || isTakenOver(attempt)) return undefined;
  if (hasNewBrief(view, phase, attempt)) return undefined;
  const { baseTip } = leader;
  const work = { ...offer.work, ...landingTerms(view, phase), attempt, baseTip, status: [] };
  if (attempt.base !== leader.attempt.base || offer.terms !== termsOf(work, work.head) || unheardFailure(work))
    return undefined;
  const checkout = await checkoutOf(project, attempt);
  if (!checkout || (await checkout.resolve('HEAD')) !== work.head) return undefined;
  if (!(await isAncestor(checkout, offer.work.baseTip, baseTip))) return undefined;
  if ((await uncommittedWork(project, attempt, checkout)).length > 0) return undefined;
  return { ...work, checkout, commit: work.head, report: offer.report, ticket: ticket.id };
}

/** Those of the tickets whose phases can land with the leader, in their order. */
export async function ridersAmong(
  { project, call }: Landing,
  leader: Candidate,
  tickets: readonly Ticket[],
): Promise<Rider[]> {
  const view = await readProject(project, call);
  const firsts = tickets.filter(
    ({ phase }, at) => phase !== leader.phase.id && tickets.findIndex((other) => other.phase === phase) === at,
  );
  const riders = await Promise.all(firsts.map((ticket) => riderOf(project, view, leader, ticket)));
  return riders.filter((rider) => rider !== undefined);
}

/** A commit with the rider's work on top of `below`. Undefined if they conflict, which the rider learns in its own turn. */
export async function stack({ checkout }: Project, below: string, rider: Rider): Promise<string | undefined> {
  const { tree, conflicts } = await mergeTrees(checkout, below, rider.head);
  if (conflicts.length > 0) return undefined;
  return commitTree(checkout, tree, [below, rider.head], `Check phase ${rider.phase.id}`, { unsigned: true });
}

/** The tickets of these riders, for as long as they wait. */
export function ticketsOf({ layout }: Project, riders: readonly Verified[]): Ticket[] {
  return readTickets(layout).filter(({ id, offer }) => offer && riders.some(({ riding }) => riding?.ticket === id));
}

/** Runs `work` with the riders' workspaces held. Undefined if one is in use, or is no longer what was checked. */
export async function holdingRiders<T>(
  landing: Landing,
  [leader, ...riders]: readonly [Verified, ...Verified[]],
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (riders.length === 0) return work();
  const { project, call } = landing;
  const releases = riders.map(({ phase }) => project.phaseLock(phase.id).tryAcquire(call.locks));
  try {
    if (releases.includes(undefined)) return undefined;
    const found = await ridersAmong(landing, leader, ticketsOf(project, riders));
    return riders.every(({ head }) => found.some((rider) => rider.head === head)) ? await work() : undefined;
  } finally {
    for (const release of releases) release?.();
  }
}
