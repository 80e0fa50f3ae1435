/**
 * What this clone has that a protected base lacks. Audit records and edits of the plan travel in a pull request's record
 * file, so the local base's commits of them are taken back; a person's own commits get a branch.
 */
import { basename } from 'node:path';
import { requireTip } from '../../../core/base-branch.js';
import { gitPathOf, type Project } from '../../../core/project.js';
import { recordFileNamesAt, recordFilesAt } from '../../../core/record-files.js';
import { archiveBytes, recordsNewestFirst } from '../../../core/store/archives.js';
import { withControlsFrom } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { preview } from '../../../core/transaction.js';
import { readProject, type View } from '../../../core/view.js';
import { readArchive } from '../../../files/audit-log/archive.js';
import { isHandwritten } from '../../../files/audit-log/record-text.js';
import { REDACTED_TRAILER, redactionsIn } from '../../../files/audit-log/redaction.js';
import { breaksOwnSeal, digestOf, sealRecord } from '../../../files/audit-log/seal-record.js';
import { agentTrailers, readTrailers } from '../../../files/audit-log/trailers.js';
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
import { unlessUnreadable } from '../../../model/refusal.js';
import { sameBytes } from '../../../platform/disk/disk.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { buildTree, commitTree } from '../../../platform/git/commit-tree.js';
import { changesBetween, fileAt, isAncestor, mergeBase } from '../../../platform/git/commits.js';
import { commitsIn, commitsMentioning, pathsByCommit } from '../../../platform/git/log.js';
import { namesAt } from '../../../platform/git/objects.js';
import { cloneId } from '../../../work/attempt/claims.js';
import type { Candidate } from '../../../work/landing/landing-call.js';
import { noteRevert } from '../../../work/ledger/reverts.js';
import { planArchiveNames } from '../../../work/records/archived-phases.js';
import { isIgnoredControlFile } from '../../../work/records/control-commit.js';
import { auditFilesAt, recordIdsAt } from '../claims/publish.js';
import { OWN_COMMIT, openLocalBase } from '../local-base/move.js';
import { COMMITS_BRANCH } from '../local-base/unpushed-commits.js';
import type { Remote } from '../remote/connection.js';

