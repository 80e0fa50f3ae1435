/** `phaseline sync`: exchanges the base, the plan and the claims with the remote. */
import { sameCode } from '../attempt/review.js';
import { requireTip } from '../engine/base.js';
import { transact } from '../engine/transact.js';
import type { Transaction } from '../engine/transaction.js';
import { readProject } from '../engine/view.js';
import { branchRef } from '../git/checkout.js';
import { Refusal } from '../plan/refusal.js';
import { pull } from './catch-up.js';
import { afterDeclinedPush } from './hold-back.js';
import { openLocalBase } from './move-base.js';
import { unpushedCommits } from './outgoing.js';
import { commitPlanEdits, hasPlanEdits } from './plan-commit.js';
import type { Remote } from './remote.js';
import { updateClaims } from './settle.js';

async function commitPlanChanges(remote: Remote): Promise<void> {
  const body = async (tx: Transaction): Promise<undefined> => {
    if (!(await hasPlanEdits(tx, await requireTip(tx.project, remote.base)))) return;
    const local = await openLocalBase(tx, remote.base);
    await local.moveTo(await commitPlanEdits(tx, local));
  };
  await transact(remote.project, remote.call, body, { inHistory: false });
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
  const { project } = remote;
  const completed: string[] = [];
  for (let round = 0; round < 50; round++) {
    completed.push(...(await pull(remote)));
    if (withOwnWork) await commitPlanChanges(remote);
    const [ours, theirs] = [await requireTip(project, remote.base), remote.fetched.tip];
    const staysHere = ours !== theirs && !withOwnWork && !(await isAheadOnlyInControls(remote, ours));
    if (staysHere)
      remote.call.warn(
        `${remote.base} has commits here that "${remote.name}" lacks, so the record was not pushed. phaseline sync pushes both.`,
      );
    const result =
      ours === theirs || staysHere ? undefined : await remote.push([{ ref: branchRef(remote.base), to: ours }]);
    if (result?.outcome === 'raced') continue;
    if (result?.outcome === 'declined') await afterDeclinedPush(remote, ours, result.output);
    if (result?.outcome === 'pushed') remote.remember({ tip: ours });
    await updateClaims(remote, await readProject(project, remote.call));
    return { completed, pushed: result?.outcome === 'pushed' };
  }
  throw new Refusal('REPO_BUSY', `${remote.base} keeps moving on "${remote.name}".`, 'Run phaseline sync again.');
}

/** Sends the plan as it is in this clone, and leaves a person's own commits here. */
export async function sharePlan(remote: Remote): Promise<void> {
  await commitPlanChanges(remote);
  await syncBase(remote, false);
}
