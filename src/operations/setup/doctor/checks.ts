import type { Call } from '../../../engine/call.js';
import type { Project } from '../../../engine/project.js';
import { CleanCheckout } from '../../../landing/checks/checkout.js';
import { keptCheckout } from '../../../landing/checks/home.js';
import { RunMemory } from '../../../landing/checks/memory.js';
import { Refusal } from '../../../plan/refusal.js';
import type { Rules } from '../../../plan/rules.js';
import { canCheckClean } from '../additions.js';
import { fine, note, type Symptom } from './finding.js';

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

export function checkCleanChecks(project: Project, call: Call, rules: Rules): Symptom[] {
  const kept = keptCheckout(project);
  if (kept) {
    const fix = 'If checks fail only there, phaseline doctor --fix drops it, and the next landing makes a new one.';
    return [note(`The clean checkout is kept in ${kept.top}.`, fix, () => drop(project, call, rules))];
  }
  if (rules.checks === 'clean') return [fine('clean; the next landing makes the checkout')];
  if (rules.verify.length === 0 || !canCheckClean(project.root, rules)) return [fine('in the workspace')];
  const message =
    "Checks run in the agent's own folder, one phase at a time. A clean checkout would judge just what lands, in batches.";
  return [note(message, 'In the front matter of SPEC.md, set: checks: clean')];
}
