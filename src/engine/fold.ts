import { foldPlan, withoutItsStatus } from '../files/merge/fold.js';
import { fileAt } from '../git/commits.js';
import { type Incoming, mergeOf } from '../store/changes.js';
import { gitPathOf } from './project.js';
import { findMerged, type Merged, recordFileNamesAt, recordFilesAt } from './record-files.js';
import type { Transaction } from './transaction.js';

/** Writes into the plan and the log what merged pull requests have recorded. */
export function foldRecordFiles(tx: Transaction, { files, records }: Merged): void {
  const { plan, warnings } = foldPlan(tx.plan, files, tx.log?.records);
  tx.warnings.push(...warnings);
  if (plan !== tx.plan) tx.apply(mergeOf('plan', tx.plan.bytes, plan.bytes, 'a merged pull request'));
  if (records.length > 0) tx.append(records);
}

/** The same for the record files of an earlier commit. */
export async function foldBackIn(tx: Transaction, commit: string): Promise<void> {
  const names = await recordFileNamesAt(tx.project, commit);
  foldRecordFiles(tx, await findMerged(tx.project, tx.draft.documents, names, commit));
}

/**
 * The root's plan holds what the record files of `from` say, so the two sides are compared with that in them too. A file
 * that is gone, as after a revert, reopens its phase this way. One that is new is folded in by the next transaction.
 */
export async function withFolded(
  { project }: Transaction,
  incoming: Incoming,
  from: string,
  to: string,
): Promise<void> {
  const before = await recordFilesAt(project, from);
  if (before.length === 0) return;
  const after = new Set((await recordFilesAt(project, to)).map(({ id }) => id));
  const planAt = async (commit: string, files: typeof before): Promise<string | undefined> => {
    const plan = project.files.tryParse('plan', await fileAt(project.checkout, commit, gitPathOf(project, 'plan')));
    return plan && foldPlan(plan, files).plan.bytes.toString('base64');
  };
  const staying = before.map((file) => (after.has(file.id) ? file : withoutItsStatus(file)));
  incoming.ancestor.plan = await planAt(from, before);
  incoming.theirs.plan = (await planAt(to, staying)) ?? incoming.theirs.plan;
}
