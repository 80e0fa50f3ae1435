import { isPlanArchive } from '../files/audit/archive.js';
import { AUDIT_DIR } from '../files/audit/log-file.js';
import { readPlan } from '../files/plan/plan-file.js';
import type { Words } from '../plan/advice.js';
import type { RecordOwner } from '../plan/lineage.js';
import type { Phase } from '../plan/phase.js';
import { unlessUnreadable } from '../plan/problem.js';
import { archiveBytes, auditFolderNames } from './archives.js';
import type { Layout } from './layout.js';

/** `archive` is the name of its file in `AUDIT_DIR`. */
export type ArchivedPhase = Required<RecordOwner> & { phase: Phase; brief: string | undefined };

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
