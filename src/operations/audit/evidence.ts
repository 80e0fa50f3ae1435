import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { baseOf } from '../../engine/base.js';
import type { Call } from '../../engine/call.js';
import { isLocal, localWarning } from '../../engine/local-files.js';
import { firstLogged, type Logged } from '../../engine/log-history.js';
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
import { inForce } from '../../files/merge/fold.js';
import { readRecordFile } from '../../files/merge/record-file.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import type { HandEdit } from '../../plan/hand-edits.js';
import type { Plan } from '../../plan/phase.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
import { archiveBytes, HELD_BACK, recordFileNames, recordsNewestFirst } from '../../store/archives.js';
import { copiesOf, runningAttempts } from '../../store/state.js';
import { recordsAt, type SealingCommit, sealingCommits } from './commits.js';
import { ownCommits } from './project-commits.js';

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
  tip: string | undefined;
  plan: Plan | undefined;
  rules: Rules;
  records: readonly AuditRecord[];
  /** The ids of those that came in pull requests' record files. */
  carried: ReadonlySet<string>;
  /** As AGENTS.md counts them. */
  totals: Totals | undefined;
  /** Newest first. */
  commits: readonly SealingCommit[];
  logged: ReadonlyMap<string, Logged>;
  sealedBy: ReadonlyMap<string, SealKind>;
  /** By id, the versions of the records that a person has redacted. */
  redactions: ReadonlyMap<string, Versions>;
  /** The seals that were found, before any redaction took their place. */
  seals: readonly Seal[];
  findings: AuditFindings;
  /** Seen by a read, and not in the log yet. */
  handEdits: readonly HandEdit[];
  /** The commits at which a shallow clone's history is cut, and the ids of the records that they hold. */
  horizon: { commits: readonly string[]; ids: ReadonlySet<string> };
  unchecked: number;
  isLogLocal: boolean;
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

