/** Keeps this clone's claims and branches on the remote in step with its attempts, and releases those that are over. */
import { gitPathOf, now, type Project } from '../../../core/project.js';
import { recordsNewestFirst } from '../../../core/store/archives.js';
import { type Attempt, attemptOf } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { isPlanArchive } from '../../../files/audit-log/archive.js';
import { idsIn } from '../../../files/record-files/record-file.js';
import type { AttemptRecord } from '../../../model/audit/record.js';
import { isFinished } from '../../../model/phase.js';
import { advice, Refusal, toolNamed } from '../../../model/refusal.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { isAncestor } from '../../../platform/git/commits.js';
import { blobsAt, namesAt } from '../../../platform/git/objects.js';
import type { PushResult, RefPush } from '../../../platform/git/remote.js';
import type { ClaimFields, CommittedClaim } from '../../../work/attempt/claims.js';
import { holderOf } from '../../../work/attempt/claims.js';
import { lastFinish, pastAttempts } from '../../../work/ledger/ledger.js';
import { isIgnoredControlFile } from '../../../work/records/control-commit.js';
import { changedFiles } from '../../../work/workspace/changed-files.js';
import { refusalToPush } from '../local-base/unpushed-commits.js';
import type { Remote } from '../remote/connection.js';

const MOST_FILES = 2000;

/** What a local attempt's claim should say. Parked work that was never committed stays on this machine. */
export async function claimFor(remote: Remote, view: View, attempt: Attempt): Promise<ClaimFields> {
  const { phase, stage, executor, number, branch, started_at } = attempt;
  const held = remote.claimOn(phase.id);
  return {
    phase: phase.id,
    stage,
    executor,
    attempt: number,
    branch: held?.pushed ? held.branch : branch,
    started_at,
    active_at: now(),
    file_scope: [...(view.plan.byId.get(phase.id)?.file_scope ?? [])],
    changed: (await changedFiles(remote.project, view, attempt)).slice(0, MOST_FILES),
    head: attempt.parked_work?.parent ?? (await remote.checkout.tipOf(branch)),
    pushed: held?.pushed,
    offered: held?.offered,
    pull_request: held?.pull_request,
  };
}

/**
 * Pushes a claim together with its branch. The branch is replaced only if it is as this claim last left it. If the
 * claim has none yet and the name is taken by other work, the branch gets another name there.
 */
export async function pushWithBranch(remote: Remote, claim: ClaimFields): Promise<PushResult> {
  const { phase, head, pushed } = claim;
  if (claim.offered && claim.stage !== 'published') return remote.swapClaim(phase, await remote.commitClaim(claim));
  const push = async (branch: string, expect?: string): Promise<PushResult> => {
    const also = head === pushed ? [] : [{ ref: branchRef(branch), to: head, expect }];
    return remote.swapClaim(phase, await remote.commitClaim({ ...claim, branch, pushed: head }), also);
  };
  let result = await push(claim.branch, pushed);
  // The branch was deleted there, or someone pushed it by hand.
  if (pushed && hasBranchMoved(result)) result = await push(claim.branch);
  if (pushed || !hasBranchMoved(result)) return result;
  const other = `${claim.branch}-${head?.slice(0, 7)}`;
  result = await push(other);
  if (result.outcome === 'pushed')
    remote.call.warn(`"${remote.name}" has a branch ${claim.branch} with other work, so this one is ${other} there.`);
  return result;
}

/** Whether a push failed because a branch, rather than a claim, had moved. */
export function hasBranchMoved(result: PushResult): boolean {
  return result.outcome === 'raced' && result.refs.some((ref) => ref.startsWith('refs/heads/'));
}

