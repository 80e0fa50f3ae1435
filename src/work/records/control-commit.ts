/** The control files on their way into a commit for the base, and out of commits that others made. */
import { existsSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { followCommits } from '../../core/held-changes.js';
import { gitPathOf, type Project } from '../../core/project.js';
import { findMerged, recordFileNamesAt, recordFilesAt } from '../../core/record-files.js';
import { archiveBytes, archivedRecords, archiveNames, recordFileNames, unarchived } from '../../core/store/archives.js';
import type { Incoming } from '../../core/store/changes.js';
import { CONTROL_KINDS, type ControlKind, FILE_NAMES } from '../../core/store/control-files.js';
import { inside } from '../../core/store/layout.js';
import { keepBackup } from '../../core/store/patch-files.js';
import { attemptInRoot, heldOn, withHeld } from '../../core/store/state.js';
import { foldRecordFiles, type Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { extendArchive, readArchive, writerOf } from '../../files/audit-log/archive.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { sealTrailers } from '../../files/audit-log/trailers.js';
import { composeMessage, type Message } from '../../files/commit-message.js';
import { foldPlan, withoutItsStatus } from '../../files/record-files/fold.js';
import { idOfRecordFile } from '../../files/record-files/record-file.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { Refusal } from '../../model/refusal.js';
import { followLinks, readIfThere, statOf, writeAtomically } from '../../platform/disk/disk.js';
import { buildTree, commitTree, type NewFile } from '../../platform/git/commit-tree.js';
import { changesBetween, fileAt, isAncestor } from '../../platform/git/commits.js';
import { keptOutOfGit } from '../../platform/git/ignored.js';
import { commitsHold } from '../../platform/git/objects.js';
import type { StatusEntry } from '../../platform/git/status.js';
import { sureSecrets } from '../../platform/secrets/known-values.js';
import { applyKeepingRedactions } from './redactions.js';

/**
 * The root's plan holds what the record files of `from` say, so the two sides are compared with that in them too. A file
 * that is gone, as after a revert, reopens its phase this way. One that is new is folded in by the next transaction.
 */
async function foldIntoBothSides(project: Project, incoming: Incoming, from: string, to: string): Promise<void> {
  const before = await recordFilesAt(project, from);
  if (before.length === 0) return;
  const after = new Set((await recordFilesAt(project, to)).map(({ id }) => id));
  const planAt = async (commit: string, files: typeof before): Promise<string | undefined> => {
    const plan = project.files.tryParse('plan', await fileAt(project.checkout, commit, gitPathOf(project, 'plan')));
    return plan && foldPlan(plan, files).plan.bytes.toString('base64');
  };
  const staying = before.map((file) => (after.has(file.id) ? file : withoutItsStatus(file)));
  incoming.ancestor.plan = await planAt(from, before);
  incoming.theirs.plan = (await planAt(to, staying)) ?? incoming.theirs.plan;
}

/** The ids in our uncommitted archives, and those that our commits have archived since the ancestor. */
function archivedHere(tx: Transaction, { ancestor }: Incoming): string[] {
  const { files, layout } = tx.project;
  const shown = new Set(tx.log?.records.map(({ id }) => id));
  const old = ancestor.log ? files.tryParse('log', Buffer.from(ancestor.log, 'base64')) : undefined;
  const gone = old?.records.filter(({ id }) => !shown.has(id)) ?? [];
  const removed = new Set(unarchived(layout, gone));
  return [
    ...gone.filter((record) => !removed.has(record)),
    ...tx.state.new_archives.flatMap((name) => archivedRecords(layout, name)),
    ...[...tx.draft.archives].flatMap(([name, bytes]) => (idOfRecordFile(name) ? [] : readArchive(name, bytes))),
  ].map(({ id }) => id);
}

/** Merges into the root's copies whatever the commits from `from` to `to` did to the control files. */
export async function mergeInControlFiles(tx: Transaction, from: string, to: string): Promise<void> {
  const { checkout, layout } = tx.project;
  const isControl = layout.controlTest();
  const all = (await changesBetween(checkout, from, to)).filter(({ path }) => isControl(path));
  const changed = all.filter(({ kind }) => kind !== 'D');
  const isReverted = all.some(({ path, kind }) => kind === 'D' && idOfRecordFile(basename(path)));
  if (changed.length === 0 && !isReverted) return;
  const source = `commit ${to.slice(0, 12)}`;
  const incoming: Incoming = { ancestor: {}, theirs: {}, archives: {}, archived: [], source };
  const hasRecordFile = changed.some(({ path }) => idOfRecordFile(basename(path)));
  // Going back from a revert, its record file stays removed, and only what that said comes back.
  const isBackwards = hasRecordFile && (await isAncestor(checkout, to, from));
  for (const { path } of changed) {
    const name = basename(path);
    if (isBackwards && idOfRecordFile(name)) continue;
    const kind = CONTROL_KINDS.find((each) => gitPathOf(tx.project, each) === path);
    const bytes = await fileAt(checkout, to, path);
    if (kind) {
      incoming.theirs[kind] = bytes?.toString('base64');
      incoming.ancestor[kind] = (await fileAt(checkout, from, path))?.toString('base64');
    } else if (bytes && path === layout.archivePath(name)) {
      const theirs = tx.project.files.former.read(path, bytes);
      // Ours may have grown since that commit.
      const ours = writerOf(name) && (tx.draft.archives.get(name) ?? archiveBytes(layout, name));
      const grown = ours && extendArchive({ name, bytes: theirs }, readArchive(name, ours));
      const archive = grown ? grown.bytes : theirs;
      incoming.archives[name] = archive.toString('base64');
      if (!idOfRecordFile(name)) incoming.archived.push(...readArchive(name, archive).map((record) => record.id));
      if (archive === theirs) tx.committedArchives.add(name);
      else tx.committedArchives.delete(name);
    }
  }
  if (isReverted || (incoming.theirs.plan && recordFileNames(layout).length > 0))
    await foldIntoBothSides(tx.project, incoming, from, to);
  incoming.archived.push(...archivedHere(tx, incoming));
  applyKeepingRedactions(tx, incoming);
  const held = heldOn(tx.state, tx.loaded.key);
  if (held) tx.state = withHeld(tx.state, held.key, await followCommits(tx.project, held, from, to));
  if (!isBackwards) return;
  const names = await recordFileNamesAt(tx.project, to);
  foldRecordFiles(tx, await findMerged(tx.project, tx.draft.documents, names, to));
}

/** The archives that the base lacks, oldest first. */
function uncommittedArchives(tx: Transaction, status: readonly StatusEntry[]): [string, Buffer][] {
  const { layout } = tx.project;
  const changed = status.flatMap(({ path }) => (path === layout.archivePath(basename(path)) ? basename(path) : []));
  const known = [...tx.state.new_archives, ...tx.draft.archives.keys()];
  const names = new Set([...known, ...hiddenArchives(tx.project), ...changed]);
  return [...names].sort().flatMap((name) => {
    const bytes = tx.draft.archives.get(name) ?? archiveBytes(layout, name);
    // Only a pull request brings a record file to the base.
    return bytes && !tx.committedArchives.has(name) && !idOfRecordFile(name) ? [[name, bytes]] : [];
  });
}

function threeFiles(tx: Transaction): NewFile[] {
  const { checkout, files, layout } = tx.project;
  const three: NewFile[] = [];
  for (const kind of CONTROL_KINDS) {
    const bytes = tx.documents[kind]?.bytes;
    const own = files.pathOf(kind);
    const path = inside(checkout.top, followLinks(own));
    if (statOf(own)?.isSymbolicLink()) three.push({ path: layout.prefix + FILE_NAMES[kind], link: readlinkSync(own) });
    if (bytes && path) three.push({ path, bytes, mode: statSync(own, { throwIfNoEntry: false })?.mode });
  }
  return three;
}

/** Each of our commits seals what came after the attempt that the one before it recorded. */
function unsealed(tx: Transaction, archives: readonly [string, Buffer][], after?: string): AuditRecord[] {
  const own = new Set(tx.changes.flatMap((change) => ('records' in change ? change.records.map(({ id }) => id) : [])));
  own.delete(after ?? '');
  const records = [...archives.flatMap(([name, bytes]) => readArchive(name, bytes)), ...(tx.log?.records ?? [])];
  return records.slice(records.findLastIndex((record) => record.type === 'attempt' && !own.has(record.id)) + 1);
}

interface ControlCommit {
  /** The commit or tree whose code it holds. */
  code: string;
  /** The base's tip first. */
  parents: readonly [string, ...string[]];
  /** Control paths where `code` differs from the base. */
  strays?: readonly string[];
  /** The root's status. */
  status: readonly StatusEntry[];
  message: Message;
  /** For a landing's merge: the message of the commit on top of the work that holds the records. */
  records?: Message;
  /** In a batch: the id of the entry that the commit before it recorded. */
  after?: string;
}

/** `controls` are the paths whose index entries must follow. */
type Built = { commit: string; controls: string[] };

/**
 * Builds a commit for the base from some code and the control files as the transaction will leave them, with the
 * trailers that seal its new audit records. No ref moves.
 */
export async function commitWithControlFiles(tx: Transaction, recipe: ControlCommit): Promise<Built> {
  const { checkout, layout } = tx.project;
  const { code, parents, strays = [], status, message, records } = recipe;
  const three = threeFiles(tx);
  const local = await leaveOut(tx, code, parents[0], three);
  const holdsLog = !local.includes(gitPathOf(tx.project, 'log'));
  const archives = holdsLog ? uncommittedArchives(tx, status) : [];
  const files = [
    ...three.filter(({ path }) => !local.includes(path)),
    ...archives.map(([name, bytes]) => ({ path: layout.archivePath(name), bytes })),
  ];
  await requireNoSecretIn(tx.project, parents[0], files);
  const committed = [...tx.committedArchives].map((name) => layout.archivePath(name));
  const controls = [...new Set([...files.map(({ path }) => path), ...strays, ...committed])];
  for (const { path, staged, unstaged } of status) {
    if (!controls.includes(path) || !'AM'.includes(staged) || unstaged === '.') continue;
    const bytes = await fileAt(checkout, '', path);
    const kept = bytes && keepBackup(layout, basename(path), bytes);
    if (kept) tx.warnings.push(`${path} had another version staged, which is kept in ${kept}.`);
  }
  const tree = await buildTree(checkout, { from: code, take: { commit: parents[0], paths: strays }, files });
  const seals = sealTrailers(holdsLog ? unsealed(tx, archives, recipe.after) : []);
  const sealed = ({ trailers = [], ...words }: Message): string =>
    composeMessage({ ...words, trailers: [...trailers, ...seals] }, tx.rules.commit_style);
  for (const [name] of archives) tx.committedArchives.add(name);
  // A rebase drops what a merge adds of its own, so the merge has the very tree of an ordinary commit.
  const onto = records ? [parents[0], await commitTree(checkout, tree, parents.slice(1), sealed(records))] : parents;
  return { commit: await commitTree(checkout, tree, onto, sealed(message)), controls };
}

/** Commits `tree` with the control files on top of the base, on which the root is. Moving the base is the commit point. */
export async function commitOnBase(
  tx: Transaction,
  change: { base: string; tip: string; tree: string; status: readonly StatusEntry[]; message: Message },
): Promise<string> {
  const { base, tip, tree, status, message } = change;
  const { commit, controls } = await commitWithControlFiles(tx, { code: tree, parents: [tip], status, message });
  tx.commitAt({ do: 'advance', branch: base, from: tip, to: commit, controls });
  tx.historyEntry = { ...tx.historyEntry, base: commit };
  return commit;
}

type Text = { path: string; bytes?: Buffer };

const HIDE_ALL = '# Written by phaseline, because Git ignores the log.\n*\n';
const SUBJECTS = { plan: 'the plan', spec: 'the spec', log: 'the log' };

/** Whether a person keeps this file out of Git, by ignoring it while it is untracked. */
export async function isIgnoredControlFile(project: Project, commit: string, kind: ControlKind): Promise<boolean> {
  return (await keptOutOfGit(project.checkout, commit, [gitPathOf(project, kind)])).length > 0;
}

export function ignoredControlWarning(project: Project, kind: ControlKind): string {
  const path = project.layout.fromTop(gitPathOf(project, kind));
  return `Git ignores ${path}, so ${SUBJECTS[kind]} is local: no commit holds it, and other clones do not get it.`;
}

/** The archives of a local log are hidden with it, so that `git add -A` and `git clean` pass them over. */
function hidingRule({ layout }: Project): string {
  return layout.local(AUDIT_DIR, '.gitignore');
}

/** The archives that no status shows, because the log was local. */
function hiddenArchives(project: Project): string[] {
  return existsSync(hidingRule(project)) ? archiveNames(project.layout) : [];
}

/** The paths of those control files that stay out of a commit. Warns of each. */
async function leaveOut(tx: Transaction, code: string, base: string, files: readonly Text[]): Promise<string[]> {
  const { project } = tx;
  // A phase in the root may have changed the ignore rules, which count only if its work lands.
  const inRoot = code === base ? attemptInRoot(tx.loaded.state) : undefined;
  const paths = files.map(({ path }) => path);
  const local = await keptOutOfGit(project.checkout, base, paths, inRoot?.ignored);
  const kinds = CONTROL_KINDS.filter((kind) => local.includes(gitPathOf(project, kind)));
  tx.warnings.push(...kinds.map((kind) => ignoredControlWarning(project, kind)));
  tx.afterwards.push(() => {
    const rule = hidingRule(project);
    const found = readIfThere(rule)?.toString();
    const isHidden = kinds.includes('log');
    if (isHidden && found === undefined) writeAtomically(rule, HIDE_ALL, { scratch: project.store.dir });
    if (!isHidden && found === HIDE_ALL) rmSync(rule, { force: true });
  });
  return local;
}

/** Refuses files that hold a secret which the base does not. What a call writes is masked, so someone typed it. */
async function requireNoSecretIn({ checkout }: Project, baseTip: string, files: readonly Text[]): Promise<void> {
  for (const spellings of sureSecrets())
    for (const { path, bytes } of files) {
      const at = spellings.map((spelling) => bytes?.indexOf(spelling) ?? -1).find((index) => index >= 0);
      if (!bytes || at === undefined || (await commitsHold(checkout, [baseTip], spellings))) continue;
      if ((await keptOutOfGit(checkout, baseTip, [path])).length > 0) continue;
      const line = bytes.toString('latin1', 0, at).split('\n').length;
      throw new Refusal(
        'PLAN_INVALID',
        `${path} line ${line} holds the value of a secret, so it is not committed.`,
        'Name its variable instead; from a record, a person takes it with phaseline audit redact. If it is no secret, the person commits that file.',
      );
    }
}

/** The same for the control files, before any time is spent on work that would have to commit them. */
export function requireNoSecretTyped(project: Project, view: View, baseTip: string): Promise<void> {
  const files = CONTROL_KINDS.map((kind) => ({ path: gitPathOf(project, kind), bytes: view[kind]?.bytes }));
  return requireNoSecretIn(project, baseTip, files);
}
