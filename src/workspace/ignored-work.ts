import { readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../engine/project.js';
import { readStatus, underAnyOf } from '../git/status.js';
import type { Attempt } from '../store/state.js';
import { ifPossible } from '../system/if-possible.js';
import { statOf } from '../system/trash.js';
import { DEPENDENCY_FOLDER } from '../toolchains/index.js';
import { workspaceFor } from './select.js';
import { inventoryOf } from './setup.js';
import { lastSetupIn } from './worktree-setup.js';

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

/** Whether an ignored path has a name that builds, tests and editors write. */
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
      const names = ifPossible(() => readdirSync(join(top, path))) ?? [];
      paths.push(...names.slice(0, MOST_SEEN).map((name) => `${path}/${name}`));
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
