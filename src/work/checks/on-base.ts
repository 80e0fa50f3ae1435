import type { CheckFailure } from '../../core/store/attempt-fields.js';
import type { AttemptRecord, Proof } from '../../model/audit/record.js';
import { landingRequirements } from '../../model/gates.js';
import { shortList } from '../../model/names.js';
import { inScope } from '../../model/scope/scope.js';
import { buildTree, commitTree } from '../../platform/git/commit-tree.js';
import { changesBetween, mergeTrees } from '../../platform/git/commits.js';
import { isApproved, type Submission } from '../attempt/review/gate.js';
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

/** Proofs: a phase's tests, put on the base's code, have to make the checks fail. */

export interface ProofRequest {
  phase: string;
  base: string;
  /** A commit or tree with the phase's work on the base. */
  work: string;
  /** The test files that it adds or changes, as Git's paths. */
  tests: readonly string[];
  commands: readonly string[];
}

/** `doubt` is why a proof says less than it seems to, and `lack` why there is none. */
type ProofResult = { proof?: Proof; doubt?: string; lack?: string };

type Proved = Pick<AttemptRecord, 'proof' | 'marks'> & { failure?: CheckFailure };

/** Runs the checks on the base's code with the phase's tests. Undefined when they were stopped. */
export async function tryProof(checks: CleanChecks, request: ProofRequest): Promise<ProofResult | undefined> {
  const { phase, base, work, tests, commands } = request;
  const { checkout, layout } = checks.project;
  if (commands.length === 0) return { lack: 'there is no verify command to run its tests' };
  const [names, phases] = [tests.map(layout.fromTop), [phase]];
  const tree = await buildTree(checkout, { from: base, take: { commit: work, paths: tests } });
  const commit = await commitTree(checkout, tree, [base], `The tests of phase ${phase} alone`, { unsigned: true });
  const withTests = await checks.runOnBase({ commit, commands, phases });
  if (!withTests) return undefined;
  if (withTests.failure?.code)
    return { lack: `its tests could not be tried on the base. ${withTests.failure.message}` };
  const command = failedCommand(withTests);
  if (command === undefined) return { lack: `the checks pass on the base's code with its tests (${shortList(names)})` };
  const upToFailure = commands.slice(0, commands.indexOf(command) + 1);
  const without = await checks.runOnBase({ commit: base, commands: upToFailure, phases });
  if (!without) return undefined;
  const doubt = 'the checks fail on the base without these tests too, so the proof shows little';
  return { proof: { command, tests: names }, doubt: failedCommand(without) === undefined ? undefined : doubt };
}

/** Holds a commit of the work to `prove`. A person's review stands in for a proof. Undefined when it was stopped. */
export async function prove(checks: CleanChecks, work: Submission & { commit: string }): Promise<Proved | undefined> {
  const { checkout, layout } = checks.project;
  const { rules, phase, baseTip, commit } = work;
  const { prove: globs = [], verify: commands } = landingRequirements(rules, phase);
  if (globs.length === 0) return rules.prove.length > 0 ? { marks: ['no proof: the phase has prove: []'] } : {};
  const { tree } = await mergeTrees(checkout, baseTip, commit);
  const tests = (await changesBetween(checkout, baseTip, tree))
    .filter(({ path, kind }) => kind !== 'D' && inScope(globs, layout.fromTop(path)))
    .map(({ path }) => path);
  const result =
    tests.length > 0
      ? await tryProof(checks, { phase: phase.id, base: baseTip, work: tree, tests, commands })
      : { lack: `it adds or changes no test file (prove: ${shortList(globs)})` };
  if (!result) return undefined;
  const { proof, doubt, lack } = result;
  if (proof) return { proof, marks: doubt ? [doubt] : undefined };
  if (await isApproved(checks.project, work)) return { marks: ["no proof: a person's review stands in for it"] };
  return { failure: { code: 'PROOF_FAILED', message: `Nothing shows that phase "${phase.id}" is done: ${lack}.` } };
}
