// What an attempt has changed, and from which commit that is measured.

import type { Stats } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { Cache } from '../../model/collections.js';
import { namesIn, statOf } from '../../platform/disk/disk.js';
import { branchRef } from '../../platform/git/checkout.js';
import { type FileChange, isAncestor, ownChanges } from '../../platform/git/commits.js';
import { commitsIn, commitsMentioning, listCommits } from '../../platform/git/log.js';
import { readReflog } from '../../platform/git/refs.js';
import { readStatus, underAnyOf } from '../../platform/git/status.js';
import { worktreeAt } from '../../platform/git/worktrees/worktrees.js';
import { DEPENDENCY_FOLDER } from '../../toolchains/toolchains.js';
import { workspaceFor } from './select.js';
import { inventoryOf } from './warm/warm-checkout.js';
import { lastSetupIn } from './warm/warm-worktree.js';
import { classifyStatus, codeAmong, type Tips } from './workspace.js';

/** Two commits decide the answer, so it can be kept. */
const knownChanges = new Cache<FileChange[]>(64);

/** What the attempt's commits changed, control files included. */
export function committedChanges(project: Project, base: string, tip: string): Promise<FileChange[]> {
  return knownChanges.getOr(`${base} ${tip}`, () => ownChanges(project.checkout, base, tip));
}

/** The files that an attempt has really changed, committed or not, relative to the project. */
export async function changedFiles(project: Project, view: Pick<View, 'warn'>, attempt: Attempt): Promise<string[]> {
  const { id } = attempt.phase;
  const [base, tip] = [await project.checkout.tipOf(attempt.base), await project.checkout.tipOf(attempt.branch)];
  const checkout =
    attempt.stage === 'running' && attempt.prepared ? await workspaceFor(project, attempt).checkout() : undefined;
  const [committed, status] = await Promise.all([
    base && tip ? baselineOf(project, attempt, base, tip).then((from) => committedChanges(project, from, tip)) : [],
    checkout &&
      readStatus(checkout).catch((error: Error) => {
        // Its owner may have ended the attempt, and be removing the worktree just now.
        if (attemptOf(project.state.read(), id)?.stage === 'running')
          view.warn(`Only the committed changes of phase "${id}" are known. In ${checkout.top}, ${error.message}`);
        return undefined;
      }),
  ]);
  // What a merge of the base has staged is the base's doing.
  const merging = (await checkout?.unfinished()) === 'merge';
  const { work } = classifyStatus(project, attempt, status?.entries ?? []);
  const own = work.filter(({ unstaged }) => !merging || unstaged !== '.');
  return [...new Set(codeAmong(project, [...committed, ...own]))].sort();
}

/** A folder with more new files than this is named in their place. */
const MOST_NAMED = 20;
/** How many entries of one folder are looked at. */
const MOST_SEEN = 2000;

const TOOL_OUTPUT = [
  DEPENDENCY_FOLDER,
  /(?:^|\/)\.[^/]+\//,
  /(?:\.(?:log|pyc|o|class|tsbuildinfo|swp|DS_Store|coverage|eslintcache)|\.egg-info\/.*)$/,
  // Under src, a folder of such a name is more likely code that the pattern caught by accident.
  /^(?!(?:.*\/)?src\/)(?:.*\/)?(?:dist|build|out|target|obj|coverage|htmlcov|test-results)\//,
];

export function isToolOutput(path: string): boolean {
  return TOOL_OUTPUT.some((pattern) => pattern.test(path));
}

function filesIn(top: string, folder: string, isNew: (path: string, stats: Stats) => boolean): string[] {
  const [paths, files] = [[folder.slice(0, -1)], [] as string[]];
  for (const path of paths) {
    const stats = statOf(join(top, path));
    if (!stats?.isDirectory()) {
      if (stats && isNew(path, stats)) files.push(path);
    } else if (paths.length < MOST_SEEN && !statOf(join(top, path, '.git'))) {
      const names = namesIn(join(top, path)).slice(0, MOST_SEEN);
      paths.push(...names.map((name) => `${path}/${name}`));
    }
  }
  return files.length > MOST_NAMED ? [folder] : files;
}

/**
 * The ignored files that the attempt made, and `copy` and `setup` did not: they are in its workspace and will not land.
 * Paths are relative to the project, with what looks like a tool's output last. A folder ends in a slash.
 */
