/** Makes a candidate of a phase's work: merges the base into its branch, and commits what the checks generate. */
import { join } from 'node:path';
import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import { agentTrailers, workTrailers } from '../../files/audit-log/trailers.js';
import { composeMessage } from '../../files/commit-message.js';
import { AGAIN, advice, calling } from '../../model/advice.js';
import { some } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { statOf } from '../../platform/disk/paths.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { mergeInto } from '../../platform/git/commit.js';
import { commitTree } from '../../platform/git/commit-tree.js';
import { isAncestor, ownChanges } from '../../platform/git/commits.js';
import { noteGuarded } from '../attempt/commit/branch-guards.js';
import { conflictRefusal } from '../attempt/commit/conflicts.js';
import type { Submission } from '../attempt/review/gate.js';
import { committedChanges } from '../workspace/changed-files.js';
import { workspaceFor } from '../workspace/select.js';
import { followSubmodules } from '../workspace/submodules.js';
import type { Rewritten } from '../workspace/warm/check-effects.js';
import { type Candidate, type Landing, MOST_RECHECKS, type Work } from './landing.js';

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
  const workspace = workspaceFor(project, attempt);
  await workspace.settleControlFiles(rules, { head, baseTip }, { own, incoming });
  const conflicts = await mergeInto(project.checkout, checkout, baseTip, baseMergeMessage(attempt, rules));
  await followSubmodules(project, checkout, incoming);
  if (conflicts.length > 0) {
    const hint = advice`The merge is waiting in ${workspace.folder}. Resolve those files there, then ${calling('complete_phase')} again.`;
    throw conflictRefusal(project, `${attempt.base} has moved on, and conflicts with the phase in`, conflicts, hint);
  }
  const merged = (await checkout.resolve('HEAD')) ?? head;
  noteGuarded(project, attempt, head, merged);
  return merged;
}

export async function mergeBaseIn({ project, call }: Landing, work: Work): Promise<Candidate> {
  const { attempt, baseTip } = work;
  const commit = await mergeIn(project, work, baseTip);
  if (attempt.based_on !== baseTip) await project.updateAttempt(call, attempt, { based_on: baseTip });
  return { ...work, commit };
}

/** Warns of files that changed while the checks ran, and refuses those that change every time. */
export function noteChangeUnderChecks(landing: Landing, files: readonly string[]): void {
  const hint = advice`If verify writes them, add them to .gitignore and remove them with git rm --cached; otherwise stop editing, and ${AGAIN}.`;
  if (++landing.rechecks >= MOST_RECHECKS)
    throw new Refusal('DIRTY_TREE', `These files change every time the checks run: ${some(files)}.`, hint, { files });
  landing.call.warn(`Files changed while the checks ran (${some(files)}), so that was committed and checked again.`);
}

/**
 * Commits on the phase's branch what the checks made of its tracked files, as a generator or a formatter does. That
 * is the tree that passed, and it goes through the guards and the checks again.
 */
export async function commitRewritten(
  landing: Landing,
  candidate: Candidate,
  { tree, files }: Rewritten,
): Promise<void> {
  const { attempt, checkout, commit, phase, rules } = candidate;
  noteChangeUnderChecks(landing, files);
  const words = { subject: 'Update what the checks generate', phase, trailers: workTrailers(attempt) };
  const message = composeMessage(words, rules.commit_style);
  const updated = await commitTree(checkout, tree, [commit], message);
  await mergeInto(landing.project.checkout, checkout, updated, message);
  noteGuarded(landing.project, attempt, commit, updated);
}
