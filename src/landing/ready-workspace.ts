import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { scriptsAmong } from '../attempt/marks.js';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { hiddenChanges } from '../git/index-files.js';
import { AGAIN, advice } from '../plan/advice.js';
import { protectedAmong } from '../plan/gates.js';
import { isJsonObject, type JsonObject } from '../plan/json.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { inside } from '../store/layout.js';
import { readIfThere } from '../system/disk.js';
import { ifPossible } from '../system/if-possible.js';
import { statOf } from '../system/trash.js';
import { ignoredWork, isToolOutput } from '../workspace/ignored-work.js';
import { renewSetup } from '../workspace/prepare.js';
import type { Candidate } from './candidate.js';
import type { Watch } from './checks/clean.js';
import type { Landing } from './stage.js';

function manifestIn(folder: string): JsonObject {
  const json: unknown = ifPossible(() => JSON.parse(String(readIfThere(join(folder, 'package.json')))));
  return isJsonObject(json) ? json : {};
}

/** People hide local settings from Git on purpose, so only a hidden change to the checks themselves is refused. */
async function lookForHiddenChanges(project: Project, call: Call, candidate: Candidate): Promise<void> {
  const isControl = project.layout.controlTest();
  const hidden = (await hiddenChanges(candidate.checkout))
    .filter((path) => !isControl(path))
    .map(project.layout.fromTop);
  if (hidden.length === 0) return;
  const scripts = await scriptsAmong(project, candidate, hidden, async () => candidate.commit);
  const files = [...new Set([...scripts.map(({ path }) => path), ...protectedAmong(candidate.rules.protect, hidden)])];
  const unmark = 'git update-index --no-skip-worktree FILE && git update-index --no-assume-unchanged FILE';
  const what = 'changes that skip-worktree or assume-unchanged hides from Git, and that will not land';
  if (files.length > 0) {
    const hint = advice`Run in the workspace: ${unmark}. Then keep or undo the change, and ${AGAIN}.`;
    throw new Refusal('DIRTY_TREE', `The checks themselves have ${what}: ${some(files)}.`, hint, { files });
  }
  call.warn(`The checks see ${what}: ${some(hidden)}. To have one land, run: ${unmark}`);
}

/** Node looks for packages in the folders above, where the root's links lead to the root's own copies. */
function borrowsPackages(project: Project, { attempt, rules }: Candidate): boolean {
  if (!attempt.worktree || rules.setup.length > 0) return false;
  const { top } = project.checkout;
  return [...new Set(['', project.layout.prefix])].some((prefix) => {
    const [ours, roots] = [join(attempt.worktree ?? top, prefix), join(top, prefix)];
    if (!manifestIn(ours).workspaces && !statOf(join(ours, 'pnpm-workspace.yaml'))) return false;
    const modules = join(ours, 'node_modules');
    if (statOf(modules)?.isSymbolicLink()) return true;
    const hasOwn = ifPossible(() => readdirSync(modules))?.some((name) => !name.startsWith('.'));
    return !hasOwn && inside(roots, ours) !== undefined && statOf(join(roots, 'node_modules')) !== undefined;
  });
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
  const announce = (log: string): void => starting({ phases: [phase.id], command: rules.setup.join(' && '), log });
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
  if (borrowsPackages(project, candidate)) {
    call.warn(
      "This worktree has no node_modules of its own, so the checks import the root's copies of the workspace packages, not this phase's. Add to SPEC.md: setup: [npm ci], or your package manager's install.",
    );
  }
  return true;
}
