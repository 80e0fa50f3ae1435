// `audit verify`: checks the audit log and the completed phases against Git's history.
import { z } from 'zod';
import { loadLocked, requirePlan } from '../../core/view.js';
import { countRecords } from '../../files/audit-log/totals.js';
import { Refusal } from '../../model/refusal.js';
import { defineOperation } from '../define-operation.js';
import { type AuditFault, type Evidence, gatherEvidence, type SealKind, withLostSeals } from './evidence.js';
import { missingMerges } from './missing-merges.js';

export type Verification = {
  ok: true;
  /** How many records match their seals. */
  verified: number;
  /** How each of those is sealed. */
  sealed: { id: string; phase?: string; by: SealKind }[];
  /** The ids of those that a person has taken text out of. */
  redacted?: string[];
  /** Set when the history is no longer as phaseline made it. */
  rewritten?: true;
  /** Decisions that no commit has covered yet. */
  unsealed: { id: string; action: string; phase?: string }[];
  /** In a shallow clone: how many records were sealed before its history begins. */
  unchecked?: number;
};

const MOST_NAMED = 200;

function recordFaults({ findings, commits, logged, sealedBy }: Evidence): AuditFault[] {
  const sealedIn = new Map(commits.flatMap(({ commit, seals }) => seals.map(({ id }) => [id, commit])));
  const fault = (kind: AuditFault['kind'], { id, phase }: { id: string; phase?: string }): AuditFault => {
    const commit = sealedBy.has(id) && (sealedIn.get(id) ?? logged.get(id)?.commit);
    const original = commit ? `commit ${commit.slice(0, 12)} has the original` : 'it does not match its own seal';
    const subject = phase === undefined ? 'Record' : `Phase "${phase}": record`;
    return {
      kind,
      phase,
      id,
      message: `${subject} ${id} was ${kind}; ${kind === 'invented' ? 'no commit seals it' : original}.`,
    };
  };
  return (['altered', 'removed', 'invented'] as const).flatMap((kind) =>
    findings[kind].map((record) => fault(kind, record)),
  );
}

/** Records that were removed before a squash left no trace in the history, but the log's totals and the plan still count them. */
function recordsLostInSquash({ totals, records, plan, findings }: Evidence): AuditFault[] {
  if (!totals || findings.removed.length > 0) return [];
  const logged = [...new Map(records.map((record) => [record.id, record])).values()].filter(
    (record) => record.type === 'attempt',
  );
  const present = countRecords(logged);
  if (totals.completed <= present.completed && totals.failed <= present.failed) return [];
  return (plan?.phases ?? []).flatMap(({ id, status, attempts }): AuditFault[] => {
    const own = logged.filter(({ phase }) => phase === id);
    const { completed, failed } = countRecords(own);
    const lacksLanding = totals.completed > present.completed && status === 'completed' && completed === 0;
    const lacksFailure =
      totals.failed > present.failed && (failed < attempts || own.some(({ attempt }) => attempt > own.length));
    const message = `Phase "${id}" lacks an entry, and AGENTS.md counts more attempts than the log has.`;
    return lacksLanding || lacksFailure ? [{ kind: 'removed', phase: id, message }] : [];
  });
}

function isRewritten({ records, carried, commits, sealedBy, horizon, isLogLocal }: Evidence): boolean {
  const merged = new Set(
    commits.filter(({ parents }) => parents.length > 1).flatMap(({ seals }) => seals.map(({ id }) => id)),
  );
  return records.some((record) => {
    if (record.type !== 'attempt' || carried.has(record.id) || horizon.commits.length > 0) return false;
    if (isLogLocal && !sealedBy.has(record.id)) return false;
    const wasMerged = record.outcome === 'completed' && !record.saved_ref && !record.merged_as && record.commit;
    return sealedBy.get(record.id) !== 'commit' || (wasMerged && !merged.has(record.id));
  });
}

function failure(faults: readonly AuditFault[], verified: number, mayReseal = false): Refusal {
  const lines = faults.slice(0, MOST_NAMED).map(({ message }) => message);
  if (faults.length > lines.length) lines.push(`And ${faults.length - lines.length} more.`);
  const hints = [
    mayReseal &&
      'If a rebase or a squash took their seals, a person accepts those records with: phaseline audit reseal',
    faults.some(({ kind }) => kind !== 'missing_merge') &&
      'See who changed the log with: git log -p -- AGENTS.md .phaseline/audit',
    faults.some(({ kind }) => kind === 'altered') &&
      'If a secret was taken out by hand, or is back after a merge, a person runs: phaseline audit redact ID TEXT',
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
  run: (_input, project, call) =>
    project.withLock(call, async (): Promise<Verification> => {
      const loaded = await loadLocked(project);
      const { documents, broken, found } = loaded.reading;
      if (!documents.log && !documents.plan && !broken.plan && !broken.log) requirePlan(project, documents);
      if (broken.plan) call.warn(`${broken.plan} The statuses that it holds were not checked.`);
      if (broken.log && found.log?.toString().trim()) throw failure([{ kind: 'unreadable', message: broken.log }], 0);
      const evidence = await gatherEvidence(project, call, loaded);
      const { records, findings, sealedBy, unchecked, horizon } = evidence;
      if (horizon.commits.length > 0) {
        call.warn(
          `This is a shallow clone: ${unchecked} of ${records.length} records, and the merges before its first commit, could not be checked. Run: git fetch --unshallow`,
        );
      }
      const faults = [...recordFaults(evidence), ...recordsLostInSquash(evidence), ...(await missingMerges(evidence))];
      if (faults.length > 0) throw failure(faults, findings.verified, (await withLostSeals(evidence)).length > 0);
      const phases = new Map(records.map(({ id, phase }) => [id, phase]));
      return {
        ok: true,
        verified: findings.verified,
        sealed: [...phases].flatMap(([id, phase]) => {
          const by = sealedBy.get(id);
          return by ? { id, phase, by } : [];
        }),
        redacted: evidence.redactions.size > 0 ? [...evidence.redactions.keys()] : undefined,
        rewritten: isRewritten(evidence) || undefined,
        unsealed: findings.unsealed.map(({ id, action, phase }) => ({ id, action, phase })),
        unchecked: unchecked || undefined,
      };
    }),
});
