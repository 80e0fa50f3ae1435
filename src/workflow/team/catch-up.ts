import { changesBetween, isAncestor, mergeBase, mergeTrees } from '../../git/commits.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { type Attempt, attemptOf, withoutAttempt } from '../../store/state.js';
import { scheduleClosing } from '../attempt/closing.js';
import { noteLanding } from '../attempt/landing.js';
import { trashOf } from '../attempt/workspace.js';
import type { Call } from '../call/call.js';
import { absorbControlFiles, commitWithControlFiles } from '../project/control-commit.js';
import { transact } from '../project/transact.js';
import type { Transaction } from '../project/transaction.js';
import { setStatus } from '../status-change.js';
import { holderOf } from './claim.js';
import { openBase } from './move-base.js';
import type { Remote } from './remote.js';

/** Brings the remote's base into ours: by fast-forward, or by a merge in which the control files merge by meaning. */
async function takeIn(tx: Transaction, remote: Remote, theirs: string): Promise<string> {
  const { checkout, layout } = tx.project;
  const local = await openBase(tx, remote.base);
  const fork = await mergeBase(checkout, local.tip, theirs);
  if (fork === theirs) return local.tip;
  await absorbControlFiles(tx, fork, theirs);
  for (const { message } of tx.plan.problems.slice(0, 5))
    tx.warnings.push(`The two plans do not fit together; fix PLAN.md: ${message}`);
  let target = theirs;
  if (fork !== local.tip) {
    const { tree, conflicts } = await mergeTrees(checkout, theirs, local.tip);
    const isControl = layout.controlTest();
    const files = conflicts.filter((path) => !isControl(path)).map(layout.fromTop);
    if (files.length > 0) {
      const message = `Commits on ${remote.base} here conflict with those on "${remote.name}" in ${some(files)}.`;
      throw new Refusal(
        'MERGE_CONFLICT',
        message,
        `In the root, run git pull ${remote.name} ${remote.base} and resolve them, then call again.`,
        { files },
      );
    }
    const subject = `Merge local commits into ${remote.base}`;
    const recipe = {
      code: tree,
      parents: [theirs, local.tip] as const,
      strays: conflicts,
      status: local.status,
      subject,
    };
    target = (await commitWithControlFiles(tx, recipe)).commit;
  }
  await local.moveTo(target);
  return target;
}

/** Ends an attempt whose landing the remote has accepted. */
async function closeLanded(tx: Transaction, remote: Remote, theirs: string, attempt: Attempt): Promise<void> {
  const { project } = tx;
  const { pushing } = attempt.team ?? {};
  const phase = tx.plan.byId.get(attempt.phase.id);
  if (!pushing || !phase || attemptOf(tx.state, phase.id)?.id !== attempt.id) return;
  setStatus(tx, phase, 'completed');
  const tip = await takeIn(tx, remote, theirs);
  tx.state = withoutAttempt(tx.state, phase.id);
  const { commit, verified, files, submodules } = pushing;
  if (attempt.worktree) scheduleClosing(tx, { attempt, saved: verified, drop_tip: verified, keep_modules: submodules });
  else {
    const controls = (await changesBetween(project.checkout, verified, tip))
      .map(({ path }) => path)
      .filter(project.layout.controlTest());
    const { branch, base } = attempt;
    const trash = project.layout.local(trashOf(attempt));
    tx.steps.push(
      { do: 'leaveBranch', branch, tip: verified, snapshot: verified, base, controls, leftovers: [], trash },
      { do: 'deleteBranch', branch, tip: verified },
    );
  }
  noteLanding(tx, attempt, commit, files);
}

/** Takes in what the remote was last seen to hold: landings of ours that it accepted, lost claims, and its base. */
export async function catchUp(remote: Remote, call: Call): Promise<void> {
  const { project } = remote;
  const { checkout } = project;
  const { tip } = remote.seen;
  for (const attempt of project.state.read().attempts) {
    const { team, phase } = attempt;
    if (!team || team.lost || remote.ownClaimOn(phase.id)) continue;
    if (tip && team.pushing && (await isAncestor(checkout, team.pushing.commit, tip))) {
      await transact(project, call, async (tx) => {
        await closeLanded(tx, remote, tip, attempt);
        return { phase_id: phase.id };
      });
      continue;
    }
    const claim = remote.claimOn(phase.id);
    await project.annotate(call, attempt, {
      team: { lost: claim ? holderOf(claim) : 'another clone' },
      active_at: attempt.active_at,
    });
  }
  const ours = await checkout.tipOf(remote.base);
  if (!tip || (ours && (await isAncestor(checkout, tip, ours)))) return;
  await transact(project, call, async (tx) => ({ base: await takeIn(tx, remote, tip) }), { turn: false });
}

/** Fetches, and takes in what came. The caller holds the remote's lock. */
export async function refresh(remote: Remote, call: Call): Promise<void> {
  await remote.fetch();
  await catchUp(remote, call);
}

export function requireClaimHeld(attempt: Attempt | undefined): void {
  if (!attempt?.team?.lost) return;
  throw new Refusal(
    'CLAIM_LOST',
    `Phase "${attempt.phase.id}" was taken over by ${attempt.team.lost}, so it cannot land from here.`,
    'Call fail_phase: it saves this work to a ref and clears the workspace, and does not count as a failure.',
  );
}
