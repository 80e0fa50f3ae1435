// Records that a phase's work was reverted, and notices when a person has done that with `git revert`.
import { existsSync } from 'node:fs';
import { baseOf } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { WorkMove } from '../../core/history/entry.js';
import { gitPathOf, type Project } from '../../core/project.js';
import { recordsNewestFirst } from '../../core/store/archives.js';
import { attemptOf, lastComparison } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { preview, transact } from '../../core/transaction.js';
import { load } from '../../core/view.js';
import { readTrailers, type Trailers } from '../../files/audit-log/trailers.js';
import type { AttemptRecord, LogLine } from '../../model/audit/record.js';
import { dependentsAmong } from '../../model/dependencies.js';
import { digest, shortList, toTheSecond } from '../../model/names.js';
import { refusalOf } from '../../model/refusal.js';
import { DEFAULT_RULES } from '../../model/rules.js';
import { readIfThere, writeAtomically } from '../../platform/disk/disk.js';
import { replayChange } from '../../platform/git/commit-tree.js';
import { changesBetween, fileAt, isBuiltOn } from '../../platform/git/commits.js';
import { commitsIn, type GitRevert, revertsIn, undoneBy } from '../../platform/git/log.js';
import { mergeInControlFiles } from '../records/control-commit.js';
import { BaseHistory, type FirstLogged } from './base-history.js';
import { archivedNote, Ledger, type PhaseLandings } from './ledger.js';

export function moveOf({ id, last }: PhaseLandings, commit: string, undone = true): WorkMove {
  return { phase: id, commit, entry: last.id, undone };
}

/** Has the plan and the log say that a phase's work has left the base, or is back on it. */
export function noteRevert(tx: Transaction, id: string, undone: boolean, line: Partial<LogLine> = {}): void {
  if (!attemptOf(tx.state, id)) tx.setStatus(tx.phase(id), undone ? 'pending' : 'completed');
  tx.logLines({ action: undone ? 'reverted' : 'reapplied', phase: id, ...line });
}

/** A person's revert, with what the commit that it undoes had done: the records that it brought, the files, its trailers. */
type RevertWithTarget = GitRevert & { brought: Set<string>; files: Set<string>; trailers: Trailers };

async function withTarget({ checkout, layout }: Project, revert: GitRevert, logged: ReadonlyMap<string, FirstLogged>) {
  const { commit, message } = revert.target;
  const own = new Set([commit, ...(await commitsIn(checkout, `${commit}^1..${commit}`))]);
  const changes = await changesBetween(checkout, `${commit}^1`, commit);
  return {
    ...revert,
    brought: new Set([...logged].flatMap(([id, first]) => (own.has(first.commit) ? id : []))),
    files: new Set(changes.map(({ path }) => layout.fromTop(path))),
    trailers: readTrailers(message),
  };
}

/** Whether undoing the record's work would change no code. */
async function isGone(ledger: Ledger, record: AttemptRecord): Promise<boolean> {
  const { work } = await ledger.workOf(record);
  if (!work) return false;
  const { project, tip } = await ledger.history();
  const { tree } = await replayChange(project.checkout, tip, work.to, work.from);
  const isControl = project.layout.controlTest();
  return (await changesBetween(project.checkout, tip, tree)).every(({ path }) => isControl(path));
}

/** Whether the revert takes the landing's work off the base, or puts it back. Undefined if it does neither. */
async function effectOn(ledger: Ledger, revert: RevertWithTarget, landing: PhaseLandings) {
  const { last, ids, archive, isReverted } = landing;
  const { trailers, brought, files, target, isUndo } = revert;
  const ours = !archive && trailers.rewound?.find(({ phase }) => ids.includes(phase));
  if (ours) return target.authoredAt * 1000 >= Date.parse(last.date) ? ours.undone !== isUndo : undefined;
  const landedIt = brought.has(last.id) || last.merged_as === target.commit;
  if (landedIt && (last.files.length === 0 || last.files.some((file) => files.has(file)))) return isUndo;
  // After a rebase the work is several commits, and the records one more.
  if (!landedIt && trailers.work !== last.id) return undefined;
  return isUndo !== isReverted && (await isGone(ledger, last)) === isUndo ? isUndo : undefined;
}

function warnOf(tx: Transaction, { phase, undone }: WorkMove, commit: string): void {
  const standing = undone ? dependentsAmong(tx.plan.phases)(phase).filter(({ status }) => status === 'completed') : [];
  const rest =
    standing.length > 0 ? ` Completed phases still depend on it: ${shortList(standing.map(({ id }) => id))}.` : '';
  tx.warnings.push(
    `Commit ${commit.slice(0, 12)} ${undone ? 'reverts' : 'brings back'} phase "${phase}", which is now ${tx.phase(phase).status}. The rest of the plan, the spec and the log are as before that commit.${rest}`,
  );
}

