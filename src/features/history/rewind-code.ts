// What a rewind refuses, and the code's side of it or of a revert: takes each landing off the base or puts it back.

import { join } from 'node:path';
import { baseOf, requireNoChangesInTheWay, requireRootOnBase } from '../../core/base-branch.js';
import type { WorkMove } from '../../core/history/entry.js';
import type { HistoryPath } from '../../core/history/tree.js';
import { attemptOf, runningAttempts } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { isDeniedByPerson } from '../../model/gates.js';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import { commandFor, shortList } from '../../model/names.js';
import { isFinished, type Plan } from '../../model/phase.js';
import { AGAIN, advice, orRefusal, Refusal, toolNamed, type Words } from '../../model/refusal.js';
import { statOf } from '../../platform/disk/disk.js';
import { buildTree } from '../../platform/git/commit-tree.js';
import { changesBetween } from '../../platform/git/commits.js';
import { isMergeOrSquashOf } from '../../platform/git/log.js';
import { replayAll } from '../../platform/git/replay-all.js';
import { readStatus } from '../../platform/git/status.js';
import type { DirectCode, MovedPhase } from '../../work/landing/direct/change.js';
import { inseparable, type LandedWork, workOfCommit } from '../../work/ledger/base-history.js';
import type { Ledger } from '../../work/ledger/ledger.js';

export function rewindConflict(message: string, hint: Words, details?: JsonObject): Refusal {
  return new Refusal('REWIND_CONFLICT', `${message} Nothing was changed.`, hint, details);
}

function runningConflict(id: string, why: string): Refusal {
  const hint = advice`End it with ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}, or park it with ${toolNamed('update_phase')} (status: pending), then rewind.`;
  return rewindConflict(`Phase "${id}" is running, and ${why}.`, hint, { phase_id: id });
}

/** Refuses a path that the history cannot vouch for, or that would disturb a running or parked phase or override a person's denial. */
export function requireRewindable(tx: Transaction, { left, entered, changes, undone, redone }: HistoryPath): void {
  const torn = [...left, ...entered].find(({ result }) => result === undefined);
  if (torn) {
    const message = `The record of turn ${torn.id} (${torn.label}) is damaged, so what it changed is not known.`;
    throw rewindConflict(message, 'Rewind to a later turn, or undo the work with git revert.');
  }
  const touched = new Set<unknown>([
    ...changes.map(({ id }) => id),
    ...left.map(({ tool, args }) => tool === 'commit_phase' && isJsonObject(args) && args.phase_id),
  ]);
  for (const { phase, worktree } of runningAttempts(tx.state)) {
    if (touched.has(phase.id)) throw runningConflict(phase.id, 'the rewind would change it');
    if (!worktree && undone.length + redone.length > 0) throw runningConflict(phase.id, 'has the root checkout');
  }
  for (const { phase: id } of redone) {
    const [phase, parked] = [tx.plan.byId.get(id), attemptOf(tx.state, id)];
    if (parked) {
      const message = `Phase "${id}" would be completed again, but has other work parked on ${parked.branch}.`;
      throw rewindConflict(
        message,
        advice`Take it up with ${toolNamed('start_phase')}, end it with ${toolNamed('fail_phase')}, which saves it, then rewind.`,
      );
    }
    if (isDeniedByPerson(phase) && !tx.call.isPerson) {
      const hint = `Ask the person to make this rewind, or to run: ${commandFor('approve', id)}`;
      throw rewindConflict(`The work of phase "${id}" would come back, but a person has denied it since.`, hint);
    }
  }
}

