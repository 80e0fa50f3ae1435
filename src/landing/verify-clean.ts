import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { gatesOf } from '../plan/gates.js';
import { statOf } from '../system/trash.js';
import { ignoredWork } from '../workspace/ignored-work.js';
import { workspaceOf } from '../workspace/workspace.js';
import type { Candidate } from './candidate.js';
import { withVerdictOnBase } from './checks/base.js';
import { CleanChecks, type CleanOutcome, type Job, Stopped } from './checks/clean.js';
import type { Rewritten } from './checks/rewritten.js';
import { checksLog, type Failed, type Outcome } from './checks/run.js';
import type { Place } from './place.js';
import { prove } from './prove.js';
import { canShareChecks, needsOwnRun, ridersAmong, stack, ticketsOf } from './riders.js';
import { done, type Landing, RETRY, type StageAnswer } from './stage.js';
import { takeInRewritten } from './take-in-rewritten.js';
import { type Batch, noteRun, refuse, requireNotStopped, termsOf, type Verified, type Verifier } from './verdict.js';

/** The first of a stack that fails, given that those before it pass. */
type Culprit = { member: Verified; outcome: Failed };

function commandsOf({ rules, phase }: Candidate): readonly string[] {
  return gatesOf(rules, phase).verify;
}

function jobFor(members: Batch): Job {
  return {
    commit: members.at(-1)?.riding?.stacked ?? members[0].commit,
    commands: [...new Set(members.flatMap(commandsOf))],
    phases: members.map(({ phase }) => phase.id),
    base: members[0].baseTip,
  };
}

/** A run of the union of a batch's checks, as one member's. */
function resultsFor(member: Candidate, { results }: Outcome): Outcome['results'] {
  return results.filter(({ command }) => commandsOf(member).includes(command));
}

/** The workspace's ignored files that the clean checkout does not have, those that the attempt made first. */
async function lackedBy({ project, checkout: clean }: CleanChecks, { attempt }: Candidate): Promise<string[]> {
  const { prefix, fromTop } = project.layout;
  const paths = new Set([...(await ignoredWork(project, attempt)), ...attempt.ignored.map(fromTop)]);
  const workspace = workspaceOf(project, attempt);
  return [...paths]
    .filter((path) => statOf(join(workspace, path)) && !clean.has(prefix + path) && !path.startsWith('.phaseline/'))
    .slice(0, 20);
}

/** Checks a candidate in the clean checkout, together with the phases that wait behind it. */
export class CleanVerifier implements Verifier {
  private passed: Batch | undefined;
  private culprit: Culprit | undefined;
  /** What the checks made of the leader's commit. */
  private rewritten: (Rewritten & { of: string }) | undefined;
  /** The riders in the run that is under way. It is no use once one of them has left. */
  private aboard: readonly Verified[] = [];

  constructor(
    private readonly landing: Landing,
    private readonly place: Place,
  ) {}

  async verify(candidate: Candidate, mayTakeRiders: boolean): Promise<StageAnswer<Batch>> {
    const [judged, ...riders] = this.passed ?? [];
    const { rewritten } = this;
    this.passed = undefined;
    this.rewritten = undefined;
    if (rewritten?.of === candidate.commit)
      return takeInRewritten(this.landing, candidate, rewritten).then(() => RETRY);
    if (judged?.baseTip === candidate.baseTip && termsOf(judged, judged.commit) === termsOf(candidate, candidate.head))
      return done([{ ...judged, ...candidate }, ...riders]);
    return { is: 'wait', until: () => this.check(candidate, mayTakeRiders) };
  }

  /** Only now is it true that the culprit fails on the base. */
  async landed(): Promise<void> {
    const { member, outcome } = this.culprit ?? {};
    if (member && outcome) await noteRun(this.landing, member, outcome);
  }

  private async check(candidate: Candidate, mayTakeRiders: boolean): Promise<void> {
    const { landing } = this;
    const { project, call } = landing;
    if (candidate.rules.checks !== 'clean')
      call.warn('prove needs clean checks, so they were used in spite of checks: workspace.');
    this.culprit = undefined;
    this.aboard = [];
    const forOnePhase = await needsOwnRun(project, candidate);
    try {
      await this.place.checking(
        (watch) =>
          this.judge(new CleanChecks(project, call, candidate.rules, watch, { forOnePhase }), candidate, mayTakeRiders),
        () => this.aboard.length > 0 && ticketsOf(project, this.aboard).length < this.aboard.length,
      );
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      // What a check printed before it was stopped may say why it hung.
      if (!this.culprit) this.keepLog(candidate, error.log);
    }
    landing.checked = true;
    requireNotStopped(landing);
  }