export async function ignoredWork(project: Project, attempt: Attempt): Promise<string[]> {
  const checkout = await workspaceFor(project, attempt).checkout();
  if (!checkout) return [];
  const { fromTop } = project.layout;
  const [wasThere, isControl] = [underAnyOf(attempt.ignored), project.layout.controlTest()];
  const isMade = underAnyOf(lastSetupIn(checkout)?.made ?? []);
  const found = (await readStatus(checkout, { ignored: true })).ignored.flatMap((path) => {
    if (isControl(path) || /(?:^|\/)\.phaseline\//.test(path)) return [];
    if (!path.endsWith('/') || isToolOutput(path)) return wasThere(path) ? [] : [path];
    if (isMade(path)) {
      const inventory = inventoryOf(checkout);
      return filesIn(checkout.top, path, (file) => !inventory.has(file));
    }
    const since = wasThere(path) ? attempt.prepared_at : 0;
    return since === undefined ? [] : filesIn(checkout.top, path, (_, { ctimeMs }) => ctimeMs > since);
  });
  return [...found.filter((path) => !isToolOutput(path)), ...found.filter(isToolOutput)].map(fromTop);
}

/** A former tip of the base that a branch was built on, and the commits that the base lost with it, oldest first. */
type DroppedCommits = { tip: string; own: string[]; others: string[] };

/** How Git's reflog says that a commit was made on the spot, rather than taken in. */
const MADE_HERE = /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|reword|edit|squash|fixup|continue)\):/;

/** The attempt's own among the commits of a range. A person may have merged those into the base to try them. */
async function madeFor({ checkout }: Project, attempt: Attempt, range: string): Promise<Set<string>> {
  const worktree = attempt.worktree ? worktreeAt(checkout, attempt.worktree) : undefined;
  const reflog = await readReflog(checkout, branchRef(attempt.branch));
  if (worktree) reflog.push(...(await readReflog(worktree, 'HEAD')));
  const marked = await commitsMentioning(checkout, range, `Phaseline-Work: ${attempt.id}`);
  return new Set([...marked, ...reflog.filter(({ message }) => MADE_HERE.test(message))].map(({ commit }) => commit));
}

/** The commits of a range at which the base once stood, newest first. */
async function formerTipsIn({ checkout }: Project, attempt: Attempt, range: string): Promise<string[]> {
  const reflog = await readReflog(checkout, branchRef(attempt.base));
  const tips = new Set([attempt.based_on, attempt.controls_from, ...reflog.map(({ commit }) => commit)]);
  const commits = await listCommits(checkout, { revisions: [range], topoOrder: true });
  return commits.filter((commit) => tips.has(commit));
}

/** Every commit up to `head` that the base has lost to a reset or a rebase, but for the attempt's own. */
export async function withdrawnCommits(project: Project, attempt: Attempt, tips: Tips): Promise<string[]> {
  const range = `${tips.baseTip}..${tips.head}`;
  const former = await formerTipsIn(project, attempt, range);
  if (former.length === 0) return [];
  const own = await madeFor(project, attempt, range);
  return (await commitsIn(project.checkout, ...former, `^${tips.baseTip}`)).filter((commit) => !own.has(commit));
}

/**
 * Undefined if the branch holds nothing that the base has lost. `onlyNoted` trusts the attempt's `based_on`, which is
 * quicker, but an agent that merged the base itself may have taken in more.
 */
export async function droppedBase(
  project: Project,
  attempt: Attempt,
  { head, baseTip }: Tips,
  onlyNoted: boolean,
): Promise<DroppedCommits | undefined> {
  const { checkout } = project;
  const { based_on = attempt.controls_from } = attempt;
  if (onlyNoted && (await isAncestor(checkout, based_on, baseTip))) return undefined;
  const [tip] = await formerTipsIn(project, attempt, `${baseTip}..${head}`);
  if (!tip) return undefined;
  const lost = await commitsIn(checkout, `${baseTip}..${tip}`);
  const own = await madeFor(project, attempt, `${baseTip}..${tip}`);
  const others = lost.filter((commit) => !own.has(commit));
  return others.length > 0 ? { tip, own: lost.filter((commit) => own.has(commit)), others } : undefined;
}

/** What the attempt's own work is measured from: the base, or where that stood before it was rewritten. */
export async function baselineOf(project: Project, attempt: Attempt, baseTip: string, head: string): Promise<string> {
  const dropped = await droppedBase(project, attempt, { head, baseTip }, true);
  return dropped?.own.length === 0 ? dropped.tip : baseTip;
}
