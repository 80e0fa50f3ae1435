/** A review's note is also in its attempt, and a blocker or an approval's note in PLAN.md. They follow a redaction. */
import { squeeze } from '../files/audit/quoting.js';
import { cleanLine } from '../files/audit/record.js';
import type { AuditRecord, Decision } from '../plan/audit-record.js';
import { readReviewNote } from '../plan/reviews.js';
import type { Round } from '../store/attempt/reviews.js';
import type { Transaction } from './transaction.js';

export type Redaction = { sealed: AuditRecord; redacted: AuditRecord };

const COPIED_KEYS = ['blocker', 'approval_note'] as const;

const isCopyOf = (note: string, value: unknown): boolean =>
  typeof value === 'string' && squeeze(cleanLine(value)) === squeeze(note);

function redactRounds(tx: Transaction, line: Decision): void {
  const follow = <R extends Round>(round: R): R =>
    round.id === line.id ? { ...round, by: line.by ?? round.by, note: readReviewNote(line).note } : round;
  const attempts = tx.state.attempts.map((attempt) => ({
    ...attempt,
    review: attempt.review && follow(attempt.review),
    earlier_reviews: attempt.earlier_reviews?.map(follow),
  }));
  tx.state = { ...tx.state, attempts };
}

export function redactCopies(tx: Transaction, changes: readonly Redaction[]): void {
  for (const { sealed, redacted } of changes) {
    if (sealed.type !== 'decision' || redacted.type !== 'decision') continue;
    redactRounds(tx, redacted);
    if (!sealed.note || !redacted.note || sealed.note === redacted.note) continue;
    for (const phase of tx.draft.documents.plan?.phases ?? [])
      for (const key of COPIED_KEYS)
        if (isCopyOf(sealed.note, phase[key]))
          tx.apply({ edits: [{ op: 'set', id: phase.id, fields: { [key]: redacted.note } }] });
  }
}
