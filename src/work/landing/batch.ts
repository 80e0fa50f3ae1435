/** Batches. A call that waits for the slot offers its work on its ticket, and the leader, which has the slot, takes it along. */

import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import { landingTerms } from '../../model/held-changes.js';
import { commitTree } from '../../platform/git/commit-tree.js';
import { isAncestor, mergeTrees } from '../../platform/git/commits.js';
import { hasNewBrief } from '../attempt/briefing.js';
import { reviewOwed } from '../attempt/review/gate.js';
import { isTakenOver } from '../attempt/running.js';
import { areForOnePhase } from '../checks/clean-checks.js';
import { workspaceFor } from '../workspace/select.js';
import { readTickets, type Ticket } from '../workspace/tickets.js';
import { uncommittedWork } from '../workspace/workspace.js';
import { type Batch, type Candidate, checksOf, type Landing, termsOf, type Verified, type Work } from './landing.js';
import type { CompletionReport } from './report.js';
import { unreportedFailure } from './verify-result.js';

/** A ticket's `offer`: all that its call gathered, and on which terms. */
type OfferedWork = {
  terms: string;
  report: CompletionReport;
  work: Omit<Work, 'rules' | 'phase' | 'attempt' | 'checkout' | 'status'>;
};

/** A phase that can join a batch, as the leader sees it. */
type Member = Candidate & { report: CompletionReport; ticket: string };

export function hasChecksForOnePhase(project: Project, work: Work): Promise<boolean> {
  return areForOnePhase(checksOf(work), workspaceFor(project, work.attempt).folder);
}

/** Whether the work may be in a batch, as far as its rules go. What a person has yet to review cannot land with others. */
export async function mayBeBatched(project: Project, work: Work): Promise<boolean> {
  return (
    work.rules.checks === 'clean' && !workspaceFor(project, work.attempt).isRoot && !(await reviewOwed(project, work))
  );
}

/**
 * Undefined for work that cannot be a member: merging the base into it takes its workspace, or it changes the checks, and
 * so could make those ahead of it pass.
 */
export async function offerOf({ project, report }: Landing, work: Work): Promise<Ticket['offer']> {
  const { rules: _rules, phase: _phase, attempt: _attempt, checkout: _checkout, status: _status, ...rest } = work;
  if (work.files.length === 0 || work.strays.length > 0 || work.submodules || work.marks?.length) return undefined;
  if (!(await mayBeBatched(project, work)) || (await hasChecksForOnePhase(project, work))) return undefined;
  const offer: OfferedWork = { terms: termsOf(work, work.head), report, work: rest };
  return offer as Ticket['offer'];
}

/** False once another call has ended the attempt, as by landing it, or has found that its work fails. */
export function isStillWaiting(project: Project, work: Work): boolean {
  const attempt = attemptOf(project.state.read(), work.phase.id);
  return attempt?.id === work.attempt.id && attempt.stage === 'running' && !unreportedFailure({ ...work, attempt });
}

/** The offered work, if it is still all that the phase has, on the same terms, and bound for the leader's base. */
async function memberOf(project: Project, view: View, leader: Candidate, ticket: Ticket): Promise<Member | undefined> {
  const offer = ticket.offer as OfferedWork | undefined;
  const [phase, attempt] = [view.plan.byId.get(ticket.phase), attemptOf(view.state, ticket.phase)];
  if (!offer || !phase || attempt?.stage !== 'running' || isTakenOver(attempt)) return undefined;
  if (hasNewBrief(view, phase, attempt)) return undefined;
  const { baseTip } = leader;
  const work = { ...offer.work, ...landingTerms(view, phase), attempt, baseTip, status: [] };
  if (attempt.base !== leader.attempt.base || offer.terms !== termsOf(work, work.head) || unreportedFailure(work))
    return undefined;
  const checkout = await workspaceFor(project, attempt).checkout();
  if (!checkout || (await checkout.resolve('HEAD')) !== work.head) return undefined;
  if (!(await isAncestor(checkout, offer.work.baseTip, baseTip))) return undefined;
  if ((await uncommittedWork(project, attempt, checkout)).length > 0) return undefined;
  return { ...work, checkout, commit: work.head, report: offer.report, ticket: ticket.id };
}

/** Those of the tickets whose phases can land with the leader, in their order. */
export async function membersAmong(
  { project, call }: Landing,
  leader: Candidate,
  tickets: readonly Ticket[],
): Promise<Member[]> {
  if (tickets.length === 0) return [];
  const view = await readProject(project, call);
  const firsts = tickets.filter(
    ({ phase }, at) => phase !== leader.phase.id && tickets.findIndex((other) => other.phase === phase) === at,
  );
  const members = await Promise.all(firsts.map((ticket) => memberOf(project, view, leader, ticket)));
  return members.filter((member) => member !== undefined);
}

/** A commit with the work on top of `below`. Undefined if they conflict, which its call learns once it has the slot. */
export async function stack({ checkout }: Project, below: string, { head, phase }: Work): Promise<string | undefined> {
  const { tree, conflicts } = await mergeTrees(checkout, below, head);
  if (conflicts.length > 0) return undefined;
  return commitTree(checkout, tree, [below, head], `Check phase ${phase.id}`, { unsigned: true });
}

/** The tickets of those of the members that still wait. */
export function ticketsOf({ layout }: Project, members: readonly Verified[]): Ticket[] {
  return readTickets(layout).filter(({ id, offer }) => offer && members.some(({ member }) => member?.ticket === id));
}

/** Runs `work` with the members' phases locked. Undefined if one is in use, or is no longer what was checked. */
export async function withMembersLocked<T>(
  landing: Landing,
  [leader, ...members]: Batch,
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (members.length === 0) return work();
  const { project, call } = landing;
  const releases = members.map(({ phase }) => project.phaseLock(phase.id).tryAcquire(call.locks));
  try {
    if (releases.includes(undefined)) return undefined;
    const found = await membersAmong(landing, leader, ticketsOf(project, members));
    return members.every(({ head }) => found.some((member) => member.head === head)) ? await work() : undefined;
  } finally {
    for (const release of releases) release?.();
  }
}
