import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import type { View } from '../engine/view.js';
import type { WorkMove } from '../history/turn.js';
import type { AttemptEntry, AuditRecord, Decision } from '../plan/audit-record.js';
import { ownerKey } from '../plan/lineage.js';
import { decisionTag, searchLog } from '../store/log-search.js';
import { ownedRecords } from '../store/phase-records.js';
import { attemptOf } from '../store/state.js';

/** `phase` is the id that the phase has now, or has in `archive`. `ids` adds those that it has had since the landing. */
export type LatestLanding = {
  phase: string;
  archive?: string;
  ids: string[];
  entry: AttemptEntry;
  isReverted: boolean;
};

/** The last landing of each phase that is in the plan or in an archive; the latest comes first. */
export function allLatestLandings({ layout }: Project, view: View): LatestLanding[] {
  const landings = new Map<string, LatestLanding>();
  const since = new Map<string, AuditRecord[]>();
  for (const { record, owner } of ownedRecords(layout, view)) {
    if (!owner || !(owner.archive || view.plan.byId.has(owner.id))) continue;
    const [key, { id: phase, archive }] = [ownerKey(owner), owner];
    if (landings.has(key)) continue;
    const records = [...(since.get(key) ?? []), record];
    since.set(key, records);
    if (record.type !== 'attempt' || record.outcome !== 'completed') continue;
    const actions = records.flatMap((each) => (each.type === 'decision' ? each.action : []));
    const earlier = records.flatMap((each) => (each.phase && !view.plan.byId.has(each.phase) ? each.phase : []));
    const isReverted = actions.find((action) => /^re(?:vert|appli)ed$/.test(action)) === 'reverted';
    landings.set(key, { phase, archive, ids: [phase, ...earlier], entry: record, isReverted });
  }
  return [...landings.values()];
}

/** Those of the phases in the plan, by id. */
export function latestLandings(project: Project, view: View): Map<string, LatestLanding> {
  return new Map(
    allLatestLandings(project, view).flatMap((each) => (each.archive ? [] : [[each.phase, each] as const])),
  );
}

/** The line for a `git revert` of an archived phase names it in its note, since the id may be another's by now. */
export const archivedNote = ({ phase, archive }: LatestLanding, how = ''): string => `"${phase}" of ${archive}, ${how}`;

/** By `ownerKey`, the archived phases whose work a `git revert` has taken off the base since, each with its line. */
export function revertedInArchives({ layout }: Project, view: View): Map<string, Decision> {
  const reverted = new Map<string, Decision>();
  for (const { record } of searchLog(layout, view, [decisionTag('reverted'), decisionTag('reapplied')])) {
    if (record.type !== 'decision' || record.phase !== undefined) continue;
    const [, id, archive] = /^"(.*)" of (\S+), /.exec(record.note ?? '') ?? [];
    if (id === undefined) continue;
    if (record.action === 'reverted') reverted.set(ownerKey({ id, archive }), record);
    else reverted.delete(ownerKey({ id, archive }));
  }
  return reverted;
}

export function moveOf({ phase, entry }: LatestLanding, commit: string, undone = true): WorkMove {
  return { phase, commit, entry: entry.id, undone };
}

/** Has the plan and the log say that a phase's work has left the base, or is back on it. */
export function noteRevert(tx: Transaction, id: string, undone: boolean, line: Partial<Decision> = {}): void {
  if (!attemptOf(tx.state, id)) tx.setStatus(tx.phase(id), undone ? 'pending' : 'completed');
  tx.decide({ action: undone ? 'reverted' : 'reapplied', phase: id, ...line });
}
