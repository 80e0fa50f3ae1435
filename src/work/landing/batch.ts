/**
 * Verifies a candidate in the clean checkout, in a batch. A call that waits for the slot offers its work on its ticket,
 * and the leader, which has the slot, takes it along.
 */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import { rulesForLanding } from '../../model/held-changes.js';
import { statOf } from '../../platform/disk/disk.js';
import { commitTree } from '../../platform/git/commit-tree.js';
import { isAncestor, mergeTrees } from '../../platform/git/commits.js';
import { hasNewBrief } from '../attempt/briefing.js';
import { reviewOwed } from '../attempt/review/gate.js';
import { isTakenOver } from '../attempt/running.js';
import type { CheckRequest, CleanChecks, CleanOutcome } from '../checks/clean-checks.js';
import { prove, withResultOnBase } from '../checks/on-base.js';
import { type CheckOutcome, checksLog } from '../checks/run.js';
import { ignoredWork } from '../workspace/changed-files.js';
import { readTickets, type Ticket } from '../workspace/queue-tickets.js';
import { workspaceFor } from '../workspace/select.js';
import { uncommittedWork } from '../workspace/workspace.js';
import {
  type Batch,
  type Candidate,
  checkInputsDigest,
  checksOf,
  hasChecksForOnePhase,
  type LandingCall,
  type Verified,
  type Work,
} from './landing-call.js';
import { type Publisher, type PublishOutcome, topOf } from './publish.js';
import { noteRun, refuseFailure, unreportedFailure, type VerifyResult } from './verify-result.js';

/** A ticket's `offer`: all that its call gathered, and on which terms. */
type OfferedWork = {
  terms: string;
  report: LandingCall['report'];
  work: Omit<Work, 'rules' | 'phase' | 'attempt' | 'checkout' | 'status'>;
};

/** A phase that can join a batch, as the leader sees it. */
type Member = Candidate & { report: LandingCall['report']; ticket: string };

/** Whether the work may be in a batch, as far as its rules go. What a person has yet to review cannot land with others. */
async function mayBeBatched(project: Project, work: Work): Promise<boolean> {
  if (work.rules.checks !== 'clean' || workspaceFor(project, work.attempt).isRoot) return false;
  return !(await reviewOwed(project, work));
}

/**
 * Undefined for work that cannot be a member: merging the base into it takes its workspace, or it changes the checks, and
 * so could make those ahead of it pass.
 */
export async function offerOf({ project, report }: LandingCall, work: Work): Promise<Ticket['offer']> {
  const { rules: _rules, phase: _phase, attempt: _attempt, checkout: _checkout, status: _status, ...rest } = work;
  if (work.files.length === 0 || work.strays.length > 0 || work.submodules || work.marks?.length) return undefined;
  if (!(await mayBeBatched(project, work)) || (await hasChecksForOnePhase(project, work))) return undefined;
  const offer: OfferedWork = { terms: checkInputsDigest(work, work.head), report, work: rest };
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
  const work = { ...offer.work, ...rulesForLanding(view, phase), attempt, baseTip, status: [] };
  if (
    attempt.base !== leader.attempt.base ||
    offer.terms !== checkInputsDigest(work, work.head) ||
    unreportedFailure(work)
  )
    return undefined;
  const checkout = await workspaceFor(project, attempt).checkout();
  if (!checkout || (await checkout.resolve('HEAD')) !== work.head) return undefined;
  if (!(await isAncestor(checkout, offer.work.baseTip, baseTip))) return undefined;
  if ((await uncommittedWork(project, attempt, checkout)).length > 0) return undefined;
  return { ...work, checkout, commit: work.head, report: offer.report, ticket: ticket.id };
}

