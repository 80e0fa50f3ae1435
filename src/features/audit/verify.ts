// `audit verify`: checks the audit log and the completed phases against Git's history.

import { posix } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../core/call.js';
import { gitPathOf, type Project } from '../../core/project.js';
import { loadLocked, requirePlan } from '../../core/view.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { countRecords } from '../../files/audit-log/totals.js';
import { idsFreedBy, ownerKey, type RecordOwner, renameIn, withOwners } from '../../model/audit/lineage.js';
import type { AttemptRecord, AuditRecord } from '../../model/audit/record.js';
import { addTo, lazy } from '../../model/collections.js';
import { isNoteOfCompletion } from '../../model/loosening.js';
import { branchOf } from '../../model/names.js';
import { isSession, type Phase, type Plan } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { roughText } from '../../model/text/encoding.js';
import { fileAt } from '../../platform/git/commits.js';
import { pathsChangedBy } from '../../platform/git/replay-all.js';
import type { BaseHistory, MarkedCommit } from '../../work/ledger/base-history.js';
import { archivedPhases } from '../../work/records/archived-phases.js';
import { defineQuery } from '../define-operation.js';
import { type Evidence, gatherEvidence, withLostSeals } from './evidence.js';

type AuditFault = {
  kind: 'altered' | 'removed' | 'invented' | 'missing_merge' | 'unreadable';
  phase?: string;
  /** The record's id. */
  id?: string;
  message: string;
};

/** `completed` has each record of a landing once. */
type Landings = Evidence & { history: BaseHistory; completed: readonly AttemptRecord[] };

/** The actions under which the log records that a phase was closed by a decision. */
const CLOSING = ['completed', 'session completed'];
/** Those for a person's own `git revert` of a landing, and of that revert. Neither has a trailer. */
const BY_GIT_REVERT = ['reverted', 'reapplied'];

/** The ids of the records whose work a commit says that it holds. A squash may have several. */
function workMarks({ message }: MarkedCommit): string[] {
  const [, ...body] = message.trim().split(/\n\s*\n/);
  return Array.from((body.at(-1) ?? '').matchAll(/^Phaseline-Work: (\S+)/gm), ([, id = '']) => id);
}

/** After a rebase or a squash the hashes are gone. Then some commit, up to the one with the record, must hold its work. */
async function survivalTest({ history, logged, commits }: Landings, records: readonly AttemptRecord[]) {
  const { checkout, layout } = history.project;
  const graph = await history.graph();
  const marks = new Map((await history.marked()).map((each) => [each.commit, workMarks(each)]));
  const carriers = new Set(records.map(({ id }) => logged.get(id)?.commit));
  const earliest = records.reduce((least, { date }) => Math.min(least, Date.parse(date) || least), Infinity);
  const candidates = [...graph]
    .map(([commit, rest]) => ({ commit, ...rest }))
    .filter(({ commit, committedAt }) => carriers.has(commit) || marks.has(commit) || committedAt * 1000 >= earliest);
  const changed = await pathsChangedBy(checkout, candidates);

  return async ({ id, files, date }: AttemptRecord, carrier: string): Promise<boolean> => {
    const paths = new Set(files.map((file) => posix.join(layout.prefix, file)));
    const before = await history.ancestors(carrier);
    const holdsWork = ({ commit, committedAt }: (typeof candidates)[number]): boolean => {
      if (!before.has(commit) || !changed.get(commit)?.some((path) => paths.has(path))) return false;
      const ids = marks.get(commit) ?? [];
      // A pull request's repair may have added nothing to the work of the record that it replaced.
      if (commit === carrier || ids.some((each) => each === id || logged.get(each)?.replacedBy === id)) return true;
      // A commit that was rewritten is younger than the record.
      return ids.length === 0 && committedAt * 1000 >= Date.parse(date);
    };
    if (candidates.some(holdsWork)) return true;
    // In a squash of several phases, a later one may have removed all that this one added.
    const isSingle = commits.some(({ commit, isSquashed }) => commit === carrier && !isSquashed);
    const isMerge = (graph.get(carrier)?.parents.length ?? 0) > 1;
    return !isSingle && !isMerge && changed.get(carrier)?.every(layout.controlTest()) === false;
  };
}

