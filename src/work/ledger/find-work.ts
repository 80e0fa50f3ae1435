import { basename } from 'node:path';
import type { Project } from '../../core/project.js';
import { recordFileNames } from '../../core/store/archives.js';
import { idOfRecordFile, readRecordFile } from '../../files/record-files/record-file.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { batched, lazy } from '../../model/lazy.js';
import { replayChange } from '../../platform/git/commit-tree.js';
import { changesBetween, isAncestor, mergeTrees } from '../../platform/git/commits.js';
import { readCommits } from '../../platform/git/log.js';
import { blobsNamed } from '../../platform/git/objects.js';
import type { TreeRange } from '../../platform/git/replay-all.js';
import type { BaseHistory, MarkedCommit } from './base-history.js';

/** A landed attempt's work is what differs between `from` and `to`. `commit` is where it ends on the base. */
export type LandedWork = TreeRange & { commit: string };

export type WorkSearch = {
  /** The commit that brought the record to the base. Without one, the work is not there either. */
  carrier?: string;
  /** Absent when the work cannot be told from other changes. */
  work?: LandedWork;
  /** Without `work`: a commit of a person's that changes just the record's files, but may hold more than its work. */
  likely?: LandedWork;
};

export const workOfCommit = (commit: string): LandedWork => ({ commit, from: `${commit}^1`, to: commit });

/** Says why a search found a carrier but no work. */
export function inseparable({ phase }: AttemptRecord, carrier: string): string {
  return `The history was rewritten, and the work of phase "${phase}" cannot be told from other changes in or before commit ${carrier.slice(0, 12)}.`;
}

/** Whether merging `head` into the commit would change no code. */
async function holdsWorkOf({ checkout, layout }: Project, commit: string, head: string): Promise<boolean> {
  const isControl = layout.controlTest();
  const { tree, conflicts } = await mergeTrees(checkout, commit, head);
  if (!conflicts.every(isControl)) return false;
  return (await changesBetween(checkout, commit, tree)).every(({ path }) => isControl(path));
}

/**
 * For a pull request that left no record file: the first commit up to `tip` that holds the work of its branch, which
 * changed `files` and ended in `head`. It may have got there by a merge, a squash or a rebase.
 */
export async function findMergeOfBranch(
  project: Project,
  tip: string,
  head: string,
  files: readonly string[],
): Promise<string | undefined> {
  const { checkout, layout } = project;
  const isMerged = await isAncestor(checkout, head, tip);
  const paths = isMerged ? [] : files.slice(0, 100).map((path) => layout.prefix + path);
  const walk = { revisions: [tip, `^${head}`], paths, firstParent: true, oldestFirst: true };
  const commits = await readCommits(checkout, walk);
  if (isMerged && (!commits[0] || commits[0].parents[0] === head)) return head;
  for (const { commit } of commits.slice(0, 200)) if (await holdsWorkOf(project, commit, head)) return commit;
  return isMerged ? head : undefined;
}

/** Finds the work that a record landed, however history was rewritten. Searches side by side share their Git processes. */
export class WorkFinder {
  /** `landed` gives every completed record of the log. */
  constructor(
    private readonly history: BaseHistory,
    private readonly landed: () => readonly AttemptRecord[],
  ) {}

  private readonly recordFiles = lazy(() => new Set(recordFileNames(this.history.project.layout).map(idOfRecordFile)));

  private readonly blob = batched((names: string[]) => blobsNamed(this.history.project.checkout, names));

  /** `original` is the landing as phaseline made it, which a clone keeps for a while after a squash. */
  async find(record: AttemptRecord, original: string | undefined): Promise<WorkSearch> {
    const { history } = this;
    const pullRequest = await this.inPullRequest(record);
    if (pullRequest?.work) return pullRequest;
    // A forge's squash may end in the trailers of the last of several landings.
    const landings = (await history.marked()).filter(
      ({ phase, attempt, isSquashed, message }) =>
        phase === record.phase && attempt === record.attempt && !isSquashed && message.includes(record.id),
    );
    const kept = pullRequest ? undefined : await history.commit(original);
    const merge = record.merged_as ? undefined : landings.find(({ parents }) => parents.length > 1);
    const whole = kept ? landings.find(({ commit }) => commit === kept.commit) : merge;
    if (whole) return { carrier: whole.commit, work: workOfCommit(whole.commit) };
    return this.afterRewrite(record, landings[0], kept?.commit);
  }

