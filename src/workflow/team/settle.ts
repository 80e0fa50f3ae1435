import type { AttemptEntry } from '../../plan/audit-record.js';
import { isFinished } from '../../plan/phase.js';
import { type Attempt, attemptOf } from '../../store/state.js';
import { lastFinish, pastAttempts } from '../attempt/past.js';
import type { Call } from '../call/call.js';
import type { View } from '../project/view.js';
import type { KnownClaim, UnsignedClaim } from './claim.js';
import { dropBranch, publishAttempt } from './publish.js';
import type { Remote } from './remote.js';

/** The entry in this clone's log that ended a claim's attempt. */
export function endingOf(remote: Remote, view: View, claim: KnownClaim): AttemptEntry | undefined {
  const phase = view.plan.byId.get(claim.phase);
  const past = phase ? pastAttempts(remote.project, view, phase) : [];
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

/**
 * What should take the place of a claim that has no attempt here: itself, another, or nothing. With `recorded`, the
 * remote's base has every attempt that our log has.
 */
function successorOf(remote: Remote, view: View, claim: KnownClaim, recorded: boolean): UnsignedClaim | undefined {
  const phase = view.plan.byId.get(claim.phase);
  const isOwn = remote.ownClaimOn(claim.phase) !== undefined;
  if (!isOwn && !claim.entry) return claim;
  const ending = endingOf(remote, view, claim);
  if (claim.entry && recorded && (ending || (phase && isFinished(phase)))) return undefined;
  if (!isOwn || claim.stage === 'published') return claim;
  if (ending?.outcome === 'failed' && !recorded) {
    // Until the base has the failure, the claim tells of it, or other clones would not count it.
    if (claim.failures === phase?.attempts) return claim;
    const without = { head: undefined, pushed: undefined, changed: [] };
    return { ...claim, ...without, stage: 'failed', entry: ending, failures: phase?.attempts };
  }
  if (ending || !claim.head || phase?.status === 'completed') return undefined;
  // This clone was killed while taking the work over, or lost its state. The claim may hold the only copy.
  return claim.stage === 'parked' ? claim : { ...claim, stage: 'parked' };
}

/** Gives up the claims whose attempts are over, also those that ended while the remote was away. */
export async function releaseClaims(remote: Remote, view: View): Promise<void> {
  const recorded = remote.seen.tip === (await remote.project.checkout.tipOf(remote.base));
  for (const claim of remote.seen.claims) {
    const next = attemptOf(view.state, claim.phase) ? claim : successorOf(remote, view, claim, recorded);
    if (next === claim) continue;
    const { outcome } = await remote.swapClaim(claim.phase, next && (await remote.sign(next)));
    if (outcome === 'pushed' && !next?.pushed) await dropBranch(remote, claim);
  }
}

/** Makes this clone's claims say what is true here. */
export async function settleClaims(remote: Remote, call: Call, view: View): Promise<void> {
  for (const attempt of view.state.attempts) {
    const head = attempt.parked_work?.parent ?? (await remote.project.checkout.tipOf(attempt.branch));
    if (isOutdated(remote.ownClaimOn(attempt.phase.id), view, attempt, head))
      await publishAttempt(remote, call, view, attempt);
  }
  await releaseClaims(remote, view);
}
