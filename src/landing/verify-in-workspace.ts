import { statSync } from 'node:fs';
import { join } from 'node:path';
import { sameCode } from '../attempt/review.js';
import type { Checkout } from '../git/checkout.js';
import { reflogOf } from '../git/replay.js';
import { AGAIN, advice } from '../plan/advice.js';
import { gatesOf } from '../plan/gates.js';
import { Refusal } from '../plan/refusal.js';
import { Isolation } from '../workspace/isolation.js';
import { projectIn } from '../workspace/setup-plan.js';
import { siteOf } from '../workspace/workspace.js';
import type { Candidate } from './candidate.js';
import { clearCheckOutput } from './check-output.js';
import { withVerdictOnBase } from './checks/base.js';
import { CleanChecks, Stopped } from './checks/clean.js';
import { checkSite, checksLog, type Failed, type Outcome, runChecks } from './checks/run.js';
import type { Place } from './place.js';
import { readyWorkspace } from './ready-workspace.js';
import { needsOwnRun } from './riders.js';
import { done, type Landing, MOST_RECHECKS, RETRY, type StageAnswer } from './stage.js';
import { type Batch, noteRun, refuse, requireNotStopped, type Verifier } from './verdict.js';

/** Changes whenever the checkout switches branch, also if it switches back. */
async function switchesOf(checkout: Checkout): Promise<number> {
  if (!checkout.reftable) return statSync(join(checkout.gitDir, 'HEAD'), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  return (await reflogOf(checkout, 'HEAD')).filter(({ how }) => how.startsWith('checkout: ')).length;
}

/** Checks a candidate in its own workspace. */
export class WorkspaceVerifier implements Verifier {
  constructor(
    private readonly landing: Landing,
    private readonly place: Place,
  ) {}

  async verify(candidate: Candidate): Promise<StageAnswer<Batch>> {
    const { project, report } = this.landing;
    const { attempt, commit, head, rules, phase } = candidate;
    const commands = gatesOf(rules, phase).verify;
    const { check } = attempt;
    const isPass = check && !check.failure && check.commands.join('\0') === commands.join('\0');
    if (!isPass || !(await sameCode(project, check.commit, commit)))
      return { is: 'wait', until: () => this.check(candidate) };
    // The merge may have set off hooks, and it changed what the last look at the workspace saw.
    return commit === head ? done([{ ...candidate, report, evidence: { checks: check.results } }]) : RETRY;
  }

  private run(candidate: Candidate): Promise<Outcome | undefined> {
    const { attempt, checkout, rules, phase } = candidate;
    const { project } = this.landing;
    const log = checksLog(project, phase.id);
    return this.place.checking(async ({ signal, starting }) => {
      if (!(await readyWorkspace(this.landing, candidate, { signal, starting }))) return undefined;
      const [site, commands] = [siteOf(project, attempt, rules.verify_timeout), gatesOf(rules, phase).verify];
      const isolation = new Isolation(project, checkout, await projectIn(project, checkout), false);
      const env = { ...(await isolation.forChecks(commands)), ...site.env };
      return runChecks(await checkSite(project, rules, { ...site, env, log, signal }), {
        commands,
        retries: rules.verify_retries,
        starting: (command) => starting({ phases: [phase.id], command, log }),
      });
    });
  }

  /** Runs the checks and notes their verdict on the attempt, where the next round finds it. */
  private async check(candidate: Candidate): Promise<void> {
    const { landing } = this;
    const { project, call } = landing;
    const switches = await switchesOf(candidate.checkout);
    const run = await this.run(candidate);
    const isUnchanged = run && (await clearCheckOutput(project, call, candidate.attempt, run.failure !== undefined));
    landing.checked = true;
    requireNotStopped(landing);
    if (!run) return;
    if (switches !== (await switchesOf(candidate.checkout))) return this.noteSwitch();
    if (run.failure) return this.refuse(candidate, { ...run, failure: run.failure });
    // A pass in a workspace that changed meanwhile says nothing about the commit.
    if (isUnchanged) await noteRun(landing, candidate, run);
  }

  private async refuse(candidate: Candidate, outcome: Failed): Promise<void> {
    const { landing } = this;
    const { project, call } = landing;
    const forOnePhase = await needsOwnRun(project, candidate);
    const judged = await this.place
      .checking((watch) =>
        withVerdictOnBase(
          new CleanChecks(project, call, candidate.rules, watch, { forOnePhase }),
          candidate,
          outcome,
          true,
        ),
      )
      .catch((error: unknown) => {
        // The project has said that it may not build there, and the failure stands either way.
        if (error instanceof Stopped || error instanceof Refusal) return outcome;
        throw error;
      });
    return refuse(landing, candidate, judged);
  }

  private noteSwitch(): void {
    const what = 'The workspace was switched to another branch while the checks ran';
    const hint = advice`Leave it on its branch, or take checks: workspace out of SPEC.md, then ${AGAIN}.`;
    if (++this.landing.rechecks >= MOST_RECHECKS) throw new Refusal('WRONG_BRANCH', `${what}, each time.`, hint);
    this.landing.call.warn(`${what}, so their result does not count.`);
  }
}