/** Those of the tickets whose phases can land with the leader, in their order. */
async function membersAmong(landing: LandingCall, leader: Candidate, tickets: readonly Ticket[]): Promise<Member[]> {
  const { project, call } = landing;
  if (tickets.length === 0) return [];
  const view = await readProject(project, call);
  const firsts = tickets.filter(
    ({ phase }, at) => phase !== leader.phase.id && tickets.findIndex((other) => other.phase === phase) === at,
  );
  const members = await Promise.all(firsts.map((ticket) => memberOf(project, view, leader, ticket)));
  return members.filter((member) => member !== undefined);
}

/** The tickets of those of the members that still wait. */
function ticketsOf({ layout }: Project, members: readonly Verified[]): Ticket[] {
  return readTickets(layout).filter(({ id, offer }) => offer && members.some(({ member }) => member?.ticket === id));
}

/** Publishes with the members' phases locked. Overtaken if one is in use, or is no longer what was checked. */
export async function publishLocked(landing: LandingCall, publisher: Publisher, batch: Batch): Promise<PublishOutcome> {
  const [leader, ...members] = batch;
  if (members.length === 0) return publisher.publish(landing, batch);
  const { project, call } = landing;
  const releases = members.map(({ phase }) => project.phaseLock(phase.id).tryAcquire(call.locks));
  try {
    if (releases.includes(undefined)) return 'overtaken';
    const found = await membersAmong(landing, leader, ticketsOf(project, members));
    if (!members.every(({ head }) => found.some((member) => member.head === head))) return 'overtaken';
    return await publisher.publish(landing, batch);
  } finally {
    for (const release of releases) release?.();
  }
}

function requestFor(batch: Batch): CheckRequest {
  const [commands, phases] = [[...new Set(batch.flatMap(checksOf))], batch.map(({ phase }) => phase.id)];
  return { commit: topOf(batch), commands, phases, base: batch[0].baseTip };
}

/** One phase's share of a run of all the checks of a batch. */
function resultsFor(work: Candidate, { results }: CheckOutcome): CheckOutcome['results'] {
  return results.filter(({ command }) => checksOf(work).includes(command));
}

/** Copies the output of a run in the clean checkout to the phase's own log. */
function keepLog({ project }: CleanChecks, { phase }: Candidate, log: string | undefined): void {
  if (log && statOf(log)) copyFileSync(log, checksLog(project, phase.id));
}

function asPassed(checks: CleanChecks, [leader, ...members]: Batch, outcome: CleanOutcome): Batch {
  const withEvidence = (work: Verified): Verified => {
    keepLog(checks, work, outcome.log);
    const results = resultsFor(work, outcome);
    const others = [leader, ...members].filter((other) => other !== work).map(({ phase }) => phase.id);
    const checked_with = results.length > 0 ? others : undefined;
    return { ...work, evidence: { ...work.evidence, checks: results, checked_with } };
  };
  return [withEvidence(leader), ...members.map(withEvidence)];
}

/** The workspace's ignored files that the clean checkout does not have, those that the attempt made first. */
async function lackedBy({ project, checkout: clean }: CleanChecks, { attempt }: Candidate): Promise<string[]> {
  const { prefix, fromTop } = project.layout;
  const paths = new Set([...(await ignoredWork(project, attempt)), ...attempt.ignored.map(fromTop)]);
  const workspace = workspaceFor(project, attempt).folder;
  return [...paths]
    .filter((path) => statOf(join(workspace, path)) && !clean.has(prefix + path) && !path.startsWith('.phaseline/'))
    .slice(0, 20);
}

/** The phase that caused a failure. None if another phase's check failed or files changed: it is then checked alone. */
async function blame(checks: CleanChecks, work: Verified, outcome: CleanOutcome): Promise<VerifyResult['culprit']> {
  const [results, { failure }] = [resultsFor(work, outcome), outcome];
  const isAlone = !work.member && !outcome.rewritten;
  if (!failure || (!isAlone && !failure.code && results.every(({ passed }) => passed))) return undefined;
  keepLog(checks, work, outcome.log);
  return { work, outcome: { results, failure: { ...failure, lacked: await lackedBy(checks, work) } } };
}

