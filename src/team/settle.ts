import { lastFinish, pastAttempts } from '../attempt/past.js';
import { isLocal } from '../engine/local-files.js';
import type { View } from '../engine/view.js';
import type { AttemptEntry } from '../plan/audit-record.js';
import { isFinished } from '../plan/phase.js';
import { recordsNewestFirst } from '../store/archives.js';
import type { KnownClaim, UnsignedClaim } from '../store/claims.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { recordedAt } from './record-commit.js';
import type { Remote } from './remote.js';
import { endClaims, publishAttempt } from './share.js';

/** The entry in this clone's log that ended a claim's attempt. */
export function endingOf(remote: Remote, view: View, claim: KnownClaim): AttemptEntry | undefined {
  const phase = view.plan.byId.get(claim.phase);
  // Another clone may have renamed the phase while its pull request was open.
  if (!phase && claim.entry)
    return [...recordsNewestFirst(remote.project.layout, view.log?.records ?? [])].find(
      (record): record is AttemptEntry => record.id === claim.entry?.id,
    );
  const past = phase ? pastAttempts(remote.project, view, phase, isFinished(phase)) : [];
  if (claim.entry) return past.find(({ id }) => id === claim.entry?.id);
  // A takeover gives two clones the same attempt number, so the number tells only of what ended here.
  const finished = remote.ownClaimOn(claim.phase) ? (lastFinish(remote.project, claim.phase)?.attempt ?? 0) : 0;
  return finished >= claim.attempt ? past.findLast(({ attempt }) => attempt === finished) : undefined;
}

function isOutdated(claim: KnownClaim | undefined, view: View, attempt: Attempt, head: string | undefined): boolean {
  const scope = view.plan.byId.get(attempt.phase.id)?.file_scope ?? [];
  return (
    claim?.stage !== attempt.stage ||
    claim.file_scope.join('\0') !== scope.join('\0') ||
    (claim.head ?? attempt.controls_from) !== head
  );
}

/** Whether the remote's base knows how a claim's attempt ended. A protected one may not, though ours is level with it. */
async function isRecorded(remote: Remote, ending: AttemptEntry | undefined): Promise<boolean> {
  const { project, fetched, base } = remote;
  const { tip } = fetched;
  const isLevel = tip === (await project.checkout.tipOf(base));
  if (!tip || !ending || (!isLevel && ending.outcome === 'failed')) return isLevel;
  return (await recordedAt(project, tip)).has(ending.id) || (isLevel && (await isLocal(project, tip, 'log')));
}

/** A pull request that was merged during its repair finished the phase, but the claim holds work that came after. */
function isClosedByHand({ project }: Remote, view: View, claim: KnownClaim): boolean {
  const phase = view.plan.byId.get(claim.phase);
  if (!phase || !isFinished(phase)) return false;
  const isMerged = ({ outcome, attempt }: AttemptEntry): boolean =>
    outcome === 'completed' && attempt === claim.attempt;
  return claim.stage !== 'published' || !pastAttempts(project, view, phase, true).some(isMerged);
}

/** What should take the place of a claim that has no attempt here: itself, another, or nothing. */
async function successorOf(remote: Remote, view: View, claim: KnownClaim): Promise<UnsignedClaim | undefined> {
  const phase = view.plan.byId.get(claim.phase);
  const isOwn = remote.ownClaimOn(claim.phase) !== undefined;
  if (!isOwn && !claim.entry) return claim;
  const ending = endingOf(remote, view, claim);
  const isOver = ending !== undefined || isClosedByHand(remote, view, claim);
  const recorded = isOver && (await isRecorded(remote, ending));
  if (claim.entry && recorded) return undefined;
  if (!isOwn || claim.stage === 'published') return claim;
  if (ending?.outcome === 'failed' && !recorded) {
    // Until the base has the failure, the claim tells of it, or other clones would not count it.
    if (claim.failures === phase?.attempts) return claim;
    const without = { head: undefined, pushed: undefined, pull_request: undefined, changed: [] };
    return { ...claim, ...without, stage: 'failed', entry: ending, failures: phase?.attempts };
  }
  if (ending || !claim.head || phase?.status === 'completed') return undefined;
  // This clone was killed while taking the work over, or lost its state. The claim may hold the only copy.
  return claim.stage === 'parked' ? claim : { ...claim, stage: 'parked' };
}

/** Gives up the claims whose attempts are over, also those that ended while the remote was away. */
export async function releaseClaims(remote: Remote, view: View): Promise<void> {
  for (const claim of remote.fetched.claims) {
    const next = attemptOf(view.state, claim.phase) ? claim : await successorOf(remote, view, claim);
    if (next !== claim) await endClaims(remote, [claim], next && (await remote.sign(next)));
  }
}

/** Makes this clone's claims say what is true here. */
export async function settleClaims(remote: Remote, view: View): Promise<void> {
  for (const attempt of view.state.attempts) {
    const head = attempt.parked_work?.parent ?? (await remote.project.checkout.tipOf(attempt.branch));
    if (isOutdated(remote.ownClaimOn(attempt.phase.id), view, attempt, head))
      await publishAttempt(remote, view, attempt);
  }
  await releaseClaims(remote, view);
}
