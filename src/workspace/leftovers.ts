import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import { GITLINK, type IndexFile, indexFiles } from '../git/index-files.js';
import { resetIndex } from '../git/staging.js';
import { underAnyOf, withoutSlash } from '../git/status.js';
import { submodulesOf } from '../git/submodules.js';
import type { WorktreeRemoval } from '../store/state.js';
import { readIfThere, sameBytes } from '../system/disk.js';
import { statOf } from '../system/trash.js';
import { sortIgnored, writtenAt } from './disposable.js';
import type { WarmWorktree } from './worktree-setup.js';

/** Tracked, yet not held by Git: a repository committed by accident, and files that Git was told not to look at. */
function unseenByStatus({ top }: Checkout, index: readonly IndexFile[]): string[] {
  return index.flatMap(({ path, mode, unwatched }) => {
    const isUnseen = mode === GITLINK ? statOf(join(top, path, '.git'))?.isDirectory() : unwatched;
    return isUnseen ? path : [];
  });
}

/** Files at or under a path that `setup` or `copy` made, and that someone has written since. */
function writtenSince(worktree: Checkout, path: string, since: number | undefined): string[] {
  if (since === undefined) return [];
  const stats = statOf(join(worktree.top, path));
  if (!stats?.isDirectory()) return stats && writtenAt(stats) > since ? [path] : [];
  return readdirSync(join(worktree.top, path)).flatMap((name) => writtenSince(worktree, `${path}/${name}`, since));
}

/** What a worktree holds besides the commit that saved its work. */
interface Leftovers {
  /** What may be someone's work: neither the output of `setup` or `copy`, nor disposable. */
  kept: string[];
  /** What `setup` made. */
  made: string[];
  /** Its index and tracked files are the commit's, with no flag and no submodule. */
  isClean: boolean;
}

export async function leftoversOf(project: Project, warm: WarmWorktree, removal: WorktreeRemoval): Promise<Leftovers> {
  const { attempt, saved } = removal;
  const { checkout } = warm;
  const isAtSaved = (await checkout.resolve('HEAD')) === saved;
  const isMidway = !isAtSaved || (await checkout.unfinished()) !== undefined;
  // Parking moves the branch to the saved commit and leaves the index behind.
  if (removal.drop_tip === undefined || isMidway) await resetIndex(checkout, saved);
  const [{ entries, ignored }, index] = await Promise.all([warm.status(), indexFiles(checkout)]);
  const made = await warm.made(index);
  const [isMade, wasThere] = [underAnyOf(made), underAnyOf(attempt.ignored)];
  const isNew = (path: string): boolean => !wasThere(path) && !isMade(path);

  const changed = entries.filter(({ unstaged, staged }) =>
    unstaged === '.' ? isAtSaved && staged !== '.' : unstaged !== 'D',
  );
  const editedCopies = attempt.copied.filter((path) => {
    const copy = join(checkout.top, path);
    return statOf(copy)?.isFile() && !sameBytes(readIfThere(copy), readIfThere(join(project.checkout.top, path)));
  });
  const written = attempt.ignored
    .filter((path) => !isMade(path))
    .flatMap((path) => writtenSince(checkout, withoutSlash(path), attempt.prepared_at));
  const kept = [
    ...changed.map(({ path }) => path).filter(isNew),
    ...editedCopies.filter((path) => !isMade(path)),
    ...sortIgnored(checkout.top, [...ignored.map(withoutSlash).filter(isNew), ...written]).kept,
    ...unseenByStatus(checkout, index),
  ];
  for (const { path, checkout: inner } of submodulesOf(checkout))
    kept.push(...unseenByStatus(inner, await indexFiles(inner)).map((file) => `${path}/${file}`));
  const isPlain = index.every(({ mode, unwatched }) => mode !== GITLINK && !unwatched);
  return { kept, made, isClean: !isMidway && isPlain && entries.length + kept.length === 0 };
}
