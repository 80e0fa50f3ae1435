import { join } from 'node:path';
import { findWork, inseparable, type LandedWork } from '../../attempt/landed-work.js';
import { originalLanding } from '../../attempt/past.js';
import { baseOf, requireClearWay, requireRootOnBase } from '../../engine/base.js';
import type { Project } from '../../engine/project.js';
import type { Transaction } from '../../engine/transaction.js';
import { readTrailers } from '../../files/audit/seal.js';
import { buildTree } from '../../git/build.js';
import { changesBetween, isAncestor } from '../../git/commits.js';
import { commitsMentioning } from '../../git/log.js';
import { hasCommit, replayChange } from '../../git/replay.js';
import { readStatus } from '../../git/status.js';
import type { Passage } from '../../history/difference.js';
import type { TurnLanding, WorkMove } from '../../history/turn.js';
import type { DirectCode, MovedPhase } from '../../landing/direct-change.js';
import { AGAIN, advice } from '../../plan/advice.js';
import type { AttemptEntry } from '../../plan/audit-record.js';
import { some } from '../../plan/names.js';
import { recordsNewestFirst } from '../../store/archives.js';
import { searchLandings } from '../../store/log-search.js';
import { statOf } from '../../system/trash.js';
import { holdsWork, requireWhole } from './pull-request.js';
import { rewindConflict } from './rewind-guards.js';

function landedEntries({ project, log }: Transaction): AttemptEntry[] {
  return [...recordsNewestFirst(project.layout, log?.records ?? [])].filter(
    (record): record is AttemptEntry => record.type === 'attempt' && record.outcome === 'completed',
  );
}

/** The entry that a landing made: by the landing's own trailers while this clone has it, else the phase's only one. */
async function entryOf(tx: Transaction, { commit, phase }: TurnLanding): Promise<AttemptEntry | undefined> {
  const { project } = tx;
  const entries = landedEntries(tx).filter((entry) => entry.phase === phase);
  const [own] = (await hasCommit(project.checkout, commit))
    ? await commitsMentioning(project.checkout, `${commit}^!`, 'Phaseline-')
    : [];
  const { attempt } = readTrailers(own?.message ?? '');
  const fitting = entries.filter((entry) => attempt === undefined || entry.attempt === attempt);
  return entries.find(({ merged_as }) => merged_as === commit) ?? (fitting.length === 1 ? fitting[0] : undefined);
}

export function wasReviewed({ approvals }: AttemptEntry): boolean {
  return approvals.some(({ kind }) => kind === 'review');
}

/** What the gates need to know of a move. A turn names a phase by the id that it had then. */
export async function movedPhase(tx: Transaction, move: WorkMove): Promise<MovedPhase> {
  const { phase, undone } = move;
  const landings = searchLandings(tx.project.layout, tx, [phase]).flatMap(({ record, owner }) =>
    record.type === 'attempt' && (move.entry ? record.id === move.entry : record.phase === phase)
      ? { entry: record, owner }
      : [],
  );
  const ids = [phase, ...landings.flatMap(({ owner }) => (owner && !owner.archive ? owner.id : []))];
  const reviewed = landings.some(({ entry }) => wasReviewed(entry));
  // Where it is not known which of the phase's landings this is, a review of any counts.
  const own = reviewed && landings.length > 1 ? await entryOf(tx, move) : undefined;
  return { phase, ids: [...new Set(ids)], undone, wasReviewed: own ? wasReviewed(own) : reviewed };
}

/** A landing's work, where its commit has left the base. */
async function rewrittenWork(tx: Transaction, landing: TurnLanding, base: string, tip: string): Promise<LandedWork> {
  const entry = await entryOf(tx, landing);
  const { carrier, work } = entry
    ? await findWork(tx.project, tx, tip, entry, entry.merged_as ? undefined : landing.commit)
    : {};
  if (work) return work;
  throw rewindConflict(
    entry && carrier
      ? inseparable(entry, carrier)
      : `The merge of phase "${landing.phase}" (${landing.commit.slice(0, 12)}) is no longer on ${base}, as after a reset.`,
    'Rewind to a turn that does not pass that merge, or undo the work with git revert.',
    { phase_id: landing.phase },
  );
}

