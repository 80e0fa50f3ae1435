// Compares the audit log with Git's history: which records are sealed, by what, and which do not match their seals.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BaseHistory, type FirstLogged, type MarkedCommit } from '../../attempt/base-history.js';
import { baseOf } from '../../engine/base.js';
import type { Call } from '../../engine/call.js';
import { ignoredControlWarning, isIgnoredControlFile } from '../../engine/local-files.js';
import type { Project } from '../../engine/project.js';
import { withMerged } from '../../engine/record-files.js';
import type { Loaded } from '../../engine/view.js';
import { type AuditFindings, checkRecords } from '../../files/audit/check.js';
import { isHandwritten } from '../../files/audit/parse-record.js';
import { digestOf } from '../../files/audit/record.js';
import { isRedactionOf, redactionsIn, type Versions } from '../../files/audit/redaction.js';
import { resealedIn } from '../../files/audit/reseal.js';
import type { Seal } from '../../files/audit/seal.js';
import type { Totals } from '../../files/audit/totals.js';
import { notReplaced } from '../../files/merge/fold.js';
import { readRecordFile } from '../../files/merge/record-file.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import type { HandEdit } from '../../plan/hand-edits.js';
import type { Plan } from '../../plan/phase.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
import { archiveBytes, recordFileNames, recordsNewestFirst } from '../../store/archives.js';
import type { Documents } from '../../store/control-files.js';
import { lastComparison, runningAttempts } from '../../store/state.js';
import { HELD_BACK } from '../../team/hold-back.js';
import { type RecordsAt, recordReader, sealingCommits } from './commits.js';

export type AuditFault = {
  kind: 'altered' | 'removed' | 'invented' | 'missing_merge' | 'unreadable';
  phase?: string;
  /** The record's id. */
  id?: string;
  message: string;
};

/** What vouches for a record: a commit's trailer, its own digest as it was first committed, or a person. */
export type SealKind = 'commit' | 'record' | 'person';

/** What Git and the control files say. */
export interface Evidence {
  /** Absent before the first commit. */
  history: BaseHistory | undefined;
  recordsAt: RecordsAt;
  plan: Plan | undefined;
  rules: Rules;
  records: readonly AuditRecord[];
  /** The ids of those that came in pull requests' record files. */
  carried: ReadonlySet<string>;
  /** As AGENTS.md counts them. */
  totals: Totals | undefined;
  /** Newest first. */
  commits: readonly MarkedCommit[];
  logged: ReadonlyMap<string, FirstLogged>;
  sealedBy: ReadonlyMap<string, SealKind>;
  /** By id, the versions of the records that a person has redacted. */
  redactions: ReadonlyMap<string, Versions>;
  /** The seals that were found, before any redaction took their place. */
  seals: readonly Seal[];
  findings: AuditFindings;
  /** Seen by a read, and not in the log yet. */
  handEdits: readonly HandEdit[];
  /** The commits at which a shallow clone's history is cut, and by id the digests of the records that they hold. */
  horizon: { commits: readonly string[]; digests: ReadonlyMap<string, string> };
  unchecked: number;
  isLogLocal: boolean;
}

/** Where a shallow clone's history is cut, and the records that were already there. */
async function horizonOf(history: BaseHistory | undefined, recordsAt: RecordsAt) {
  const isShallow = history && existsSync(join(history.project.checkout.commonDir, 'shallow'));
  const graph = isShallow ? [...(await history.graph())] : [];
  const commits = graph.flatMap(([commit, { parents }]) => (parents.length === 0 ? commit : []));
  return { commits, records: (await Promise.all(commits.map(recordsAt))).flat() };
}

