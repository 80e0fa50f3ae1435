/** What becomes of commits on the local base when the remote's base is protected. */
import { basename } from 'node:path';
import { requireTip } from '../../../core/base-branch.js';
import { gitPathOf, type Project } from '../../../core/project.js';
import { recordsNewestFirst } from '../../../core/store/archives.js';
import { withControlsFrom } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { readProject } from '../../../core/view.js';
import { readArchive } from '../../../files/audit-log/archive.js';
import { REDACTED_TRAILER, redactionsIn } from '../../../files/audit-log/redaction.js';
import { digestOf } from '../../../files/audit-log/seal-record.js';
import { readTrailers } from '../../../files/audit-log/trailers.js';
import type { AuditRecord } from '../../../model/audit/record.js';
import { unlessUnreadable } from '../../../model/refusal.js';
import { sameBytes } from '../../../platform/disk/disk.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { changesBetween, fileAt, isAncestor } from '../../../platform/git/commits.js';
import { commitsIn, commitsMentioning } from '../../../platform/git/log.js';
import { isIgnoredControlFile } from '../../../work/records/kept-out-of-git.js';
import { auditFilesAt } from '../claims/publish.js';
import { OWN_COMMIT, openLocalBase } from '../local-base/move.js';
import { COMMITS_BRANCH } from '../local-base/unpushed-commits.js';
import type { Remote } from '../remote/connection.js';
import { unsentChanges } from './record-file.js';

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