  private async judge(checks: CleanChecks, candidate: Candidate, mayTakeRiders: boolean): Promise<void> {
    const { landing } = this;
    const { failure, ...proved } = await prove(checks, candidate);
    if (failure) return refuse(landing, candidate, { results: [], failure });
    const leader: Verified = { ...candidate, report: landing.report, evidence: { checks: [], ...proved } };
    const takesRiders =
      mayTakeRiders && (await canShareChecks(landing.project, candidate)) && !(await checks.recall(jobFor([leader])));
    await this.bisect(checks, [leader, ...(takesRiders ? await this.board(checks, candidate) : [])]);
    if (this.culprit?.member === leader)
      return refuse(landing, candidate, await withVerdictOnBase(checks, candidate, this.culprit.outcome));
    if (this.passed)
      await noteRun(
        landing,
        this.passed[0],
        { results: this.passed[0].evidence.checks },
        { commit: jobFor(this.passed).commit },
      );
  }

  /** Stacks the phases that wait on the leader, in their order. */
  private async board(checks: CleanChecks, leader: Candidate): Promise<Verified[]> {
    const { landing } = this;
    const riders: Verified[] = [];
    for (const rider of await ridersAmong(landing, leader, await this.place.offers())) {
      const stacked = await stack(landing.project, riders.at(-1)?.riding?.stacked ?? leader.commit, rider);
      if (!stacked) continue;
      const { failure, ...proved } = await prove(checks, rider);
      if (failure) await noteRun(landing, rider, { results: [], failure });
      else riders.push({ ...rider, riding: { ticket: rider.ticket, stacked }, evidence: { checks: [], ...proved } });
    }
    return riders;
  }

  /** Finds the longest start of the stack that passes: all of it in one run, or else by halving. */
  private async bisect(checks: CleanChecks, [leader, ...riders]: Batch): Promise<void> {
    let passed: Batch | undefined;
    for (let [good, bad, size] = [0, riders.length + 2, riders.length + 1]; size > good; size = (good + bad) >> 1) {
      this.aboard = riders.slice(0, size - 1);
      const members: Batch = [leader, ...this.aboard];
      const outcome = await checks.run(jobFor(members));
      if (outcome.failure) {
        bad = size;
        if (size === 1 && outcome.rewritten) this.rewritten = { ...outcome.rewritten, of: leader.commit };
        this.culprit = await this.suspect(checks, members.at(-1) ?? leader, { ...outcome, failure: outcome.failure });
      } else {
        good = size;
        const [first, ...rest] = members;
        passed = [this.credit(first, members, outcome), ...rest.map((member) => this.credit(member, members, outcome))];
      }
    }
    this.passed = passed;
  }

  private keepLog({ phase }: Candidate, log: string | undefined): void {
    if (log && statOf(log)) copyFileSync(log, checksLog(this.landing.project, phase.id));
  }

  private credit(member: Verified, members: Batch, outcome: CleanOutcome): Verified {
    this.keepLog(member, outcome.log);
    const checks = resultsFor(member, outcome);
    const others = members.filter((other) => other !== member).map(({ phase }) => phase.id);
    return {
      ...member,
      evidence: { ...member.evidence, checks, checked_with: checks.length > 0 ? others : undefined },
    };
  }

  /** Undefined if what failed is only another phase's check, or if the run changed files: a rider learns that in its own turn. */
  private async suspect(
    checks: CleanChecks,
    member: Verified,
    outcome: CleanOutcome & Failed,
  ): Promise<Culprit | undefined> {
    const results = resultsFor(member, outcome);
    const isAlone = !member.riding && !outcome.rewritten;
    if (!isAlone && !outcome.failure.code && results.every(({ passed }) => passed)) return undefined;
    this.keepLog(member, outcome.log);
    const lacked = await lackedBy(checks, member);
    return { member, outcome: { results, failure: { ...outcome.failure, lacked } } };
  }
}
