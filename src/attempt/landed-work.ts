import { basename } from 'node:path';
import { firstLogged } from '../engine/log-history.js';
import type { Project } from '../engine/project.js';
import { recordFilesAt } from '../engine/record-files.js';
import type { View } from '../engine/view.js';
import { readTrailers } from '../files/audit/seal.js';
import { idOfRecordFile } from '../files/merge/record-file.js';
import { changesBetween, parentsOf } from '../git/commits.js';
import { commitsMentioning } from '../git/log.js';
import { hasCommit, replayChange } from '../git/replay.js';
import type { AttemptEntry } from '../plan/audit-record.js';
import { recordFileNames, recordsNewestFirst } from '../store/archives.js';

/** A landed attempt's work is what differs between `from` and `to`. `commit` is where it ends on the base. */
export type LandedWork = { commit: string; from: string; to: string };

const ofCommit = (commit: string): LandedWork => ({ commit, from: `${commit}^1`, to: commit });

/** Whether it changes the files that the entry names, and no others. */
async function fits(
  project: Project,
  { files, files_total }: AttemptEntry,
  { from, to }: LandedWork,
): Promise<boolean> {
  const isControl = project.layout.controlTest();
  const changes = await changesBetween(project.checkout, from, to);
  const changed = new Set(changes.flatMap(({ path }) => (isControl(path) ? [] : project.layout.fromTop(path))));
  return changed.size === (files_total ?? files.length) && files.every((file) => changed.has(file));
}

/** The commits that phaseline made for the attempt, as one change. A rebase may have put others between them. */
async function joinMarked(
  { checkout }: Project,
  marked: readonly string[],
  commit: string,
): Promise<LandedWork | undefined> {
  const [first, ...later] = marked;
  if (!first) return undefined;
  let to = first;
  for (const next of later) {
    const { tree, conflicts } = await replayChange(checkout, to, `${next}^1`, next);
    if (conflicts.length > 0) return undefined;
    to = tree;
  }
  return { commit, from: `${first}^1`, to };
}

async function mergeOf({ checkout }: Project, tip: string, second: string): Promise<LandedWork | undefined> {
  const merges = await checkout.git([
    'rev-list',
    '--merges',
    '--parents',
    '--ancestry-path',
    `${second}..${tip}`,
    '--',
  ]);
  const [, commit] = new RegExp(`^(\\w+) \\w+ ${second}$`, 'm').exec(merges) ?? [];
  return commit ? ofCommit(commit) : undefined;
}

/** The commit of the base's own line that brought a record file: a merge, a squash, or the copy that a rebase made. */
export async function arrivalOf({ checkout, layout }: Project, tip: string, name: string): Promise<string | undefined> {
  const path = `:(literal)${layout.archivePath(name)}`;
  return (await checkout.git(['rev-list', '--first-parent', '--reverse', tip, '--', path])).split('\n')[0] || undefined;
}

/** The work of a pull request that carried the entry. `isWhole`: it is one commit, with what reviewers added. */
export async function mergedWork(
  project: Project,
  tip: string,
  entry: AttemptEntry,
): Promise<(WorkSearch & { isWhole: boolean }) | undefined> {
  const { checkout, layout } = project;
  const name = recordFileNames(layout).find((each) => idOfRecordFile(each) === entry.id);
  const carrier = name && (await arrivalOf(project, tip, name));
  // A shallow clone's first commit has no parent to compare with.
  if (!name || !carrier || (await parentsOf(checkout, carrier)).length === 0) return undefined;
  const changes = await changesBetween(checkout, `${carrier}^1`, carrier);
  // A later squash may have joined several pull requests.
  if (changes.filter(({ path, kind }) => kind === 'A' && idOfRecordFile(basename(path))).length > 1) return undefined;
  if (entry.files.length === 0 || !changes.every(({ path }) => layout.controlTest()(path)))
    return { carrier, work: ofCommit(carrier), isWhole: true };
  const [file] = await recordFilesAt(project, carrier, [name]);
  const rebased = { commit: carrier, from: `${carrier}~${(file?.commits ?? 0) + 1}`, to: carrier };
  const isThere = (await checkout.try(['rev-parse', '--verify', '-q', rebased.from])).code === 0;
  return { carrier, work: isThere && (await fits(project, entry, rebased)) ? rebased : undefined, isWhole: false };
}