/** The work that an entry landed. */
async function workOf(tx: Transaction, entry: AttemptEntry, tip: string): Promise<LandedWork> {
  const { phase, merged_as } = entry;
  const { carrier, work, likely } = await findWork(tx.project, tx, tip, entry, originalLanding(tx.project, entry));
  if (work && work.to === merged_as) await holdsWork(tx, { phase, commit: merged_as });
  if (work) return work;
  throw rewindConflict(
    carrier ? inseparable(entry, carrier) : `The landing of phase "${phase}" is not on the base, as after a reset.`,
    likely
      ? `If all of that commit is to go, run: git revert ${likely.commit.slice(0, 12)}`
      : 'Add a phase that takes the work out.',
    { phase_id: phase },
  );
}

async function applyLanding(
  { checkout, layout }: Project,
  onto: string,
  { phase, undone }: WorkMove,
  { from, to }: Omit<LandedWork, 'commit'>,
): Promise<string> {
  const { tree, conflicts } = await (undone
    ? replayChange(checkout, onto, to, from)
    : replayChange(checkout, onto, from, to));
  const isControl = layout.controlTest();
  const files = conflicts.filter((path) => !isControl(path)).map(layout.fromTop);
  if (files.length === 0) return tree;
  throw rewindConflict(
    `${undone ? 'Undoing' : 'Redoing'} phase "${phase}" conflicts with later commits in ${some(files, 20)}.`,
    advice`Revert the commits that changed those files since and ${AGAIN}, or add a phase that makes the change.`,
    { phase_id: phase, files },
  );
}

/** Works out the base's code with some landings taken off or put back, and refuses unless the root can move to it without touching anyone's files. */
export async function rewindCode(
  tx: Transaction,
  { moves, left = [], entered = [] }: Pick<Passage, 'moves'> & Partial<Passage>,
): Promise<DirectCode> {
  const { project } = tx;
  const { checkout, layout } = project;
  const base = await baseOf(project, tx);
  const tip = await requireRootOnBase(project, base);
  // A turn that recorded someone else's merge left the base on another commit than the one that it names.
  const merged = new Set([...left, ...entered].map(({ base, landed }) => landed?.commit !== base && landed?.commit));
  let code = tip;
  for (const landing of moves) {
    const { commit } = landing;
    if (!landing.entry) await requireWhole(tx, landing, tip);
    const entry = landing.entry && landedEntries(tx).find(({ id }) => id === landing.entry);
    if (entry) code = await applyLanding(project, code, landing, await workOf(tx, entry, tip));
    else if (landing.entry || !/^[0-9a-f]{40,64}$/.test(commit) || !(await isAncestor(checkout, commit, tip)))
      code = await applyLanding(project, code, landing, await rewrittenWork(tx, landing, base, tip));
    else if (!merged.has(commit) || (await holdsWork(tx, landing)))
      code = await applyLanding(project, code, landing, { from: `${commit}^1`, to: commit });
  }
  const isControl = layout.controlTest();
  const changes = await changesBetween(checkout, tip, code);
  const paths = changes.map(({ path }) => path);
  const files = paths.filter((path) => !isControl(path));
  const status = (await readStatus(checkout)).entries;
  // A file that stands where one is to be made may be ignored, and so missing from the status.
  const standing = changes
    .filter(({ path, kind }) => kind === 'A' && statOf(join(checkout.top, path))?.isDirectory() === false)
    .map(({ path }) => ({ path, staged: '.', unstaged: '?' }));
  requireClearWay(project, [...status, ...standing], files);
  const tree = await buildTree(checkout, { from: code, take: { commit: tip, paths: paths.filter(isControl) } });
  return { base, tip, tree, files: files.map(layout.fromTop), status };
}
