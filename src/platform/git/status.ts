import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { ifPossible } from '../if-possible.js';
import type { Checkout } from './checkout.js';
import { declaredSubmodules, submodulesOf } from './submodules.js';
import { ownerOf } from './worktrees/worktrees.js';

/** A path that differs from HEAD, relative to the top level. A rename is a deletion and an addition. */
export interface StatusEntry {
  path: string;
  /** Git's letters for the index and the working tree: `.` unchanged, `?` untracked, `U` unmerged. */
  staged: string;
  unstaged: string;
  /** Git's two letters for an unmerged path. */
  conflict?: string;
  submodule?: boolean;
  /** A submodule that is on another commit. */
  movedInside?: boolean;
  /** A submodule with uncommitted changes of its own. */
  dirtyInside?: boolean;
  /** An untracked folder that is a repository of its own. */
  nested?: boolean;
}

export interface CheckoutStatus {
  entries: StatusEntry[];
  /** Ignored files, and ignored folders with a trailing slash. Filled only on request. */
  ignored: string[];
}

function after(line: string, fields: number): string {
  let at = 0;
  for (let field = 0; field < fields; field++) at = line.indexOf(' ', at) + 1;
  return line.slice(at);
}

function parseEntry(line: string): StatusEntry {
  if (line[0] === '?') {
    return { path: withoutSlash(line.slice(2)), staged: '.', unstaged: '?', nested: line.endsWith('/') };
  }
  if (line[0] === 'u') return { path: after(line, 10), staged: 'U', unstaged: 'U', conflict: line.slice(2, 4) };
  const entry = { path: after(line, 8), staged: line.charAt(2), unstaged: line.charAt(3) };
  return line[5] === 'S'
    ? { ...entry, submodule: true, movedInside: line[6] === 'C', dirtyInside: line.slice(7, 9) !== '..' }
    : entry;
}

/** Git does not pass `--ignore-submodules` on to the submodules of a submodule. */
async function addDirtDeeperDown(checkout: Checkout, entries: StatusEntry[]): Promise<void> {
  const declared = declaredSubmodules(checkout);
  for (const { path, checkout: inner } of submodulesOf(checkout).filter((its) => declared.includes(its.path))) {
    const known = entries.find((entry) => entry.path === path);
    if (known?.dirtyInside || declaredSubmodules(inner).length === 0) continue;
    if ((await readStatus(inner, { thorough: true })).entries.length === 0) continue;
    if (known) known.dirtyInside = true;
    else entries.push({ path, staged: '.', unstaged: 'M', submodule: true, dirtyInside: true });
  }
}

export async function readStatus(
  checkout: Checkout,
  options: { ignored?: boolean; thorough?: boolean } = {},
): Promise<CheckoutStatus> {
  const args = ['--no-optional-locks', 'status', '--porcelain=v2', '-z', '-uall', '--no-renames'];
  // A submodule's `ignore` spares a person their own changes, but those in a phase's worktree would go with it.
  const thorough = options.thorough ?? ownerOf(checkout) !== undefined;
  if (thorough) args.push('--ignore-submodules=none');
  const noteClean = await watchIndex(checkout);
  const output = await checkout.git(options.ignored ? [...args, '--ignored=matching'] : args);
  const status: CheckoutStatus = { entries: [], ignored: [] };
  for (const line of output.split('\0')) {
    if (line[0] === '!') status.ignored.push(line.slice(2));
    else if (line !== '' && line[0] !== '#') status.entries.push(parseEntry(line));
  }
  if (thorough) await addDirtDeeperDown(checkout, status.entries);
  if (status.entries.every(({ staged, unstaged }) => staged === '.' && unstaged !== 'A')) await noteClean();
  return status;
}

export function isNew(entry: StatusEntry): boolean {
  return entry.unstaged === '?' || entry.unstaged === 'A' || (entry.staged === 'A' && entry.unstaged !== 'D');
}

/** A test for "is one of these paths, or lies under one". */
export function underAnyOf(paths: readonly string[]): (path: string) => boolean {
  const known = new Set(paths.map(withoutSlash));
  return (path) => {
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      if (known.has(path.slice(0, end))) return true;
    }
    return known.has(path);
  };
}

/** Without the slash that Git puts after a folder. */
export function withoutSlash(path: string): string {
  return path.replace(/\/$/, '');
}

/** An index file's own checksum; undefined where Git is set to leave it out. */
export function checksumOf(index: string): string | undefined {
  const file = ifPossible(() => openSync(index, 'r'));
  if (file === undefined) return undefined;
  try {
    const tail = Buffer.alloc(20);
    readSync(file, tail, 0, tail.length, Math.max(0, fstatSync(file).size - tail.length));
    return tail.some((byte) => byte !== 0) ? tail.toString('hex') : undefined;
  } finally {
    closeSync(file);
  }
}

const known = new WeakMap<Checkout, { head: string; checksum: string }>();

/** Called before a status. If that finds nothing staged, the function returned notes that this index holds HEAD. */
async function watchIndex(checkout: Checkout): Promise<() => Promise<void>> {
  const [head, checksum] = [await checkout.resolve('HEAD'), checksumOf(join(checkout.gitDir, 'index'))];
  return async () => {
    if (head && checksum && head === (await checkout.resolve('HEAD'))) known.set(checkout, { head, checksum });
  };
}

/** The checksum of an index that is known to hold exactly this commit, and so can stand in for `read-tree`. */
export function indexHolding(checkout: Checkout, commit: string): string | undefined {
  const index = known.get(checkout);
  return index?.head === commit ? index.checksum : undefined;
}
