import { baseOf } from '../../../engine/base.js';
import type { Call } from '../../../engine/call.js';
import type { Project } from '../../../engine/project.js';
import type { View } from '../../../engine/view.js';
import { CleanCheckout } from '../../../landing/checks/checkout.js';
import { CleanChecks } from '../../../landing/checks/clean.js';
import { keptCheckout } from '../../../landing/checks/home.js';
import { RunMemory } from '../../../landing/checks/memory.js';
import { Refusal } from '../../../plan/refusal.js';
import type { Rules } from '../../../plan/rules.js';
import { isPureInstall, projectIn, toolchainInstalls } from '../../../workspace/setup-plan.js';
import { programAdvice } from '../advice.js';
import { fault, fine, note, type Symptom, warning } from './finding.js';

async function drop(project: Project, call: Call, rules: Rules): Promise<void> {
  const release = project.landingSlot.tryAcquire(call.locks);
  if (!release) throw new Refusal('REPO_BUSY', 'A phase is landing just now.', 'Try again later.');
  try {
    new RunMemory(project).forget();
    await new CleanCheckout(project, call, rules).drop();
  } finally {
    release();
  }
}

/** What a landing has found out about the base as it is now. */
async function baseFailure(project: Project, call: Call, view: View): Promise<Symptom[]> {
  const { rules } = view;
  const commit = await project.checkout.tipOf(await baseOf(project, view));
  const checks = new CleanChecks(project, call, rules, { signal: project.stopping.signal, starting() {} }, {});
  for (let count = 1; commit && rules.checks === 'clean' && count <= rules.verify.length; count++) {
    const { results = [] } =
      (await checks.recallFailure({ commit, commands: rules.verify.slice(0, count), phases: [] })) ?? {};
    const failed = results.find(({ passed }) => !passed);
    if (failed)
      return [fault(`The base fails "${failed.command}".`, 'To see why, or to try again: phaseline doctor --checks')];
  }
  return [];
}

/** What can be told of the checks without running them. */
export async function checkChecks(project: Project, call: Call, view: View): Promise<Symptom[]> {
  const { rules } = view;
  const folder = await projectIn(project, project.checkout);
  const mayProvide = rules.setup?.some((line) => !isPureInstall(line, folder) || /\bpip3? /.test(line));
  const symptoms = [
    ...programAdvice(folder, rules).map(({ message, fix }) => (mayProvide ? warning : fault)(message, fix)),
    ...(await baseFailure(project, call, view)),
  ];
  const installs = rules.setup || rules.verify.length === 0 ? [] : toolchainInstalls(folder, project.root);
  if (installs.length > 0)
    symptoms.push(note(`SPEC.md has no setup, so the clean checkout gets the toolchains' own: ${installs.join('; ')}`));
  if (rules.verify.length === 0) symptoms.push(note('SPEC.md has no verify.', 'Set one, as in: verify: [npm test]'));
  else if (rules.checks === 'workspace')
    symptoms.push(
      note(
        "Checks run in the agent's own folder, with files that will not land.",
        'Take checks: workspace out of SPEC.md.',
      ),
    );
  const kept = keptCheckout(project);
  const fix = 'If checks fail only there, phaseline doctor --fix drops it, and the next landing makes a new one.';
  if (kept) symptoms.push(note(`The clean checkout is kept in ${kept.top}.`, fix, () => drop(project, call, rules)));
  return symptoms.length > 0 ? symptoms : [fine('in a clean checkout; phaseline doctor --checks tries them')];
}
