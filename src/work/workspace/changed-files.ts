// What an attempt has changed, and from which commit that is measured.
import type { Stats } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { Cache } from '../../model/collections.js';
import { namesIn, statOf } from '../../platform/disk/paths.js';
import { type FileChange, ownChanges } from '../../platform/git/commits.js';
import { readStatus, underAnyOf } from '../../platform/git/status.js';
import { DEPENDENCY_FOLDER } from '../../toolchains/toolchains.js';
import { baselineOf } from './rewritten-base.js';
import { workspaceFor } from './select.js';
import { inventoryOf } from './warm/warm-checkout.js';
import { lastSetupIn } from './warm/warm-worktree.js';
import { classifyStatus, codeAmong } from './workspace.js';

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