/** Completed records whose work is not in the history. Saved refs and failed attempts' commits are never asked for. */
async function recordsWithoutMerge(evidence: Landings): Promise<AuditFault[]> {
  const { history, completed, commits, horizon, logged, sealedBy, plan, isLogLocal } = evidence;
  const landed = new Set<string>();
  for (const { commit, parents, outcome, phase, seals } of commits) {
    if (outcome !== 'completed' || (parents.length < 2 && !horizon.commits.includes(commit))) continue;
    for (const seal of seals) if (seal.phase === phase) landed.add(seal.id);
  }
  const doubtful: AttemptRecord[] = [];
  for (const record of completed) {
    const { id, merged_as, commit } = record;
    // In a shallow clone, a pull request may have been merged before the cut and recorded after it.
    const isKnown = merged_as ? horizon.commits.length > 0 : landed.has(id) || horizon.digests.has(id);
    // No commit carries a record of a local log, so nothing shows where a squash put its work.
    if (isKnown || (isLogLocal && !sealedBy.has(id))) continue;
    if (!(await history.contains(merged_as ?? commit))) doubtful.push(record);
  }
  const survives = lazy(() => survivalTest(evidence, doubtful));
  const isRewritten = async (record: AttemptRecord): Promise<boolean> => {
    const { id, seal, files, phase } = record;
    if (!seal) return sealedBy.get(id) === 'person';
    const carrier = sealedBy.has(id) && logged.get(id)?.commit;
    if (!carrier) return false;
    // A squash of a landing with its rewind leaves nothing of either.
    return files.length === 0 || plan?.byId.get(phase)?.status !== 'completed' || (await survives())(record, carrier);
  };
  const faults: AuditFault[] = [];
  for (const record of doubtful) {
    const { id, phase, attempt } = record;
    const message = `Phase "${phase}": record ${id} says that attempt ${attempt} landed, but its merge is missing.`;
    if (!(await isRewritten(record))) faults.push({ kind: 'missing_merge', phase, id, message });
  }
  return faults;
}

/**
 * A test for "every landing of the phase that had these ids was taken off by a rewind or a revert, and not put back". Counted, since
 * a rebase changes hashes.
 */
function undoneTest({ commits, records, completed }: Landings): (ids: readonly string[]) => boolean {
  const rewound: { phase: string; undone: boolean }[] = commits.flatMap(({ rewound = [] }) => rewound);
  for (const { via, phase, action } of records.filter((record) => record.type === 'decision'))
    if (via === 'hand' && phase && BY_GIT_REVERT.includes(action))
      rewound.push({ phase, undone: action === 'reverted' });
  return (ids) => {
    const own = rewound.filter(({ phase }) => ids.includes(phase));
    const landings = own.length > 0 ? completed.filter(({ phase }) => ids.includes(phase)).length : 1;
    return own.reduce((inForce, { undone }) => inForce + (undone ? -1 : 1), landings) <= 0;
  };
}

/** Statuses and most ids are ASCII, so a fresh clone need not know what encoding an old plan was in. */
function statusesIn({ files }: Project, bytes: Buffer | undefined): Plan | undefined {
  const rough = bytes && !bytes.includes(0) ? files.tryParse('plan', Buffer.from(roughText(bytes))) : undefined;
  return rough?.phases.every(({ id }) => !id.includes('\ufffd')) ? rough : files.tryParse('plan', bytes);
}

/** A test for "one of phaseline's commits holds the phase unfinished": the latest, or the first that holds it at all. */
function wasOpenTest(project: Project, commits: readonly string[]): (id: string) => Promise<boolean> {
  const openIn = commits.map((commit) =>
    lazy(async () => {
      const plan = statusesIn(project, await fileAt(project.checkout, commit, gitPathOf(project, 'plan')));
      return new Map(plan?.phases.map((phase) => [phase.id, phase.status !== 'completed']));
    }),
  );
  return async (id) => {
    for (let [newer, older] = [0, commits.length]; newer < older; ) {
      const index = newer === 0 ? 0 : (newer + older) >> 1;
      const isOpen = (await openIn[index]?.())?.get(id);
      if (isOpen) return true;
      if (isOpen === undefined) older = index;
      else newer = index + 1;
    }
    return false;
  };
}

