import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { Trail } from '../formats/check-scripts.js';
import { hiddenChanges } from '../git/index-files.js';
import { AGAIN, advice } from '../plan/advice.js';
import { gatesOf, protectedAmong } from '../plan/gates.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { ignoredWork, isToolOutput } from '../workspace/ignored-work.js';
import { renewSetup } from '../workspace/prepare.js';
import { workspaceOf } from '../workspace/workspace.js';
import type { Candidate } from './candidate.js';
import type { Watch } from './checks/clean.js';
import type { Landing } from './stage.js';

/** People hide local settings from Git on purpose, so only a hidden change to the checks themselves is refused. */
async function lookForHiddenChanges(project: Project, call: Call, candidate: Candidate): Promise<void> {
  const isControl = project.layout.controlTest();
  const hidden = (await hiddenChanges(candidate.checkout))
    .filter((path) => !isControl(path))
    .map(project.layout.fromTop);
  if (hidden.length === 0) return;
  const { rules, phase, attempt } = candidate;
  const trail = await Trail.in(workspaceOf(project, attempt), gatesOf(rules, phase).verify);
  const files = [
    ...new Set([...hidden.filter((path) => trail.files.includes(path)), ...protectedAmong(rules.protect, hidden)]),
  ];
  const unmark = 'git update-index --no-skip-worktree FILE && git update-index --no-assume-unchanged FILE';
  const what = 'changes that skip-worktree or assume-unchanged hides from Git, and that will not land';
  if (files.length > 0) {
    const hint = advice`Run in the workspace: ${unmark}. Then keep or undo the change, and ${AGAIN}.`;
    throw new Refusal('DIRTY_TREE', `The checks themselves have ${what}: ${some(files)}.`, hint, { files });
  }
  call.warn(`The checks see ${what}: ${some(hidden)}. To have one land, run: ${unmark}`);
}

/**
 * Before checks in the workspace: brings `setup` up to date, and tells where the workspace is not what will land. The
 * caller holds the phase's checks lock. False when it was stopped.
 */
export async function readyWorkspace(
  { project, call }: Landing,
  candidate: Candidate,
  { signal, starting }: Watch,
): Promise<boolean> {
  const { checkout: worktree, rules, commit, phase } = candidate;
  const announce = (log: string): void =>
    starting({ phases: [phase.id], command: rules.setup?.join(' && ') ?? '', log });
  await lookForHiddenChanges(project, call, candidate);
  const attempt = candidate.attempt.worktree
    ? await renewSetup(project, call, { attempt: candidate.attempt, worktree, rules, commit }, { signal, announce })
    : candidate.attempt;
  if (!attempt) return false;
  const ignored = (await ignoredWork(project, attempt)).filter((path) => !isToolOutput(path));
  if (ignored.length > 0) {
    call.warn(
      `The checks see ignored files that this attempt made, and that will not land: ${some(ignored)}. If the code needs them, change .gitignore and commit them.`,
    );
  }
  return true;
}
