// The commits that seal this project's audit records, and the audit log as a commit holds it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { baseOf } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import { gitPathOf, type Project } from '../../core/project.js';
import { withMerged } from '../../core/record-files.js';
import { archiveBytes, recordFileNames, recordsNewestFirst } from '../../core/store/archives.js';
import { type Documents, FILE_NAMES } from '../../core/store/control-files.js';
import { lastComparison, runningAttempts } from '../../core/store/state.js';
import type { Loaded } from '../../core/view.js';
import { readArchive } from '../../files/audit-log/archive.js';
import { type AuditFindings, checkRecords, resealedIn } from '../../files/audit-log/check-seals.js';
import { isHandwritten } from '../../files/audit-log/record-text.js';
import { isRedactionOf, redactionsIn } from '../../files/audit-log/redaction.js';
import { digestOf } from '../../files/audit-log/seal-record.js';
import type { Totals } from '../../files/audit-log/totals.js';
import type { Seal } from '../../files/audit-log/trailers.js';
import { notReplaced } from '../../files/record-files/fold.js';
import { idOfRecordFile, idsIn, readRecordFile } from '../../files/record-files/record-file.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { Cache } from '../../model/collections.js';
import type { HandEdit } from '../../model/loosening.js';
import type { Plan } from '../../model/phase.js';
import { DEFAULT_RULES, type Rules } from '../../model/rules.js';
import { fileAt } from '../../platform/git/commits.js';
import { blobsAt, namesAt } from '../../platform/git/objects.js';
import { literal } from '../../platform/git/pathspec.js';
import { pathsChangedBy } from '../../platform/git/replay-all.js';
import { BaseHistory, type FirstLogged, type MarkedCommit } from '../../work/ledger/base-history.js';
import { ignoredControlWarning, isIgnoredControlFile } from '../../work/records/control-commit.js';
import { HELD_BACK } from '../team/protected-base/local-commits.js';

type RecordsAt = (commit: string) => Promise<AuditRecord[]>;

async function readRecordsAt(project: Project, commit: string): Promise<AuditRecord[]> {
  const { checkout, files, layout } = project;
  const log = files.tryParse('log', await fileAt(checkout, commit, gitPathOf(project, 'log')));
  const records = [...(log?.records ?? [])];
  const names = (await namesAt(checkout, commit, layout.archivePath())).filter((name) => name.endsWith('.md'));
  const paths = names.map((name) => layout.archivePath(name));
  const blobs = await blobsAt(checkout, commit, paths);
  for (const [index, name] of names.entries()) {
    const [path, blob] = [layout.archivePath(name), blobs[index]];
    // A file that is encrypted, or kept in LFS, shows its records only through Git's filters.
    const bytes = blob && idsIn(blob).length > 0 ? blob : await fileAt(checkout, commit, path);
    if (!bytes) continue;
    const text = files.former.read(path, bytes);
    records.push(...(idOfRecordFile(name) ? (readRecordFile(name, text)?.records ?? []) : readArchive(name, text)));
  }
  return records;
}

/**
 * This project's sealing commits, newest first. A repository may hold several projects, and trailers do not name
 * theirs, so a commit belongs to the one whose log it changed. `recorded` are the ids in this project's log.
 */
