/** Verifies a candidate in the clean checkout, in a batch with the phases that wait behind it. */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../platform/disk/paths.js';
import { type CheckRequest, CleanChecks, type CleanOutcome } from '../checks/clean-checks.js';
import { withResultOnBase } from '../checks/failing-base.js';
import { prove } from '../checks/proof.js';
import { type CheckOutcome, checksLog, type FailedOutcome } from '../checks/run.js';
import { ignoredWork } from '../workspace/changed-files.js';
import { workspaceFor } from '../workspace/select.js';
import { hasChecksForOnePhase, mayBeBatched, membersAmong, stack, ticketsOf } from './batch.js';
import {
  type Batch,
  type Candidate,
  checksOf,
  type Landing,
  requireNotStopped,
  topOf,
  type Verified,
} from './landing.js';
import type { OwnTicket } from './merge-queue.js';
import { noteRun, refuseFailure, type VerifyResult } from './verify-result.js';

function requestFor(batch: Batch): CheckRequest {
  return {
    commit: topOf(batch),
    commands: [...new Set(batch.flatMap(checksOf))],
    phases: batch.map(({ phase }) => phase.id),
    base: batch[0].baseTip,
  };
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

/** Nobody is blamed where only another phase's check failed, or the run changed files. That takes a run of its own. */
async function blame(
  checks: CleanChecks,
  work: Verified,
  outcome: CleanOutcome & FailedOutcome,
): Promise<VerifyResult['culprit']> {
  const results = resultsFor(work, outcome);
  const isAlone = !work.member && !outcome.rewritten;
  if (!isAlone && !outcome.failure.code && results.every(({ passed }) => passed)) return undefined;
  keepLog(checks, work, outcome.log);
  return { work, outcome: { results, failure: { ...outcome.failure, lacked: await lackedBy(checks, work) } } };
}

class BatchRun {
  /** The members in the run that is under way. */
  private running: readonly Verified[] = [];

  constructor(
    private readonly landing: Landing,
    private readonly ticket: OwnTicket,
  ) {}

  /** A run is of no use once one of its members has left the queue. */
  isObsolete = (): boolean =>
    this.running.length > 0 && ticketsOf(this.landing.project, this.running).length < this.running.length;

  async verify(checks: CleanChecks, candidate: Candidate, takesMembers: boolean): Promise<VerifyResult> {
    const { landing } = this;
    const proved = await prove(checks, candidate, candidate.commit);
    if (!proved) return this.stopped(checks, candidate);
    const { failure, ...evidence } = proved;
    if (failure) return (await refuseFailure(landing, candidate, { results: [], failure })) ?? {};

    const leader: Verified = { ...candidate, report: landing.report, evidence: { checks: [], ...evidence } };
    const isBatched =
      takesMembers && (await mayBeBatched(landing.project, candidate)) && !(await checks.recall(requestFor([leader])));
    const members = isBatched ? await this.stackMembers(checks, leader) : [];
    if (!members) return this.stopped(checks, candidate);

    const result = await this.bisect(checks, leader, members);
    const { batch, culprit } = result;
    if (batch) await noteRun(landing, batch[0], { results: batch[0].evidence.checks }, { commit: topOf(batch) });
    const failed = culprit?.work === leader && (await withResultOnBase(checks, candidate, culprit.outcome));
    if (failed) await refuseFailure(landing, candidate, failed);
    return result;
  }

  /** Stacks the phases that wait on the leader, in their order. Undefined when a proof was stopped. */
  private async stackMembers(checks: CleanChecks, leader: Verified): Promise<Verified[] | undefined> {
    const { landing } = this;
    const members: Verified[] = [];
    for (const work of await membersAmong(landing, leader, await this.ticket.othersOffering())) {
      const stacked = await stack(landing.project, topOf([leader, ...members]), work);
      if (!stacked) continue;
      const proved = await prove(checks, work, work.commit);
      if (!proved) return undefined;
      const { failure, ...evidence } = proved;
      if (failure) await noteRun(landing, work, { results: [], failure });
      else members.push({ ...work, member: { ticket: work.ticket, stacked }, evidence: { checks: [], ...evidence } });
    }
    return members;
  }

  /** Finds the longest start of the stack that passes: all of it in one run, or else by halving. */
  private async bisect(checks: CleanChecks, leader: Verified, members: readonly Verified[]): Promise<VerifyResult> {
    const found: VerifyResult = {};
    let [passing, failing] = [0, members.length + 2];
    for (let size = members.length + 1; size > passing; size = Math.floor((passing + failing) / 2)) {
      this.running = members.slice(0, size - 1);
      const batch: Batch = [leader, ...this.running];
      const outcome = await checks.run(requestFor(batch));
      if (!outcome) return found.culprit ? {} : this.stopped(checks, leader);
      if (outcome.failure) {
        failing = size;
        found.rewritten = size === 1 ? outcome.rewritten : undefined;
        found.culprit = await blame(checks, batch.at(-1) ?? leader, { ...outcome, failure: outcome.failure });
      } else {
        passing = size;
        found.batch = asPassed(checks, batch, outcome);
      }
    }
    return found;
  }

  /** What a check printed before it was stopped may say why it hung. */
  private stopped(checks: CleanChecks, leader: Candidate): VerifyResult {
    keepLog(checks, leader, checks.lastLog);
    return {};
  }
}

export async function verifyClean(
  landing: Landing,
  ticket: OwnTicket,
  candidate: Candidate,
  takesMembers: boolean,
): Promise<VerifyResult> {
  const { project, call } = landing;
  if (candidate.rules.checks !== 'clean')
    call.warn('prove needs clean checks, so they were used in spite of checks: workspace.');
  const forOnePhase = await hasChecksForOnePhase(project, candidate);
  const run = new BatchRun(landing, ticket);
  const result = await ticket.showingChecks((watch) => {
    const checks = new CleanChecks(project, call, candidate.rules, watch, { forOnePhase });
    return run.verify(checks, candidate, takesMembers && !forOnePhase);
  }, run.isObsolete);
  requireNotStopped(landing);
  return result;
}
