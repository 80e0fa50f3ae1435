/** What becomes of the result of a landing's checks: it is noted on the attempt, and a failure is refused. */
import type { Project } from '../../core/project.js';
import type { CheckFailure, CheckRun } from '../../core/store/attempt-fields.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { commandFor, digest, shortList } from '../../model/names.js';
import { advice, calling, Refusal, toolNamed, type Words } from '../../model/refusal.js';
import { statOf } from '../../platform/disk/disk.js';
import type { Submission } from '../attempt/review/gate.js';
import { CLEAN_CHECKOUT_HINT } from '../checks/on-base.js';
import { type CheckOutcome, checksLog, type FailedOutcome } from '../checks/run.js';
import type { Rewritten } from '../workspace/warm/check-effects.js';
import {
  type Batch,
  type Candidate,
  checkInputsDigest,
  checksOf,
  type LandingCall,
  shownToReviewer,
  type Verified,
} from './landing-call.js';

/** What the checks found, short of a refusal. It is empty after a run that was stopped, or that does not count. */
export interface VerifyResult {
  /** The phases that passed. */
  batch?: Batch;
  /** The first phase behind them, which fails on top of them. */
  culprit?: { work: Verified; outcome: FailedOutcome };
  /** What the checks made of the leader's tracked files. */
  rewritten?: Rewritten;
}

function hintFor({ code, lacked = [], base, missing }: CheckFailure, id: string): Words {
  if (code === 'PROOF_FAILED')
    return advice`Add a test that fails without the change, and ${calling('complete_phase')} again. For a change that no test can show, ask the person to run: ${commandFor('approve', id)} (or to put prove: [] on the phase).`;
  const clue =
    lacked.length > 0
      ? `The checks ran in a clean checkout, which lacks these ignored files of the workspace: ${shortList(lacked, 20)}. If they are needed, commit them and mend .gitignore, or have copy or setup in SPEC.md provide them. `
      : '';
  if (base?.fails) {
    const mend = missing
      ? `Ask the person to install "${missing}"`
      : 'If this phase is to mend that, do; otherwise ask the person to';
    return advice`${clue}${mend}, and ${calling('complete_phase')} again. phaseline doctor --checks tries the checks on the base. ${missing ? '' : `${CLEAN_CHECKOUT_HINT} `}The phase is still running, and giving up spends no attempt.`;
  }
  return advice`${clue}The phase is still running. Fix it and ${calling('complete_phase')} again, or give up with ${toolNamed('fail_phase')}.`;
}

export function checksLogTime(project: Project, id: string): number | undefined {
  return statOf(checksLog(project, id))?.mtimeMs;
}

/** When the log was written, if it is of this run. One that was only remembered, or never began, wrote none. */
function logTimeOf(project: Project, { phase, check, started_at }: Attempt, results: CheckOutcome['results']) {
  const time = checksLogTime(project, phase.id);
  if (!time || time < Date.parse(started_at)) return undefined;
  return time === check?.logged_at && digest(results) !== digest(check.results) ? undefined : time;
}

/** Notes a run on the attempt that it judged, where later calls and the person who reviews find it. */
export async function noteRun(
  { project, call, report }: LandingCall,
  candidate: Candidate & Partial<Verified>,
  { results, failure }: CheckOutcome,
  { reported = false, commit = candidate.commit } = {},
): Promise<void> {
  const marks = [...(candidate.marks ?? []), ...(candidate.evidence?.marks ?? [])];
  const check: CheckRun = {
    commit,
    work: candidate.commit,
    logged_at: logTimeOf(project, candidate.attempt, results),
    proof: candidate.evidence?.proof,
    marks: marks.length > 0 ? marks : undefined,
    commands: checksOf(candidate),
    results,
    failure: failure && { ...failure, of: checkInputsDigest(candidate, candidate.commit), reported },
  };
  await project.updateAttempt(call, candidate.attempt, { check, said: shownToReviewer(candidate.report ?? report) });
}

/** Notes a failure of this call's own phase, and refuses it. It returns only if the attempt has ended meanwhile. */
export async function refuseFailure(landing: LandingCall, work: Candidate, outcome: FailedOutcome): Promise<undefined> {
  const { id } = work.phase;
  await noteRun(landing, work, outcome, { reported: landing.isAwaited() });
  if (!attemptOf(landing.project.state.read(), id)) return;
  const { code = 'VERIFY_FAILED', message, lacked = [], base, missing } = outcome.failure;
  throw new Refusal(code, message, hintFor(outcome.failure, id), {
    ...(lacked.length > 0 && { files: lacked }),
    ...(base && { base_fails: base.fails }),
    ...(base?.fails && missing && { missing_program: missing }),
  });
}

/** A failure of this very work that no caller has been told of: it was found by another call, or after the reply. */
export function unreportedFailure(work: Submission): FailedOutcome | undefined {
  const { results = [], failure } = work.attempt.check ?? {};
  return failure?.reported === false && failure.of === checkInputsDigest(work, work.head)
    ? { results, failure }
    : undefined;
}