/** Publishes an attempt's commits and state, claiming the phase if it began before team mode was on. */
export async function publishAttempt(remote: Remote, view: View, attempt: Attempt): Promise<boolean> {
  const { project, call } = remote;
  const { id } = attempt.phase;
  const rival = remote.claimOn(id);
  const [landing, { tip }] = [attempt.team?.pushing?.commit, remote.fetched];
  if (landing && tip && (await isAncestor(project.checkout, landing, tip))) {
    call.warn(
      advice`Phase "${id}" has already landed on "${remote.name}". ${toolNamed('complete_phase')} clears its workspace.`,
    );
    return false;
  }
  if (attempt.team?.lost || (!remote.ownClaimOn(id) && (rival || attempt.team))) {
    call.warn(
      advice`Phase "${id}" was taken over by ${rival ? holderOf(rival) : 'another clone'}, so this work cannot land from here. ${toolNamed('fail_phase')} saves it and clears the workspace.`,
    );
    if (!attempt.team) await project.updateAttempt(call, attempt, { team: { lost: rival && holderOf(rival) } });
    return false;
  }
  const whole = await claimFor(remote, view, attempt);
  const refusal = whole.head && whole.head !== rival?.head && (await refusalToPush(remote, attempt, whole.head));
  if (refusal) call.warn(advice`The work was not published. ${refusal.words.message} ${refusal.words.hint}`);
  // The claim then keeps the work that was published before.
  const claim = refusal ? { ...whole, head: rival?.head, changed: rival?.changed ?? [] } : whole;
  let result = await pushWithBranch(remote, claim);
  if (result.outcome !== 'pushed' && claim.head !== claim.pushed) {
    const refused = `The remote did not take the branch ${claim.branch} (${result.output}).`;
    result = await remote.swapClaim(id, await remote.commitClaim(claim));
    if (result.outcome === 'pushed')
      call.warn(`${refused} The work is published with the claim, so it can be resumed elsewhere.`);
  }
  if (result.outcome === 'pushed' && !attempt.team) await project.updateAttempt(call, attempt, { team: {} });
  return result.outcome === 'pushed' && !refusal;
}

/**
 * Gives up claims or replaces one, together with `also`. A branch that `next` does not keep goes in the same push, since
 * only the claim knows of it. It stays if someone has pushed to it since, or if the remote forbids deleting it.
 */
export async function endClaims(
  remote: Remote,
  claims: readonly CommittedClaim[],
  next: CommittedClaim | undefined,
  also: readonly RefPush[] = [],
): Promise<PushResult> {
  const ids = claims.map(({ phase }) => phase);
  const branches = claims.flatMap(({ branch, pushed }) =>
    pushed && !next?.pushed ? { ref: branchRef(branch), expect: pushed } : [],
  );
  if (branches.length > 0) {
    const result = await remote.swapClaim(ids, next, [...also, ...branches]);
    if (result.outcome === 'pushed') return result;
    if (result.outcome === 'raced' && result.refs.includes(branchRef(remote.base))) return result;
  }
  return remote.swapClaim(ids, next, also);
}

/** For network work after a local change that stands whatever the remote says: its failure is only a warning. */
export async function ifReachable<T>(remote: Remote, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    remote.call.warn(`Done here, but not published (${error.code}); phaseline sync does that later. ${error.message}`);
    return undefined;
  }
}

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
  const past = phase ? pastAttempts(remote.project, view, phase, isFinished(phase)) : [];
  // Another clone may have renamed the phase while its pull request was open.
  const records =
    phase || !claim.entry ? past : [...recordsNewestFirst(remote.project.layout, view.log?.records ?? [])];
  if (claim.entry) return records.find((record): record is AttemptRecord => record.id === claim.entry?.id);
  // A takeover gives two clones the same attempt number, so the number identifies only an attempt that ended here.
  const finished = remote.ownClaimOn(claim.phase) ? (lastFinish(remote.project, claim.phase)?.attempt ?? 0) : 0;
  return finished >= claim.attempt ? past.findLast(({ attempt }) => attempt === finished) : undefined;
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
    const [claim, scope] = [
      remote.ownClaimOn(attempt.phase.id),
      view.plan.byId.get(attempt.phase.id)?.file_scope ?? [],
    ];
    const isSame = claim?.stage === attempt.stage && claim.file_scope.join('\0') === scope.join('\0');
    if (!isSame || (claim.head ?? attempt.controls_from) !== head) await publishAttempt(remote, view, attempt);
  }
  await releaseClaims(remote, view);
}