/** What the plan and the log here say, and a fresh clone of `commit` would not know. */
async function unsentChanges(project: Project, { plan, log }: Pick<View, 'plan' | 'log'>, commit: string) {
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

async function withRecordFile(project: Project, from: string, file: RecordFile): Promise<string> {
  const { checkout, layout } = project;
  const latest = (await recordFileNamesAt(project, from)).at(-1);
  // It must come after all that it builds on, whatever this machine's clock says.
  const name = recordFileName(file.id, Math.max(Date.now(), timeOfRecordFile(latest ?? '') + 1));
  const own = { path: layout.archivePath(name), bytes: renderRecordFile(file) };
  // A file of archived phases never changes, so two pull requests that both add it merge cleanly.
  const held = await namesAt(checkout, from, layout.archivePath());
  const archives = planArchiveNames(layout).flatMap((each) => {
    const bytes = held.includes(each) ? undefined : archiveBytes(layout, each);
    return bytes ? { path: layout.archivePath(each), bytes } : [];
  });
  return buildTree(checkout, { from, files: [own, ...archives] });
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

/** The refs that keep the commits which a reset took off the local base. */
export const HELD_BACK = 'refs/phaseline/held-back/';

async function allRecordsAt(project: Project, commit: string): Promise<AuditRecord[]> {
  return (await auditFilesAt(project, commit)).flatMap((bytes) => unlessUnreadable(() => readArchive('', bytes)) ?? []);
}

/** Whether `theirs` has all that was redacted in `ours`, as after a squash. The log line alone may have come in a record file. */
async function hasRedactions(project: Project, theirs: string, ours: string): Promise<boolean> {
  const records = await allRecordsAt(project, theirs);
  const arrived = redactionsIn(records);
  return [...redactionsIn(await allRecordsAt(project, ours))].every(([id, { valid, ended }]) => {
    const there = arrived.get(id);
    const isLogged = [...valid].every((digest) => there?.valid.has(digest) || there?.ended.has(digest));
    const isOld = (digest: string): boolean => ended.has(digest) && !valid.has(digest);
    return isLogged && !records.some((record) => record.id === id && isOld(digestOf(record)));
  });
}

async function planReset(tx: Transaction, base: string, theirs: string): Promise<boolean> {
  const { project } = tx;
  const { checkout, layout } = project;
  const tip = await requireTip(project, base);
  if (tip === theirs || !(await isAncestor(checkout, theirs, tip)) || (await checkout.siblingOn(base))) return false;
  const paths = (await changesBetween(checkout, theirs, tip)).map(({ path }) => path);
  if (!paths.every(layout.controlTest())) return false;
  const commits = await commitsMentioning(checkout, `${theirs}..${tip}`, '');
  const redacts = ({ message }: { message: string }): boolean => message.includes(`\n${REDACTED_TRAILER}`);
  // No record file can carry a redaction, so its commit needs a pull request of its own.
  if (commits.some(redacts) && !(await hasRedactions(project, theirs, tip))) return false;
  const isOurs = commits.every((commit) => OWN_COMMIT.test(commit.message) || redacts(commit));
  // The rules travel in no record file, so a person's commit of them stays a commit.
  if (!isOurs && paths.includes(gitPathOf(project, 'spec'))) return false;
  await openLocalBase(tx, base);
  const sealed = new Set(commits.flatMap(({ message }) => readTrailers(message).seals).map(({ id }) => id));
  const records = [...recordsNewestFirst(layout, tx.log?.records ?? [])];
  // A commit of ours is kept only if the seal of an audit record needs it.
  const keeps = !isOurs || records.some(({ type, id }) => type === 'attempt' && sealed.has(id));
  const kept = `${HELD_BACK}${tip.slice(0, 12)}`;
  if (!isOurs) tx.warnings.push(`${base} now follows the remote. The commits that only it had are kept in ${kept}.`);
  tx.commitAt({ do: 'setRefs', updates: keeps ? [{ ref: kept, to: tip }] : [], reason: 'keep' });
  tx.follow(
    { do: 'setRefs', updates: [{ ref: branchRef(base), from: tip, to: theirs }], reason: 'hold back' },
    ...((await checkout.isDetachedOn(base)) ? [{ do: 'detachAt', from: tip, to: theirs } as const] : []),
    { do: 'syncIndex', branch: base, paths, at: theirs },
  );
  const archives = paths.filter((path) => path === layout.archivePath(basename(path))).map((path) => basename(path));
  tx.state = { ...withControlsFrom(tx.state, tip, theirs), new_archives: [...tx.state.new_archives, ...archives] };
  return true;
}

/**
 * Where the local base is ahead of the remote's only in the control files, resets it to the remote's, and says whether it did.
 * The files stay as they are, so what those commits said goes with the next pull request's record file instead.
 */
export async function resetLocalBase(remote: Remote): Promise<boolean> {
  const { tip } = remote.fetched;
  if (!tip || tip === (await remote.checkout.tipOf(remote.base))) return false;
  return (await remote.follow(async (tx) => ({ moved: await planReset(tx, remote.base, tip) }))).moved;
}

/** Warns of the changes to the control files that only this clone has. */
async function warnOfUnsent({ project, call, name, base }: Remote): Promise<void> {
  const [view, tip] = [await readProject(project, call), await requireTip(project, base)];
  const { plan, records } = await unsentChanges(project, view, tip);
  const refused = `"${name}" does not accept pushes to ${base}`;
  if (records.length + plan.phases.length + plan.prose.length > 0 || plan.order)
    call.warn(`${refused}, so this clone's records and edits of the plan will go with its next pull request.`);
  const spec = await fileAt(project.checkout, tip, gitPathOf(project, 'spec'));
  if (view.spec && !sameBytes(view.spec.bytes, spec) && !(await isIgnoredControlFile(project, tip, 'spec')))
    call.warn(
      `${refused}, and no phase's pull request changes SPEC.md. To share your edits of it, commit it and sync.`,
    );
}

/** The remote has declined a push of the local base at `tip`, with `why`. Finds its commits another way there. */
export async function afterDeclinedPush(remote: Remote, tip: string, why: string): Promise<void> {
  if (await resetLocalBase(remote)) return warnOfUnsent(remote);
  // A person's own commits, or a rewind's, need a pull request. Its branch is named for the first of them, so that it
  // grows by plain pushes, and is not used again once it has been squashed.
  const { checkout, name, base, fetched } = remote;
  const [first = tip] = await commitsIn(checkout, tip, ...(fetched.tip ? [`^${fetched.tip}`] : []));
  const branch = COMMITS_BRANCH + first.slice(0, 7);
  const result = await remote.push([{ ref: branchRef(branch), to: tip }]);
  const where =
    result.outcome === 'pushed' ? `They are on the branch ${branch}, for a pull request.` : 'They stay in this clone.';
  remote.call.warn(`"${name}" does not accept this clone's commits on ${base} (${why}). ${where}`);
}
