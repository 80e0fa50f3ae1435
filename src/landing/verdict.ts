import type { Submission } from '../attempt/review.js';
import type { Project } from '../engine/project.js';
import { advice, calling, toolNamed, type Words } from '../plan/advice.js';
import type { AttemptEntry } from '../plan/audit-record.js';
import { gatesOf, isDeniedByPerson } from '../plan/gates.js';
import type { LandingTerms } from '../plan/landing-terms.js';
import { digest, some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { commandFor } from '../plan/shell-words.js';
import type { CheckRun, Failure } from '../store/attempt/checks.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { statOf } from '../system/trash.js';
import type { Candidate } from './candidate.js';
import { IF_ONLY_THERE } from './checks/base.js';
import { checksLog, type Failed, type Outcome } from './checks/run.js';
import type { Report } from './report.js';
import { saidIn } from './report.js';
import type { Landing, StageAnswer } from './stage.js';

/** A candidate that may land, and what its entry says of that. */
export type Verified = Candidate & {
  report: Report;
  evidence: Pick<AttemptEntry, 'checks' | 'checked_with' | 'proof' | 'marks'>;
  /** For a phase that rides on another's landing: its ticket, and the commit with its work on that of those before it. */
  riding?: { ticket: string; stacked: string };
};

/** What lands at once: the phase that has the slot, then its riders. */
export type Batch = readonly [Verified, ...Verified[]];

/** The third stage. */
export interface Verifier {
  /** Done once the checks have passed on the candidate. Until then it waits for a run of them. */
  verify(candidate: Candidate, mayTakeRiders: boolean): Promise<StageAnswer<Batch>>;
  /** Called once the batch has landed, while the slot is still held. */
  landed?(): Promise<void>;
}

/** A digest of all that a verdict on a commit depends on, but for the base. */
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

function wayOn({ code, lacked = [], base, missing }: Failure, id: string): Words {
  if (code === 'PROOF_FAILED')
    return advice`Add a test that fails without the change, and ${calling('complete_phase')} again. For a change that no test can show, ask the person to run: ${commandFor('approve', id)} (or to put prove: [] on the phase).`;
  const clue =
    lacked.length > 0
      ? `The checks ran in a clean checkout, which lacks these ignored files of the workspace: ${some(lacked, 20)}. If they are needed, commit them and mend .gitignore, or have copy or setup in SPEC.md provide them. `
      : '';
  if (base?.fails) {
    const mend = missing
      ? `Ask the person to install "${missing}"`
      : 'If this phase is to mend that, do; otherwise ask the person to';
    return advice`${clue}${mend}, and ${calling('complete_phase')} again. phaseline doctor --checks tries the checks on the base. ${missing ? '' : `${IF_ONLY_THERE} `}The phase is still running, and giving up spends no attempt.`;
  }
  return advice`${clue}The phase is still running. Fix it and ${calling('complete_phase')} again, or give up with ${toolNamed('fail_phase')}.`;
}

function refusalFor(failure: Failure, id: string): Refusal {
  const { lacked = [], base, missing } = failure;
  const details = {
    ...(lacked.length > 0 && { files: lacked }),
    ...(base && { base_fails: base.fails }),
    ...(base?.fails && missing && { missing_program: missing }),
  };
  return new Refusal(failure.code ?? 'VERIFY_FAILED', failure.message, wayOn(failure, id), details);
}

export function isStopped({ project, call }: Pick<Landing, 'project' | 'call'>): boolean {
  return project.stopping.signal.aborted || call.caller.signal?.aborted === true;
}

export function requireNotStopped(landing: Landing): void {
  if (!isStopped(landing)) return;
  const who = landing.project.stopping.signal.aborted ? 'phaseline was stopped' : 'The call was cancelled';
  const hint = advice`The phase is still running, and no check has failed. To go on, ${calling('complete_phase')} again.`;
  throw new Refusal('VERIFY_FAILED', `${who} before the checks had finished.`, hint);
}

export function loggedAt(project: Project, id: string): number | undefined {
  return statOf(checksLog(project, id))?.mtimeMs;
}

/** When the log was written, if it is of this run. One that was only remembered, or never began, wrote none. */
function outputOf(project: Project, { phase, check, started_at }: Attempt, results: Outcome['results']) {
  const time = loggedAt(project, phase.id);
  if (!time || time < Date.parse(started_at)) return undefined;
  return time === check?.logged_at && digest(results) !== digest(check.results) ? undefined : time;
}

/** Notes a run on the attempt that it judged, where later calls and the person who reviews find it. */
export async function noteRun(
  { project, call, report }: Landing,
  candidate: Candidate & Partial<Verified>,
  { results, failure }: Outcome,
  { reported = false, commit = candidate.commit } = {},
): Promise<void> {
  const commands = gatesOf(candidate.rules, candidate.phase).verify;
  const marks = [...(candidate.marks ?? []), ...(candidate.evidence?.marks ?? [])];
  const check: CheckRun = {
    commit,
    work: candidate.commit,
    logged_at: outputOf(project, candidate.attempt, results),
    proof: candidate.evidence?.proof,
    marks: marks.length > 0 ? marks : undefined,
    commands,
    results,
    failure: failure && { ...failure, of: termsOf(candidate, candidate.commit), reported },
  };
  await project.annotate(call, candidate.attempt, { check, said: saidIn(candidate.report ?? report) });
}

/** Notes a failure of this call's own phase, and refuses it. One whose attempt has ended meanwhile is not refused here. */
export async function refuse(landing: Landing, candidate: Candidate, outcome: Failed): Promise<void> {
  const { id } = candidate.phase;
  await noteRun(landing, candidate, outcome, { reported: landing.heard() });
  if (attemptOf(landing.project.state.read(), id)) throw refusalFor(outcome.failure, id);
}

/** A failure of this very work that no caller has heard of: it was found by another call, or after the reply. */
export function unheardFailure(work: Submission): Failed | undefined {
  const { results = [], failure } = work.attempt.check ?? {};
  return failure?.reported === false && failure.of === termsOf(work, work.head) ? { results, failure } : undefined;
}