/** Stacks the phases that wait on the leader, in their order. Undefined when a proof was stopped. */
async function stackMembers(
  landing: LandingCall,
  checks: CleanChecks,
  leader: Verified,
): Promise<Verified[] | undefined> {
  const { checkout } = landing.project;
  const members: Verified[] = [];
  for (const work of await membersAmong(landing, leader, await landing.ticket.othersOffering())) {
    const below = topOf([leader, ...members]);
    const { tree, conflicts } = await mergeTrees(checkout, below, work.head);
    // Its own call learns of a conflict once it has the slot.
    if (conflicts.length > 0) continue;
    const stacked = await commitTree(checkout, tree, [below, work.head], `Check phase ${work.phase.id}`, {
      unsigned: true,
    });
    const proved = await prove(checks, work);
    if (!proved) return undefined;
    const { failure, ...evidence } = proved;
    if (failure) await noteRun(landing, work, { results: [], failure });
    else members.push({ ...work, member: { ticket: work.ticket, stacked }, evidence: { checks: [], ...evidence } });
  }
  return members;
}

/** What a check printed before it was stopped may say why it hung. */
function stopped(checks: CleanChecks, leader: Candidate): VerifyResult {
  keepLog(checks, leader, checks.lastLog);
  return {};
}

export async function verifyClean(
  landing: LandingCall,
  candidate: Candidate,
  takesMembers: boolean,
): Promise<VerifyResult> {
  const { project, call } = landing;
  // A run is of no use once one of its members has left the queue.
  let running: readonly Verified[] = [];
  const isObsolete = (): boolean => running.length > 0 && ticketsOf(project, running).length < running.length;

  /** Finds the longest start of the stack that passes: all of it in one run, or else by halving. */
  async function bisect(checks: CleanChecks, leader: Verified, members: readonly Verified[]): Promise<VerifyResult> {
    const found: VerifyResult = {};
    let [passing, failing] = [0, members.length + 2];
    for (let size = members.length + 1; size > passing; size = Math.floor((passing + failing) / 2)) {
      running = members.slice(0, size - 1);
      const batch: Batch = [leader, ...running];
      const outcome = await checks.run(requestFor(batch));
      if (!outcome) return found.culprit ? {} : stopped(checks, leader);
      if (outcome.failure) {
        failing = size;
        found.rewritten = size === 1 ? outcome.rewritten : undefined;
        found.culprit = await blame(checks, batch.at(-1) ?? leader, outcome);
      } else {
        passing = size;
        found.batch = asPassed(checks, batch, outcome);
      }
    }
    return found;
  }

  async function verify(checks: CleanChecks): Promise<VerifyResult> {
    const proved = await prove(checks, candidate);
    if (!proved) return stopped(checks, candidate);
    const { failure, ...evidence } = proved;
    if (failure) return (await refuseFailure(landing, candidate, { results: [], failure })) ?? {};

    const leader: Verified = { ...candidate, report: landing.report, evidence: { checks: [], ...evidence } };
    const mayLead = takesMembers && !checks.isForOnePhase && (await mayBeBatched(project, candidate));
    const isBatched = mayLead && !(await checks.recall(requestFor([leader])));
    const members = isBatched ? await stackMembers(landing, checks, leader) : [];
    if (!members) return stopped(checks, candidate);

    const result = await bisect(checks, leader, members);
    const { batch, culprit } = result;
    if (batch) await noteRun(landing, batch[0], { results: batch[0].evidence.checks }, { commit: topOf(batch) });
    const failed = culprit?.work === leader && (await withResultOnBase(checks, candidate, culprit.outcome));
    if (failed) await refuseFailure(landing, candidate, failed);
    return result;
  }

  if (candidate.rules.checks !== 'clean')
    call.warn('prove needs clean checks, so they were used in spite of checks: workspace.');
  const result = await landing.checkClean(candidate, verify, isObsolete);
  landing.requireNotStopped();
  return result;
}
