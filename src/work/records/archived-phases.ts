import { archiveBytes, auditFolderNames } from '../../core/store/archives.js';
import type { Layout } from '../../core/store/layout.js';
import { keepBackup } from '../../core/store/patch-files.js';
import type { Transaction } from '../../core/transaction.js';
import { isPlanArchive } from '../../files/audit-log/archive.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { lostComments } from '../../files/front-matter/edit.js';
import { readPlan } from '../../files/plan/plan-file.js';
import type { RecordOwner } from '../../model/audit/lineage.js';
import type { Phase } from '../../model/phase.js';
import type { Words } from '../../model/refusal.js';
import { unlessUnreadable } from '../../model/refusal.js';
import { roughText } from '../../model/text/encoding.js';

/** `archive` is the name of its file in `AUDIT_DIR`. */
type ArchivedPhase = Required<RecordOwner> & { phase: Phase; brief: string | undefined };

/** The files that `archive` made, oldest first. */
export function planArchiveNames(layout: Layout): string[] {
  return auditFolderNames(layout).filter(isPlanArchive);
}

/** Every archived phase, oldest first. An id may come several times, and may be in the plan again. */
export function archivedPhases(layout: Layout, warn?: (message: Words) => void): ArchivedPhase[] {
  return planArchiveNames(layout).flatMap((archive) => {
    const bytes = archiveBytes(layout, archive);
    const plan = bytes && unlessUnreadable(() => readPlan(bytes));
    if (plan) return plan.phases.map((phase) => ({ id: phase.id, archive, phase, brief: plan.brief(phase.id) }));
    warn?.(`${AUDIT_DIR}/${archive} cannot be read, so its phases are left out. Get it back from Git.`);
    return [];
  });
}

/** A comment that someone typed inside a phase goes when the phase does, so the file is saved first. */
export function saveComments(tx: Transaction, before: Buffer): void {
  if (lostComments('PLAN.md', '', roughText(before), roughText(tx.plan.bytes)).length === 0) return;
  const copy = keepBackup(tx.project.layout, 'PLAN.md', before);
  tx.warnings.push(`Comments went with what was removed from PLAN.md; the file as it was is kept in ${copy}.`);
}
