// Finds what someone may have written by hand inside a build cache. A hand writes text, and not where the tool does.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ifPossible } from '../system/if-possible.js';
import { statOf } from '../system/trash.js';
import { builderOf, TOOLCHAINS } from '../toolchains/index.js';

/** More changed files than this are not a person's, in a folder where a tool has been at work. */
export const MOST_EDITS = 50;

const LARGEST_TEXT = 2 ** 20;

/** What any tool writes in its cache. */
const BOOKKEEPING = /\/(?:CACHEDIR\.TAG|\.gitignore)$|\.(?:d|lock|log|map|stamp)$/;

function isText(file: string): boolean {
  const size = statOf(file)?.size ?? 0;
  // One that cannot be read is in doubt.
  return size > 0 && size <= LARGEST_TEXT && !ifPossible(() => readFileSync(file).includes(0));
}

/** The files and repositories in the build cache at `folder` that its tools cannot be expected to make again. */
export function writtenByHand(top: string, folder: string): string[] {
  const builder = builderOf(join(top, folder));
  const patterns = [BOOKKEEPING, ...(builder ? [builder] : TOOLCHAINS).flatMap(({ generated }) => generated ?? [])];
  const isGenerated = (way: string): boolean =>
    patterns.some((pattern) => pattern.test(`${posix.basename(folder)}/${way}`));
  const repositories: string[] = [];
  /** By their subfolder of the cache and their ending: a tool writes many of a kind. */
  const kinds = new Map<string, string[]>();
  const visit = (dir: string): void => {
    for (const entry of ifPossible(() => readdirSync(join(top, folder, dir), { withFileTypes: true })) ?? []) {
      const way = dir + entry.name;
      if (isGenerated(entry.isDirectory() ? `${way}/` : way)) continue;
      const path = `${folder}/${way}`;
      if (entry.isDirectory()) {
        if (statOf(join(top, path, '.git'))) repositories.push(path);
        else visit(`${way}/`);
      } else if (entry.isFile() && isText(join(top, path))) {
        const kind = `${dir.split('/')[0]}/${posix.extname(way)}`;
        if (!kinds.get(kind)?.push(path)) kinds.set(kind, [path]);
      }
    }
  };
  visit('');
  return [...repositories, ...[...kinds.values()].filter(({ length }) => length <= MOST_EDITS).flat()];
}
