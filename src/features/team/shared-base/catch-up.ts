/** Brings this clone up to date with the remote: its base, and the attempts that have landed there or were taken over. */
import { requireTip } from '../../../core/base-branch.js';
import { recordFileNamesAt, recordFilesAt } from '../../../core/record-files.js';
import { recordFileNames } from '../../../core/store/archives.js';
import { type Attempt, attemptOf, withControlsFrom, withoutAttempt } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { transact } from '../../../core/transaction.js';
import { readTrailers, sealTrailer } from '../../../files/audit-log/trailers.js';
import { composeMessage } from '../../../files/commit-message.js';
import { completesItsPhase, notReplaced } from '../../../files/record-files/fold.js';
import { idOfRecordFile } from '../../../files/record-files/record-file.js';
import type { AttemptRecord } from '../../../model/audit/record.js';
import { shortList } from '../../../model/names.js';
import { isFinished } from '../../../model/phase.js';
import { AGAIN, advice, Refusal } from '../../../model/refusal.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { commitTree } from '../../../platform/git/commit-tree.js';
import { findMergeBase, isAncestor, mergeBase, mergeTrees } from '../../../platform/git/commits.js';
import { commitsMentioning } from '../../../platform/git/log.js';
import type { CommittedClaim } from '../../../work/attempt/claims.js';
import { holderOf } from '../../../work/attempt/claims.js';
import { recordMessage, refForSavedWork } from '../../../work/attempt/end-attempt.js';
import { sameCode } from '../../../work/attempt/review/gate.js';
import { describeLanding, keepCommits, noteLanding } from '../../../work/landing/publish.js';
import { BaseHistory, findMergeOfBranch } from '../../../work/ledger/base-history.js';
import { noteFinish } from '../../../work/ledger/ledger.js';
import {
  commitWithControlFiles,
  ignoredControlWarning,
  isIgnoredControlFile,
  mergeInControlFiles,
} from '../../../work/records/control-commit.js';
import { saveWork } from '../../../work/workspace/save-work.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import type { SavedWork } from '../../../work/workspace/workspace.js';
import { finalRecordOf } from '../claims/publish.js';
import { commitPlanEdits, hasPlanEdits, OWN_COMMIT, openLocalBase, PLAN_TRAILER } from '../local-base/move.js';
import { resetLocalBase } from '../protected-base/local-commits.js';
import type { Remote } from '../remote/connection.js';
import { exchangeQuestions, unblockAnswered } from '../remote/questions.js';

/** Merges the remote's control files into the root's. A clash is logged, so that the clone whose value lost can find out. */
async function mergeControlFiles(tx: Transaction, remote: Remote, fork: string, theirs: string): Promise<void> {
  const known = tx.draft.clashes.length;
  await mergeInControlFiles(tx, fork, theirs);
  const problems = [...(tx.draft.documents.spec?.problems ?? []), ...tx.plan.problems].map(({ message }) => message);
  if (problems.length > 0) {
    throw new Refusal(
      'PLAN_INVALID',
      `Merged with that on "${remote.name}", the plan would be invalid: ${shortList(problems, 5)}`,
      `Nothing was changed. Take back your side of it and run phaseline sync; or git pull ${remote.name} ${remote.base} and fix the file.`,
    );
  }
  tx.logLines(...tx.draft.clashes.slice(known, known + 20).map((note) => ({ action: 'clashed in a merge', note })));
}