/** The seals that records bore when they were first committed. One that did not fit its record then never sealed it. */
async function ownSeals(
  recordsAt: RecordsAt,
  logged: Iterable<[string, FirstLogged]>,
  records: readonly AuditRecord[],
): Promise<Seal[]> {
  const intact = new Set(records.map((record) => `${record.id} ${digestOf(record)}`));
  // Where a reviewer removed the record file, `sync` wrote the same record again, with the commit that merged it.
  const rewritten = new Map(
    records.flatMap((record) =>
      record.type === 'attempt' && record.merged_as && record.seal === digestOf(record)
        ? [[digestOf({ ...record, merged_as: undefined }), record.seal] as const]
        : [],
    ),
  );
  const seals: Seal[] = [];
  for (const [id, { commit, seal }] of logged) {
    if (!seal) continue;
    const digest = rewritten.get(seal) ?? seal;
    if (intact.has(`${id} ${digest}`)) {
      seals.push({ id, digest });
      continue;
    }
    const original = (await recordsAt(commit)).find((record) => record.id === id && digestOf(record) === digest);
    if (original) seals.push({ id, digest, phase: original.phase });
  }
  return seals;
}

/** The records as the record files in the working tree have them, whatever the log has made of them since. */
function carriedRecords({ layout }: Project): AuditRecord[] {
  const files = recordFileNames(layout).flatMap((name) => {
    const bytes = archiveBytes(layout, name);
    return (bytes && readRecordFile(name, bytes)) ?? [];
  });
  return notReplaced(files).flatMap(({ records }) => records);
}

/** The commit whose history the root's copy of the log must match. The copy is only as new as where it came from. */
async function tipFor(project: Project, call: Call, { key, state }: Loaded, rules: Rules): Promise<string | undefined> {
  const base = await baseOf(project, { rules, state });
  const [head, baseTip] = [await project.checkout.resolve('HEAD'), await project.checkout.tipOf(base)];
  if (head === baseTip || base === 'HEAD') return head;
  if (key === base) return runningAttempts(state).find(({ worktree }) => !worktree)?.controls_from || baseTip;
  call.warn(`This checkout is not on ${base}, so its own copy of the log was checked against its own history.`);
  return head;
}

type Sealing = Pick<Evidence, 'commits' | 'logged' | 'seals' | 'redactions' | 'recordsAt'>;

/** A record as it was first committed under one of its seals. Undefined where the history no longer has that. */
export async function originalOf(
  { commits, logged, seals, recordsAt }: Sealing,
  id: string,
): Promise<AuditRecord | undefined> {
  const digests = new Set(seals.filter((seal) => seal.id === id).map(({ digest }) => digest));
  const sealing = commits.findLast((commit) => commit.seals.some((seal) => seal.id === id));
  for (const commit of new Set([logged.get(id)?.commit, sealing?.commit])) {
    const held = commit ? await recordsAt(commit) : [];
    const original = held.find((record) => record.id === id && digests.has(digestOf(record)));
    if (original) return original;
  }
  return undefined;
}

/** The seals, with a redaction's in the place of those of its record, if the record has only lost words by it. */
async function afterRedactions(evidence: Sealing, records: readonly AuditRecord[]): Promise<readonly Seal[]> {
  let { seals } = evidence;
  for (const [id, { valid }] of evidence.redactions) {
    const record = records.find((each) => each.id === id && valid.has(digestOf(each)));
    const [first, digest] = [seals.find((seal) => seal.id === id), record ? digestOf(record) : [...valid][0]];
    if (!first || !digest) continue;
    const original = record && (await originalOf(evidence, id));
    if (original && !isRedactionOf(original, record)) continue;
    seals = [...seals.filter((seal) => seal.id !== id), { ...first, digest }];
  }
  return seals;
}

/** The log, oldest first, with the records that only a pull request's record file has so far. */
function allRecords({ layout }: Project, log: Documents['log'], carried: readonly AuditRecord[]): AuditRecord[] {
  const inLog = [...recordsNewestFirst(layout, log?.records ?? [])].reverse();
  // An earlier release that saw the same pull request merged wrote its record with the commit's hash.
  const known = new Map(
    inLog.map((record) => [record.id, 'merged_as' in record && record.merged_as ? record.id : digestOf(record)]),
  );
  return [...inLog, ...carried.filter((record) => ![record.id, digestOf(record)].includes(known.get(record.id) ?? ''))];
}

