/** What the steps of a landing hand on to each other: `Work`, then a `Candidate`, then a `Batch` of `Verified` ones. */

import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { advice, calling } from '../../model/advice.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { gatesOf, isDeniedByPerson } from '../../model/gates.js';
import type { LandingTerms } from '../../model/held-changes.js';
import { digest } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import type { Checkout } from '../../platform/git/checkout.js';
import type { StatusEntry } from '../../platform/git/status.js';
import type { Submission } from '../attempt/review/gate.js';
import type { CompletionReport } from './report.js';

/** One call of `complete_phase`. */
export interface Landing {
  readonly project: Project;
  readonly call: Call;
  readonly report: CompletionReport;
  /** Whether any caller is waiting for the result just now. */
  isAwaited(): boolean;
  /** Whether this call has run the checks, and how often the workspace changed under them. */
  checked: boolean;
  rechecks: number;
}

/** How often the workspace may change under the checks before the call is refused. */
export const MOST_RECHECKS = 3;

/** A phase's work, all committed and past the guards on its files and its scope. */
export interface Work extends Submission, LandingTerms {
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

/** The commit that holds the work of the whole batch. */
export function topOf(batch: Batch): string {
  return batch.at(-1)?.member?.stacked ?? batch[0].commit;
}

export function checksOf({ rules, phase }: Submission): readonly string[] {
  return gatesOf(rules, phase).verify;
}

/** A digest of all that a result of the checks on a commit depends on, but for the base. */
export function termsOf(
  { rules, phase, typedScope, attempt }: LandingTerms & Pick<Submission, 'attempt'>,
  commit: string,
): string {
  return digest([
    commit,
    attempt.id,
    gatesOf(rules, phase),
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

/** Whether the process was told to stop, or the caller has cancelled. */
export function isStopped(project: Project, call: Call): boolean {
  return project.stopping.signal.aborted || call.caller.signal?.aborted === true;
}

export function requireNotStopped({ project, call }: Landing): void {
  if (!isStopped(project, call)) return;
  const who = project.stopping.signal.aborted ? 'phaseline was stopped' : 'The call was cancelled';
  const hint = advice`The phase is still running, and no check has failed. To go on, ${calling('complete_phase')} again.`;
  throw new Refusal('VERIFY_FAILED', `${who} before the checks had finished.`, hint);
}
