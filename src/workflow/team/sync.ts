import { z } from 'zod';
import { editPlan } from '../../files/plan-file.js';
import { branchRef } from '../../git/checkout.js';
import { fileAt } from '../../git/commits.js';
import { Refusal } from '../../plan/refusal.js';
import { KINDS } from '../../store/control-files.js';
import { sameBytes } from '../../store/disk.js';
import { runningAttempts } from '../../store/state.js';
import { sameCode } from '../attempt/review.js';
import type { Call } from '../call/call.js';
import { defineOperation } from '../call/operation.js';
import { requireTip } from '../project/base.js';
import { commitWithControlFiles } from '../project/control-commit.js';
import { gitPathOf } from '../project/observe.js';
import type { Project } from '../project/project.js';
import { transact } from '../project/transact.js';
import type { Transaction } from '../project/transaction.js';
import { readProject } from '../project/view.js';
import { refresh } from './catch-up.js';
import { claimsElsewhere, cloneId, holderOf } from './claim.js';
import { installMergeDriver } from './merge-driver.js';
import { openBase } from './move-base.js';
import { ifReachable } from './publish.js';
import { completeMerged } from './pull-request.js';
import { Remote } from './remote.js';
import { settleClaims } from './settle.js';

/** Whether the root's control files say more than the commit's. That a phase is running is told by its claim. */
async function hasNewsFor(tx: Transaction, commit: string): Promise<boolean> {
  const { project } = tx;
  const running = [
    ...runningAttempts(tx.state).map(({ phase }) => phase.id),
    ...claimsElsewhere(project, tx).map(({ phase }) => phase),
  ];
  for (const kind of KINDS) {
    const ours = tx.draft.documents[kind]?.bytes;
    const committed = await fileAt(project.checkout, commit, gitPathOf(project, kind));
    if (!ours || sameBytes(ours, committed)) continue;
    const plan = kind === 'plan' ? project.files.tryParse(kind, committed) : undefined;
    const edits = running
      .filter((id) => tx.plan.byId.get(id)?.status === 'in_progress')
      .map((id) => ({ op: 'set', id, fields: { status: 'in_progress' } }) as const);
    if (!sameBytes(ours, plan && editPlan(plan, edits).bytes)) return true;
  }
  return false;
}

async function commitPlanChanges(remote: Remote, call: Call): Promise<void> {
  const body = async (tx: Transaction): Promise<Record<string, never>> => {
    if (!(await hasNewsFor(tx, await requireTip(tx.project, remote.base)))) return {};
    const local = await openBase(tx, remote.base);
    const { commit } = await commitWithControlFiles(tx, {
      code: local.tip,
      parents: [local.tip],
      status: local.status,
      subject: 'Update the plan',
    });
    await local.moveTo(commit);
    return {};
  };
  await transact(remote.project, call, body, { turn: false });
}

/** Where the commits of the control files wait for a pull request when the base is protected. */
async function pushRecordsBranch(remote: Remote, call: Call, tip: string, why: string): Promise<void> {
  const branch = `phaseline/records-${cloneId(remote.project).slice(0, 6)}`;
  const result = await remote.push([{ ref: branchRef(branch), to: tip }]);
  const where =
    result.outcome === 'pushed'
      ? `They are on the branch ${branch}; merge it, without squashing, through a pull request.`
      : 'They stay in this clone.';
  call.warn(`"${remote.name}" does not accept this clone's commits on ${remote.base} (${why}). ${where}`);
}

type Exchange = { completed: string[]; pushed: boolean };

/** Fetches, merges and pushes until both sides agree. Unless `everything`, a person's own commits and edits stay here. */
async function exchange(remote: Remote, call: Call, everything: boolean): Promise<Exchange> {
  const { project } = remote;
  const completed: string[] = [];
  for (let round = 0; round < 50; round++) {
    await refresh(remote, call);
    completed.push(...(await completeMerged(remote, call)));
    if (everything) await commitPlanChanges(remote, call);
    const [ours, theirs] = [await requireTip(project, remote.base), remote.seen.tip];
    const held = ours !== theirs && !everything && !(theirs && (await sameCode(project, theirs, ours)));
    if (held)
      call.warn(
        `${remote.base} has commits here that "${remote.name}" lacks, so the record was not pushed. phaseline sync pushes both.`,
      );
    const result = ours === theirs || held ? undefined : await remote.push([{ ref: branchRef(remote.base), to: ours }]);
    if (result?.outcome === 'raced') continue;
    if (result?.outcome === 'declined') await pushRecordsBranch(remote, call, ours, result.output);
    if (result?.outcome === 'pushed') remote.note({ tip: ours });
    await settleClaims(remote, call, await readProject(project, call));
    return { completed, pushed: result?.outcome === 'pushed' };
  }
  throw new Refusal('REPO_BUSY', `${remote.base} keeps moving on "${remote.name}".`, 'Run phaseline sync again.');
}

/** After an attempt ended or changed here: tells the remote, if there is one and it answers. */
export async function shareOutcome(project: Project, call: Call): Promise<void> {
  const remote = await Remote.of(project, await readProject(project, call));
  if (remote) await ifReachable(call, () => remote.talk(() => exchange(remote, call, false)));
}

export const sync = defineOperation({
  name: 'sync',
  description:
    "Exchange the plan, the audit log and the base branch with the team's remote, and complete phases whose pull requests are merged.",
  idempotent: true,
  input: z.strictObject({}),
  async run(_input, project, call) {
    const remote = await Remote.of(project, await readProject(project, call));
    if (!remote)
      throw new Refusal(
        'INVALID_ARGUMENT',
        'Team mode is off, so there is nothing to sync with.',
        'Add "remote: origin" to the front matter of SPEC.md.',
      );
    const before = await project.checkout.tipOf(remote.base);
    const { completed, pushed } = await remote.talk(() => exchange(remote, call, true));
    const view = await readProject(project, call);
    const claims = claimsElsewhere(project, view);
    const commit = await project.checkout.tipOf(remote.base);
    return {
      remote: remote.name,
      base: remote.base,
      commit,
      changed: commit !== before,
      pushed,
      completed,
      waiting: claims.filter(({ stage }) => stage === 'published').map(({ phase }) => phase),
      running: claims
        .filter(({ stage }) => stage === 'running')
        .map((claim) => ({ id: claim.phase, owner: holderOf(claim) })),
      merge_driver_installed: (await installMergeDriver(project)) || undefined,
    };
  },
});