  /** The work of the pull request that carried the record. `isWhole`: it is one commit, with what reviewers added. */
  async inPullRequest(record: AttemptRecord): Promise<(WorkSearch & { isWhole: boolean }) | undefined> {
    const { history } = this;
    const merged = this.recordFiles().has(record.id) && (await history.pullRequests()).get(record.id);
    if (!merged || merged.isRoot) return undefined;
    const { commit: carrier, path: file } = merged;
    const changes = await history.changes(workOfCommit(carrier));
    // A later squash may have joined several pull requests.
    if (changes.filter(({ path, before }) => !before && idOfRecordFile(basename(path))).length > 1) return undefined;
    const isControl = history.project.layout.controlTest();
    if (record.files.length === 0 || !changes.every(({ path }) => isControl(path)))
      return { carrier, work: workOfCommit(carrier), isWhole: true };
    // It was rebased, and the record file says how many commits came before its own.
    const bytes = await this.blob(`${carrier}:${file}`);
    const from = await history.ancestor(carrier, ((bytes && readRecordFile(basename(file), bytes)?.commits) ?? 0) + 1);
    const work = from ? await this.ifFitting(record, { commit: carrier, from, to: carrier }) : undefined;
    return { carrier, work, isWhole: false };
  }

  /** Tries what may be left of a landing after a rebase or a squash, from the surest trace to the least sure. */
  private async afterRewrite(record: AttemptRecord, landing?: MarkedCommit, original?: string): Promise<WorkSearch> {
    const { history } = this;
    const logged = await history.firstLogged();
    const carrier = logged.get(record.id)?.commit ?? landing?.commit;
    if (!carrier) return {};
    if (record.files.length === 0) return { carrier, work: { commit: carrier, from: carrier, to: carrier } };
    const fitting = async (commit?: { commit: string }) =>
      commit && this.ifFitting(record, workOfCommit(commit.commit));
    const isMergeOfCarrier = ({ parents }: { parents: string[] }) => parents.length === 2 && parents[1] === carrier;
    const work =
      (landing?.unmarked ? undefined : await this.inOwnCommits(record, carrier)) ??
      (original ? { ...workOfCommit(original), commit: carrier } : undefined) ??
      (await fitting(await history.commit(record.merged_as))) ??
      (await fitting((await history.merges()).find(isMergeOfCarrier))) ??
      // A landing that phaseline squashed keeps its attempt under a ref.
      (await fitting(record.saved_ref ? landing : undefined));
    if (work) return { carrier, work };
    const isShared = this.landed().some(({ id }) => id !== record.id && logged.get(id)?.commit === carrier);
    const alone = isShared ? undefined : await history.commit(carrier);
    return { carrier, likely: alone?.parents.length ? await fitting(alone) : undefined };
  }

  /** The commits that phaseline made for the attempt, as one change. A rebase may have put others between them. */
  private async inOwnCommits(record: AttemptRecord, carrier: string): Promise<LandedWork | undefined> {
    const [first, ...later] = (await this.history.marked())
      .filter(({ work, message }) => work === record.id && message.split('Phaseline-Work: ').length === 2)
      .reverse();
    if (!first) return undefined;
    let to = first.commit;
    for (const { commit, parents } of later) {
      const joined =
        parents[0] === to ? undefined : await replayChange(this.history.project.checkout, to, `${commit}^1`, commit);
      if (joined?.conflicts.length) return undefined;
      to = joined?.tree ?? commit;
    }
    return this.ifFitting(record, { commit: carrier, from: `${first.commit}^1`, to });
  }

  /** The work, if it changes the files that the record names and no others. */
  private async ifFitting({ files, files_total }: AttemptRecord, work: LandedWork): Promise<LandedWork | undefined> {
    const { layout } = this.history.project;
    const isControl = layout.controlTest();
    const changes = await this.history.changes(work);
    const changed = new Set(changes.flatMap(({ path }) => (isControl(path) ? [] : layout.fromTop(path))));
    const fits = changed.size === (files_total ?? files.length) && files.every((file) => changed.has(file));
    return fits ? work : undefined;
  }
}