/** Refuses when a running phase builds, however indirectly, on work that goes or on a phase that opens again. */
export function requireNoRunningDependent(tx: Transaction, before: Plan, { undone }: HistoryPath): void {
  const going = new Set(undone.map(({ phase }) => phase));
  for (const { phase } of runningAttempts(tx.state)) {
    const needed = new Set(before.byId.get(phase.id)?.depends_on);
    for (const id of needed) {
      const [was, is] = [before.byId.get(id), tx.plan.byId.get(id)];
      if (going.has(id) || (was && is && isFinished(was) && !isFinished(is)))
        throw runningConflict(phase.id, `depends on "${id}", which the rewind would undo`);
      for (const further of was?.depends_on ?? []) needed.add(further);
    }
  }
}

/** The record that a landing made: by the landing's own trailers while this clone has it, else the phase's only one. */
async function recordOf(ledger: Ledger, { commit, phase }: WorkMove): Promise<AttemptRecord | undefined> {
  const records = ledger.records().filter((record) => record.phase === phase);
  const { attempt } = (await (await ledger.history()).commit(commit)) ?? {};
  const fitting = records.filter((record) => attempt === undefined || record.attempt === attempt);
  return records.find(({ merged_as }) => merged_as === commit) ?? (fitting.length === 1 ? fitting[0] : undefined);
}

export function wasReviewed({ approvals }: AttemptRecord): boolean {
  return approvals.some(({ kind }) => kind === 'review');
}

/** What the gates need to know of a move. A history entry names a phase by the id that it had then. */
export async function movedPhase(ledger: Ledger, move: WorkMove): Promise<MovedPhase> {
  const { phase, undone, entry } = move;
  const records = ledger.records().filter((record) => (entry ? record.id === entry : record.phase === phase));
  const owners = records.map((record) => ledger.ownerOf(record));
  const ids = [phase, ...owners.flatMap((owner) => (owner && !owner.archive ? owner.id : []))];
  const reviewed = records.some(wasReviewed);
  // Where it is not known which of the phase's landings this is, a review of any counts.
  const own = reviewed && records.length > 1 ? await recordOf(ledger, move) : undefined;
  return { phase, ids: [...new Set(ids)], undone, wasReviewed: own ? wasReviewed(own) : reviewed };
}

function onlyPartOfPullRequest({ phase, commit }: Pick<WorkMove, 'phase' | 'commit'>): Refusal {
  return rewindConflict(
    `Phase "${phase}" was merged by a pull request, and commit ${commit.slice(0, 12)} may hold only part of it.`,
    'Undo its commits with git revert, and set it to pending in PLAN.md.',
    { phase_id: phase },
  );
}

/** `mergedAs`: the work is the commit that this record names as its pull request's merge, which is yet to be checked. */
type FoundWork = { work: LandedWork; mergedAs?: AttemptRecord };

/** The work of a move that names its audit record, as those of a revert do. */
async function workOfRecord(ledger: Ledger, record: AttemptRecord): Promise<FoundWork> {
  const { carrier, work, likely } = await ledger.workOf(record);
  if (work) return { work, mergedAs: work.to === record.merged_as ? record : undefined };
  throw rewindConflict(
    carrier
      ? inseparable(record, carrier)
      : `The landing of phase "${record.phase}" is not on the base, as after a reset.`,
    likely
      ? `If all of that commit is to go, run: git revert ${likely.commit.slice(0, 12)}`
      : 'Add a phase that takes the work out.',
    { phase_id: record.phase },
  );
}

/** `byForge`: someone else made the move's commit, by merging a pull request. */
async function workOfMove(ledger: Ledger, move: WorkMove, base: string, byForge: boolean): Promise<FoundWork> {
  const { phase, commit, entry } = move;
  const named = entry && ledger.records().find(({ id }) => id === entry);
  if (named) return workOfRecord(ledger, named);
  const [history, finder] = [await ledger.history(), await ledger.finder()];
  const records = entry ? [] : ledger.records().filter((record) => record.phase === phase);
  const pullRequests = await Promise.all(records.map((record) => finder.inPullRequest(record)));
  // Of a pull request that was rebased, the commit that brought its record file holds none of the work.
  if (pullRequests.some((found) => found?.carrier === commit && !found.isWhole)) throw onlyPartOfPullRequest(move);
  if (!entry && (await history.contains(commit)))
    return { work: workOfCommit(commit), mergedAs: records.find(({ merged_as }) => byForge && merged_as === commit) };
  // The commit has left the base, so the history was rewritten or reset.
  const record = await recordOf(ledger, move);
  const { carrier, work } = record ? await finder.find(record, record.merged_as ? undefined : commit) : {};
  if (work) return { work };
  throw rewindConflict(
    record && carrier
      ? inseparable(record, carrier)
      : `The merge of phase "${phase}" (${commit.slice(0, 12)}) is no longer on ${base}, as after a reset.`,
    'Rewind to a turn that does not pass that merge, or undo the work with git revert.',
    { phase_id: phase },
  );
}