/** Finds what vouches for each record. The first kind that has a seal for it counts. */
async function findSeals(project: Project, history: BaseHistory | undefined, records: readonly AuditRecord[]) {
  const recordsAt = recordReader(project);
  const present = new Set(records.map(({ id }) => id));
  const commits = history ? await sealingCommits(history, present, recordsAt) : [];
  const logged = (await history?.firstLogged()) ?? new Map<string, FirstLogged>();
  const sealedBy = new Map<string, SealKind>();
  const seals: Seal[] = [];
  const add = (kind: SealKind, found: readonly Seal[]): void => {
    seals.push(...found.filter(({ id }) => !sealedBy.has(id)));
    for (const { id } of found) sealedBy.set(id, sealedBy.get(id) ?? kind);
  };
  const sealsOf = (marked: readonly MarkedCommit[]): Seal[] => marked.flatMap((commit) => commit.seals);
  add('commit', sealsOf(commits));

  const cut = await horizonOf(history, recordsAt);
  const older = new Map(cut.records.filter(({ id }) => !sealedBy.has(id)).map((each) => [each.id, digestOf(each)]));
  const needsSeal = (id: string): boolean => !sealedBy.has(id) && !older.has(id);
  const resealed = resealedIn(records).filter(({ id }) => needsSeal(id));
  add('person', resealed);
  const unmarked = [...logged].filter(([id, { replacedBy }]) => needsSeal(id) && (present.has(id) || !replacedBy));
  add('record', await ownSeals(recordsAt, unmarked, records));
  if (records.some(({ id, type }) => type === 'attempt' && needsSeal(id))) {
    const heldBack = await new BaseHistory(project, `--glob=${HELD_BACK}*`).marked();
    const waiting = sealsOf(heldBack).filter(({ id }) => present.has(id) && needsSeal(id));
    add('commit', waiting);
  }
  const horizon = { commits: cut.commits, digests: older };
  return { recordsAt, commits, logged, sealedBy, seals, horizon, redactions: redactionsIn(records) };
}

/** The caller holds the lock, so that no landing falls between reading the log and reading the history. */
export async function gatherEvidence(project: Project, call: Call, loaded: Loaded): Promise<Evidence> {
  const { broken } = loaded.reading;
  const documents = withMerged(loaded.reading.documents, loaded.merged);
  // The last good copy is not what a reader of the file gets.
  const log = broken.log ? undefined : documents.log;
  const carried = carriedRecords(project);
  const records = allRecords(project, log, carried);
  const rules = documents.spec?.rules ?? DEFAULT_RULES;
  const tip = await tipFor(project, call, loaded, rules);
  const history = tip ? new BaseHistory(project, tip) : undefined;
  const sealing = await findSeals(project, history, records);
  const isLogLocal = tip !== undefined && (await isIgnoredControlFile(project, tip, 'log'));
  if (isLogLocal) call.warn(`${ignoredControlWarning(project, 'log')} Records that no commit seals were not checked.`);
  const checked = records
    .filter(({ id }) => !isLogLocal || sealing.sealedBy.has(id))
    .filter((record) => sealing.horizon.digests.get(record.id) !== digestOf(record));
  return {
    ...sealing,
    history,
    plan: broken.plan ? undefined : documents.plan,
    rules,
    records,
    carried: new Set(carried.map(({ id }) => id)),
    totals: log?.layout.header.totals,
    findings: checkRecords(checked, await afterRedactions(sealing, checked)),
    handEdits: lastComparison(loaded.state, loaded.key).hand_edits,
    unchecked: records.length - checked.length,
    isLogLocal,
  };
}

/** Records in phaseline's own form that had only a trailer, and that nothing in the history shows to be false. */
export async function withLostSeals({ findings, records, logged, recordsAt }: Evidence): Promise<AuditRecord[]> {
  const lost: AuditRecord[] = [];
  for (const record of findings.invented.filter((each) => !isHandwritten(each) && !each.seal)) {
    const commit = logged.get(record.id)?.commit;
    const versions = [...records, ...(commit ? await recordsAt(commit) : [])].filter(({ id }) => id === record.id);
    if (versions.every((version) => digestOf(version) === digestOf(record))) lost.push(record);
  }
  return lost;
}
