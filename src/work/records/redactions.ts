/** Puts redacted records in the place of their older versions, in the log, its archives and record files. */
import { archiveBytes, archiveNames, recordFileNames } from '../../core/store/archives.js';
import type { StoredRound } from '../../core/store/attempt-fields.js';
import type { Incoming } from '../../core/store/changes.js';
import type { Transaction } from '../../core/transaction.js';
import { isPlanArchive, readArchive } from '../../files/audit-log/archive.js';
import { squeeze } from '../../files/audit-log/quoting.js';
import { REDACTED, redactionsIn, withRecordsReplaced } from '../../files/audit-log/redaction.js';
import { cleanLine, digestOf } from '../../files/audit-log/seal-record.js';
import { idOfRecordFile, idsIn } from '../../files/record-files/record-file.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { readReviewNote } from '../../model/audit/record.js';
import { unlessUnreadable } from '../../model/refusal.js';

const isCopyOf = (note: string, value: unknown): boolean =>
  typeof value === 'string' && squeeze(cleanLine(value)) === squeeze(note);

/** A review's note is also in its attempt, and a blocker or an approval's note in PLAN.md. They follow a redaction. */
function redactCopies(tx: Transaction, sealed: AuditRecord, line: AuditRecord): void {
  if (sealed.type !== 'decision' || line.type !== 'decision') return;
  const follow = <R extends StoredRound>(round: R): R =>
    round.id === line.id ? { ...round, by: line.by ?? round.by, note: readReviewNote(line).note } : round;
  const attempts = tx.state.attempts.map((attempt) => ({
    ...attempt,
    review: attempt.review && follow(attempt.review),
    earlier_reviews: attempt.earlier_reviews?.map(follow),
  }));
  tx.state = { ...tx.state, attempts };
  if (!sealed.note || !line.note || sealed.note === line.note) return;
  for (const phase of tx.draft.documents.plan?.phases ?? [])
    for (const key of ['blocker', 'approval_note'] as const)
      if (isCopyOf(sealed.note, phase[key]))
        tx.apply({ edits: [{ op: 'set', id: phase.id, fields: { [key]: line.note } }] });
}

/** The archives, as the transaction will leave them. */
function archivesOf({ project: { layout }, draft }: Transaction, more: readonly string[] = []): Map<string, Buffer> {
  const names = new Set([...archiveNames(layout), ...more, ...draft.archives.keys()]);
  const archives = new Map<string, Buffer>();
  for (const name of names) {
    const bytes = !isPlanArchive(name) && (draft.archives.get(name) ?? archiveBytes(layout, name));
    if (bytes) archives.set(name, bytes);
  }
  return archives;
}

/** Replaces records that have one of the `ids`. Gives the archives and record files that changed. */
export function replaceRecords(
  tx: Transaction,
  ids: ReadonlyMap<string, unknown>,
  replace: Parameters<typeof withRecordsReplaced>[1],
): Map<string, Buffer> {
  const versions: [AuditRecord, AuditRecord][] = [];
  const replacementOf: typeof replace = (sealed, text) => {
    const redacted = replace(sealed, text);
    if (redacted && digestOf(redacted) !== digestOf(sealed)) versions.push([sealed, redacted]);
    return redacted;
  };
  const changed = new Map<string, Buffer>();
  for (const [name, bytes] of archivesOf(tx, recordFileNames(tx.project.layout))) {
    if (!idsIn(bytes).some((id) => ids.has(id))) continue;
    const replaced = withRecordsReplaced(bytes, replacementOf);
    if (!replaced.equals(bytes)) changed.set(name, replaced);
  }
  const [before, after] = [tx.log?.bytes, tx.log && withRecordsReplaced(tx.log.bytes, replacementOf)];
  if (changed.size === 0 && (!before || after?.equals(before))) return changed;
  const archives = Object.fromEntries([...changed].map(([name, bytes]) => [name, bytes.toString('base64')]));
  const [ancestor, theirs] = [{ log: before?.toString('base64') }, { log: after?.toString('base64') }];
  tx.apply({ incoming: { ancestor, theirs, archives, archived: [], source: 'a redaction' } });
  for (const [sealed, redacted] of versions) redactCopies(tx, sealed, redacted);
  for (const name of changed.keys()) if (!idOfRecordFile(name)) tx.committedArchives.delete(name);
  return changed;
}

/** Few files do. The word is ASCII, so without its zero bytes UTF-16 reads like any other file. */
const mentionsRedaction = (bytes: Buffer): boolean =>
  bytes.includes(REDACTED) || (bytes.includes(0) && bytes.toString('latin1').replaceAll('\0', '').includes(REDACTED));

/** Merges another copy in. What one side has redacted stays so, also where the other has archived the old text. */
export function applyKeepingRedactions(tx: Transaction, incoming: Incoming): void {
  const sent = [incoming.theirs.log ?? '', ...Object.values(incoming.archives)];
  const files = [tx.log?.bytes ?? [], ...archivesOf(tx).values(), ...sent.map((text) => Buffer.from(text, 'base64'))];
  const near = files.flat().filter(mentionsRedaction);
  const records = near.flatMap((bytes) => unlessUnreadable(() => readArchive('', bytes)) ?? []);
  const ours = tx.log?.records ?? [];
  tx.apply({ incoming });
  const redactions = redactionsIn(records);
  if (redactions.size === 0) return;
  const redacted = records.filter((record) => redactions.get(record.id)?.valid.has(digestOf(record)));
  // The merge itself has replaced those that both logs hold.
  for (const sealed of ours.filter((record) => redactions.get(record.id)?.ended.has(digestOf(record))))
    for (const each of redacted) if (each.id === sealed.id) redactCopies(tx, sealed, each);
  replaceRecords(tx, redactions, (record) => {
    const versions = redactions.get(record.id);
    if (versions?.valid.has(digestOf(record))) return record;
    return versions?.ended.has(digestOf(record)) ? redacted.find(({ id }) => id === record.id) : undefined;
  });
}
