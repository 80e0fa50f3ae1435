import { existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { readIfThere, statOf, writeAtomically } from '../../disk/disk.js';
import { Checkout } from '../checkout.js';

const OWNER_FILE = 'phaseline-owner';

/** The root of the project that made this worktree for a phase. */
export function ownerOf({ gitDir }: Pick<Checkout, 'gitDir'>): string | undefined {
  // Another call may be removing the worktree just now.
  return readIfThere(join(gitDir, OWNER_FILE))?.toString() || undefined;
}

export function markOwner(checkout: Checkout, root: string): void {
  writeFileSync(join(checkout.gitDir, OWNER_FILE), root);
}

const LOCK_REASON = 'in use by phaseline';

/**
 * Keeps `git worktree prune` from dropping the record where the folder cannot be seen, as in a container. This is the
 * file that `git worktree lock` writes.
 */
export function lockWorktree({ gitDir }: Checkout): void {
  writeFileSync(join(gitDir, 'locked'), `${LOCK_REASON}\n`);
}

/** Who has locked the worktree, if anyone has. */
export function lockedBy({ gitDir }: Checkout): 'phaseline' | 'person' | undefined {
  const reason = readIfThere(join(gitDir, 'locked'))?.toString().trim();
  if (reason === undefined) return undefined;
  return reason === LOCK_REASON ? 'phaseline' : 'person';
}

/** For a worktree that is left to a person. A lock of their own stays. */
export function unlockWorktree(worktree: Checkout): void {
  if (lockedBy(worktree) === 'phaseline') rmSync(join(worktree.gitDir, 'locked'), { force: true });
}

/** The worktree at `path`, if it is a whole one of this repository. */
export function worktreeAt(root: Checkout, path: string): Checkout | undefined {
  const worktree = Checkout.at(path);
  if (worktree?.commonDir !== root.commonDir) return undefined;
  return existsSync(join(worktree.gitDir, 'index')) ? worktree : undefined;
}

/** The worktree at `top`, or without that the root. */
export function checkoutAt(root: Checkout, top: string | undefined): Checkout | undefined {
  return top === undefined ? root : worktreeAt(root, top);
}

/** Deletes a worktree with all that is in it, or only its registration when the folder is gone. */
export async function removeWorktree(root: Checkout, path: string): Promise<void> {
  const args = ['worktree', 'remove', '--force', '--force', path];
  if (existsSync(path)) await root.git(args);
  else await root.try(args);
}

export async function checkOutSubmodules(worktree: Checkout): Promise<void> {
  if (!existsSync(join(worktree.top, '.gitmodules'))) return;
  // Each submodule that the root has is cloned from there: no network, and its unpushed commits are at hand.
  const declared = await worktree.try(['config', '-f', '.gitmodules', '-z', '--get-regexp', '^submodule\\..*\\.path$']);
  for (const entry of String(declared.stdout).split('\0').filter(Boolean)) {
    const [key = '', path = ''] = entry.split('\n');
    const name = key.slice('submodule.'.length, -'.path'.length);
    const local = join(worktree.commonDir, 'modules', name);
    const args = ['submodule', 'update', '--init', '--recursive', '-q', '--', path];
    const config = ['protocol.file.allow=always', `submodule.${name}.url=${local}`];
    const options = { hooks: true, timeout: 600_000 };
    const fromRoot = existsSync(join(local, 'HEAD')) && (await worktree.try(args, { ...options, config })).code === 0;
    if (existsSync(join(local, 'HEAD'))) await worktree.try(['submodule', 'sync', '-q', '--', path]);
    if (!fromRoot) await worktree.git(args, options);
  }
}

/** Gives a worktree a new owner. Half a path would name no project at all. */
export function changeOwner(checkout: Checkout, root: string, scratch: string): void {
  writeAtomically(join(checkout.gitDir, OWNER_FILE), root, { scratch });
}

/** Worktrees that Git still lists, on a branch, although their folders are gone. */
export async function goneWorktrees(checkout: Checkout): Promise<string[]> {
  const records = (await checkout.git(['worktree', 'list', '--porcelain', '-z'])).split('\0\0');
  const paths = records
    .filter((record) => /\0prunable/.test(record) || record.includes(`\0locked ${LOCK_REASON}`))
    .filter((record) => /\0branch /.test(record))
    .map((record) => resolve(record.slice('worktree '.length, record.indexOf('\0'))));
  return paths.filter((path) => !statOf(path));
}

/** Git refuses if the worktree has changes, or a person's lock. */
export async function removeCleanWorktree(root: Checkout, worktree: Checkout): Promise<void> {
  unlockWorktree(worktree);
  await root.git(['worktree', 'remove', worktree.top]);
}

/** The folder of git-crypt's keys, in a repository that is unlocked. */
export function cryptKeysOf(root: Checkout): string | undefined {
  return [root.gitDir, root.commonDir].map((dir) => join(dir, 'git-crypt')).find(existsSync);
}

/** Makes a worktree that has no files yet, and in which git-crypt works. `place` is its path and what it is on. */
export async function addEmptyWorktree(root: Checkout, path: string, place: readonly string[]): Promise<Checkout> {
  await root.git(['worktree', 'add', '-q', '-f', '-f', '--no-checkout', ...place], { hooks: true });
  const [worktree, keys] = [Checkout.at(path), cryptKeysOf(root)];
  if (!worktree) throw new Error(`Git made no worktree at ${path}.`);
  // git-crypt looks for its keys in each worktree's own Git directory. A link leaves no copy of them behind.
  if (keys) symlinkSync(relative(worktree.gitDir, keys), join(worktree.gitDir, 'git-crypt'), 'junction');
  return worktree;
}
