import { attemptTrailers, quoteForCommit } from '../../files/audit/seal.js';
import type { AttemptEntry } from '../../plan/audit-record.js';
import type { Phase } from '../../plan/phase.js';
import type { Attempt } from '../../store/state.js';
import { now } from '../project/project.js';

/** A review must not seem to cover commits that came after it. */
function reviewNote({ commit, note }: NonNullable<Attempt['review']>, last: string | undefined): string | undefined {
  if (commit === last) return note;
  return `covers commit ${commit.slice(0, 12)} only${note ? `: ${note}` : ''}`;
}

function approvalsOf(phase: Phase, { review }: Attempt, last: string | undefined): AttemptEntry['approvals'] {
  const {
    approval_status,
    approved_via: via = 'hand',
    approved_by: by = via === 'agent' ? 'an agent' : 'a person',
    approval_note: note,
  } = phase;
  return [
    ...(approval_status === 'approved' ? [{ kind: 'approval', by, via, note } as const] : []),
    ...(review?.status === 'approved'
      ? [{ kind: 'review', by: review.by, via: review.via, note: reviewNote(review, last) } as const]
      : []),
  ];
}

/** The audit entry for an attempt that ends now. */
export function entryFor(
  phase: Phase,
  attempt: Attempt,
  ending: Pick<AttemptEntry, 'outcome' | 'files'> & Partial<AttemptEntry>,
): AttemptEntry {
  return {
    type: 'attempt',
    id: attempt.id,
    date: now(),
    phase: phase.id,
    name: phase.name,
    attempt: attempt.number,
    executor: attempt.executor,
    checks: attempt.check?.results ?? [],
    approvals: approvalsOf(phase, attempt, ending.commit),
    ...ending,
  };
}

/** The message of the commit that puts an entry on the base. */
export function messageFor(entry: AttemptEntry): { subject: string; body: string; trailers: string[] } {
  const { phase, name, attempt, outcome, summary, saved_ref } = entry;
  const landed = outcome === 'completed';
  return {
    subject: landed ? `Merge phase ${phase}: ${name}` : `Record failed attempt ${attempt} of phase ${phase}`,
    body: landed ? quoteForCommit(summary ?? '') : `Its work is saved in ${saved_ref}.`,
    trailers: attemptTrailers(entry),
  };
}
