/** Writes the record file that carries an audit record and edits of the plan in a pull request. */
import { basename } from 'node:path';
import { gitPathOf, type Project } from '../../../core/project.js';
import { recordFileNamesAt, recordFilesAt } from '../../../core/record-files.js';
import { archiveBytes, recordsNewestFirst } from '../../../core/store/archives.js';
import { preview } from '../../../core/transact.js';
import type { Transaction } from '../../../core/transaction.js';
import type { View } from '../../../core/view.js';
import { isHandwritten } from '../../../files/audit-log/parse-record.js';
import { breaksOwnSeal, sealRecord } from '../../../files/audit-log/seal-record.js';
import { agentTrailers } from '../../../files/audit-log/trailers.js';
import { composeMessage } from '../../../files/commit-message.js';
import { editPlan } from '../../../files/plan/edit.js';
import { foldPlan } from '../../../files/record-files/fold.js';
import { changesOfPlan, type PlanDiff } from '../../../files/record-files/plan-changes.js';
import {
  idOfRecordFile,
  type RecordFile,
  recordFileName,
  renderRecordFile,
  timeOfRecordFile,
} from '../../../files/record-files/record-file.js';
import type { AttemptRecord, AuditRecord } from '../../../model/audit/record.js';
import { newId } from '../../../model/names.js';
import type { PlanEdit } from '../../../model/phase.js';
import { buildTree, commitTree, type NewFile } from '../../../platform/git/commit-tree.js';
import { changesBetween, fileAt, mergeBase } from '../../../platform/git/commits.js';
import { commitsIn, pathsByCommit } from '../../../platform/git/log.js';
import { namesAt } from '../../../platform/git/objects.js';
import { cloneId } from '../../../work/attempt/claims-elsewhere.js';
import type { Candidate } from '../../../work/landing/landing.js';
import { noteRevert } from '../../../work/ledger/reverts.js';
import { planArchiveNames } from '../../../work/records/archived-phases.js';
import { isIgnoredControlFile } from '../../../work/records/kept-out-of-git.js';
import { recordIdsAt } from '../claims/publish.js';
import { OWN_COMMIT } from '../local-base/move.js';
import type { Remote } from '../remote/connection.js';

/** What the plan and the log here say, and a fresh clone of `commit` would not know. */
export async function unsentChanges(
  project: Project,
  { plan, log }: Pick<View, 'plan' | 'log'>,
  commit: string,
): Promise<Pick<RecordFile, 'plan' | 'records'>> {
  const committed = project.files.tryParse('plan', await fileAt(project.checkout, commit, gitPathOf(project, 'plan')));
  const known = committed ? foldPlan(committed, await recordFilesAt(project, commit)).plan : plan;
  // Only its claim says that a phase is running, so `in_progress` is never sent.
  const asKnown = plan.phases.flatMap(({ id, status, attempts }): PlanEdit[] => {
    const was = known.byId.get(id);
    const instead = attempts > (was?.attempts ?? 0) ? 'failed' : (was?.status ?? 'pending');
    return status === 'in_progress' ? [{ op: 'set', id, fields: { status: instead } }] : [];
  });
  const recorded = await recordIdsAt(project, commit);
  const records = [...recordsNewestFirst(project.layout, log?.records ?? [])]
    .filter((record) => !recorded.has(record.id) && !isHandwritten(record) && !breaksOwnSeal(record))
    .reverse();
  return {
    plan: changesOfPlan(known, editPlan(plan, asKnown)),
    records: (await isIgnoredControlFile(project, commit, 'log')) ? [] : records,
  };
}

/** The record files from the branch's earlier publications, oldest first, except those that were merged since. */
async function earlierFiles(project: Project, { baseTip, commit }: Candidate): Promise<RecordFile[]> {
  const walk = { revisions: [`${baseTip}..${commit}`], paths: [project.layout.archivePath()] };
  const commits = await pathsByCommit(project.checkout, { ...walk, fullHistory: true, oldestFirst: true }, 'added');
  const merged = await recordFileNamesAt(project, baseTip);
  const files: RecordFile[] = [];
  for (const { commit: at, paths } of commits) {
    const names = paths.map((path) => basename(path)).filter((name) => idOfRecordFile(name) && !merged.includes(name));
    if (names.length > 0) files.push(...(await recordFilesAt(project, at, names)));
  }
  return files;
}

/** Always sets the phase's status, even if the base has it completed already, since it may have been reopened. */
function withCompletion(id: string, changes: PlanDiff, earlier: PlanDiff | undefined): PlanDiff {
  const phases = [...(earlier?.phases ?? []), ...changes.phases];
  if (!changes.phases.some(({ name, to }) => name === id && to?.status === 'completed'))
    phases.push({ name: id, from: { status: null }, to: { status: 'completed' } });
  return { phases, prose: [...(earlier?.prose ?? []), ...changes.prose], order: changes.order ?? earlier?.order };
}

