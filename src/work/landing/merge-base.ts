/** Makes a candidate of a phase's work: merges the base in, also a rewritten one, and commits what the checks generate. */
import { join } from 'node:path';
import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import { agentTrailers, workTrailers } from '../../files/audit-log/trailers.js';
import { composeMessage } from '../../files/commit-message.js';
import { AGAIN, advice, calling } from '../../model/advice.js';
import { slugOf, some } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { statOf } from '../../platform/disk/paths.js';
import { branchRef, type Checkout } from '../../platform/git/checkout.js';
import { mergeInto } from '../../platform/git/commit.js';
import { buildTree, commitTree, copyCommitOnto, replayChange } from '../../platform/git/commit-tree.js';
import { changesBetween, isAncestor, ownChanges } from '../../platform/git/commits.js';
import { commitsIn } from '../../platform/git/log.js';
import { updateRef } from '../../platform/git/refs.js';
import { runStep } from '../../platform/git/steps/run-step.js';
import { isGuarded, noteGuarded } from '../attempt/commit/branch-guards.js';
import { conflictRefusal } from '../attempt/commit/conflicts.js';
import type { Submission } from '../attempt/review/gate.js';
import { committedChanges } from '../workspace/changed-files.js';
import { droppedBase } from '../workspace/rewritten-base.js';
import { workspaceFor } from '../workspace/select.js';
import { followSubmodules } from '../workspace/submodules.js';
import type { Rewritten } from '../workspace/warm/check-effects.js';
import type { Candidate, Landing, Work } from './landing.js';

type Unmerged = Submission & { checkout: Checkout };

export function baseMergeMessage({ base, branch, executor }: Attempt, rules: Rules): string {
  const subject = `Merge ${base} into ${branch}`;
  return composeMessage({ subject, trailers: agentTrailers(executor) }, rules.commit_style);
}

/** Merges the base into a clean workspace and gives the new head. A conflict is left there for the agent. */
async function mergeIn(project: Project, work: Unmerged, baseTip: string): Promise<string> {
  const { attempt, checkout, head, rules } = work;
  if (await isAncestor(checkout, baseTip, head)) return head;
  const isControl = project.layout.controlTest();
  const [own, incoming] = await Promise.all([
    committedChanges(project, baseTip, head),
    ownChanges(checkout, head, baseTip),
  ]);
  // A merge overwrites ignored files without a word.
  const tracked = new Set(own.map(({ path }) => path));
  const files = incoming
    .filter(({ path, kind }) => kind === 'A' && !isControl(path) && !tracked.has(path))
    .filter(({ path }) => statOf(join(checkout.top, path))?.isDirectory() === false)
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
  landing.recheck(
    `Files changed while the checks ran (${some(files)}), so that was committed and checked again.`,
    new Refusal('DIRTY_TREE', `These files change every time the checks run: ${some(files)}.`, hint, { files }),
  );
}

/**
 * Commits on the phase's branch what the checks made of its tracked files, as a generator or a formatter does. That
 * is the tree that passed, and it goes through the guards and the checks again.
 */
export async function commitRewritten(landing: Landing, work: Candidate, { tree, files }: Rewritten): Promise<void> {
  const { attempt, checkout, commit, phase, rules } = work;
  noteChangeUnderChecks(landing, files);
  const words = { subject: 'Update what the checks generate', phase, trailers: workTrailers(attempt) };
  const message = composeMessage(words, rules.commit_style);
  const updated = await commitTree(checkout, tree, [commit], message);
  await mergeInto(landing.project.checkout, checkout, updated, message);
  noteGuarded(landing.project, attempt, commit, updated);
}

/** Makes commits again on `onto`, without what they did to the control files, up to the first that conflicts. */
async function replayOnto(project: Project, onto: string, commits: readonly string[]) {
  const { checkout, layout } = project;
  const isControl = layout.controlTest();
  let tip = onto;
  for (const commit of commits) {
    const merged = await replayChange(checkout, tip, `${commit}^1`, commit);
    const conflicts = merged.conflicts.filter((path) => !isControl(path));
    if (conflicts.length > 0) return { tip, conflicts };
    const paths = (await changesBetween(checkout, tip, merged.tree)).map(({ path }) => path);
    if (paths.every(isControl)) continue;
    const take = { commit: tip, paths: paths.filter(isControl) };
    const tree = await buildTree(checkout, { from: merged.tree, take });
    tip = await copyCommitOnto(checkout, commit, tree, tip);
  }
  return { tip, conflicts: [] };
}

/**
 * What a person took off the base must not come back with a phase that began on it. This moves the phase's own work to
 * the base as it is now, and returns whether it had to.
 */
export async function followRewrittenBase({ project, call }: Landing, work: Unmerged): Promise<boolean> {
  const { attempt, checkout, baseTip, rules, phase } = work;
  const dropped = await droppedBase(project, attempt, work, isGuarded(project, attempt, work.head));
  if (!dropped) return false;
  const start = await replayOnto(project, baseTip, dropped.own);
  if (start.conflicts.length > 0) {
    const hint = advice`In ${workspaceFor(project, attempt).folder}, run git rebase -i ${attempt.base} and keep only the phase's commits, then ${AGAIN}.`;
    const what = `Commits of the phase were on ${attempt.base}, and conflict with it since it was rewritten, in`;
    throw conflictRefusal(project, what, start.conflicts, hint);
  }
  const kept = `refs/phaseline/replaced/${slugOf(phase.id)}/${work.head.slice(0, 12)}`;
  await runStep(checkout, { do: 'setRefs', updates: [{ ref: kept, to: work.head }], reason: 'keep' });
  const left = dropped.others.map((commit) => commit.slice(0, 12));
  call.warn(
    `The phase was built on commits that are not on ${attempt.base} (${some(left, 5)}), so only its own work goes there. The branch as it was is in ${kept}.`,
  );

  // The workspace's files change as the base's did by merging a bridge: a commit on the dropped tip that has the files
  // of `start`. So a conflict waits for the agent, and a crash is taken back like any other merge's.
  const { bridge: earlier } = attempt;
  const isMerged =
    earlier && (await isAncestor(checkout, earlier, work.head)) && (await isAncestor(checkout, dropped.tip, earlier));
  const [parent, subject] = [isMerged ? earlier : dropped.tip, `Follow the rewritten ${attempt.base}`];
  const bridge = await commitTree(checkout, `${start.tip}^{tree}`, [parent], subject, { unsigned: true });
  await project.updateAttempt(call, attempt, { bridge });
  const head = await mergeIn(project, work, bridge);
  let { tip } = await replayOnto(project, start.tip, await commitsIn(checkout, head, `^${bridge}`, `^${baseTip}`));
  // What did not apply commit by commit goes into a last one.
  if ((await changesBetween(checkout, tip, head)).length > 0) {
    const subject = `Carry phase ${phase.id} over to the rewritten ${attempt.base}`;
    const message = composeMessage({ subject, trailers: workTrailers(attempt) }, rules.commit_style);
    tip = await commitTree(checkout, `${head}^{tree}`, [tip], message);
  }
  await updateRef(checkout, branchRef(attempt.branch), tip, { from: head, reason: 'follow the base' });
  await project.updateAttempt(call, attempt, { based_on: baseTip, bridge: undefined });
  return true;
}
