import type { Candidate } from '../candidate.js';
import type { CleanChecks } from './clean.js';
import { type Failed, likenessOf } from './run.js';

/**
 * Adds to a failure of the project's own checks, or of `setup`, whether the base fails without the phase's work too. A
 * project that is checked in its workspace may not build in the clean checkout, so there it has to fail `alike`.
 */
export async function withVerdictOnBase(
  checks: CleanChecks,
  { rules, phase, baseTip }: Candidate,
  outcome: Failed,
  alike = false,
): Promise<Failed> {
  const { results, failure } = outcome;
  const failed = results.find(({ passed }) => !passed)?.command;
  const commands = rules.verify.slice(0, failure.code === 'SETUP_FAILED' ? 1 : rules.verify.indexOf(failed ?? '') + 1);
  if (commands.length === 0 || checks.isForOnePhase) return outcome;
  const job = { commit: baseTip, commands, phases: [phase.id] };
  // A program may have gone, or come, since the base was last checked.
  const base = await (failure.missing ? checks.runAfresh(job) : checks.runToFail(job));
  const command = base.results.find(({ passed }) => !passed)?.command;
  if (!base.failure || (command === undefined && base.failure.code !== 'SETUP_FAILED'))
    return { results, failure: { ...failure, base: { commit: baseTip, fails: false } } };
  if (alike && likenessOf(base.failure) !== likenessOf(failure)) return outcome;
  const missing = base.failure.missing === failure.missing ? failure.missing : undefined;
  const cause = missing
    ? `The program "${missing}" is not installed, or not on PATH, so the base fails too.`
    : `The base fails ${command ? `"${command}"` : 'setup'} too, without this phase's work.`;
  const message = `${cause} ${failure.message}`;
  return { results, failure: { ...failure, message, missing, base: { commit: baseTip, fails: true } } };
}

/** The base may pass where its owner works, and fail only in the clean checkout. */
export const IF_ONLY_THERE =
  "If they pass in the project's own folder, the clean checkout lacks something (see copy and setup in SPEC.md) or minds the dot in its path (set XDG_CACHE_HOME). A project that cannot build elsewhere needs checks: workspace.";
