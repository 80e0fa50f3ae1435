import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { looksLikeSecretFile } from '../../files/secrets.js';
import type { Checkout } from '../../git/checkout.js';
import { fileAt } from '../../git/commits.js';
import type { StatusEntry } from '../../git/status.js';
import { statOf } from '../../git/trash.js';
import { LIMITS } from '../../plan/limits.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { inScope } from '../../plan/scope.js';
import type { Attempt } from '../../store/state.js';
import type { Project } from '../project/project.js';

const DEPENDENCY_FOLDER =
  /^(?:.*?\/)??(?:node_modules|bower_components|\.venv|site-packages|__pycache__|\.tox)(?=\/|$)/;

function headOf(file: string): Buffer {
  const handle = openSync(file, 'r');
  try {
    const head = Buffer.alloc(8192);
    return head.subarray(0, readSync(handle, head));
  } finally {
    closeSync(handle);
  }
}

function dangerOf(
  checkout: Checkout,
  { path, nested }: { path: string; nested?: boolean },
): [path: string, why: string] | undefined {
  const folder = DEPENDENCY_FOLDER.exec(path)?.[0];
  if (folder) return [folder, 'a dependency folder'];
  if (nested) return [path, 'a nested repository'];
  const file = join(checkout.top, path);
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  if (stats.size > LIMITS.newFileBytes) return [path, 'over 50 MB'];
  return looksLikeSecretFile(path, headOf(file)) ? [path, 'looks like a secret'] : undefined;
}

/** Refuses new files that should not get into history. `committed` ones are on the branch already. */
export function requireSafe(
  project: Project,
  attempt: Attempt,
  checkout: Checkout,
  added: readonly { path: string; nested?: boolean }[],
  committed = false,
): void {
  const { fromTop } = project.layout;
  const isAllowed = (path: string): boolean =>
    attempt.allowed.includes(fromTop(path)) || inScope(attempt.allowed, fromTop(path));
  const dangers = new Map(
    added
      .flatMap((entry) => (isAllowed(entry.path) ? [] : [dangerOf(checkout, entry) ?? []]))
      .filter((danger) => danger.length > 0) as [string, string][],
  );
  if (dangers.size === 0) return;
  const fix = committed
    ? "They are committed already: take them out of the branch's commits"
    : 'Add them to .gitignore or delete them';
  throw new Refusal(
    'UNSAFE_FILES',
    `These new files should not be committed: ${some(
      [...dangers].map(([path, why]) => `${fromTop(path)} (${why})`),
      20,
    )}.`,
    `${fix}; or, if they do belong in the repository, name them in allow.`,
    { files: [...dangers.keys()].map(fromTop) },
  );
}

function markersIn(bytes: Buffer | undefined): number {
  if (!bytes || (!bytes.includes('<<<<<<<') && !bytes.includes('>>>>>>>')) || bytes.includes(0)) return 0;
  return bytes.toString('latin1').match(/^(?:<{7}|>{7})(?: |\r?$)/gm)?.length ?? 0;
}

function textOf(checkout: Checkout, path: string): Buffer | undefined {
  const stats = statOf(join(checkout.top, path));
  return stats?.isFile() && stats.size <= LIMITS.newFileBytes ? readFileSync(join(checkout.top, path)) : undefined;
}

export function conflictRefusal(project: Project, message: string, paths: readonly string[], hint: string): Refusal {
  const files = paths.map(project.layout.fromTop);
  return new Refusal('MERGE_CONFLICT', `${message}: ${some(files, 20)}.`, hint, { files });
}

/** Refuses files with more conflict markers than `base` has in them. */
export async function requireNoMarkers(
  project: Project,
  attempt: Attempt,
  checkout: Checkout,
  paths: readonly string[],
  base: string,
): Promise<void> {
  const marked: string[] = [];
  for (const path of paths) {
    const count = markersIn(textOf(checkout, path));
    if (count === 0 || inScope(attempt.allowed, project.layout.fromTop(path))) continue;
    if (count > markersIn(await fileAt(checkout, base, path))) marked.push(path);
  }
  const hint =
    'Edit them to what both sides need, without the <<<<<<< and >>>>>>> lines, then call again. Name a file in allow if its markers are meant.';
  if (marked.length > 0) throw conflictRefusal(project, 'Conflict markers are left in', marked, hint);
}

/** A conflict that leaves no markers (a binary file, a deletion) counts as resolved only once someone has acted on it. */
export function requireDecided(project: Project, checkout: Checkout, entries: readonly StatusEntry[]): void {
  const since = statOf(join(checkout.gitDir, 'MERGE_HEAD'))?.mtimeMs ?? Number.POSITIVE_INFINITY;
  const undecided = entries.filter(({ path, conflict }) => {
    const stats = conflict ? statOf(join(checkout.top, path)) : undefined;
    const hadMarkers = (conflict === 'UU' || conflict === 'AA') && textOf(checkout, path)?.includes(0) === false;
    return stats !== undefined && !hadMarkers && stats.ctimeMs <= since;
  });
  const hint = 'For each, keep it (git add), change it or delete it, then call again.';
  if (undecided.length > 0)
    throw conflictRefusal(
      project,
      'These conflicts are not resolved yet',
      undecided.map(({ path }) => path),
      hint,
    );
}