type Moves = Pick<HistoryPath, 'moves'> & Partial<HistoryPath>;

/** The change that each move makes to the code. All are looked up side by side, to share their Git processes. */
async function changesOf(tx: Transaction, ledger: Ledger, base: string, { moves, left = [], entered = [] }: Moves) {
  // A history entry for someone else's merge left the base on another commit than the one that it names.
  const byForge = new Set([...left, ...entered].map(({ base, landed }) => landed?.commit !== base && landed?.commit));
  const history = await ledger.history();
  const lookUp = async (move: WorkMove) => {
    const found = await workOfMove(ledger, move, base, byForge.has(move.commit));
    return { ...found, move, merge: await history.commit(found.mergedAs?.merged_as) };
  };
  const changes = [];
  for (const found of await Promise.all(moves.map((move) => orRefusal(lookUp(move))))) {
    if (found instanceof Refusal) throw found;
    const { move, work, mergedAs, merge } = found;
    // A pull request may have changed nothing, or have been rebased. Undoing that one commit would undo the wrong thing.
    if (mergedAs?.files.length === 0) continue;
    if (mergedAs && merge && !(await isMergeOrSquashOf(tx.project.checkout, merge, mergedAs.commit)))
      throw onlyPartOfPullRequest({ phase: mergedAs.phase, commit: work.to });
    changes.push({ ...move, from: move.undone ? work.to : work.from, to: move.undone ? work.from : work.to });
  }
  return changes;
}

/** Works out the base's code after the moves, and refuses unless the root can follow without touching anyone's files. */
export async function rewindCode(tx: Transaction, ledger: Ledger, moves: Moves): Promise<DirectCode> {
  const { project } = tx;
  const { checkout, layout } = project;
  const base = await baseOf(project, tx);
  const tip = await requireRootOnBase(project, base);
  const isControl = layout.controlTest();
  const { tree: code, failed } = await replayAll(checkout, tip, await changesOf(tx, ledger, base, moves), isControl);
  if (failed) {
    const [{ phase, undone }, files] = [failed.change, failed.conflicts.map(layout.fromTop)];
    throw rewindConflict(
      `${undone ? 'Undoing' : 'Redoing'} phase "${phase}" conflicts with later commits in ${shortList(files, 20)}.`,
      advice`Revert the commits that changed those files since and ${AGAIN}, or add a phase that makes the change.`,
      { phase_id: phase, files },
    );
  }
  const changes = await changesBetween(checkout, tip, code);
  const paths = changes.map(({ path }) => path);
  const files = paths.filter((path) => !isControl(path));
  const status = (await readStatus(checkout)).entries;
  // A file that stands where one is to be made may be ignored, and so missing from the status.
  const standing = changes
    .filter(({ path, kind }) => kind === 'A' && statOf(join(checkout.top, path))?.isDirectory() === false)
    .map(({ path }) => ({ path, staged: '.', unstaged: '?' }));
  requireNoChangesInTheWay(project, [...status, ...standing], files);
  const tree = await buildTree(checkout, { from: code, take: { commit: tip, paths: paths.filter(isControl) } });
  return { base, tip, tree, files: files.map(layout.fromTop), status };
}