async function sealingCommits(history: BaseHistory, recorded: ReadonlySet<string>, recordsAt: RecordsAt) {
  const { project } = history;
  const commits = (await history.marked()).filter(({ seals }) => seals.length > 0);
  const ownLogs = new Set([gitPathOf(project, 'log'), project.layout.prefix + FILE_NAMES.log]);
  const logs = await pathsChangedBy(
    project.checkout,
    commits.map(({ commit, parents }) => ({ commit, parents: parents.slice(0, 1) })),
    [`:(glob)**/${FILE_NAMES.log}`, ...[...ownLogs].map(literal)],
  );
  const isRecorded = ({ id }: Seal): boolean => recorded.has(id);
  // A log that is gone and whose records are here is this project's, from before it was moved.
  for (const { commit, seals } of commits) {
    const [path, ...others] = logs.get(commit) ?? [];
    if (path && others.length === 0 && seals.some(isRecorded) && !existsSync(join(project.checkout.top, path)))
      ownLogs.add(path);
  }
  const own: MarkedCommit[] = [];
  for (const sealing of commits) {
    const changed = logs.get(sealing.commit) ?? [];
    const ours = changed.filter((path) => ownLogs.has(path)).length;
    let isOwn = changed.length === 0 ? sealing.seals.some(isRecorded) : ours > 0;
    if (ours > 0 && ours < changed.length && !sealing.seals.every(isRecorded)) {
      const held = new Set((await recordsAt(sealing.commit)).map(({ id }) => id));
      isOwn = sealing.seals.some(({ id }) => held.has(id));
    }
    if (isOwn) own.push(sealing);
  }
  return own;
}

/** What vouches for a record: a commit's trailer, its own digest as it was first committed, or a person. */
export type SealKind = 'commit' | 'record' | 'person';

/** What Git and the control files say. */
export interface Evidence extends Sealing {
  /** Absent before the first commit. */
  history: BaseHistory | undefined;
  plan: Plan | undefined;
  rules: Rules;
  records: readonly AuditRecord[];
  /** The ids of those that came in pull requests' record files. */
  carried: ReadonlySet<string>;
  /** As AGENTS.md counts them. */
  totals: Totals | undefined;
  findings: AuditFindings;
  /** Seen by a read, and not in the log yet. */
  handEdits: readonly HandEdit[];
  unchecked: number;
  isLogLocal: boolean;
}

/** The seals that records bore when they were first committed. One that did not fit its record then never sealed it. */
async function ownSeals(recordsAt: RecordsAt, logged: [string, FirstLogged][], records: readonly AuditRecord[]) {
  const intact = new Set(records.map((record) => `${record.id} ${digestOf(record)}`));
  // Where a reviewer removed the record file, `sync` wrote the same record again, with the commit that merged it.
  const rewritten = new Map<string, string>();
  for (const record of records)
    if (record.type === 'attempt' && record.merged_as && record.seal === digestOf(record))
      rewritten.set(digestOf({ ...record, merged_as: undefined }), record.seal);
  const seals: Seal[] = [];
  for (const [id, { commit, seal }] of logged) {
    if (!seal) continue;
    const digest = rewritten.get(seal) ?? seal;
    const isIntact = intact.has(`${id} ${digest}`);
    const held = isIntact ? [] : await recordsAt(commit);
    const original = held.find((record) => record.id === id && digestOf(record) === digest);
    if (isIntact) seals.push({ id, digest });
    else if (original) seals.push({ id, digest, phase: original.phase });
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

type Sealing = Awaited<ReturnType<typeof findSeals>>;

/** A record as it was first committed under one of its seals. Undefined where the history no longer has that. */
export async function originalOf(evidence: Sealing, id: string): Promise<AuditRecord | undefined> {
  const { commits, logged, seals, recordsAt } = evidence;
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

/** Finds what vouches for each record, before any redaction. The first kind that has a seal for it counts. */
async function findSeals(project: Project, history: BaseHistory | undefined, records: readonly AuditRecord[]) {
  const logs = new Cache<AuditRecord[]>(Infinity);
  const recordsAt: RecordsAt = (commit) => logs.getOr(commit, () => readRecordsAt(project, commit));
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

  const isShallow = history && existsSync(join(project.checkout.commonDir, 'shallow'));
  const graph = isShallow ? [...(await history.graph())] : [];
  const cut = graph.flatMap(([commit, { parents }]) => (parents.length === 0 ? commit : []));
  const atCut = (await Promise.all(cut.map(recordsAt))).flat();
  const older = new Map(atCut.filter(({ id }) => !sealedBy.has(id)).map((each) => [each.id, digestOf(each)]));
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
  // Where a shallow clone's history is cut, and by id the digests of the records that were already there.
  const horizon = { commits: cut, digests: older };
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
