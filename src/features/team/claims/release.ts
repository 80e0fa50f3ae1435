/** Tells whether a claim's attempt has ended, and releases or replaces the claim once it has. */

import { gitPathOf, type Project } from '../../../core/project.js';
import { recordsNewestFirst } from '../../../core/store/archives.js';
import { type Attempt, attemptOf } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { isPlanArchive } from '../../../files/audit-log/archive.js';
import { idsIn } from '../../../files/record-files/record-file.js';
import type { AttemptRecord } from '../../../model/audit/record.js';
import { isFinished } from '../../../model/phase.js';
import { blobsAt, namesAt } from '../../../platform/git/objects.js';
import type { ClaimFields, CommittedClaim } from '../../../work/attempt/claims.js';
import { lastFinish, pastAttempts } from '../../../work/ledger/past-attempts.js';
import { isIgnoredControlFile } from '../../../work/records/kept-out-of-git.js';
import type { Remote } from '../remote/connection.js';
import { endClaims, publishAttempt } from './publish.js';

/** A commit's audit log, with its archives and its record files. */
export async function auditFilesAt(project: Project, commit: string): Promise<Buffer[]> {
  const { checkout, layout } = project;
  const names = (await namesAt(checkout, commit, layout.archivePath())).filter((name) => !isPlanArchive(name));
  const paths = [gitPathOf(project, 'log'), ...names.map((name) => layout.archivePath(name))];
  return (await blobsAt(checkout, commit, paths)).flatMap((bytes) => bytes ?? []);
}

export async function recordIdsAt(project: Project, commit: string): Promise<Set<string>> {
  return new Set((await auditFilesAt(project, commit)).flatMap((bytes) => idsIn(bytes)));
}

/** The audit record in this clone that ended a claim's attempt, if it has ended. */
export function finalRecordOf(remote: Remote, view: View, claim: CommittedClaim): AttemptRecord | undefined {
  const phase = view.plan.byId.get(claim.phase);
  // Another clone may have renamed the phase while its pull request was open.
  if (!phase && claim.entry)
    return [...recordsNewestFirst(remote.project.layout, view.log?.records ?? [])].find(
      (record): record is AttemptRecord => record.id === claim.entry?.id,
    );
  const past = phase ? pastAttempts(remote.project, view, phase, isFinished(phase)) : [];
  if (claim.entry) return past.find(({ id }) => id === claim.entry?.id);
  // A takeover gives two clones the same attempt number, so the number identifies only an attempt that ended here.
  const finished = remote.ownClaimOn(claim.phase) ? (lastFinish(remote.project, claim.phase)?.attempt ?? 0) : 0;
  return finished >= claim.attempt ? past.findLast(({ attempt }) => attempt === finished) : undefined;
}

function isOutdated(
  claim: CommittedClaim | undefined,
  view: View,
  attempt: Attempt,
  head: string | undefined,
): boolean {
  const scope = view.plan.byId.get(attempt.phase.id)?.file_scope ?? [];
  return (
    claim?.stage !== attempt.stage ||
    claim.file_scope.join('\0') !== scope.join('\0') ||
    (claim.head ?? attempt.controls_from) !== head
  );
}

/** Whether the remote's base has that record. A protected one may lack it, even when ours is at the same commit. */
async function isRecorded(remote: Remote, ending: AttemptRecord | undefined): Promise<boolean> {
  const { project, fetched, base } = remote;
  const { tip } = fetched;
  const isLevel = tip === (await project.checkout.tipOf(base));
  if (!tip || !ending || (!isLevel && ending.outcome === 'failed')) return isLevel;
  return (
    (await recordIdsAt(project, tip)).has(ending.id) || (isLevel && (await isIgnoredControlFile(project, tip, 'log')))
  );
}

/** A phase whose pull request was merged during a repair is finished too, but its claim holds the later work. */
function isClosedByHand({ project }: Remote, view: View, claim: CommittedClaim): boolean {
  const phase = view.plan.byId.get(claim.phase);
  if (!phase || !isFinished(phase)) return false;
  const isMerged = ({ outcome, attempt }: AttemptRecord): boolean =>
    outcome === 'completed' && attempt === claim.attempt;
  return claim.stage !== 'published' || !pastAttempts(project, view, phase, true).some(isMerged);
}

/** What should take the place of a claim that has no attempt here: itself, another, or nothing. */
async function replacementFor(remote: Remote, view: View, claim: CommittedClaim): Promise<ClaimFields | undefined> {
  const phase = view.plan.byId.get(claim.phase);
  const isOwn = remote.ownClaimOn(claim.phase) !== undefined;
  if (!isOwn && !claim.entry) return claim;
  const ending = finalRecordOf(remote, view, claim);
  const isOver = ending !== undefined || isClosedByHand(remote, view, claim);
  const recorded = isOver && (await isRecorded(remote, ending));
  if (claim.entry && recorded) return undefined;
  if (!isOwn || claim.stage === 'published') return claim;
  if (ending?.outcome === 'failed' && !recorded) {
    // Until the base has the failure, the claim carries it, or other clones would not count it.
    if (claim.failures === phase?.attempts) return claim;
    const without = { head: undefined, pushed: undefined, pull_request: undefined, changed: [] };
    return { ...claim, ...without, stage: 'failed', entry: ending, failures: phase?.attempts };
  }
  if (ending || !claim.head || phase?.status === 'completed') return undefined;
  // This clone was killed while taking the work over, or lost its state. The claim may hold the only copy.
  return claim.stage === 'parked' ? claim : { ...claim, stage: 'parked' };
}

/** Gives up the claims whose attempts are over, also those that ended while the remote was unreachable. */
export async function releaseClaims(remote: Remote, view: View): Promise<void> {
  for (const claim of remote.fetched.claims) {
    const next = attemptOf(view.state, claim.phase) ? claim : await replacementFor(remote, view, claim);
    if (next !== claim) await endClaims(remote, [claim], next && (await remote.commitClaim(next)));
  }
}

/** Brings this clone's claims up to date with its attempts. */
export async function updateClaims(remote: Remote, view: View): Promise<void> {
  for (const attempt of view.state.attempts) {
    const head = attempt.parked_work?.parent ?? (await remote.project.checkout.tipOf(attempt.branch));
    if (isOutdated(remote.ownClaimOn(attempt.phase.id), view, attempt, head))
      await publishAttempt(remote, view, attempt);
  }
  await releaseClaims(remote, view);
}