async function recordFileFor(tx: Transaction, work: Candidate, entry: AttemptRecord, at: string): Promise<RecordFile> {
  const { project } = tx;
  const { baseTip, commit } = work;
  tx.setStatus(tx.phase(entry.phase), 'completed');
  const [changes, earlier] = [await unsentChanges(project, tx, at), await earlierFiles(project, work)];
  const [last, clone] = [earlier.at(-1), cloneId(project).slice(0, 6)];
  const replaces = earlier.map(({ id }) => id);
  const carried = [...(last?.records ?? []), ...changes.records].filter(({ id }) => !replaces.includes(id));
  const records: AuditRecord[] = (await isIgnoredControlFile(project, baseTip, 'log'))
    ? []
    : [...carried, entry].map(sealRecord);
  return {
    id: entry.id,
    phase: entry.phase,
    clone,
    commits: (await commitsIn(project.checkout, `${baseTip}..${commit}`)).length,
    replaces,
    // Only another clone's earlier edits are repeated. This clone's are in its plan still, unless it took them back.
    plan: withCompletion(entry.phase, changes.plan, earlier.findLast((file) => file.clone !== clone)?.plan),
    records: [...new Map(records.map((record) => [record.id, record])).values()],
  };
}

/** A file of archived phases never changes, so two pull requests that both add it merge cleanly. */
async function newPlanArchives({ checkout, layout }: Project, commit: string): Promise<NewFile[]> {
  const held = await namesAt(checkout, commit, layout.archivePath());
  return planArchiveNames(layout).flatMap((name) => {
    const bytes = held.includes(name) ? undefined : archiveBytes(layout, name);
    return bytes ? { path: layout.archivePath(name), bytes } : [];
  });
}

async function withRecordFile(project: Project, from: string, file: RecordFile): Promise<string> {
  const latest = (await recordFileNamesAt(project, from)).at(-1);
  // It must come after all that it builds on, whatever this machine's clock says.
  const name = recordFileName(file.id, Math.max(Date.now(), timeOfRecordFile(latest ?? '') + 1));
  const own = { path: project.layout.archivePath(name), bytes: renderRecordFile(file) };
  return buildTree(project.checkout, { from, files: [own, ...(await newPlanArchives(project, from))] });
}

/** The work's tree with the remote's control files, except those that a person's commits on the local base changed. */
async function withRemoteControls({ project, fetched }: Remote, { baseTip, commit }: Candidate): Promise<string> {
  const { checkout, layout } = project;
  const withControlsOf = async (from: string, source: string, kept: readonly string[] = []): Promise<string> => {
    const changed = (await changesBetween(checkout, source, from)).map(({ path }) => path);
    const paths = changed.filter(layout.controlTest()).filter((path) => !kept.includes(path));
    return paths.length === 0 ? `${from}^{tree}` : buildTree(checkout, { from, take: { commit: source, paths } });
  };
  const tree = await withControlsOf(commit, baseTip);
  if (!fetched.tip || fetched.tip === baseTip) return tree;
  const fork = await mergeBase(checkout, fetched.tip, baseTip);
  const byPeople = { revisions: [`${fork}..${baseTip}`], merges: false, notMentioning: OWN_COMMIT };
  const touched = (await pathsByCommit(checkout, byPeople)).flatMap(({ paths }) => paths);
  // A log that a person committed links to the archives.
  const keepsLog = touched.includes(gitPathOf(project, 'log'));
  const archives = keepsLog ? await namesAt(checkout, baseTip, layout.archivePath()) : [];
  const kept = [...touched, gitPathOf(project, 'spec'), ...archives.map((name) => layout.archivePath(name))];
  return withControlsOf(tree, fork, kept);
}

/**
 * The last commit of a pull request. It leaves the plan and the log as the base has them, and adds one file with the
 * phase's audit record and all else that this clone has not sent to the base. No ref moves.
 */
export async function commitRecordFile(remote: Remote, work: Candidate, entry: AttemptRecord): Promise<string> {
  const { project, call } = remote;
  const from = await withRemoteControls(remote, work);
  return preview(project, call, async (tx) => {
    const tree = await withRecordFile(project, from, await recordFileFor(tx, work, entry, from));
    const message = { subject: `Record phase ${entry.phase}`, trailers: agentTrailers(work.attempt.executor) };
    return commitTree(project.checkout, tree, [work.commit], composeMessage(message, tx.rules.commit_style));
  });
}

/** The tree of a revert's pull request, with a record file that reopens the phases. The first is the one that was named. */
export function withRevertRecorded(remote: Remote, tree: string, phases: readonly string[]): Promise<string> {
  const { project, call } = remote;
  const [phase = '', ...dependents] = phases;
  const id = newId();
  return preview(project, call, async (tx) => {
    for (const each of dependents) noteRevert(tx, each, true, { note: `with ${phase}` });
    noteRevert(tx, phase, true, { id });
    const about = { id, phase, clone: cloneId(project).slice(0, 6), commits: 0, replaces: [] };
    return withRecordFile(project, tree, { ...about, ...(await unsentChanges(project, tx, tree)) });
  });
}
