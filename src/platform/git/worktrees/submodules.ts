import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { shortList } from '../../../model/names.js';
import { statOf } from '../../disk/disk.js';
import { Checkout } from '../checkout.js';
import type { FileChange } from '../commits.js';
import type { GitOptions } from '../run.js';
import { readStatus } from '../status.js';
import { repositoriesIn, submodulesOf } from '../submodules.js';

/** What the submodules' own rules ignore, which the worktree's status does not list. */
export async function ignoredInSubmodules(worktree: Checkout): Promise<string[]> {
  const ignored: string[] = [];
  for (const { path, checkout } of submodulesOf(worktree))
    ignored.push(...(await readStatus(checkout, { ignored: true })).ignored.map((inner) => `${path}/${inner}`));
  return ignored;
}

/** The folder that such a repository was checked out in may be gone. */
function inRepository(gitDir: string): GitOptions {
  return { env: { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir } };
}

/** The refs that lead to commits which neither the clone's remote nor the root's clone has. */
async function unsharedIn(root: Checkout, clone: string, twin: string): Promise<string[]> {
  const args = ['log', '--no-show-signature', '--format=%H %S', '--all', '--reflog', '--not', '--remotes', '--'];
  let commits = (await root.git(args, inRepository(clone)))
    .split('\n')
    .flatMap((line) => (line ? [line.split(' ')] : []));
  if (commits.length > 0 && existsSync(join(twin, 'HEAD'))) {
    const input = commits.map(([commit]) => `${commit}\n`).join('');
    const answers = (await root.git(['cat-file', '--batch-check'], { ...inRepository(twin), input })).split('\n');
    commits = commits.filter((_, at) => answers[at]?.endsWith(' missing'));
  }
  return [...new Set(commits.map(([, ref]) => ref?.replace(/^refs\/(heads\/|tags\/)?/, '') || 'reflog'))];
}

/** Each of a worktree's submodule repositories that has commits of its own, as `name (branches, stash)`. */
export async function unsharedCommits(root: Checkout, worktree: Checkout): Promise<string[]> {
  const found: string[] = [];
  for (const name of repositoriesIn(join(worktree.gitDir, 'modules'))) {
    const refs = await unsharedIn(root, join(worktree.gitDir, 'modules', name), join(root.commonDir, 'modules', name));
    if (refs.length > 0) found.push(`${name} (${shortList(refs)})`);
  }
  return found;
}

/** Comes before their repositories are moved: Git can read neither side while its link to the other leads nowhere. */
export async function unlinkSubmodules(worktree: Checkout): Promise<void> {
  for (const { checkout } of submodulesOf(worktree).reverse()) {
    const link = join(checkout.top, '.git');
    if (statOf(link)?.isFile()) rmSync(link);
  }
  const modules = join(worktree.gitDir, 'modules');
  for (const name of repositoriesIn(modules))
    await worktree.try(['config', '-f', join(modules, name, 'config'), '--unset', 'core.worktree']);
}

const SLOW = { hooks: true, timeout: 600_000 };

/** Each worktree has clones of its own, so a commit made in one is unknown in the others until it is copied. */
export async function copySubmoduleCommit(
  from: Checkout,
  to: Checkout,
  { path, blob }: FileChange,
  ref: string,
): Promise<void> {
  const [source, target] = [from, to].map(({ top }) => Checkout.at(join(top, path)));
  if (!source || !target) return;
  const config = ['protocol.file.allow=always', 'protocol.version=2'];
  await target.try(['fetch', '-q', '--no-tags', '--no-recurse-submodules', source.top, `+${blob}:${ref}`], {
    ...SLOW,
    config,
  });
}

/** Moves a submodule to the commit that the index names, if Git can. */
export async function updateSubmodule(checkout: Checkout, path: string): Promise<void> {
  await checkout.try(['submodule', 'update', '--init', '--recursive', '-q', '--', path], SLOW);
}
