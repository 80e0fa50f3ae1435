/** What the steps of a landing hand on to each other: the agent's report, `Work`, a `Candidate`, a `Batch` of `Verified` ones. */
import { z } from 'zod';
import { allow, phaseId, text, usage } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { latestUsage } from '../../model/audit/record.js';
import { isDeniedByPerson, landingRequirements } from '../../model/gates.js';
import type { LandingRules } from '../../model/held-changes.js';
import { digest } from '../../model/names.js';
import { advice, calling, Refusal } from '../../model/refusal.js';
import type { Checkout } from '../../platform/git/checkout.js';
import type { StatusEntry } from '../../platform/git/status.js';
import { maskSecrets } from '../../platform/secrets/mask.js';
import type { Submission } from '../attempt/review/gate.js';
import { CleanChecks } from '../checks/clean-checks.js';
import { CheckScripts } from '../workspace/check-scripts.js';
import { workspaceFor } from '../workspace/select.js';
import { isStopped, LandingSlot, OwnTicket } from './merge-queue.js';

export const completionReport = z.strictObject({
  phase_id: phaseId,
  summary: text.describe('What was done, for the audit log'),
  executor_name: z.string().optional(),
  problems: z.string().optional().describe('What went wrong or is left open'),
  allow,
  usage,
});

export type CompletionReport = z.output<typeof completionReport>;

/** What a person who is asked about the work is shown of the report. */
export function shownToReviewer({ summary, problems }: CompletionReport): { summary: string; problems?: string } {
  return { summary: maskSecrets(summary), problems: problems && maskSecrets(problems) };
}

/** How often the workspace may change under the checks before the call is refused. */
const MOST_RECHECKS = 3;

/** One call of `complete_phase`. */
export class LandingCall {
  readonly id: string;
  /** Fields that this call omits come from the previous one. Usage is a running total, so the latest wins. */
  readonly report: CompletionReport;
  readonly slot: LandingSlot;
  readonly ticket: OwnTicket;
  /** Whether this call has run the checks. */
  checked = false;
  private rechecks = 0;

  constructor(
    readonly project: Project,
    readonly call: Call,
    given: CompletionReport,
    /** Whether any caller is waiting for the result just now. */
    readonly isAwaited: () => boolean,
  ) {
    this.id = given.phase_id;
    const { problems, usage } = attemptOf(project.state.read(), this.id)?.reported ?? {};
    this.report = { ...given, problems: given.problems ?? problems, usage: latestUsage(usage, given.usage) };
    this.slot = new LandingSlot(project, call);
    this.ticket = new OwnTicket(project, call, this.id);
  }

  /** Warns that the workspace changed under the checks, or refuses it if that happens every time. */
  recheck(warning: string, refusal: Refusal): void {
    if (++this.rechecks >= MOST_RECHECKS) throw refusal;
    this.call.warn(warning);
  }

  /** Calls `run` with the clean checkout, and shows its progress on this call's ticket. */
  async checkClean<T>(work: Work, run: (checks: CleanChecks) => Promise<T>, isObsolete?: () => boolean): Promise<T> {
    const { project, call, ticket } = this;
    const use = { forOnePhase: await hasChecksForOnePhase(project, work) };
    return ticket.showingChecks((watch) => run(new CleanChecks(project, call, work.rules, watch, use)), isObsolete);
  }

  requireNotStopped(): void {
    if (!isStopped(this.project, this.call)) return;
    const who = this.project.stopping.signal.aborted ? 'phaseline was stopped' : 'The call was cancelled';
    const hint = advice`The phase is still running, and no check has failed. To go on, ${calling('complete_phase')} again.`;
    throw new Refusal('VERIFY_FAILED', `${who} before the checks had finished.`, hint);
  }

  /** Keeps for the audit record what a refused call reported. Its problems count only if the work was up for review. */
  async keepReport({ code }: Refusal): Promise<void> {
    const { project, call, report, id } = this;
    const attempt = attemptOf(project.state.read(), id);
    const isAtGate = code === 'REVIEW_REQUIRED';
    if (!attempt || !(isAtGate || this.checked) || (report.problems ?? report.usage) === undefined) return;
    const problems = isAtGate ? shownToReviewer(report).problems : attempt.reported?.problems;
    await project.updateAttempt(call, attempt, { reported: { problems, usage: report.usage } });
  }
}

/** A phase's work, all committed and past the guards on its files and its scope. */
export interface Work extends Submission, LandingRules {
  checkout: Checkout;
  /** The workspace's status, in which only control files are left. */
  status: readonly StatusEntry[];
  files: string[];
  /** Those of the files that are outside the scope. */
  outside: string[];
  /** For the audit record: how the work changes its own checks. */
  marks?: string[];
  /** Control files that the branch's own commits changed. */
  strays: string[];
  submodules: boolean;
  /** How many of its commits phaseline did not make. */
  unmarked: number;
}

/** Work with the base merged in. `commit` is what the checks judge, and what lands. */
export type Candidate = Work & { commit: string };

/** A candidate that has passed its checks, and what its audit record says of them. */
export type Verified = Candidate & {
  report: CompletionReport;
  evidence: Pick<AttemptRecord, 'checks' | 'checked_with' | 'proof' | 'marks'>;
  /** For a member of a batch: its ticket, and the commit that has its work on top of those before it. */
  member?: { ticket: string; stacked: string };
};

/** What lands at once: the leader, then the members. */
export type Batch = readonly [Verified, ...Verified[]];

export function checksOf({ rules, phase }: Submission): readonly string[] {
  return landingRequirements(rules, phase).verify;
}

/** Checks that ask which phase they run for cannot serve several. */
export async function hasChecksForOnePhase(project: Project, work: Work): Promise<boolean> {
  const { shell, programs } = await CheckScripts.in(workspaceFor(project, work.attempt).folder, checksOf(work));
  return [...shell, ...programs].some((text) => /\bPHASELINE_PHASE\b/.test(text));
}

/** A digest of all that a result of the checks on a commit depends on, but for the base. */
export function checkInputsDigest(work: Omit<Submission, 'head' | 'baseTip'> & LandingRules, commit: string): string {
  const { rules, phase, typedScope, attempt } = work;
  return digest([
    commit,
    attempt.id,
    landingRequirements(rules, phase),
    phase.file_scope,
    attempt.review,
    rules.checks,
    rules.setup,
    rules.setup_inputs,
    rules.copy,
    ...(isDeniedByPerson(phase) ? ['denied'] : []),
    ...(typedScope ? [typedScope] : []),
  ]);
}
