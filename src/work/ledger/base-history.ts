// What Git's history says of the landings up to one commit.
import { basename } from 'node:path';
import { gitPathOf, type Project } from '../../core/project.js';
import { recordFileNames } from '../../core/store/archives.js';
import { readTrailers, type Trailers } from '../../files/audit-log/trailers.js';
import { idOfRecordFile, REPLACES_LINE, readRecordFile } from '../../files/record-files/record-file.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { batched, lazy } from '../../model/collections.js';
import { replayChange } from '../../platform/git/commit-tree.js';
import { changesBetween, isAncestor, mergeTrees } from '../../platform/git/commits.js';
import {
  type Commit,
  commitGraph,
  commitsMentioning,
  commitsNamed,
  isFullHash,
  pathsByCommit,
  readCommits,
  readPatches,
} from '../../platform/git/log.js';
import { blobsNamed } from '../../platform/git/objects.js';
import { changesInEach, type TreeRange } from '../../platform/git/replay-all.js';

/** A commit with our trailers. `isSquashed`: its message joins those of several of phaseline's commits. */
export type MarkedCommit = Commit & Trailers & { isSquashed: boolean };

/** A record's first appearance in the history of the audit log. */
export type FirstLogged = {
  commit: string;
  seal?: string;
  /** For the record of a pull request that was repaired: the record that took its place. */
  replacedBy?: string;
};

/** A commit's line, or the mark at the end of a record that it adds. A formatter may have wrapped that. */
const ADDED_RECORD =
  /^commit (\w+)$|^\+(?:<!-- entry |.*\(id |\s*id |\s*)([0-9a-f]{12})(?:,(?:\r?\n\+)?\s+seal(?:\r?\n\+)?\s+([0-9a-f]{20}))?(?: -->|\))\s*$/gm;

function withTrailers(commit: Commit): MarkedCommit {
  const { message } = commit;
  return { ...commit, ...readTrailers(message), isSquashed: message.split('Phaseline-Outcome: ').length > 2 };
}

/**
 * Each walk is made when it is first needed, and once. `commit` and `changes` take one process for all who ask side by
 * side. So the number of processes does not depend on the number of landings.
 */
export class BaseHistory {
  constructor(
    readonly project: Project,
    readonly tip: string,
  ) {}

  /** Newest first. Unless the history was rewritten or a forge merged the work, no other walk is needed. */
  readonly marked = lazy(async () =>
    (await commitsMentioning(this.project.checkout, this.tip, 'Phaseline-')).map(withTrailers),
  );

  readonly graph = lazy(() => commitGraph(this.project.checkout, this.tip));

  readonly merges = lazy(() => readCommits(this.project.checkout, { revisions: [this.tip], merges: true }));

  /** By record id, the commit that first held the record. Unlike a trailer, that survives any rewording. */
  readonly firstLogged = lazy(async (): Promise<ReadonlyMap<string, FirstLogged>> => {
    const { project, tip } = this;
    const paths = [gitPathOf(project, 'log'), project.layout.archivePath()];
    const walk = { revisions: [tip], paths, fullHistory: true, topoOrder: true, oldestFirst: true };
    // The marks are ASCII, so without its zero bytes UTF-16 reads like any other file.
    const patches = (await readPatches(project.checkout, walk)).replaceAll('\0', '');
    const logged = new Map<string, FirstLogged>();
    let commit = '';
    for (const [, next, id = '', seal] of patches.matchAll(ADDED_RECORD)) {
      if (next) commit = next;
      else if (!logged.has(id)) logged.set(id, { commit, seal });
    }
    for (const [, id = '', ids = ''] of patches.matchAll(REPLACES_LINE))
      for (const old of ids.split(' ').map((each) => logged.get(each))) if (old) old.replacedBy = id;
    return logged;
  });

  /**
   * By the id of a record file, the commit that merged its pull request: a merge, a squash, or the copy that a rebase
   * made. `isRoot` marks a shallow clone's first commit, which only seems to add every file.
   */
  readonly pullRequests = lazy(async () => {
    const { checkout, layout } = this.project;
    const walk = { revisions: [this.tip], paths: [layout.archivePath()], firstParent: true };
    const added = (await pathsByCommit(checkout, walk, 'added')).flatMap(({ commit, parents, paths }) =>
      paths.map((path) => ({ path, commit, isRoot: parents.length === 0 })),
    );
    return new Map(added.map((file) => [idOfRecordFile(basename(file.path)), file]));
  });

  readonly changes = batched((ranges: TreeRange[]) => changesInEach(this.project.checkout, ranges));

  private readonly markedByHash = lazy(async () => new Map((await this.marked()).map((each) => [each.commit, each])));

  private readonly otherCommit = batched(async (hashes: string[]) => {
    const found = await commitsNamed(this.project.checkout, hashes);
    const byHash = new Map(found.map((each) => [each.commit, withTrailers(each)]));
    return hashes.map((hash) => byHash.get(hash));
  });

  /** Any commit that this clone has, in this history or not. */
  async commit(hash = ''): Promise<MarkedCommit | undefined> {
    return isFullHash(hash) ? ((await this.markedByHash()).get(hash) ?? this.otherCommit(hash)) : undefined;
  }

  async contains(hash = ''): Promise<boolean> {
    return isFullHash(hash) && ((await this.markedByHash()).has(hash) || (await this.graph()).has(hash));
  }

  /** The commit that is `count` first parents before this one. */
  async ancestor(commit: string, count: number): Promise<string | undefined> {
    const graph = await this.graph();
    let found: string | undefined = commit;
    for (let step = 0; step < count && found; step++) found = graph.get(found)?.parents[0];
    return found;
  }

  /** The commit and all that it is built on. */
  async ancestors(commit: string): Promise<Set<string>> {
    const graph = await this.graph();
    const found = new Set([commit]);
    for (const each of found) for (const parent of graph.get(each)?.parents ?? []) found.add(parent);
    return found;
  }
}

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
