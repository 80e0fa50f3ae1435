/** Writes the audit record of an attempt that ends, and the message of the commit that holds it. */
import { now } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { attemptTrailers, quoteForCommit } from '../../files/audit-log/trailers.js';
import type { Message } from '../../files/commit-message.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { addUsage } from '../../model/audit/usage.js';
import type { Phase } from '../../model/phase.js';
import { briefingOf } from './briefing.js';

/** A review must not seem to cover commits that came after it. */
function reviewNote({ commit, note }: { commit: string; note?: string }, last: string | undefined): string | undefined {
  if (commit === last) return note;
  return `covers commit ${commit.slice(0, 12)} only${note ? `: ${note}` : ''}`;
}

function approvalsOf(
  phase: Phase,
  { review, agent_review }: Attempt,
  last: string | undefined,
): AttemptRecord['approvals'] {
  const { approval_status, approved_via: via = 'hand', approval_note: note } = phase;
  const by = phase.approved_by ?? (via === 'agent' ? 'an agent' : 'a person');
  return [
    ...(approval_status === 'approved' ? [{ kind: 'approval', by, via, note } as const] : []),
    ...(agent_review
      ? [{ kind: 'review', by: agent_review.by, via: 'agent', note: reviewNote(agent_review, last) } as const]
      : []),
    ...(review?.status === 'approved'
      ? [{ kind: 'review', by: review.by, via: review.via, note: reviewNote(review, last) } as const]
      : []),
  ];
}

/** The ending's `usage` is added to what `run` has counted. */
export function auditRecordFor(
  view: View,
  phase: Phase,
  attempt: Attempt,
  ending: Pick<AttemptRecord, 'outcome' | 'files'> & Partial<AttemptRecord>,
): AttemptRecord {
  const { covers, ...briefing } = briefingOf(view, phase, attempt);
  return {
    type: 'attempt',
    id: attempt.id,
    date: now(),
    phase: phase.id,
    name: phase.name,
    attempt: attempt.number,
    executor: attempt.executor,
    sandbox: attempt.sandbox,
    checks: attempt.check?.results ?? [],
    approvals: approvalsOf(phase, attempt, ending.commit),
    ...briefing,
    covers: ending.outcome === 'completed' ? covers : undefined,
    ...ending,
    usage: ending.usage ? addUsage(attempt.usage, ending.usage) : attempt.usage,
  };
}

/** The message of the commit that puts an audit record on the base, and no code. */
export function recordMessage(entry: AttemptRecord): Message {
  const { phase, attempt, outcome, summary, saved_ref, merged_as } = entry;
  const trailers = attemptTrailers(entry);
  if (outcome === 'failed')
    return {
      subject: `Record failed attempt ${attempt} of phase ${phase}`,
      body: `Its work is saved in ${saved_ref}.`,
      trailers,
    };
  return {
    subject: `Record ${merged_as ? 'the merge of ' : ''}phase ${phase}`,
    body: quoteForCommit(summary ?? ''),
    trailers,
  };
}
