import { isApproved } from '../attempt/review.js';
import { changesBetween, mergeTrees } from '../git/commits.js';
import { gatesOf } from '../plan/gates.js';
import { some } from '../plan/names.js';
import { inScope } from '../plan/scope.js';
import type { Failure } from '../store/attempt/checks.js';
import type { Candidate } from './candidate.js';
import type { CleanChecks } from './checks/clean.js';
import { type Trial, tryProof } from './checks/proof.js';
import type { Verified } from './verdict.js';

export type Proved = Pick<Verified['evidence'], 'proof' | 'marks'> & { failure?: Failure };

async function trialOf(
  checks: CleanChecks,
  { rules, phase, baseTip, commit }: Candidate,
  globs: readonly string[],
): Promise<Trial> {
  const { checkout, layout } = checks.project;
  const { tree } = await mergeTrees(checkout, baseTip, commit);
  const tests = (await changesBetween(checkout, baseTip, tree))
    .filter(({ path, kind }) => kind !== 'D' && inScope(globs, layout.fromTop(path)))
    .map(({ path }) => path);
  if (tests.length === 0) return { lack: `it adds or changes no test file (prove: ${some(globs)})` };
  return tryProof(checks, {
    phase: phase.id,
    base: baseTip,
    work: tree,
    tests,
    commands: gatesOf(rules, phase).verify,
  });
}

/** Holds a candidate to `prove`. A person's review stands in for a proof. */
export async function prove(checks: CleanChecks, candidate: Candidate): Promise<Proved> {
  const { rules, phase } = candidate;
  const { prove: globs = [] } = gatesOf(rules, phase);
  if (globs.length === 0) return rules.prove.length > 0 ? { marks: ['no proof: the phase has prove: []'] } : {};
  const { proof, doubt, lack } = await trialOf(checks, candidate, globs);
  if (proof) return { proof, marks: doubt ? [doubt] : undefined };
  if (await isApproved(checks.project, candidate)) return { marks: ["no proof: a person's review stands in for it"] };
  return { failure: { code: 'PROOF_FAILED', message: `Nothing shows that phase "${phase.id}" is done: ${lack}.` } };
}
