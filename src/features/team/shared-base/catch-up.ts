/** Brings this clone up to date with the remote: its base, and the attempts that have landed there or were taken over. */
import { requireTip } from '../../../core/base-branch.js';
import { recordFileNames } from '../../../core/store/archives.js';
import { type Attempt, attemptOf, withControlsFrom, withoutAttempt } from '../../../core/store/state.js';
import { transact } from '../../../core/transact.js';
import type { Transaction } from '../../../core/transaction.js';
import { readTrailers, sealTrailer } from '../../../files/audit-log/trailers.js';
import { composeMessage } from '../../../files/commit-message.js';
import { AGAIN, advice } from '../../../model/advice.js';
import { some } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { commitTree } from '../../../platform/git/commit-tree.js';
import { findMergeBase, isAncestor, mergeTrees } from '../../../platform/git/commits.js';
import { commitsMentioning } from '../../../platform/git/log.js';
import { holderOf } from '../../../work/attempt/claims-elsewhere.js';
import { refForSavedWork } from '../../../work/attempt/discard.js';
import { sameCode } from '../../../work/attempt/review/gate.js';
import { keepCommits, noteLanding } from '../../../work/landing/completion.js';
import { commitWithControlFiles, mergeInControlFiles } from '../../../work/records/control-commit.js';
import { ignoredControlWarning } from '../../../work/records/kept-out-of-git.js';
import { saveWork } from '../../../work/workspace/saving/save-work.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import type { SavedWork } from '../../../work/workspace/workspace.js';
import { commitPlanEdits, hasPlanEdits, OWN_COMMIT, openLocalBase, PLAN_TRAILER } from '../local-base/move.js';
import { addMergedToHistory, completeMerged } from '../protected-base/complete-merged.js';
import type { Remote } from '../remote/connection.js';
import { exchangeQuestions, unblockAnswered } from '../remote/questions.js';

async function requireMergeBase(remote: Remote, ours: string, theirs: string): Promise<string> {
  const { project, name, base } = remote;
  const fork = await findMergeBase(project.checkout, ours, theirs);
  if (fork !== ours) await remote.requireNothingDropped(ours);
  if (fork) return fork;
  const hint = `Check that "${name}" is this project's remote (git remote -v). If it is, join the two: git pull --no-rebase --allow-unrelated-histories ${name} ${base}`;
  throw new Refusal('GIT_FAILED', `${base} here and ${base} on "${name}" have no commit in common.`, hint);
}

