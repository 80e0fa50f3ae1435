import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { looksLikeSecretFile } from '../../files/secrets.js';
import type { Checkout } from '../../git/checkout.js';
import { statOf } from '../../git/trash.js';
import { LIMITS } from '../../plan/limits.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Attempt } from '../../store/state.js';
import type { Project } from '../project/project.js';
import { isDeclaredSubmodule } from './submodules.js';
import { allowedBy } from './workspace.js';

export const DEPENDENCY_FOLDER =
  /^(?:.*?\/)??(?:node_modules|bower_components|\.venv|site-packages|__pycache__|\.tox)(?=\/|$)/;

export const HEAD_BYTES = 8192;

export interface NewFile {
  path: string;
  nested?: boolean;
  submodule?: boolean;
  /** For a file that only Git's history still holds. */
  content?: Content;
}

type Content = { size: number; head: Buffer };

/** Something that should stay out of history. For a dependency folder, `path` is the folder. */
export type Danger = { path: string; why: string };

function contentOf(file: string): Content | undefined {
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  const handle = openSync(file, 'r');
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return { size: stats.size, head: head.subarray(0, readSync(handle, head)) };
  } finally {
    closeSync(handle);
  }
}

function dangerOf(checkout: Checkout, file: NewFile): Danger | undefined {
  const { path } = file;
  const folder = DEPENDENCY_FOLDER.exec(path)?.[0];
  if (folder) return { path: folder, why: 'a dependency folder' };
  const isRepository = file.nested || file.submodule;
  if (isRepository) return isDeclaredSubmodule(checkout, path) ? undefined : { path, why: 'a nested repository' };
  const content = file.content ?? contentOf(join(checkout.top, path));
  if (!content) return undefined;
  if (content.size > LIMITS.newFileBytes) return { path, why: 'over 50 MB' };
  return looksLikeSecretFile(path, content.head) ? { path, why: 'looks like a secret' } : undefined;
}

export function dangersIn(project: Project, attempt: Attempt, checkout: Checkout, added: readonly NewFile[]): Danger[] {
  const isAllowed = allowedBy(project, attempt);
  const dangers = added.filter(({ path }) => !isAllowed(path)).flatMap((file) => dangerOf(checkout, file) ?? []);
  return [...new Map(dangers.map((danger) => [danger.path, danger])).values()];
}

export function unsafeRefusal({ layout }: Project, dangers: readonly Danger[], fix: string): Refusal {
  const described = dangers.map(({ path, why }) => `${layout.fromTop(path)} (${why})`);
  return new Refusal(
    'UNSAFE_FILES',
    `These new files should not be committed: ${some(described, 20)}.`,
    `${fix}; or, if they do belong in the repository, name them in allow.`,
    { files: dangers.map(({ path }) => layout.fromTop(path)) },
  );
}

/** Refuses uncommitted new files that should not get into history. */
export function requireSafe(project: Project, attempt: Attempt, checkout: Checkout, added: readonly NewFile[]): void {
  const dangers = dangersIn(project, attempt, checkout, added);
  if (dangers.length > 0) throw unsafeRefusal(project, dangers, 'Add them to .gitignore or delete them');
}
