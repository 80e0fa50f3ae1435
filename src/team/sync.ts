import { sameCode } from '../attempt/review.js';
import { requireTip } from '../engine/base.js';
import { isLocal } from '../engine/local-files.js';
import { gitPathOf } from '../engine/project.js';
import { transact } from '../engine/transact.js';
import type { Transaction } from '../engine/transaction.js';
import { readProject } from '../engine/view.js';
import { branchRef } from '../git/checkout.js';
import { fileAt } from '../git/commits.js';
import { commitsIn } from '../git/log.js';
import { Refusal } from '../plan/refusal.js';
import { sameBytes } from '../system/disk.js';
import { refresh } from './catch-up.js';
import { holdBack } from './hold-back.js';
import { openBase } from './move-base.js';
import { OFFERED, unpushedCommits } from './outgoing.js';
import { commitPlanEdits, hasNewsFor } from './plan-commit.js';
import { unsent } from './record-commit.js';
import type { Remote } from './remote.js';
import { settleClaims } from './settle.js';

async function commitPlanChanges(remote: Remote): Promise<void> {
  const body = async (tx: Transaction): Promise<Record<string, never>> => {
    if (!(await hasNewsFor(tx, await requireTip(tx.project, remote.base)))) return {};
    const local = await openBase(tx, remote.base);
    await local.moveTo(await commitPlanEdits(tx, local));
    return {};
  };
  await transact(remote.project, remote.call, body, { turn: false });
}

/** A person's own commits, or a rewind's, need a pull request when the base is protected. */
async function offerCommits(remote: Remote, tip: string, why: string): Promise<void> {
  const { project, name, base, fetched } = remote;
  // Named for where it began, so that it grows by plain pushes, and one that was squashed is not used again.
  const [first = tip] = await commitsIn(project.checkout, tip, ...(fetched.tip ? [`^${fetched.tip}`] : []));
  const branch = OFFERED + first.slice(0, 7);
  const result = await remote.push([{ ref: branchRef(branch), to: tip }]);
  const where =
    result.outcome === 'pushed' ? `They are on the branch ${branch}, for a pull request.` : 'They stay in this clone.';
  remote.call.warn(`"${name}" does not accept this clone's commits on ${base} (${why}). ${where}`);
}

/** Says what a protected base has yet to hear from this clone, if anything. */
async function tellOfUnsent({ project, call, name, base }: Remote): Promise<void> {
  const [view, tip] = [await readProject(project, call), await requireTip(project, base)];
  const { plan, records } = await unsent(project, view, tip);
  const refused = `"${name}" does not accept pushes to ${base}`;
  if (records.length + plan.phases.length + plan.prose.length > 0 || plan.order)
    call.warn(`${refused}, so this clone's records and edits of the plan will go with its next pull request.`);
  const spec = await fileAt(project.checkout, tip, gitPathOf(project, 'spec'));
  if (view.spec && !sameBytes(view.spec.bytes, spec) && !(await isLocal(project, tip, 'spec')))
    call.warn(
      `${refused}, and no phase's pull request changes SPEC.md. To share your edits of it, commit it and sync.`,
    );
}

/** Whether the local base is ahead only in the control files. Commits whose code cancels out are still a person's. */
async function isBookkeeping(remote: Remote, ours: string): Promise<boolean> {
  const theirs = remote.fetched.tip;
  if (!theirs || !(await sameCode(remote.project, theirs, ours))) return false;
  return (await unpushedCommits(remote, ours)).length === 0;
}

type Exchange = { completed: string[]; pushed: boolean };

/** Fetches, merges and pushes until both sides agree. Unless `everything`, a person's own commits and edits stay here. */
export async function exchange(remote: Remote, everything: boolean): Promise<Exchange> {
  const { project } = remote;
  const completed: string[] = [];
  for (let round = 0; round < 50; round++) {
    completed.push(...(await refresh(remote)));
    if (everything) await commitPlanChanges(remote);
    const [ours, theirs] = [await requireTip(project, remote.base), remote.fetched.tip];
    const held = ours !== theirs && !everything && !(await isBookkeeping(remote, ours));
    if (held)
      remote.call.warn(
        `${remote.base} has commits here that "${remote.name}" lacks, so the record was not pushed. phaseline sync pushes both.`,
      );
    const result = ours === theirs || held ? undefined : await remote.push([{ ref: branchRef(remote.base), to: ours }]);
    if (result?.outcome === 'raced') continue;
    if (result?.outcome === 'declined')
      await ((await holdBack(remote)) ? tellOfUnsent(remote) : offerCommits(remote, ours, result.output));
    if (result?.outcome === 'pushed') remote.note({ tip: ours });
    await settleClaims(remote, await readProject(project, remote.call));
    return { completed, pushed: result?.outcome === 'pushed' };
  }
  throw new Refusal('REPO_BUSY', `${remote.base} keeps moving on "${remote.name}".`, 'Run phaseline sync again.');
}

/** Sends the plan as it is in this clone, and leaves a person's own commits here. */
export async function sharePlan(remote: Remote): Promise<void> {
  await commitPlanChanges(remote);
  await exchange(remote, false);
}
