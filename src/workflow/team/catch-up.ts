import { changesBetween, isAncestor, mergeTrees } from '../../git/commits.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { type Attempt, attemptOf, withoutAttempt } from '../../store/state.js';
import { scheduleClosing } from '../attempt/closing.js';
import { noteLanding } from '../attempt/landing.js';
import { shelve, vacate } from '../attempt/shelve.js';
import { trashOf } from '../attempt/workspace.js';
import type { Call } from '../call/call.js';
import { absorbControlFiles, commitWithControlFiles } from '../project/control-commit.js';
import { transact } from '../project/transact.js';
import type { Transaction } from '../project/transaction.js';
import { setStatus } from '../status-change.js';
import { keepShelved } from './abandon.js';
import { holderOf } from './claim.js';
import { openBase } from './move-base.js';
import type { Remote } from './remote.js';

async function forkOf(remote: Remote, ours: string, theirs: string): Promise<string> {
  const { project, name, base } = remote;
  const fork = String((await project.checkout.try(['merge-base', ours, theirs])).stdout).trim();
  if (fork !== ours) await remote.requireNothingDropped(ours);
  if (fork) return fork;
  const hint = `Check that "${name}" is this project's remote (git remote -v). If it is, join the two: git pull --no-rebase --allow-unrelated-histories ${name} ${base}`;
  throw new Refusal('GIT_FAILED', `${base} here and ${base} on "${name}" have no commit in common.`, hint);
}

/** Merges the remote's control files into the root's. A clash is logged, since the side that lost it is not here. */
async function mergeControlFiles(tx: Transaction, remote: Remote, fork: string, theirs: string): Promise<void> {
  const known = tx.draft.clashes.length;
  await absorbControlFiles(tx, fork, theirs);
  const problems = [...(tx.draft.documents.spec?.problems ?? []), ...tx.plan.problems].map(({ message }) => message);
  if (problems.length > 0) {
    throw new Refusal(
      'PLAN_INVALID',
      `Merged with that on "${remote.name}", the plan would be invalid: ${some(problems, 5)}`,
      `Nothing was changed. Take back your side of it and run phaseline sync; or git pull ${remote.name} ${remote.base} and fix the file.`,
    );
  }
  tx.decide(...tx.draft.clashes.slice(known, known + 20).map((note) => ({ action: 'clashed in a merge', note })));
}

/** Brings the remote's base into ours: by fast-forward, or by a merge in which the control files merge by meaning. */
async function takeIn(tx: Transaction, remote: Remote, theirs: string): Promise<string> {
  const { checkout, layout } = tx.project;
  const local = await openBase(tx, remote.base);
  const fork = await forkOf(remote, local.tip, theirs);
  if (fork === theirs) return local.tip;
  await mergeControlFiles(tx, remote, fork, theirs);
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
  const { commit, verified, files, submodules } = pushing;
  const { branch, base } = attempt;
  // If we were killed before hearing of the landing, the work may have gone on.
  const wentOn = (await project.checkout.tipOf(branch)) !== verified;
  const shelf = wentOn ? await shelve(tx, attempt, `Work on phase ${phase.id} after it landed`) : undefined;
  setStatus(tx, phase, 'completed');
  const tip = await takeIn(tx, remote, theirs);
  tx.state = withoutAttempt(tx.state, phase.id);
  const changed = attempt.worktree ? [] : await changesBetween(project.checkout, verified, tip);
  const controls = changed.map(({ path }) => path).filter(project.layout.controlTest());
  if (shelf) {
    const ref = await keepShelved(tx, attempt, shelf);
    tx.warnings.push(`Phase "${phase.id}" had already landed. What was done since has not, and is saved in ${ref}.`);
    vacate(tx, attempt, shelf, controls, false);
  } else if (attempt.worktree) {
    scheduleClosing(tx, { attempt, saved: verified, drop_tip: verified, keep_modules: submodules });
  } else {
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
  if (!tip || tip === ours) return;
  if (ours && (await isAncestor(checkout, tip, ours))) return remote.requireNothingDropped(ours);
  await transact(project, call, async (tx) => ({ base: await takeIn(tx, remote, tip) }), { turn: false });
}

/** Fetches, and takes in what came. The caller holds the remote's lock. */
export async function refresh(remote: Remote, call: Call): Promise<void> {
  await remote.fetch();
  await catchUp(remote, call);
}

/** A parked attempt that was lost is not refused: starting its phase clears it away. */
export function requireClaimHeld(attempt: Attempt | undefined): void {
  if (!attempt?.team?.lost || attempt.stage === 'parked') return;
  throw new Refusal(
    'CLAIM_LOST',
    `Phase "${attempt.phase.id}" was taken over by ${attempt.team.lost}, so it cannot land from here.`,
    'Call fail_phase: it saves this work to a ref and clears the workspace, and does not count as a failure.',
  );
}
