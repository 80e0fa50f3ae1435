import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import { GITLINK, indexFiles } from '../git/index-files.js';
import { resetIndex } from '../git/staging.js';
import { bare, readStatus, within } from '../git/status.js';
import { ignoredInSubmodules } from '../git/submodule-clones.js';
import { submodulesOf } from '../git/submodules.js';
import { setupOf } from '../store/setup-record.js';
import type { Closing } from '../store/state.js';
import { readIfThere, sameBytes } from '../system/disk.js';
import { statOf } from '../system/trash.js';
import { sortIgnored, writtenAt } from './disposable.js';
import { stillMade } from './made.js';

/** Tracked, yet not held by Git: a repository committed by accident, and files that Git was told not to look at. */
async function unseenByStatus(worktree: Checkout): Promise<string[]> {
  return (await indexFiles(worktree)).flatMap(({ path, mode, unwatched }) => {
    const isUnseen = mode === GITLINK ? statOf(join(worktree.top, path, '.git'))?.isDirectory() : unwatched;
    return isUnseen ? path : [];
  });
}

/** Files at or under a path that `setup` or `copy` made, and that someone has written since. */
function writtenSince(worktree: Checkout, path: string, since: number | undefined): string[] {
  const stats = since === undefined ? undefined : statOf(join(worktree.top, path));
  if (!stats?.isDirectory()) return stats && since !== undefined && writtenAt(stats) > since ? [path] : [];
  return readdirSync(join(worktree.top, path)).flatMap((name) => writtenSince(worktree, `${path}/${name}`, since));
}

/**
 * What is in the worktree, and is neither in the saved commit, nor the output of `setup` or `copy`, nor disposable; and
 * what `setup` made.
 */
export async function leftoversOf(
  project: Project,
  worktree: Checkout,
  closing: Closing,
): Promise<{ leftovers: string[]; made: string[] }> {
  const { attempt, saved } = closing;
  // Parking moves the branch to the saved commit and leaves the index behind.
  if (closing.drop_tip === undefined || (await worktree.unfinished()) || (await worktree.resolve('HEAD')) !== saved)
    await resetIndex(worktree, saved);
  const { entries, ignored } = await readStatus(worktree, { ignored: true });
  const made = await stillMade(worktree, setupOf(worktree));
  const [isMade, wasThere] = [within(made), within(attempt.ignored)];
  const edited = attempt.copied.filter((path) => {
    const copy = join(worktree.top, path);
    return statOf(copy)?.isFile() && !sameBytes(readIfThere(copy), readIfThere(join(project.checkout.top, path)));
  });
  const written = attempt.ignored
    .filter((path) => !isMade(path))
    .flatMap((path) => writtenSince(worktree, bare(path), attempt.prepared_at));
  const unsaved = entries.filter(({ unstaged, staged }) => unstaged !== 'D' && (unstaged !== '.' || staged !== '.'));
  const changed =
    (await worktree.resolve('HEAD')) === saved ? unsaved : unsaved.filter(({ unstaged }) => unstaged !== '.');
  const hidden = [...ignored, ...(await ignoredInSubmodules(worktree))];
  const unseen = await unseenByStatus(worktree);
  for (const { path, checkout } of submodulesOf(worktree))
    unseen.push(...(await unseenByStatus(checkout)).map((inner) => `${path}/${inner}`));
  const isNew = (path: string): boolean => !wasThere(path) && !isMade(path);
  const { kept } = sortIgnored(worktree.top, [...hidden.map(bare).filter(isNew), ...written]);
  const unknown = [...changed.map(({ path }) => path).filter(isNew), ...edited.filter((path) => !isMade(path))];
  return { leftovers: [...unknown, ...kept, ...unseen], made };
}
