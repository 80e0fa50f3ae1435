import { join } from 'node:path';
import { conflictRefusal } from '../attempt/conflicts.js';
import { noteGuarded } from '../attempt/own-commits.js';
import type { Submission } from '../attempt/review.js';
import type { Project } from '../engine/project.js';
import { agentTrailers } from '../files/audit/seal.js';
import { composeMessage } from '../files/commit-message.js';
import { branchRef, type Checkout } from '../git/checkout.js';
import { mergeInto } from '../git/commit.js';
import { isAncestor, ownChanges } from '../git/commits.js';
import { resetPaths, restorePaths } from '../git/staging.js';
import { runStep } from '../git/steps/steps.js';
import { AGAIN, advice, calling } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import type { Attempt } from '../store/state.js';
import { statOf } from '../system/trash.js';
import { committedChanges } from '../workspace/changes.js';
import { withControlsOf } from '../workspace/open.js';
import { followSubmodules } from '../workspace/submodules.js';
import { workspaceOf } from '../workspace/workspace.js';
import type { Work } from './gather.js';
import type { Landing } from './stage.js';

/** Work with the base merged in. `commit` is what the checks judge, and what lands. */
export type Candidate = Work & { commit: string };

export type Unmerged = Submission & { checkout: Checkout };

export function baseMergeMessage({ base, branch, executor }: Attempt, rules: Rules): string {
  return composeMessage(
    { subject: `Merge ${base} into ${branch}`, trailers: agentTrailers(executor) },
    rules.commit_style,
  );
}

/** Merges the base into a clean workspace and gives the new head. A conflict is left there for the agent. */
export async function mergeIn(
  project: Project,
  { attempt, checkout, head, rules }: Unmerged,
  baseTip: string,
): Promise<string> {
  if (await isAncestor(checkout, baseTip, head)) return head;
  const isControl = project.layout.controlTest();
  const [own, incoming] = await Promise.all([
    committedChanges(project, baseTip, head),
    ownChanges(checkout, head, baseTip),
  ]);
  // A merge overwrites ignored files without a word.
  const tracked = new Set(own.map(({ path }) => path));
  const files = incoming
    .filter(
      ({ path, kind }) =>
        kind === 'A' &&
        !isControl(path) &&
        !tracked.has(path) &&
        statOf(join(checkout.top, path))?.isDirectory() === false,
    )
    .map(({ path }) => project.layout.fromTop(path));
  if (files.length > 0) {
    const message = `The base now has files where the workspace has ignored ones: ${some(files)}.`;
    throw new Refusal('DIRTY_TREE', message, advice`Move them out of the way, then ${AGAIN}.`, { files });
  }
  // The root's control files are dirty by design, and a worktree's may not clash: the merge must find them settled.
  const controls = [...own, ...incoming].map(({ path }) => path).filter(isControl);
  if (attempt.worktree ? own.some(({ path }) => isControl(path)) : controls.length > 0) {
    const settled = await withControlsOf({ project, rules }, head, baseTip);
    const updates = [{ ref: branchRef(attempt.branch), from: head, to: settled }];
    if (settled !== head) await runStep(checkout, { do: 'setRefs', updates, reason: 'control files' });
    await (attempt.worktree ? restorePaths : resetPaths)(checkout, settled, controls);
  }
  const conflicts = await mergeInto(project.checkout, checkout, baseTip, baseMergeMessage(attempt, rules));
  await followSubmodules(project, checkout, incoming);
  if (conflicts.length > 0) {
    const hint = advice`The merge is waiting in ${workspaceOf(project, attempt)}. Resolve those files there, then ${calling('complete_phase')} again.`;
    throw conflictRefusal(project, `${attempt.base} has moved on, and conflicts with the phase in`, conflicts, hint);
  }
  const merged = (await checkout.resolve('HEAD')) ?? head;
  noteGuarded(project, attempt, head, merged);
  return merged;
}

/** The second stage. */
export async function makeCandidate({ project, call }: Landing, work: Work): Promise<Candidate> {
  const { attempt, baseTip } = work;
  const commit = await mergeIn(project, work, baseTip);
  if (attempt.based_on !== baseTip) await project.annotate(call, attempt, { based_on: baseTip });
  return { ...work, commit };
}
