// Tells the ignored files that a tool can make again from those that may be someone's work. In doubt, a file is work.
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

/** What someone may have written in the build cache at `folder`: repositories, and text where its tools write none. */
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