/** Merges the remote's control files into the root's. A clash is logged, so that the clone whose value lost can find out. */
async function mergeControlFiles(tx: Transaction, remote: Remote, fork: string, theirs: string): Promise<void> {
  const known = tx.draft.clashes.length;
  await mergeInControlFiles(tx, fork, theirs);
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
async function mergeRemoteBase(tx: Transaction, remote: Remote, theirs: string): Promise<string> {
  const { checkout, layout } = tx.project;
  const local = await openLocalBase(tx, remote.base);
  const fork = await requireMergeBase(remote, local.tip, theirs);
  if (fork === theirs) return local.tip;
  // Edits that no commit holds yet must not be the merge's own, which a rebase would drop.
  const ours = fork !== local.tip && (await hasPlanEdits(tx, local.tip)) ? await commitPlanEdits(tx, local) : local.tip;
  await mergeControlFiles(tx, remote, fork, theirs);
  let target = theirs;
  if (fork !== local.tip) {
    const { tree, conflicts } = await mergeTrees(checkout, theirs, ours);
    const isControl = layout.controlTest();
    const files = conflicts.filter((path) => !isControl(path)).map(layout.fromTop);
    if (files.length > 0) {
      const message = `Commits on ${remote.base} here conflict with those on "${remote.name}" in ${some(files)}.`;
      const hint = advice`In the root, run git pull ${remote.name} ${remote.base} and resolve them, then ${AGAIN}.`;
      throw new Refusal('MERGE_CONFLICT', message, hint, { files });
    }
    const message = { subject: `Merge local commits into ${remote.base}`, trailers: [PLAN_TRAILER] };
    const recipe = { code: tree, parents: [theirs, ours] as const, strays: conflicts, status: local.status, message };
    target = (await commitWithControlFiles(tx, recipe)).commit;
  }
  await local.moveTo(target);
  return target;
}

/**
 * Under `merge_style: squash` the base is to stay linear. Where all that was just merged with the remote's tip is
 * phaseline's own commits of the control files, one commit of the same tree, with the same seals, takes its place.
 */
async function squashPlanCommits(tx: Transaction, base: string, theirs: string): Promise<undefined> {
  const { project, rules } = tx;
  const { checkout } = project;
  const tip = await requireTip(project, base);
  if (rules.merge_style !== 'squash' || tip === theirs || !(await sameCode(project, theirs, tip))) return;
  const commits = await commitsMentioning(checkout, `${theirs}..${tip}`, '');
  if (!commits.every(({ message }) => OWN_COMMIT.test(message))) return;
  const seals = commits.flatMap(({ message }) => readTrailers(message).seals).map(sealTrailer);
  const message = { subject: 'Update the plan', trailers: [PLAN_TRAILER, ...new Set(seals)] };
  const to = await commitTree(checkout, `${tip}^{tree}`, [theirs], composeMessage(message, rules.commit_style));
  tx.commitAt({ do: 'setRefs', updates: [{ ref: branchRef(base), from: tip, to }], reason: 'straighten' });
  tx.state = withControlsFrom(tx.state, tip, to);
}

/** An attempt whose landing the remote has accepted. */
type Pushed = { attempt: Attempt; pushing: NonNullable<NonNullable<Attempt['team']>['pushing']> };

/** `later` is what was done in the workspace after the landing. The base is at `tip`. */
async function endLanded(tx: Transaction, { attempt, pushing }: Pushed, tip: string, later?: SavedWork): Promise<void> {
  const { project } = tx;
  const { commit, verified, files, submodules, saved_ref } = pushing;
  const { phase } = attempt;
  tx.follow(...keepCommits(saved_ref, verified));
  tx.state = withoutAttempt(tx.state, phase.id);
  if (later) {
    const number = attempt.number + Number(!!saved_ref);
    const { ref, step } = await refForSavedWork(tx, { ...attempt, number }, later);
    tx.follow(step);
    tx.warnings.push(`Phase "${phase.id}" had already landed. What was done since has not, and is saved in ${ref}.`);
  }
  await workspaceFor(project, attempt).vacateLanded(tx, { verified, baseTip: tip, submodules }, later);
  if (attempt.team?.entry) {
    tx.record([attempt.team.entry]);
    tx.warnings.push(ignoredControlWarning(project, 'log'));
  }
  noteLanding(tx, attempt, commit, files);
}

/** Ends the attempts whose landings the remote has accepted. Those of a batch end in one transaction. */
async function endAllLanded(tx: Transaction, remote: Remote, theirs: string, pushed: readonly Pushed[]): Promise<void> {
  const live = pushed.filter(
    ({ attempt: { id, phase } }) => tx.plan.byId.has(phase.id) && attemptOf(tx.state, phase.id)?.id === id,
  );
  if (live.length === 0) return;
  const ending: [Pushed, SavedWork?][] = [];
  for (const each of live) {
    const { attempt, pushing } = each;
    const { id } = attempt.phase;
    // If the call was killed before it saw that the push had worked, the work may have gone on.
    const wentOn = (await tx.project.checkout.tipOf(attempt.branch)) !== pushing.verified;
    if (!wentOn) ending.push([each]);
    // A transaction can wait for one workspace only, so any further one is left to the next.
    else if (!ending.some(([, later]) => later))
      ending.push([each, await saveWork(tx, attempt, `Work on phase ${id} after it landed`)]);
    tx.setStatus(tx.phase(id), 'completed');
  }
  const tip = await mergeRemoteBase(tx, remote, theirs);
  for (const [each, later] of ending) await endLanded(tx, each, tip, later);
}

/** Applies the last fetch: ends the attempts that have landed, marks those that were taken over, and merges the base. */
export async function catchUp(remote: Remote): Promise<void> {
  const { project, checkout } = remote;
  const { tip } = remote.fetched;
  const pushed: Pushed[] = [];
  for (const attempt of project.state.read().attempts) {
    const { team, phase } = attempt;
    if (!team || team.lost || remote.ownClaimOn(phase.id)) continue;
    if (tip && team.pushing && (await isAncestor(checkout, team.pushing.commit, tip))) {
      pushed.push({ attempt, pushing: team.pushing });
      continue;
    }
    const claim = remote.claimOn(phase.id);
    const lost = claim ? holderOf(claim) : 'another clone';
    await project.updateAttempt(remote.call, attempt, { team: { lost }, active_at: attempt.active_at });
  }
  for (const { attempt } of pushed.sort((a, b) => (a.pushing.place ?? 0) - (b.pushing.place ?? 0))) {
    if (!tip || !attemptOf(project.state.read(), attempt.phase.id)) continue;
    await transact(project, remote.call, async (tx) => {
      await endAllLanded(tx, remote, tip, pushed);
      return { phase_id: attempt.phase.id };
    });
  }
  const ours = await checkout.tipOf(remote.base);
  if (!tip || tip === ours) return;
  if (ours && (await isAncestor(checkout, tip, ours))) return remote.requireNothingDropped(ours);
  await remote.follow(async (tx) => ({ base: await mergeRemoteBase(tx, remote, tip) }));
  await remote.follow((tx) => squashPlanCommits(tx, remote.base, tip));
}

/** The caller holds the remote's lock. */
export async function fetchAndCatchUp(remote: Remote): Promise<void> {
  await remote.fetch();
  await unblockAnswered(remote);
  await catchUp(remote);
}

/** Also exchanges questions and answers, and completes the phases whose pull requests were merged. Gives their ids. */
export async function pull(remote: Remote): Promise<string[]> {
  const known = recordFileNames(remote.project.layout);
  await fetchAndCatchUp(remote);
  const completed = [...(await addMergedToHistory(remote, known)), ...(await completeMerged(remote))];
  await exchangeQuestions(remote);
  return completed;
}