async function recordRevert(tx: Transaction, revert: RevertWithTarget, tip: string): Promise<{ phases: string[] }> {
  const { commit, author, authoredAt } = revert;
  const date = toTheSecond(authoredAt * 1000);
  // A landing also carries the plan and the log, which Git took back with it.
  await mergeInControlFiles(tx, commit, `${commit}^1`);
  const known = new Set(Array.from(recordsNewestFirst(tx.project.layout, tx.log?.records ?? []), ({ id }) => id));
  const reverts: WorkMove[] = [];
  const phases: string[] = [];
  const ledger = new Ledger(tx.project, tx, () => tip);
  for (const landing of ledger.phases()) {
    const undone = await effectOn(ledger, revert, landing);
    // Every clone that notices it writes the same line, also after a rebase.
    const id = digest([landing.last.id, undone, date]);
    if (undone === undefined || known.has(id)) continue;
    const line = { id, date, by: author, via: 'hand', note: 'by git revert' } as const;
    phases.push(landing.id);
    if (!landing.archive) {
      noteRevert(tx, landing.id, undone, line);
      reverts.push(moveOf(landing, revert.target.commit, undone));
      continue;
    }
    // An archive is final, so only the log says that its phase's work is gone.
    tx.logLines({ ...line, action: undone ? 'reverted' : 'reapplied', note: archivedNote(landing, line.note) });
    if (undone)
      tx.warnings.push(
        `Commit ${commit.slice(0, 12)} reverts phase "${landing.id}", which is archived in ${landing.archive} and is not opened again. If the work is still wanted, add a phase for it.`,
      );
  }
  const putBack = lastComparison(tx.loaded.state, tx.loaded.key).put_back;
  if (putBack && tx.warnings.includes(putBack)) tx.warnings.splice(tx.warnings.indexOf(putBack), 1);
  for (const move of reverts) warnOf(tx, move, commit);
  tx.historyEntry = { tool: 'git revert', args: { commit }, label: `git revert ${shortList(phases)}`, reverts };
  return { phases };
}

async function recordReverts(project: Project, call: Call, tip: string, seen: string | undefined): Promise<void> {
  const reverts = await revertsIn(project.checkout, tip, seen);
  const logged = reverts.length > 0 ? await new BaseHistory(project, tip).firstLogged() : undefined;
  const [oldest] = logged?.values() ?? [];
  if (!logged || !oldest) return;
  const since = new Set(await commitsIn(project.checkout, `${oldest.commit}..${tip}`));
  const recent: GitRevert[] = [];
  for (const revert of reverts)
    if (since.has(revert.commit)) recent.push(...(await undoneBy(project.checkout, revert)));
  for (const revert of recent) {
    const found = await withTarget(project, revert, logged);
    // The first landing may have been what added the plan, which its revert then deletes.
    const path = project.files.pathOf('plan');
    const isLost = found.brought.size > 0 && !existsSync(path);
    const plan = isLost && (await fileAt(project.checkout, `${found.commit}^1`, gitPathOf(project, 'plan')));
    if (plan) writeAtomically(path, plan);
    const body = (tx: Transaction) => recordRevert(tx, found, tip);
    if ((await preview(project, call, body)).phases.length > 0) await transact(project, call, body);
  }
}

/** Reopens the phases whose landings people have undone with `git revert` since this clone last looked. */
export async function noticeReverts(project: Project, call: Call): Promise<void> {
  const { checkout, files } = project;
  const key = await checkout.branch();
  if (key === undefined || project.state.read().attempts.some(({ branch }) => branch === key)) return;
  const path = `${files.goodPath(key, 'log')}.reverts-seen`;
  const [tip, seen] = [await checkout.tipOf(key), readIfThere(path)?.toString()];
  if (!tip || tip === seen) return;
  // What is wrong with the files is the operation's to say, and the next call looks again.
  await refusalOf(
    load(project, call).then(async ({ reading: { documents, broken }, state }) => {
      const rules = documents.spec?.rules ?? DEFAULT_RULES;
      if (broken.plan || broken.spec || (await checkout.unfinished())) return;
      const isOwn = seen ? !rules.remote && isBuiltOn(tip, seen) : !documents.log?.records.length;
      if (!isOwn && key === (await baseOf(project, { rules, state }))) await recordReverts(project, call, tip, seen);
      if (!documents.plan) return;
      // Under the lock, whose next holder removes a killed write's draft. Without the note, the next call only looks again.
      await project.withLock(call, async () => writeAtomically(path, tip)).catch((error) => call.putOffWrite(error));
    }),
  );
}
