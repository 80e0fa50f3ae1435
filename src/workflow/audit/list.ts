import { z } from 'zod';
import type { AuditRecord } from '../../plan/audit-record.js';
import { didYouMean } from '../../plan/suggest.js';
import { recordsNewestFirst } from '../../store/archives.js';
import { phaseId, text } from '../call/arguments.js';
import { defineOperation } from '../call/operation.js';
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
    const touches = path === undefined ? undefined : touchTest(project, call, path);
    const { log, plan } = await openLog(project, call);
    const wanted = executor?.trim().toLowerCase();
    const found: AuditRecord[] = [];
    const seen = new Set<string>();
    for (const record of recordsNewestFirst(project.layout, log?.records ?? [])) {
      if (phase !== undefined && record.phase !== phase) continue;
      if (wanted !== undefined && actorOf(record)?.toLowerCase() !== wanted) continue;
      if (!isInPeriod(record.date)) continue;
      // Two clones may each have archived the same record.
      const content = JSON.stringify(record);
      if (seen.has(content) || (touches && !(await touches(record)))) continue;
      if (found.length === limit) return { records: found.reverse(), more: true };
      seen.add(content);
      found.push(record);
    }
    if (found.length === 0 && phase !== undefined && plan && !plan.byId.has(phase))
      call.warn(`There is no phase "${phase}" in the plan.${didYouMean(phase, plan.byId.keys())}`);
    return { records: found.reverse() };
  },
});
