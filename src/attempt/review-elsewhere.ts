import type { Transaction } from '../engine/transaction.js';
import { REVIEW_ACTIONS, reviewNote } from '../plan/reviews.js';
import { type Claim, lastFetch } from '../store/claims.js';
import { holderOf, isOwnClaim } from './elsewhere.js';
import { digestOfCommit } from './work-digest.js';

/** Work that this clone knows only by its claim: it runs or is parked in another, or waits as a pull request. */
export function claimedWork({ project, rules }: Transaction, id: string): Claim | undefined {
  const claims = rules.remote ? lastFetch(project).read()?.claims : undefined;
  const claim = claims?.find(({ phase }) => phase === id);
  // A claim of our own that says running is out of date, or the attempt would be here.
  if (claim?.stage === 'running') return isOwnClaim(project, claim) ? undefined : claim;
  return claim?.changed.length ? claim : undefined;
}

/** Logs a denial of the claim's commit. Whichever clone has the work, or takes it up, reads it from the log. */
export async function denyClaimedWork(tx: Transaction, claim: Claim, note: string | undefined): Promise<void> {
  const { phase, head, stage, branch } = claim;
  const tip = lastFetch(tx.project).read()?.tip;
  const work = head && tip && (await digestOfCommit(tx.project, tip, head));
  tx.decide({ action: REVIEW_ACTIONS.denied, phase, note: reviewNote({ commit: head ?? '', work, note }) });
  if (stage === 'running')
    tx.warnings.push(`${holderOf(claim)} has phase "${phase}". That clone looks for denials before it lands.`);
  if (stage === 'published')
    tx.warnings.push(`The branch ${branch} is published, and a denial does not keep a person from merging it.`);
}
