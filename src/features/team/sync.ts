import { z } from 'zod';
import { requireTip } from '../../core/base-branch.js';
import { Refusal } from '../../model/refusal.js';
import { branchRef } from '../../platform/git/checkout.js';
import { claimsElsewhere, holderOf } from '../../work/attempt/claims.js';
import { pullRequestOf } from '../../work/attempt/pull-request-feedback.js';
import { sameCode } from '../../work/attempt/review/gate.js';
import { defineOperation } from '../define-operation.js';
import { updateClaims } from './claims/publish.js';
import { commitPlanEdits, hasPlanEdits, openLocalBase } from './local-base/move.js';
import { unpushedCommits } from './local-base/unpushed-commits.js';
import { installMergeDriver } from './merge-driver.js';
import { afterDeclinedPush } from './protected-base/local-commits.js';
import { followAllPullRequests } from './protected-base/pull-requests.js';
import { Remote } from './remote/connection.js';
import { pull } from './shared-base/catch-up.js';

export function commitPlanChanges(remote: Remote): Promise<undefined> {
  return remote.follow(async (tx): Promise<undefined> => {
    if (!(await hasPlanEdits(tx, await requireTip(tx.project, remote.base)))) return;
    const local = await openLocalBase(tx, remote.base);
    await local.moveTo(await commitPlanEdits(tx, local));
  });
}

/** Whether the local base is ahead only in the control files. Commits whose code cancels out are still a person's. */
async function isAheadOnlyInControls(remote: Remote, ours: string): Promise<boolean> {
  const theirs = remote.fetched.tip;
  if (!theirs || !(await sameCode(remote.project, theirs, ours))) return false;
  return (await unpushedCommits(remote, ours)).length === 0;
}

/** Fetches, merges and pushes until both sides agree. Only `withOwnWork` sends a person's commits and edits. */
export async function syncBase(
  remote: Remote,
  withOwnWork: boolean,
): Promise<{ completed: string[]; pushed: boolean }> {
  const { project, call, base, name } = remote;
  const completed: string[] = [];
  for (let round = 0; round < 50; round++) {
    completed.push(...(await pull(remote)));
    if (withOwnWork) await commitPlanChanges(remote);
    const [ours, theirs] = [await requireTip(project, base), remote.fetched.tip];
    const staysHere = ours !== theirs && !withOwnWork && !(await isAheadOnlyInControls(remote, ours));
    if (staysHere)
      call.warn(
        `${base} has commits here that "${name}" lacks, so the record was not pushed. phaseline sync pushes both.`,
      );
    const result = ours === theirs || staysHere ? undefined : await remote.push([{ ref: branchRef(base), to: ours }]);
    if (result?.outcome === 'raced') continue;
    if (result?.outcome === 'declined') await afterDeclinedPush(remote, ours, result.output);
    if (result?.outcome === 'pushed') remote.remember({ tip: ours });
    await updateClaims(remote, await remote.view());
    return { completed, pushed: result?.outcome === 'pushed' };
  }
  throw new Refusal('REPO_BUSY', `${base} keeps moving on "${name}".`, 'Run phaseline sync again.');
}

export const sync = defineOperation({
  name: 'sync',
  description:
    "Exchange the plan, the audit log and the base branch with the team's remote, complete phases whose pull requests are merged, and hear the others' feedback.",
  idempotent: true,
  input: z.strictObject({}),
  async run(_input, project, call) {
    const remote = await Remote.of(project, call);
    const hint = 'Add "remote: origin" to the front matter of SPEC.md.';
    if (!remote) throw new Refusal('INVALID_ARGUMENT', 'Team mode is off, so there is nothing to sync with.', hint);
    const before = await project.checkout.tipOf(remote.base);
    const { completed, pushed } = await remote.withLock(() => syncBase(remote, true));
    const view = await remote.view();
    const failure = await followAllPullRequests(remote, view);
    const claims = claimsElsewhere(project, view);
    const waiting = claims.filter(({ stage }) => stage === 'published').map(({ phase }) => phase);
    const pull_requests = waiting.flatMap((phase_id) => {
      const news = pullRequestOf(project, phase_id, !call.isPerson);
      return news ? { phase_id, ...news } : [];
    });
    const commit = await project.checkout.tipOf(remote.base);
    return {
      remote: remote.name,
      base: remote.base,
      commit,
      changed: commit !== before,
      pushed,
      completed,
      waiting,
      pull_requests: pull_requests.length > 0 ? pull_requests : undefined,
      forge_error: failure?.worded(call.caller.wording),
      running: claims
        .filter(({ stage }) => stage === 'running')
        .map((claim) => ({ id: claim.phase, owner: holderOf(claim) })),
      merge_driver_installed: (await installMergeDriver(project)) || undefined,
    };
  },
});
