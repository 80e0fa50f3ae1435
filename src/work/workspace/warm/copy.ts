// The `copy` key: brings the root's ignored files, such as .env, into a warm checkout.
import { chmodSync, cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { inside, realPath } from '../../../core/store/layout.js';
import { some } from '../../../model/names.js';
import { inScope } from '../../../model/scope/scope.js';
import { statOf } from '../../../platform/disk/paths.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { readStatus, withoutSlash } from '../../../platform/git/status.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { looksLikeSecretFile } from '../../../platform/secrets/mask.js';
import { learnFile } from '../../../platform/secrets/settings-files.js';

/** The root's files that `copy` names, as Git's paths. */
async function filesToCopy(project: Project, call: Call, typed: readonly string[]): Promise<string[]> {
  const { checkout, layout, root } = project;
  const literal = new Map<string, string>();
  for (const pattern of typed) {
    const path = join(root, pattern.replaceAll('\\', '/'));
    if (statOf(path)) literal.set(pattern, inside(checkout.top, path) ?? '');
  }
  const globs = typed.filter((pattern) => !literal.has(pattern) && /[*?[{]/.test(pattern));
  const absent = typed.filter((pattern) => !literal.has(pattern) && !globs.includes(pattern));
  if (absent.length > 0) call.warn(`copy names ${some(absent)}, which the root does not have.`);
  const ignored = globs.length > 0 ? (await readStatus(checkout, { ignored: true })).ignored : [];
  const matched = ignored.map(withoutSlash).filter((path) => inScope(globs, layout.fromTop(path)));
  const isOurs = (path: string): boolean => /^(?:$|(?:\.git|\.phaseline)(?:\/|$))/.test(layout.fromTop(path));
  return [...new Set([...literal.values(), ...matched])].filter((path) => path !== '' && !isOurs(path));
}

function filesUnder(top: string, path: string): string[] {
  if (!statOf(join(top, path))?.isDirectory()) return [path];
  const names = readdirSync(join(top, path), { recursive: true, encoding: 'utf8' });
  // Beyond this it is a dependency folder, whose files nobody edits.
  return names.length > 200 ? [] : names.map((name) => `${path}/${name.replaceAll('\\', '/')}`);
}

function liesIn({ top }: Checkout, path: string): boolean {
  return inside(top, realPath(join(top, path))) !== undefined;
}

/** A relative link would point elsewhere from the worktree: one to a file of ours is copied as that file. */
function copyOne(root: Checkout, worktree: Checkout, path: string): void {
  const [source, target] = [join(root.top, path), join(worktree.top, path)];
  const real = realPath(source);
  if (!statOf(source)?.isSymbolicLink() || (liesIn(root, path) && statOf(real)?.isFile())) {
    cpSync(real, target, { recursive: true, force: false, verbatimSymlinks: true });
    return;
  }
  mkdirSync(dirname(target), { recursive: true });
  symlinkSync(real, target, statOf(real)?.isDirectory() ? 'junction' : 'file');
}

/** The copy of a file of secrets is its owner's alone. Others keep their modes: a container may have to read them. */
function guardSecrets(path: string): void {
  const stats = statOf(path);
  if (!stats?.isFile()) return;
  learnFile(path);
  if (looksLikeSecretFile(path, Buffer.alloc(0))) ifPossible(() => chmodSync(path, stats.mode & 0o700));
}

/** Brings what `copy` names into the checkout, and gives the files that it brought. */
export async function copyInto(
  project: Project,
  call: Call,
  worktree: Checkout,
  patterns: readonly string[],
): Promise<string[]> {
  const root = project.checkout;
  return (await filesToCopy(project, call, patterns)).flatMap((path) => {
    if (!liesIn(root, dirname(path)) || !liesIn(worktree, dirname(path))) {
      call.warn(
        `copy names ${project.layout.fromTop(path)}, which a link leads out of the project. It was not copied.`,
      );
      return [];
    }
    const there = statOf(join(worktree.top, path));
    if (there && !(there.isDirectory() && statOf(join(root.top, path))?.isDirectory())) return [];
    copyOne(root, worktree, path);
    const files = filesUnder(root.top, path);
    for (const file of files) guardSecrets(join(worktree.top, file));
    return files;
  });
}