/** Brings the remote's base into ours: by fast-forward, or by a merge in which the control files merge by meaning. */
async function mergeRemoteBase(tx: Transaction, remote: Remote, theirs: string): Promise<string> {
  const { checkout, layout } = tx.project;
  const { name, base } = remote;
  const local = await openLocalBase(tx, base);
  const fork = await findMergeBase(checkout, local.tip, theirs);
  if (fork !== local.tip) await remote.requireNothingDropped(local.tip);
  if (!fork) {
    const hint = `Check that "${name}" is this project's remote (git remote -v). If it is, join the two: git pull --no-rebase --allow-unrelated-histories ${name} ${base}`;
    throw new Refusal('GIT_FAILED', `${base} here and ${base} on "${name}" have no commit in common.`, hint);
  }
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
      const message = `Commits on ${remote.base} here conflict with those on "${remote.name}" in ${shortList(files)}.`;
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
  await workspaceFor(tx.project, attempt).vacateLanded(tx, { verified, baseTip: tip, submodules }, later);
  if (attempt.team?.entry) {
    tx.record([attempt.team.entry]);
    tx.warnings.push(ignoredControlWarning(tx.project, 'log'));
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

async function mergedAs(remote: Remote, claim: CommittedClaim): Promise<string | undefined> {
  const { tip } = remote.fetched;
  if (!tip || !claim.head) return undefined;
  // Every clone must name the same commit, since each may write the audit record.
  if (claim.changed.length === 0) {
    const names = await recordFileNamesAt(remote.project, claim.head);
    const hasRecordFile = names.some((name) => idOfRecordFile(name) === claim.entry?.id);
    return hasRecordFile ? undefined : mergeBase(remote.project.checkout, claim.head, tip);
  }
  const merged = await findMergeOfBranch(remote.project, tip, claim.head, claim.changed);
  if (merged || (await isAncestor(remote.project.checkout, tip, claim.head))) return merged;
  // Reviewers may have added commits to the branch before it was squashed.
  const amended = await remote.fetchBranch(claim.branch);
  return amended && amended !== claim.head ? findMergeOfBranch(remote.project, tip, amended, claim.changed) : undefined;
}

/**
 * Adds one history entry for each pull request that has been merged, and gives their phases' ids. Those are the
 * ones whose record files were not `known` before the fetch, or whose claims are still there, as after a `git pull`.
 */
async function addMergedToHistory(remote: Remote, known: readonly string[]): Promise<string[]> {
  const { project, call, fetched } = remote;
  const markerOf = (name: string) => project.store.text(`merged/${idOfRecordFile(name) ?? ''}`);
  const names = recordFileNames(project.layout)
    .filter((name) => !known.includes(name) || fetched.claims.some(({ entry }) => entry?.id === idOfRecordFile(name)))
    .filter((name) => !markerOf(name).exists());
  if (!fetched.tip || names.length === 0) return [];
  const history = new BaseHistory(project, fetched.tip);
  const completed: string[] = [];
  const files = notReplaced(await recordFilesAt(project, fetched.tip, names));
  for (const { id, phase, records } of files.filter(completesItsPhase)) {
    const name = names.find((each) => idOfRecordFile(each) === id) ?? '';
    const commit = (await history.pullRequests()).get(id)?.commit;
    const entry = [...records, ...fetched.claims.map((claim) => claim.entry)].find(
      (record): record is AttemptRecord => record?.id === id,
    );
    await transact(project, call, async (tx) => {
      tx.put(markerOf(name), '');
      // A log that is local is in no record file.
      if (entry && (await isIgnoredControlFile(project, fetched.tip ?? 'HEAD', 'log'))) tx.record([entry]);
      if (entry && commit)
        noteFinish(tx, phase, {
          attempt: entry.attempt,
          reply: describeLanding(phase, commit, entry.files_total ?? entry.files.length),
        });
      const changes = [{ id: phase, before: { status: 'pending' }, after: { status: 'completed' } }];
      const landed = commit ? { phase, commit } : undefined;
      tx.historyEntry = { base: await requireTip(project, remote.base), landed, changes };
      return { phase_id: phase, status: 'completed', merge_commit: commit };
    });
    completed.push(phase);
  }
  return completed;
}

/**
 * Completes the phases whose work was merged without a record file, and gives their ids. A reviewer may have removed
 * it, and a branch that an earlier release published has none.
 */
async function completeMerged(remote: Remote): Promise<string[]> {
  const completed: string[] = [];
  for (const claim of remote.fetched.claims.filter(({ stage }) => stage === 'published')) {
    const view = await remote.view();
    const waiting = attemptOf(view.state, claim.phase) ? undefined : view.plan.byId.get(claim.phase);
    // An open phase whose audit record is in the log was completed, and then rewound or reopened.
    if (!waiting || isFinished(waiting) || finalRecordOf(remote, view, claim)) continue;
    const merged_as = await mergedAs(remote, claim).catch((error: unknown) => {
      // Work that shares no history with the base must not stop every other phase.
      if (!(error instanceof Refusal && error.code === 'GIT_FAILED')) throw error;
      remote.call.warn(`Whether phase "${claim.phase}" is merged could not be told: ${error.message}`);
      return undefined;
    });
    if (!merged_as || !claim.entry) continue;
    await commitFinalRecord(remote, { ...claim.entry, merged_as });
    completed.push(claim.phase);
  }
  return completed;
}

/** Commits to the local base the audit record of an attempt, which so far only a claim has carried. */
export async function commitFinalRecord(remote: Remote, entry: AttemptRecord, failures = 0): Promise<void> {
  const { phase: id, outcome, merged_as } = entry;
  await transact(remote.project, remote.call, async (tx) => {
    const local = await openLocalBase(tx, remote.base);
    const phase = tx.phase(id);
    if (outcome === 'completed') tx.setStatus(phase, 'completed');
    else if (phase.status === 'pending' || phase.status === 'in_progress') tx.setStatus(phase, 'failed');
    if (failures > phase.attempts) tx.set(id, { attempts: failures });
    tx.record([entry]);
    const commit = await commitPlanEdits(tx, local, recordMessage(entry));
    await local.moveTo(commit);
    tx.historyEntry = { base: commit, landed: merged_as ? { phase: id, commit: merged_as } : undefined };
    return { phase_id: id, status: outcome, merge_commit: merged_as };
  });
  // The phase is about to start. It may go by pull request, and so must not be built on that commit.
  if (outcome === 'failed') await resetLocalBase(remote);
}
