// Finds the incremental builds in the clean checkout, and tells which of them can be trusted for the next commit.
import { lutimesSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { statOf } from '../../../platform/disk/disk.js';
import type { FileChange } from '../../../platform/git/commits.js';
import { underAnyOf } from '../../../platform/git/status.js';
import { ifPossible } from '../../../platform/if-possible.js';
import type { Folder } from '../../../toolchains/folder.js';
import { foldersAbove } from '../../../toolchains/folder.js';
import type { Toolchain } from '../../../toolchains/toolchain.js';
import { builderOf, DEPENDENCY_FOLDER } from '../../../toolchains/toolchains.js';

/** How far into an ignored folder a build is looked for, as in `out/build/debug`. */
const DEPTH = 2;

function buildsUnder(top: string, path: string, depth: number): string[] {
  if (DEPENDENCY_FOLDER.test(path) || !statOf(join(top, path))?.isDirectory()) return [];
  if (builderOf(join(top, path))) return [path];
  const names = depth > 0 ? readdirSync(join(top, path)) : [];
  return names.flatMap((name) => buildsUnder(top, `${path}/${name}`, depth - 1));
}

/** The incremental builds among a checkout's untracked paths. Git may list a build's files, and not its folder. */
export function buildsAmong(top: string, extras: readonly string[]): string[] {
  const around = [...new Set(extras.flatMap(foldersAbove))].filter((path) => builderOf(join(top, path)));
  const isFound = underAnyOf(around);
  return [...around, ...extras.flatMap((path) => (isFound(path) ? [] : buildsUnder(top, path, DEPTH)))];
}

const stemOf = (name: string): string => name.replace(/(?<=.)\..*/, '');

/**
 * Whether a build seems to hold a copy of a data file that has changed, or something made from one that is gone. Build
 * tools follow their own language's source, but copy a file without watching it, and take no copy away.
 */
function holdsStaleData(top: string, changes: readonly FileChange[], { source, build }: Toolchain): boolean {
  const data = changes.filter(({ path, kind }) => kind !== 'A' && !source?.test(path));
  if (data.length === 0) return false;
  const names = new Set(data.map(({ path }) => basename(path)));
  const gone = new Set(data.flatMap(({ path, kind }) => (kind === 'D' ? stemOf(basename(path)) : [])));
  const holds = (folder: string): boolean =>
    readdirSync(folder, { withFileTypes: true }).some((entry) =>
      entry.isDirectory()
        ? entry.name !== build?.fetched && holds(join(folder, entry.name))
        : names.has(entry.name) || gone.has(stemOf(entry.name)),
    );
  return ifPossible(() => holds(top)) ?? true;
}

/**
 * Those of the builds that can go on from these changes, each rid of what its toolchain would leave stale. Those
 * `ofSetup` may not be built again, so nothing is taken from them.
 */
export function stillTrusted(
  top: Folder,
  builds: readonly string[],
  changes: readonly FileChange[],
  ofSetup: readonly string[],
): string[] {
  return builds.filter((path) => {
    const folder = top.at(path);
    const toolchain = builderOf(folder.path);
    const { isOutdatedBy, toReadAgain, leftovers } = toolchain?.build ?? {};
    if (!toolchain || isOutdatedBy?.(changes, top) || holdsStaleData(folder.path, changes, toolchain)) return false;
    for (const file of toReadAgain?.(changes, top) ?? [])
      ifPossible(() => lutimesSync(join(top.path, file), new Date(), new Date()));
    for (const name of (!ofSetup.includes(path) && leftovers?.(folder)) || [])
      rmSync(join(folder.path, name), { recursive: true, force: true });
    return true;
  });
}

/** Some build tools and disks know only whole seconds, and would take a file changed in the build's last second as built. */
export async function outliveSecondOf(time: number): Promise<void> {
  const left = 1020 - (time % 1000) - (Date.now() - time);
  if (left > 0) await sleep(Math.min(left, 1020));
}
