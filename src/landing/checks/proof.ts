import { buildTree, commitTree } from '../../git/build.js';
import type { Proof } from '../../plan/audit-record.js';
import { some } from '../../plan/names.js';
import type { CleanChecks } from './clean.js';

export interface Thesis {
  phase: string;
  base: string;
  /** A commit or tree with the phase's work on the base. */
  work: string;
  /** The test files that it adds or changes, as Git's paths. */
  tests: readonly string[];
  commands: readonly string[];
}

/** `doubt` is why a proof says less than it seems to, and `lack` why there is none. */
export type Trial =
  { proof: Proof; doubt?: string; lack?: undefined } | { proof?: undefined; doubt?: undefined; lack: string };

/** Runs the checks on the base's code with the phase's tests, where they have to fail. */
export async function tryProof(checks: CleanChecks, { phase, base, work, tests, commands }: Thesis): Promise<Trial> {
  const { checkout, layout } = checks.project;
  if (commands.length === 0) return { lack: 'there is no verify command to run its tests' };
  const names = tests.map(layout.fromTop);
  const tree = await buildTree(checkout, { from: base, take: { commit: work, paths: tests } });
  const commit = await commitTree(checkout, tree, [base], `The tests of phase ${phase} alone`, { unsigned: true });
  const phases = [phase];
  const { results, failure } = await checks.runToFail({ commit, commands, phases });
  if (failure?.code) return { lack: `its tests could not be tried on the base. ${failure.message}` };
  const command = results.find(({ passed }) => !passed)?.command;
  if (command === undefined) return { lack: `the checks pass on the base's code with its tests (${some(names)})` };
  const control = await checks.runToFail({
    commit: base,
    commands: commands.slice(0, commands.indexOf(command) + 1),
    phases,
  });
  const isBaseRed = control.results.some(({ passed }) => !passed);
  const doubt = isBaseRed
    ? 'the checks fail on the base without these tests too, so the proof shows little'
    : undefined;
  return { proof: { command, tests: names }, doubt };
}
