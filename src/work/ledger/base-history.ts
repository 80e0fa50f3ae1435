// What Git's history says of the landings up to one commit.
import { basename } from 'node:path';
import { gitPathOf, type Project } from '../../core/project.js';
import { readTrailers, type Trailers } from '../../files/audit-log/trailers.js';
import { idOfRecordFile, REPLACES_LINE } from '../../files/record-files/record-file.js';
import { batched, lazy } from '../../model/lazy.js';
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