export type WorkSearch = {
  /** The commit that brought the entry to the base. Without one, the work is not there either. */
  carrier?: string;
  /** Absent when the work cannot be told from other changes. */
  work?: LandedWork;
  /** Without `work`: a commit of a person's that changes just the entry's files, but may hold more than its work. */
  likely?: LandedWork;
};

/**
 * Finds a completed entry's work up to `tip`, however the history was rewritten. `original` is the landing as phaseline
 * made it, which a clone keeps for a while after a squash.
 */
export async function findWork(
  project: Project,
  view: Pick<View, 'log'>,
  tip: string,
  entry: AttemptEntry,
  original?: string,
): Promise<WorkSearch> {
  const { checkout, layout } = project;
  const merged = await mergedWork(project, tip, entry);
  if (merged?.work) return merged;
  const mentions = (await commitsMentioning(checkout, tip, entry.id)).map((each) => ({
    ...each,
    ...readTrailers(each.message),
  }));
  // A forge's squash may end in the trailers of the last of several landings.
  const isOne = (message: string, trailer: string): boolean => message.split(trailer).length === 2;
  const landings = mentions.filter(
    ({ phase, attempt, message }) =>
      phase === entry.phase && attempt === entry.attempt && isOne(message, 'Phaseline-Outcome: '),
  );
  const hasOriginal = !merged && (await hasCommit(checkout, original));
  const merge = entry.merged_as ? undefined : landings.find(({ parents }) => parents.length > 1);
  const whole = hasOriginal ? landings.find(({ commit }) => commit === original) : merge;
  if (whole) return { carrier: whole.commit, work: ofCommit(whole.commit) };

  const logged = await firstLogged(project, tip);
  const carrier = logged.get(entry.id)?.commit ?? landings[0]?.commit;
  if (!carrier) return {};
  if (entry.files.length === 0) return { carrier, work: { commit: carrier, from: carrier, to: carrier } };
  const fitting = async (work: LandedWork | undefined) =>
    work && (await fits(project, entry, work)) ? work : undefined;
  const marked = mentions.filter(({ work, message }) => work === entry.id && isOne(message, 'Phaseline-Work: '));
  const own = landings[0]?.unmarked ? [] : marked.map(({ commit }) => commit).reverse();
  const squash = entry.saved_ref && landings[0]?.commit;
  const work =
    (await fitting(await joinMarked(project, own, carrier))) ??
    (hasOriginal ? { ...ofCommit(`${original}`), commit: carrier } : undefined) ??
    (await fitting((await hasCommit(checkout, entry.merged_as)) ? ofCommit(`${entry.merged_as}`) : undefined)) ??
    (await fitting(await mergeOf(project, tip, carrier))) ??
    (await fitting(squash ? ofCommit(squash) : undefined));
  if (work) return { carrier, work };

  const hasCompany = [...recordsNewestFirst(layout, view.log?.records ?? [])].some(
    (other) =>
      other.type === 'attempt' &&
      other.outcome === 'completed' &&
      other.id !== entry.id &&
      logged.get(other.id)?.commit === carrier,
  );
  const isAlone = !hasCompany && (await parentsOf(checkout, carrier)).length > 0;
  return { carrier, likely: isAlone ? await fitting(ofCommit(carrier)) : undefined };
}

export function inseparable({ phase }: AttemptEntry, carrier: string): string {
  return `The history was rewritten, and the work of phase "${phase}" cannot be told from other changes in or before commit ${carrier.slice(0, 12)}.`;
}
