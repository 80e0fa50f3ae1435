import { z } from 'zod';
import { phaseId, text } from '../../engine/arguments.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import { archivingIn, type OwnedRecord, renameIn } from '../../plan/lineage.js';
import { didYouMean } from '../../plan/suggest.js';
import { ownedRecords } from '../../store/phase-records.js';
import { defineOperation } from '../define.js';
import { withMergedAs } from './merged-as.js';
import { missingArchives } from './missing-archives.js';
import { openLog } from './open.js';
import { readPeriod } from './period.js';
import { touchTest } from './touched.js';

export type AuditList = {
  /** Oldest first. */
  records: AuditRecord[];
  /** Set when `limit` left older records out. */
  more?: true;
};

function actorOf(record: AuditRecord): string | undefined {
  return record.type === 'attempt' ? record.executor : record.by;
}

/** By the id that its phase has now, in the plan or in an archive, or by the one that it had then. */
function isAbout({ record, owner }: OwnedRecord, id: string): boolean {
  return [owner?.id, record.phase, renameIn(record)?.from, ...(archivingIn(record)?.ids ?? [])].includes(id);
}

export const listAudit = defineOperation({
  name: 'audit',
  description: 'List the attempts and decisions in the audit log and its archives.',
  readOnly: true,
  input: z.strictObject({
    phase: phaseId.optional(),
    executor: text.optional().describe('Who made the attempt or the decision'),
    since: text.optional().describe('A date, a time, or an age such as 7d'),
    until: text.optional(),
    path: text.optional().describe('Only attempts that changed this file or folder'),
    limit: z.int().min(1).optional().describe('Only the newest so many'),
  }),
  whole: () => true,
  async run({ phase, executor, since, until, path, limit }, project, call): Promise<AuditList> {
    const isInPeriod = readPeriod(since, until);
    const { log, plan, spec } = await openLog(project, call);
    const missing = missingArchives(project.layout, log, limit === undefined);
    if (missing) call.warn(missing);
    const touches = path === undefined ? undefined : touchTest(project, call, log, path);
    const wanted = executor?.trim().toLowerCase();
    const found: AuditRecord[] = [];
    const oldestFirst = () => withMergedAs(project, spec?.rules, found.reverse());
    const seen = new Set<string>();
    for (const owned of ownedRecords(project.layout, { plan, log })) {
      const { record } = owned;
      if (phase !== undefined && !isAbout(owned, phase)) continue;
      if (wanted !== undefined && actorOf(record)?.toLowerCase() !== wanted) continue;
      if (!isInPeriod(record.date)) continue;
      // Two clones may each have archived the same record.
      const content = JSON.stringify(record);
      if (seen.has(content) || (touches && !(await touches(record)))) continue;
      if (found.length === limit) return { records: await oldestFirst(), more: true };
      seen.add(content);
      found.push(record);
    }
    if (found.length === 0 && phase !== undefined && plan && !plan.byId.has(phase))
      call.warn(`There is no phase "${phase}" in the plan.${didYouMean(phase, plan.byId.keys())}`);
    return { records: await oldestFirst() };
  },
});