/** The seals that records bore when they were first committed. One that did not fit its record then never sealed it. */
async function ownSeals(
  project: Project,
  logged: Iterable<[string, Logged]>,
  records: readonly AuditRecord[],
): Promise<Seal[]> {
  const intact = new Set(records.map((record) => `${record.id} ${digestOf(record)}`));
  // Where a reviewer removed the record file, `sync` wrote the same entry again, with the commit that merged it.
  const rewritten = new Map(
    records.flatMap((record) =>
      record.type === 'attempt' && record.merged_as && record.seal === digestOf(record)
        ? [[digestOf({ ...record, merged_as: undefined }), record.seal] as const]
        : [],
    ),
  );
  const held = new Map<string, readonly AuditRecord[]>();
  const seals: Seal[] = [];
  for (const [id, { commit, seal }] of logged) {
    if (!seal) continue;
    const digest = rewritten.get(seal) ?? seal;
    if (intact.has(`${id} ${digest}`)) {
      seals.push({ id, digest });
      continue;
    }
    if (!held.has(commit)) held.set(commit, await recordsAt(project, commit));
    const original = held.get(commit)?.find((record) => record.id === id && digestOf(record) === digest);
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
  return inForce(files).flatMap(({ records }) => records);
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

type Sealing = Pick<Evidence, 'commits' | 'logged' | 'seals'>;

/** A record as it was first committed under one of its seals. Undefined where the history no longer has that. */
export async function originalOf(
  project: Project,
  { commits, logged, seals }: Sealing,
  id: string,
): Promise<AuditRecord | undefined> {
  const digests = new Set(seals.filter((seal) => seal.id === id).map(({ digest }) => digest));
  const sealing = commits.findLast((commit) => commit.seals.some((seal) => seal.id === id));
  for (const commit of new Set([logged.get(id)?.commit, sealing?.commit])) {
    const held = commit ? await recordsAt(project, commit) : [];
    const original = held.find((record) => record.id === id && digests.has(digestOf(record)));
    if (original) return original;
  }
  return undefined;
}

/** The seals, with a redaction's in the place of those of its record, if the record has only lost words by it. */
async function afterRedactions(
  project: Project,
  evidence: Sealing & Pick<Evidence, 'redactions'>,
  records: readonly AuditRecord[],
): Promise<readonly Seal[]> {
  let { seals } = evidence;
  for (const [id, { valid }] of evidence.redactions) {
    const record = records.find((each) => each.id === id && valid.has(digestOf(each)));
    const [first, digest] = [seals.find((seal) => seal.id === id), record ? digestOf(record) : [...valid][0]];
    if (!first || !digest) continue;
    const original = record && (await originalOf(project, evidence, id));
    if (original && !isRedactionOf(original, record)) continue;
    seals = [...seals.filter((seal) => seal.id !== id), { ...first, digest }];
  }
  return seals;
}

/** Compares the log with the history. The caller holds the lock, so that no landing falls between the two. */
export async function gatherEvidence(project: Project, call: Call, loaded: Loaded): Promise<Evidence> {
  const { broken } = loaded.reading;
  const documents = withMerged(loaded.reading.documents, loaded.merged);
  // The last good copy is not what a reader of the file gets.
  const log = broken.log ? undefined : documents.log;
  const inLog = [...recordsNewestFirst(project.layout, log?.records ?? [])].reverse();
  const carried = carriedRecords(project);
  // An earlier release that saw the same pull request merged wrote its entry with the commit's hash.
  const known = new Map(
    inLog.map((record) => [record.id, 'merged_as' in record && record.merged_as ? record.id : digestOf(record)]),
  );
  const records = [
    ...inLog,
    ...carried.filter((record) => ![record.id, digestOf(record)].includes(known.get(record.id) ?? '')),
  ];
  const present = new Set(records.map(({ id }) => id));
  const rules = documents.spec?.rules ?? DEFAULT_RULES;
  const tip = await tipFor(project, call, loaded, rules);
  const commits = tip ? await ownCommits(project, tip, present) : [];
  const logged = tip ? await firstLogged(project, tip) : new Map<string, Logged>();

  const sealedBy = new Map<string, SealKind>();
  const seals: Seal[] = [];
  const add = (kind: SealKind, found: readonly Seal[]): void => {
    seals.push(...found.filter(({ id }) => !sealedBy.has(id)));
    for (const { id } of found) sealedBy.set(id, sealedBy.get(id) ?? kind);
  };
  add(
    'commit',
    commits.flatMap((commit) => commit.seals),
  );
  const horizon = await horizonOf(project, tip);
  const older = new Map(
    horizon.records.filter(({ id }) => !sealedBy.has(id)).map((record) => [record.id, digestOf(record)]),
  );
  add(
    'person',
    resealedIn(records).filter(({ id }) => !older.has(id)),
  );
  add(
    'record',
    await ownSeals(
      project,
      [...logged].filter(
        ([id, { replacedBy }]) => !sealedBy.has(id) && !older.has(id) && (present.has(id) || !replacedBy),
      ),
      records,
    ),
  );
  if (records.some(({ id, type }) => type === 'attempt' && !sealedBy.has(id) && !older.has(id))) {
    const heldBack = await sealingCommits(project, `--glob=${HELD_BACK}*`);
    add(
      'commit',
      heldBack.flatMap((commit) => commit.seals).filter(({ id }) => present.has(id) && !older.has(id)),
    );
  }
  const redactions = redactionsIn(records);
  const isLogLocal = tip !== undefined && (await isLocal(project, tip, 'log'));
  if (isLogLocal) call.warn(`${localWarning(project, 'log')} Records that no commit seals were not checked.`);
  const checked = records
    .filter(({ id }) => !isLogLocal || sealedBy.has(id))
    .filter((record) => !older.has(record.id) || older.get(record.id) !== digestOf(record));

  return {
    tip,
    plan: broken.plan ? undefined : documents.plan,
    rules,
    records,
    carried: new Set(carried.map(({ id }) => id)),
    totals: log?.layout.header.totals,
    commits,
    logged,
    sealedBy,
    redactions,
    seals,
    findings: checkRecords(checked, await afterRedactions(project, { commits, logged, seals, redactions }, checked)),
    handEdits: copiesOf(loaded.state, loaded.key).hand_edits,
    horizon: { commits: horizon.commits, ids: new Set(older.keys()) },
    unchecked: records.length - checked.length,
    isLogLocal,
  };
}

/** Entries in phaseline's own form that had only a trailer, and that nothing in the history shows to be false. */
export async function withLostSeals(project: Project, { findings, records, logged }: Evidence): Promise<AuditRecord[]> {
  const held = new Map<string, readonly AuditRecord[]>();
  const lost: AuditRecord[] = [];
  for (const record of findings.invented.filter((each) => !isHandwritten(each) && !each.seal)) {
    const commit = logged.get(record.id)?.commit;
    if (commit && !held.has(commit)) held.set(commit, await recordsAt(project, commit));
    const versions = [...records, ...(held.get(commit ?? '') ?? [])].filter(({ id }) => id === record.id);
    if (versions.every((version) => digestOf(version) === digestOf(record))) lost.push(record);
  }
  return lost;
}
