import { z } from 'zod';
import { lostCopy } from '../../core/hand-edits.js';
import { recordsNewestFirst } from '../../core/store/archives.js';
import { mergeOf } from '../../core/store/changes.js';
import { CONTROL_KINDS, FILE_NAMES } from '../../core/store/control-files.js';
import { transact } from '../../core/transact.js';
import type { Transaction } from '../../core/transaction.js';
import { requirePlan } from '../../core/view.js';
import { readArchive } from '../../files/audit-log/archive.js';
import { restoreDroppedMerges } from '../../migrate/dropped-merges.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { readIfThere, sameBytes } from '../../platform/disk/disk.js';
import { isAncestor } from '../../platform/git/commits.js';
import { defineOperation } from '../define-operation.js';

/** A reset takes a landing's code along with its records, and only the records are brought back. */
async function warnOfMissingWork(tx: Transaction, records: readonly AuditRecord[]): Promise<void> {
  for (const record of records) {
    if (record.type !== 'attempt' || record.outcome !== 'completed' || !record.commit) continue;
    if (await isAncestor(tx.project.checkout, record.commit, 'HEAD')) continue;
    tx.warnings.push(
      `The entry of phase "${record.phase}" is back, but its commit ${record.commit.slice(0, 12)} is not on this branch. If its work is gone, merge that commit, or set the phase to pending in PLAN.md.`,
    );
  }
}

async function restoreAll(tx: Transaction) {
  const { project } = tx;
  const { key, reading } = tx.loaded;
  const restored = new Set(CONTROL_KINDS.filter((kind) => reading.broken[kind]).map((kind) => FILE_NAMES[kind]));
  const [plan, ancestor, log] = (['plan', 'plan-after', 'log'] as const).map((name) => {
    const file = project.store.text(lostCopy(key, name));
    const bytes = readIfThere(file.path);
    if (bytes) tx.put(file, null);
    return bytes;
  });
  const before = tx.draft.documents;
  await restoreDroppedMerges(tx);
  for (const kind of CONTROL_KINDS)
    if (!sameBytes(before[kind]?.bytes, tx.draft.documents[kind]?.bytes)) restored.add(FILE_NAMES[kind]);
  if (plan && ancestor) {
    tx.apply(mergeOf('plan', ancestor, plan, 'the copy from before'));
    requirePlan(project, tx.draft.documents);
    restored.add(FILE_NAMES.plan);
  }
  const restoredArchives = [...tx.draft.archives].flatMap(([name, bytes]) => readArchive(name, bytes));
  const held = log ? recordsNewestFirst(project.layout, [...restoredArchives, ...(tx.log?.records ?? [])]) : [];
  const present = new Set(Array.from(held, ({ id }) => id));
  const records = project.files.tryParse('log', log)?.records.filter(({ id }) => !present.has(id)) ?? [];
  // As they were: a new seal would vouch for them.
  if (records.length > 0) tx.append(records);
  await warnOfMissingWork(tx, records);
  if (records.length > 0) restored.add(FILE_NAMES.log);
  if (restored.size > 0) tx.historyEntry = {};
  return { restored: [...restored] };
}

export const restore = defineOperation({
  name: 'restore',
  description:
    'Bring back the last good copy of a broken control file, or the state that git checkout, stash, reset or rebase took away.',
  idempotent: true,
  input: z.strictObject({}),
  run: (_input, project, call) => transact(project, call, restoreAll, { restoring: true }),
});
