import { basename } from 'node:path';
import { requireTip } from '../engine/base.js';
import { gitPathOf, type Project } from '../engine/project.js';
import { transact } from '../engine/transact.js';
import type { Transaction } from '../engine/transaction.js';
import { isPlanArchive, readArchive } from '../files/audit/archive.js';
import { digestOf } from '../files/audit/record.js';
import { REDACTED_TRAILER, redactionsIn } from '../files/audit/redaction.js';
import { readTrailers } from '../files/audit/seal.js';
import { blobsAt, namesAt } from '../git/blobs.js';
import { branchRef } from '../git/checkout.js';
import { changesBetween, isAncestor } from '../git/commits.js';
import { commitsMentioning } from '../git/log.js';
import type { AuditRecord } from '../plan/audit-record.js';
import { unlessUnreadable } from '../plan/problem.js';
import { HELD_BACK, recordsNewestFirst } from '../store/archives.js';
import { withControlsFrom } from '../store/state.js';
import { openBase } from './move-base.js';
import { OWN_COMMIT } from './plan-commit.js';
import type { Remote } from './remote.js';

/** The records in the log of a commit, its archives and its record files. */
async function allRecordsAt(project: Project, commit: string): Promise<AuditRecord[]> {
  const { checkout, layout } = project;
  const names = (await namesAt(checkout, commit, layout.archivePath())).filter((name) => !isPlanArchive(name));
  const paths = [gitPathOf(project, 'log'), ...names.map((name) => layout.archivePath(name))];
  const files = await blobsAt(checkout, commit, paths);
  return files.flatMap((bytes) => (bytes && unlessUnreadable(() => readArchive('', bytes))) || []);
}

/** Whether `theirs` has all that was redacted in `ours`, as after a squash. The line alone may have ridden with a phase. */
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

async function stepBack(tx: Transaction, base: string, theirs: string): Promise<boolean> {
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
  await openBase(tx, base);
  const sealed = new Set(commits.flatMap(({ message }) => readTrailers(message).seals).map(({ id }) => id));
  const records = [...recordsNewestFirst(layout, tx.log?.records ?? [])];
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
 * Where the local base is ahead of the remote's only in the control files, puts it back there, and says whether it did.
 * The files stay as they are, so what those commits said goes with the next pull request's record file instead.
 */
export async function holdBack(remote: Remote): Promise<boolean> {
  const { project, call, base, fetched } = remote;
  const { tip } = fetched;
  if (!tip || tip === (await project.checkout.tipOf(base))) return false;
  return (await transact(project, call, async (tx) => ({ moved: await stepBack(tx, base, tip) }), { turn: false }))
    .moved;
}