async function wasMergedByHand(history: BaseHistory, branches: readonly string[]): Promise<boolean> {
  const namesOne = (word: string): boolean => branches.some((branch) => `/${word}`.endsWith(`/${branch}`));
  return (await history.merges()).some(({ message }) => message.split(/[\s']/).some(namesOne));
}

/** The phases that should have a merge, each with its records. Archiving one does not excuse it. */
function completedPhases({ layout }: Project, { plan, records }: Evidence): (RecordOwner & { own: AuditRecord[] })[] {
  const owned = new Map<string, AuditRecord[]>();
  for (const { record, owner } of withOwners(() => records.toReversed(), plan))
    if (owner) addTo(owned, ownerKey(owner), record);
  const all: (RecordOwner & { phase: Phase })[] = [
    ...(plan?.phases ?? []).map((phase) => ({ id: phase.id, phase })),
    ...archivedPhases(layout),
  ];
  const sessions = new Set(all.filter(({ phase }) => isSession(phase)).map(ownerKey));
  return all.flatMap(({ id, archive, phase }) => {
    const isItem = phase.parent !== undefined && sessions.has(ownerKey({ id: phase.parent, archive }));
    if (phase.status !== 'completed' || isSession(phase) || isItem) return [];
    return { id, archive, own: owned.get(ownerKey({ id, archive })) ?? [] };
  });
}

/** Phases that are marked completed although nothing landed and nobody decided so. */
async function phasesWithoutMerge(evidence: Landings): Promise<AuditFault[]> {
  const { history, completed, records, commits, handEdits, rules } = evidence;
  const { project } = history;
  const isUndone = undoneTest(evidence);
  const landings = [...completed, ...commits].filter(({ outcome }) => outcome === 'completed');
  const landed = new Set(landings.map(({ phase }) => phase));
  const reused = new Set(records.flatMap(idsFreedBy));
  const typed = new Set(handEdits.filter(({ note }) => isNoteOfCompletion(note)).map(({ phase }) => phase));
  // After a squash, the commits that brought records stand in for phaseline's own.
  const sealing = new Set(commits.map(({ commit }) => commit));
  const carriers = new Set(Array.from(evidence.logged.values(), ({ commit }) => commit));
  const inSealing = wasOpenTest(project, [...sealing]);
  const inCarriers = wasOpenTest(project, [...carriers].filter((commit) => !sealing.has(commit)).reverse());
  const wasOpen = async (id: string): Promise<boolean> => (await inSealing(id)) || inCarriers(id);
  const faults: AuditFault[] = [];
  for (const { id, archive, own } of completedPhases(project, evidence)) {
    const decisions = own.filter((record) => record.type === 'decision');
    const attempts = own.filter((record) => record.type === 'attempt');
    if (decisions.some(({ action, via }) => via !== 'hand' && CLOSING.includes(action))) continue;
    const ids = [id, ...own.flatMap((record) => [record.phase ?? id, renameIn(record)?.from ?? id])];
    // Commits know a phase by its id alone, so they do not count once another has had it.
    const isSole = !reused.has(id);
    const hasLanded = attempts.some(({ outcome }) => outcome === 'completed') || (isSole && landed.has(id));
    const seenOpen =
      attempts.length > 0 || decisions.some(({ note }) => isNoteOfCompletion(note)) || (!archive && typed.has(id));
    const undone = isUndone(ids);
    if (!undone && (hasLanded || !(seenOpen || (isSole && (await wasOpen(id)))))) continue;
    const branches = [...new Set(ids)].map((each) => branchOf(each, rules.branch_prefix));
    if (await wasMergedByHand(history, branches)) continue;
    const why = undone ? 'a rewind undid its merge' : 'its merge is missing, and no record or log line closed it';
    const where = archive ? ` in ${AUDIT_DIR}/${archive}` : '';
    const message = `Phase "${id}" is marked completed${where}, but ${why}.`;
    faults.push({ kind: 'missing_merge', phase: id, message });
  }
  return faults;
}

/** Finds work which the log or the plan calls completed, and which Git does not have. */
async function missingMerges({ history, ...evidence }: Evidence): Promise<AuditFault[]> {
  if (!history) return [];
  const attempts = evidence.records.filter((record) => record.type === 'attempt');
  const byId = new Map(attempts.filter(({ outcome }) => outcome === 'completed').map((each) => [each.id, each]));
  const landings = { ...evidence, history, completed: [...byId.values()] };
  return [...(await recordsWithoutMerge(landings)), ...(await phasesWithoutMerge(landings))];
}

const MOST_NAMED = 200;

function recordFaults({ findings, commits, logged, sealedBy }: Evidence): AuditFault[] {
  const sealedIn = new Map(commits.flatMap(({ commit, seals }) => seals.map(({ id }) => [id, commit])));
  const fault = (kind: AuditFault['kind'], { id, phase }: { id: string; phase?: string }): AuditFault => {
    const commit = sealedBy.has(id) && (sealedIn.get(id) ?? logged.get(id)?.commit);
    const original = commit ? `commit ${commit.slice(0, 12)} has the original` : 'it does not match its own seal';
    const subject = phase === undefined ? 'Record' : `Phase "${phase}": record`;
    const message = `${subject} ${id} was ${kind}; ${kind === 'invented' ? 'no commit seals it' : original}.`;
    return { kind, phase, id, message };
  };
  return (['altered', 'removed', 'invented'] as const).flatMap((kind) =>
    findings[kind].map((record) => fault(kind, record)),
  );
}

/** Records that were removed before a squash left no trace in the history, but the log's totals and the plan still count them. */
function recordsLostInSquash({ totals, records, plan, findings }: Evidence): AuditFault[] {
  if (!totals || findings.removed.length > 0) return [];
  const distinct = new Map(records.map((record) => [record.id, record]));
  const logged = [...distinct.values()].filter((record) => record.type === 'attempt');
  const present = countRecords(logged);
  if (totals.completed <= present.completed && totals.failed <= present.failed) return [];
  return (plan?.phases ?? []).flatMap(({ id, status, attempts }): AuditFault[] => {
    const own = logged.filter(({ phase }) => phase === id);
    const { completed, failed } = countRecords(own);
    const lacksLanding = totals.completed > present.completed && status === 'completed' && completed === 0;
    const lacksFailure =
      totals.failed > present.failed && (failed < attempts || own.some(({ attempt }) => attempt > own.length));
    const message = `Phase "${id}" lacks an audit record, and AGENTS.md counts more attempts than the log has.`;
    return lacksLanding || lacksFailure ? [{ kind: 'removed', phase: id, message }] : [];
  });
}

function isRewritten({ records, carried, commits, sealedBy, horizon, isLogLocal }: Evidence): boolean {
  const merges = commits.filter(({ parents }) => parents.length > 1);
  const merged = new Set(merges.flatMap(({ seals }) => seals.map(({ id }) => id)));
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

async function verify(project: Project, call: Call) {
  const loaded = await loadLocked(project);
  const { documents, broken, found } = loaded.reading;
  if (!documents.log && !documents.plan && !broken.plan && !broken.log) requirePlan(project, documents);
  if (broken.plan) call.warn(`${broken.plan} The statuses that it holds were not checked.`);
  if (broken.log && found.log?.toString().trim()) throw failure([{ kind: 'unreadable', message: broken.log }], 0);
  const evidence = await gatherEvidence(project, call, loaded);
  const { records, findings, sealedBy, unchecked, horizon } = evidence;
  if (horizon.commits.length > 0)
    call.warn(
      `This is a shallow clone: ${unchecked} of ${records.length} records, and the merges before its first commit, could not be checked. Run: git fetch --unshallow`,
    );
  const faults = [...recordFaults(evidence), ...recordsLostInSquash(evidence), ...(await missingMerges(evidence))];
  if (faults.length > 0) throw failure(faults, findings.verified, (await withLostSeals(evidence)).length > 0);
  const phases = new Map(records.map(({ id, phase }) => [id, phase]));
  return {
    ok: true,
    /** How many records match their seals. */
    verified: findings.verified,
    sealed: [...phases].flatMap(([id, phase]) => {
      const by = sealedBy.get(id);
      return by ? { id, phase, by } : [];
    }),
    /** The ids of those that a person has taken text out of. */
    redacted: evidence.redactions.size > 0 ? [...evidence.redactions.keys()] : undefined,
    /** Set when the history is no longer as phaseline made it. */
    rewritten: isRewritten(evidence) || undefined,
    /** Decisions that no commit has covered yet. */
    unsealed: findings.unsealed.map(({ id, action, phase }) => ({ id, action, phase })),
    /** In a shallow clone: how many records were sealed before its history begins. */
    unchecked: unchecked || undefined,
  };
}

export type Verification = Awaited<ReturnType<typeof verify>>;

export const verifyAudit = defineQuery({
  name: 'audit_verify',
  description: 'Check the audit log and the completed phases against the history of the base branch.',
  input: z.strictObject({}),
  run: (_input, project, call) => project.withLock(call, () => verify(project, call)),
});
