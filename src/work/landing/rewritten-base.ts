/** Moves a phase's own commits to a base whose history a person has rewritten since the attempt began. */

import type { Project } from '../../core/project.js';
import { workTrailers } from '../../files/audit-log/trailers.js';
import { composeMessage } from '../../files/commit-message.js';
import { AGAIN, advice } from '../../model/advice.js';
import { slugOf, some } from '../../model/names.js';
import { branchRef } from '../../platform/git/checkout.js';
import { buildTree, commitTree, copyCommitOnto, replayChange } from '../../platform/git/commit-tree.js';
import { changesBetween, isAncestor } from '../../platform/git/commits.js';
import { commitsIn } from '../../platform/git/log.js';
import { updateRef } from '../../platform/git/refs.js';
import { runStep } from '../../platform/git/steps/run-step.js';
import { isGuarded } from '../attempt/commit/branch-guards.js';
import { conflictRefusal } from '../attempt/commit/conflicts.js';
import { droppedBase } from '../workspace/rewritten-base.js';
import { workspaceFor } from '../workspace/select.js';
import type { Landing } from './landing.js';
import { mergeIn, type Unmerged } from './merge-base.js';

/** Makes commits again on `onto`, without what they did to the control files, up to the first that conflicts. */
async function replayOnto(
  project: Project,
  onto: string,
  commits: readonly string[],
): Promise<{ tip: string; conflicts: string[] }> {
  const { checkout, layout } = project;
  const isControl = layout.controlTest();
  let tip = onto;
  for (const commit of commits) {
    const merged = await replayChange(checkout, tip, `${commit}^1`, commit);
    const conflicts = merged.conflicts.filter((path) => !isControl(path));
    if (conflicts.length > 0) return { tip, conflicts };
    const paths = (await changesBetween(checkout, tip, merged.tree)).map(({ path }) => path);
    if (paths.every(isControl)) continue;
    const tree = await buildTree(checkout, {
      from: merged.tree,
      take: { commit: tip, paths: paths.filter(isControl) },
    });
    tip = await copyCommitOnto(checkout, commit, tree, tip);
  }
  return { tip, conflicts: [] };
}

/**
 * Changes the workspace's files as the rewriting changed the base's. It merges a `bridge`: a commit on the dropped tip
 * that has the files of `start`. So a conflict waits for the agent, and a crash is taken back like any other merge's.
 */
async function mergeRewrite(
  { project, call }: Landing,
  work: Unmerged,
  dropped: string,
  start: string,
): Promise<{ head: string; bridge: string }> {
  const { attempt, checkout, head } = work;
  const { bridge: earlier } = attempt;
  const isMerged =
    earlier && (await isAncestor(checkout, earlier, head)) && (await isAncestor(checkout, dropped, earlier));
  const subject = `Follow the rewritten ${attempt.base}`;
  const bridge = await commitTree(checkout, `${start}^{tree}`, [isMerged ? earlier : dropped], subject, {
    unsigned: true,
  });
  await project.updateAttempt(call, attempt, { bridge });
  return { head: await mergeIn(project, work, bridge), bridge };
}

/**
 * What a person took off the base must not come back with a phase that began on it. This moves the phase's own work to
 * the base as it is now, and returns whether it had to.
 */
export async function followRewrittenBase(landing: Landing, work: Unmerged): Promise<boolean> {
  const { project, call } = landing;
  const { attempt, checkout, baseTip, rules, phase } = work;
  const dropped = await droppedBase(project, attempt, work, isGuarded(project, attempt, work.head));
  if (!dropped) return false;
  const start = await replayOnto(project, baseTip, dropped.own);
  if (start.conflicts.length > 0) {
    const hint = advice`In ${workspaceFor(project, attempt).folder}, run git rebase -i ${attempt.base} and keep only the phase's commits, then ${AGAIN}.`;
    throw conflictRefusal(
      project,
      `Commits of the phase were on ${attempt.base}, and conflict with it since it was rewritten, in`,
      start.conflicts,
      hint,
    );
  }
  const kept = `refs/phaseline/replaced/${slugOf(phase.id)}/${work.head.slice(0, 12)}`;
  await runStep(checkout, { do: 'setRefs', updates: [{ ref: kept, to: work.head }], reason: 'keep' });
  const left = some(
    dropped.others.map((commit) => commit.slice(0, 12)),
    5,
  );
  call.warn(
    `The phase was built on commits that are not on ${attempt.base} (${left}), so only its own work goes there. The branch as it was is in ${kept}.`,
  );

  const { head, bridge } = await mergeRewrite(landing, work, dropped.tip, start.tip);
  let { tip } = await replayOnto(project, start.tip, await commitsIn(checkout, head, `^${bridge}`, `^${baseTip}`));
  // What did not apply commit by commit goes into a last one.
  if ((await changesBetween(checkout, tip, head)).length > 0) {
    const message = {
      subject: `Carry phase ${phase.id} over to the rewritten ${attempt.base}`,
      trailers: workTrailers(attempt),
    };
    tip = await commitTree(checkout, `${head}^{tree}`, [tip], composeMessage(message, rules.commit_style));
  }
  await updateRef(checkout, branchRef(attempt.branch), tip, { from: head, reason: 'follow the base' });
  await project.updateAttempt(call, attempt, { based_on: baseTip, bridge: undefined });
  return true;
}
