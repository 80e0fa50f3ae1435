import type { Read } from './live.js';

/** The decision that holds now, in a word, and what comes of it. */
export type Outcome = { status: 'approved' | 'denied'; word: string; next: string };

function listed(ids: readonly string[]): string {
  return ids.slice(0, 5).join(', ') + (ids.length > 5 ? ` and ${ids.length - 5} more` : '');
}

export function whereApprovedNotesGo({ next: { dependents } }: Read<'panel'>): string {
  return dependents.length > 0
    ? `to the audit log, and to the agents of ${listed(dependents)}`
    : 'only to the audit log, since no phase builds on this one';
}

function afterReview({ phase: { running }, changes, next: { by_run, frees } }: Read<'panel'>): string {
  if (changes.uncommitted.length > 0)
    return 'The review does not cover the uncommitted changes, and lapses once they are committed.';
  const who = by_run
    ? 'Next, phaseline run lands it. If the run has ended, start it again.'
    : `Next, it lands when ${running?.executor} completes the phase, or when you run phaseline complete.`;
  return frees.length > 0 ? `${who} That frees ${listed(frees)}.` : who;
}

export function outcomeOf(data: Read<'panel'>, isReview: boolean): Outcome | undefined {
  const { review, review_lapsed, approval_status, approval_lapsed, approved_via, cannot_start } = data.phase;
  if (isReview) {
    if (!review || review_lapsed) return undefined;
    const noted = review.note ? ` Your note goes ${whereApprovedNotesGo(data)}.` : '';
    if (review.status === 'approved') return { status: 'approved', word: 'Approved.', next: afterReview(data) + noted };
    const next = data.next.by_run
      ? 'Next, phaseline run gives the note to its agent. If the run has ended, start it again.'
      : 'The agent gets the note when it next commits, completes or resumes the phase.';
    return { status: 'denied', word: 'Changes requested.', next };
  }
  if (approval_status === 'denied')
    return { status: 'denied', word: 'Denied.', next: 'It cannot start until it is approved.' };
  if (approval_status !== 'approved' || approval_lapsed || approved_via === 'agent') return undefined;
  const next = cannot_start?.message ?? 'Next, an agent or phaseline run can start it.';
  return { status: 'approved', word: 'Approved.', next };
}
