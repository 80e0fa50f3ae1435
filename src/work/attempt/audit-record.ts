import { now } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { attemptTrailers, quoteForCommit } from '../../files/audit-log/trailers.js';
import type { Message } from '../../files/commit-message.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { addUsage } from '../../model/audit/usage.js';
import type { Phase } from '../../model/phase.js';
import { briefDigest, givenNow } from './briefing.js';
import { briefOf } from './describe-phase.js';

function approvalsOf(phase: Phase, { review, agent_review }: Attempt, last?: string): AttemptRecord['approvals'] {
  const { approval_status, approved_via: via = 'hand', approval_note: note } = phase;
  const by = phase.approved_by ?? (via === 'agent' ? 'an agent' : 'a person');
  const reviews = [
    ...(agent_review ? [{ ...agent_review, via: 'agent' } as const] : []),
    ...(review?.status === 'approved' ? [review] : []),
  ].map(({ by, via, commit, note }) => {
    // A review must not seem to cover commits that came after it.
    const limited = `covers commit ${commit.slice(0, 12)} only${note ? `: ${note}` : ''}`;
    return { kind: 'review', by, via, note: commit === last ? note : limited } as const;
  });
  return approval_status === 'approved' ? [{ kind: 'approval', by, via, note }, ...reviews] : reviews;
}

/** The ending's `usage` is added to what `run` has counted. */
export function auditRecordFor(
  view: View,
  phase: Phase,
  attempt: Attempt,
  ending: Pick<AttemptRecord, 'outcome' | 'files'> & Partial<AttemptRecord>,
): AttemptRecord {
  const { briefs, covers } = attempt.given ?? givenNow(view, phase, []);
  // The brief that the plan has is committed with the record, so only other texts are kept.
  const current = briefDigest(briefOf(view, phase));
  const earlier = briefs.filter(({ digest }) => digest !== current).map(({ text }) => text || '(empty)');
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
    brief: briefs.some(({ text }) => text) ? briefs.at(-1)?.digest : undefined,
    earlier_briefs: earlier.length > 0 ? earlier : undefined,
    covers: ending.outcome === 'completed' && covers.length > 0 ? covers : undefined,
    ...ending,
    usage: ending.usage ? addUsage(attempt.usage, ending.usage) : attempt.usage,
  };
}

/** The message of the commit that puts an audit record on the base, and no code. */
export function recordMessage(entry: AttemptRecord): Message {
  const { phase, attempt, outcome, summary, saved_ref, merged_as } = entry;
  const isFailed = outcome === 'failed';
  const what = isFailed ? `failed attempt ${attempt} of ` : merged_as && 'the merge of ';
  const body = isFailed ? `Its work is saved in ${saved_ref}.` : quoteForCommit(summary ?? '');
  return { subject: `Record ${what ?? ''}phase ${phase}`, body, trailers: attemptTrailers(entry) };
}
