import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type AuditFindings, checkRecords } from '../../files/audit/check.js';
import { digestOf } from '../../files/audit/record.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import { Refusal } from '../../plan/refusal.js';
import { DEFAULT_RULES } from '../../plan/rules.js';
import { recordsNewestFirst } from '../../store/archives.js';
import { defineOperation } from '../call/operation.js';
import { baseOf } from '../project/base.js';
import type { Project } from '../project/project.js';
import { requirePlan, sight } from '../project/view.js';
import { recordsAt, type SealingCommit } from './commits.js';
import { type AuditFault, missingMerges } from './missing-merges.js';
import { ownCommits } from './own-commits.js';

export type Verification = {
  ok: true;
  /** How many records match their seals. */
  verified: number;
  /** Decisions that no commit has covered yet. */
  unsealed: { id: string; action: string; phase?: string }[];
  /** In a shallow clone: how many records were sealed before its history begins. */
  unchecked?: number;
};

const MOST_NAMED = 200;

function recordFaults({ altered, removed, invented }: AuditFindings, commits: readonly SealingCommit[]): AuditFault[] {
  const sealedIn = new Map(commits.flatMap(({ commit, seals }) => seals.map(({ id }) => [id, commit.slice(0, 12)])));
  const fault = (kind: AuditFault['kind'], { id, phase }: { id: string; phase?: string }): AuditFault => {
    const seal = kind === 'invented' ? 'no commit seals it' : `commit ${sealedIn.get(id)} has the original`;
    const subject = phase === undefined ? 'Record' : `Phase "${phase}": record`;
    return { kind, phase, id, message: `${subject} ${id} was ${kind}; ${seal}.` };
  };
  return [
    ...altered.map((record) => fault('altered', record)),
    ...removed.map((seal) => fault('removed', seal)),
    ...invented.map((record) => fault('invented', record)),
  ];
}

/** Where a shallow clone's history is cut, and the records that were already there. */
async function horizonOf(
  project: Project,
  tip: string | undefined,
): Promise<{ commits: string[]; records: AuditRecord[] }> {
  const { checkout } = project;
  if (!tip || !existsSync(join(checkout.commonDir, 'shallow'))) return { commits: [], records: [] };
  const commits = (await checkout.git(['rev-list', '--max-parents=0', tip, '--'])).split('\n');
  const records: AuditRecord[] = [];
  for (const commit of commits) records.push(...(await recordsAt(project, commit)));
  return { commits, records };
}

function failure(faults: readonly AuditFault[], verified: number): Refusal {
  const lines = faults.slice(0, MOST_NAMED).map(({ message }) => message);
  if (faults.length > lines.length) lines.push(`And ${faults.length - lines.length} more.`);
  const hints = [
    faults.some(({ kind }) => kind !== 'missing_merge') &&
      'See who changed the log with: git log -p -- AGENTS.md .phaseline/audit',
    faults.some(({ kind }) => kind === 'missing_merge') &&
      'Bring a lost merge back (git reflog). For a phase that never landed, write in PLAN.md status: pending, or status: skipped if it was done some other way.',
  ];
  const message = `The audit log does not match Git.\n${lines.join('\n')}`;
  return new Refusal('AUDIT_FAILED', message, hints.filter(Boolean).join('\n'), { problems: faults, verified });
}

export const verifyAudit = defineOperation({
  name: 'audit_verify',
  description: 'Check the audit log and the completed phases against the history of the base branch.',
  readOnly: true,
  input: z.strictObject({}),
  whole: () => true,
  // The lock keeps a landing from falling between the reading of the log and that of the branch.
  run: (_input, project, call) =>
    project.exclusively(call, async (): Promise<Verification> => {
      const { checkout, layout } = project;
      const { key, reading, state } = await sight(project);
      const { documents, broken, found } = reading;
      if (!documents.log && !documents.plan && !broken.plan && !broken.log) requirePlan(project, documents);
      if (broken.plan) call.warn(`${broken.plan} The statuses that it holds were not checked.`);
      // The last good copy is not what a reader of the file gets.
      const records = [...recordsNewestFirst(layout, broken.log ? [] : (documents.log?.records ?? []))].reverse();
      if (broken.log && found.log?.toString().trim()) throw failure([{ kind: 'unreadable', message: broken.log }], 0);

      const rules = documents.spec?.rules ?? DEFAULT_RULES;
      const base = await baseOf(project, { rules, state });
      const [head, baseTip] = [await checkout.resolve('HEAD'), await checkout.tipOf(base)];
      // The root's copies are only as new as the commit that they came from.
      const inRoot = state.attempts.find(({ stage, worktree }) => stage === 'running' && !worktree);
      const tip = key === base && head !== baseTip ? inRoot?.controls_from || baseTip : head;
      if (key !== base && head !== baseTip)
        call.warn(`This checkout is not on ${base}, so its own copy of the log was checked against its own history.`);

      const commits = tip ? await ownCommits(project, tip, new Set(records.map(({ id }) => id))) : [];
      const seals = commits.flatMap((commit) => commit.seals);
      const horizon = await horizonOf(project, tip);
      const sealed = new Set(seals.map(({ id }) => id));
      const older = new Map(
        horizon.records.filter(({ id }) => !sealed.has(id)).map((record) => [record.id, digestOf(record)]),
      );
      const checked = records.filter((record) => !older.has(record.id) || older.get(record.id) !== digestOf(record));
      const unchecked = records.length - checked.length;
      if (horizon.commits.length > 0) {
        call.warn(
          `This is a shallow clone: ${unchecked} of ${records.length} records, and the merges before its first commit, could not be checked. Run: git fetch --unshallow`,
        );
      }

      const findings = checkRecords(checked, seals);
      const evidence = {
        plan: broken.plan ? undefined : documents.plan,
        rules,
        records,
        commits,
        handEdits: state.copies.find((copies) => copies.key === key)?.hand_edits ?? [],
        horizon: { commits: horizon.commits, ids: new Set(older.keys()) },
      };
      const faults = [
        ...recordFaults(findings, commits),
        ...(tip ? await missingMerges(project, { ...evidence, tip }) : []),
      ];
      if (faults.length > 0) throw failure(faults, findings.verified);
      const unsealed = findings.unsealed.map(({ id, action, phase }) => ({ id, action, phase }));
      return { ok: true, verified: findings.verified, unsealed, unchecked: unchecked || undefined };
    }),
});
