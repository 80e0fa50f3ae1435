import type { CheckFailure } from '../../core/store/attempt-fields.js';
import type { Submission } from '../attempt/review/gate.js';
import type { CleanChecks } from './clean-checks.js';
import { type FailedOutcome, failedCommand } from './run.js';

/** The end of a failure's output without folders and times, by which two failures can be compared. */
function fingerprintOf({ message }: CheckFailure): string {
  const end = message.split('\n').slice(-10).join('\n');
  return end.replace(/\S*[\\/]\S*|[\d.]+/g, '');
}

/**
 * Adds to a failure of the project's own checks, or of `setup`, whether the base fails without the phase's work too. A
 * project that is checked in its workspace may not build in the clean checkout, so there it has to fail `alike`.
 * Undefined when the run was stopped.
 */
export async function withResultOnBase(
  checks: CleanChecks,
  { rules, phase, baseTip }: Submission,
  outcome: FailedOutcome,
  alike = false,
): Promise<FailedOutcome | undefined> {
  const { results, failure } = outcome;
  const failed = failedCommand(outcome);
  const commands = rules.verify.slice(0, failure.code === 'SETUP_FAILED' ? 1 : rules.verify.indexOf(failed ?? '') + 1);
  if (commands.length === 0 || checks.isForOnePhase) return outcome;
  const request = { commit: baseTip, commands, phases: [phase.id] };
  // A program may have gone, or come, since the base was last checked.
  const base = await (failure.missing ? checks.runAfresh(request) : checks.runOnBase(request));
  if (!base) return undefined;
  const command = failedCommand(base);
  if (!base.failure || (command === undefined && base.failure.code !== 'SETUP_FAILED'))
    return { results, failure: { ...failure, base: { commit: baseTip, fails: false } } };
  if (alike && fingerprintOf(base.failure) !== fingerprintOf(failure)) return outcome;
  const missing = base.failure.missing === failure.missing ? failure.missing : undefined;
  const cause = missing
    ? `The program "${missing}" is not installed, or not on PATH, so the base fails too.`
    : `The base fails ${command ? `"${command}"` : 'setup'} too, without this phase's work.`;
  const message = `${cause} ${failure.message}`;
  return { results, failure: { ...failure, message, missing, base: { commit: baseTip, fails: true } } };
}

/** The base may pass where its owner works, and fail only in the clean checkout. */
export const CLEAN_CHECKOUT_HINT =
  "If they pass in the project's own folder, the clean checkout lacks something (see copy and setup in SPEC.md) or minds the dot in its path (set XDG_CACHE_HOME). A project that cannot build elsewhere needs checks: workspace.";
