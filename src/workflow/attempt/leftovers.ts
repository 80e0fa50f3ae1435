import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../git/checkout.js';
import { readStatus, within } from '../../git/status.js';
import { statOf } from '../../git/trash.js';
import { readIfThere, sameBytes } from '../../store/disk.js';
import type { Closing } from '../../store/state.js';
import type { Project } from '../project/project.js';
import { DEPENDENCY_FOLDER } from './file-guards.js';

/** Tracked, yet not held by Git: a repository committed by accident, and files that Git was told not to look at. */
async function unseenByStatus(worktree: Checkout): Promise<string[]> {
  return (await worktree.git(['ls-files', '-s', '-v', '-z'])).split('\0').flatMap((line) => {
    const path = line.slice(line.indexOf('\t') + 1);
    if (line.startsWith('160000 ', 2)) return statOf(join(worktree.top, path, '.git'))?.isDirectory() ? path : [];
    return /^[a-zS] /.test(line) ? path : [];
  });
}

/** Files at or under a path that `setup` or `copy` made, and that someone has written since. */
function writtenSince(worktree: Checkout, path: string, since: number | undefined): string[] {
  const stats = since === undefined || DEPENDENCY_FOLDER.test(path) ? undefined : statOf(join(worktree.top, path));
  if (!stats?.isDirectory()) return stats && since !== undefined && stats.ctimeMs > since ? [path] : [];
  return readdirSync(join(worktree.top, path)).flatMap((name) => writtenSince(worktree, `${path}/${name}`, since));
}

/** What is in the worktree, and is neither in the saved commit nor the output of `setup` or `copy`. */
export async function leftoversOf(project: Project, worktree: Checkout, closing: Closing): Promise<string[]> {
  const { attempt, saved } = closing;
  // Parking moves the branch to the saved commit and leaves the index behind.
  if (closing.drop_tip === undefined || worktree.unfinished() || (await worktree.resolve('HEAD')) !== saved)
    await worktree.git(['read-tree', '--reset', saved]);
  const { entries, ignored } = await readStatus(worktree, { ignored: true });
  const wasThere = within(attempt.ignored);
  const edited = attempt.copied.filter((path) => {
    const copy = join(worktree.top, path);
    return statOf(copy)?.isFile() && !sameBytes(readIfThere(copy), readIfThere(join(project.checkout.top, path)));
  });
  const written = attempt.ignored.flatMap((path) =>
    writtenSince(worktree, path.replace(/\/$/, ''), attempt.prepared_at),
  );
  const unsaved = entries.filter(({ unstaged, staged }) => unstaged !== 'D' && (unstaged !== '.' || staged !== '.'));
  const changed =
    (await worktree.resolve('HEAD')) === saved ? unsaved : unsaved.filter(({ unstaged }) => unstaged !== '.');
  const paths = [...changed.map(({ path }) => path), ...ignored.map((path) => path.replace(/\/$/, ''))];
  return [...paths.filter((path) => !wasThere(path)), ...edited, ...written, ...(await unseenByStatus(worktree))];
}
