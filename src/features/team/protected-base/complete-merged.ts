import { requireTip } from '../../../core/base-branch.js';
import { recordFileNamesAt, recordFilesAt } from '../../../core/record-files.js';
import { recordFileNames } from '../../../core/store/archives.js';
import { attemptOf } from '../../../core/store/state.js';
import { transact } from '../../../core/transact.js';
import { completesItsPhase, notReplaced } from '../../../files/record-files/fold.js';
import { idOfRecordFile } from '../../../files/record-files/record-file.js';
import type { AttemptRecord } from '../../../model/audit/record.js';
import { isFinished } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import { isAncestor, mergeBase } from '../../../platform/git/commits.js';
import { recordMessage } from '../../../work/attempt/audit-record.js';
import type { CommittedClaim } from '../../../work/attempt/claims.js';
import { describeLanding } from '../../../work/landing/completion.js';
import { BaseHistory } from '../../../work/ledger/base-history.js';
import { findMergeOfBranch } from '../../../work/ledger/find-work.js';
import { noteFinish } from '../../../work/ledger/past-attempts.js';
import { isIgnoredControlFile } from '../../../work/records/kept-out-of-git.js';
import { finalRecordOf } from '../claims/publish.js';
import { commitPlanEdits, openLocalBase } from '../local-base/move.js';
import type { Remote } from '../remote/connection.js';
import { resetLocalBase } from './local-commits.js';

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
export async function addMergedToHistory(remote: Remote, known: readonly string[]): Promise<string[]> {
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
export async function completeMerged(remote: Remote): Promise<string[]> {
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
