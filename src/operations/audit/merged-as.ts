import { BaseHistory } from '../../attempt/base-history.js';
import { baseOf } from '../../engine/base.js';
import type { Project } from '../../engine/project.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import type { Rules } from '../../plan/rules.js';

/** A record is written before its pull request is merged, so only the history can tell its `merged_as`. */
export async function withMergedAs(
  project: Project,
  rules: Rules | undefined,
  records: AuditRecord[],
): Promise<AuditRecord[]> {
  if (!rules?.remote) return records;
  const tip = await project.checkout.tipOf(await baseOf(project, { rules, state: project.state.read() }));
  if (!tip) return records;
  const pullRequests = await new BaseHistory(project, tip).pullRequests();
  return records.map((record) => {
    const merged = record.type === 'attempt' && !record.merged_as && pullRequests.get(record.id);
    return merged && !merged.isRoot ? { ...record, merged_as: merged.commit } : record;
  });
}
