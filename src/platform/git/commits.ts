import { Cache } from '../../model/collections.js';
import type { Checkout } from './checkout.js';
import { literal } from './pathspec.js';
import { gitFailure } from './run.js';

export interface FileChange {
  path: string;
  /** A, M, D or T. */
  kind: string;
  /** The blob afterwards; zeros for a deletion. */
  blob: string;
  submodule: boolean;
}

export const DIFF = ['diff', '--no-ext-diff', '--no-relative', '--no-color', '--ignore-submodules=none'];

async function rawDiff(checkout: Checkout, range: readonly string[]): Promise<FileChange[]> {
  const fields = (await checkout.git([...DIFF, '--raw', '-z', '--no-renames', '--no-abbrev', ...range, '--'])).split(
    '\0',
  );
  const changes: FileChange[] = [];
  for (let i = 0; i + 1 < fields.length; i += 2) {
    const [oldMode, mode, , blob = '', kind = ''] = (fields[i] ?? '').split(' ');
    changes.push({ path: fields[i + 1] ?? '', kind, blob, submodule: mode === '160000' || oldMode === ':160000' });
  }
  return changes;
}

/** What differs between two commits or trees. */
export async function changesBetween(checkout: Checkout, from: string, to: string): Promise<FileChange[]> {
  return from === to ? [] : rawDiff(checkout, [from, to]);
}

/** The tracked files that differ on disk from a commit. */
export function changesOnDisk(checkout: Checkout, commit: string): Promise<FileChange[]> {
  return rawDiff(checkout, [commit]);
}

/** What `tip` changed since it parted from `base`, however far the base has moved on. */
export async function ownChanges(checkout: Checkout, base: string, tip: string): Promise<FileChange[]> {
  return base === tip ? [] : rawDiff(checkout, [`${base}...${tip}`]);
}

/** An ancestor of each commit that this process made or asked about, which answers most ancestry questions without a spawn. */
const ancestors = new Cache<{ ancestor: string; isParent: boolean }>(1000);

export function noteParent(commit: string, ancestor: string, isParent = true): void {
  if (commit !== ancestor) ancestors.set(commit, { ancestor, isParent });
}

/** Whether this process made every commit on the way from `first` to `commit`, following first parents. */
export function isBuiltOn(commit: string, first: string): boolean {
  const known = ancestors.get(commit);
  return commit === first || (known?.isParent === true && isBuiltOn(known.ancestor, first));
}

export async function isAncestor(checkout: Checkout, ancestor: string, commit: string): Promise<boolean> {
  for (let at: string | undefined = commit; at; at = ancestors.get(at)?.ancestor) if (at === ancestor) return true;
  const { code } = await checkout.try(['merge-base', '--is-ancestor', ancestor, commit]);
  if (code === 0 && [ancestor, commit].every((name) => /^[0-9a-f]{40,}$/.test(name)) && !ancestors.has(commit))
    noteParent(commit, ancestor, false);
  return code === 0;
}

export function mergeBase(checkout: Checkout, a: string, b: string): Promise<string> {
  return checkout.git(['merge-base', a, b]);
}

export async function parentsOf(checkout: Checkout, commit: string): Promise<string[]> {
  return (await checkout.git(['rev-list', '--parents', '-1', commit, '--'])).split(' ').slice(1);
}

/** A file of a commit (or of the index, for ''), as a checkout would write it. */
export async function fileAt(checkout: Checkout, commit: string, path: string): Promise<Buffer | undefined> {
  const result = await checkout.try(['cat-file', '--filters', `${commit}:${path}`]);
  return result.code === 0 ? result.stdout : undefined;
}

/** Whether a commit after `from`, up to `to`, changed the path. */
export async function touchedSince(checkout: Checkout, from: string, to: string, path: string): Promise<boolean> {
  if (from === to) return false;
  const result = await checkout.try(['rev-list', '-1', `${from}..${to}`, '--', literal(path)]);
  return result.stdout.length > 0;
}

/** Merges two commits without touching a checkout. The tree holds conflict markers in the `conflicts`. */
export async function mergeTrees(
  checkout: Checkout,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const result = await checkout.try(args);
  const [tree, ...conflicts] = String(result.stdout).split('\0').filter(Boolean);
  if (result.code > 1 || !tree) throw gitFailure(args, result);
  return { tree, conflicts: [...new Set(conflicts)] };
}

/** Undefined for two commits with no history in common. */
export function findMergeBase(checkout: Checkout, a: string, b: string): Promise<string | undefined> {
  return checkout.ask(['merge-base', a, b]);
}

/** A commit as it is stored: its headers, with any signature, and its message. */
export async function rawCommit(checkout: Checkout, commit: string): Promise<{ headers: string; message: string }> {
  const text = await checkout.git(['cat-file', 'commit', commit]);
  const end = text.indexOf('\n\n');
  return { headers: text.slice(0, end), message: text.slice(end + 2) };
}

/** Merges two versions of a file into `ours`, with conflict markers. Says whether there was no conflict. */
export async function mergeFile(checkout: Checkout, ours: string, ancestor: string, theirs: string): Promise<boolean> {
  return (await checkout.ask(['merge-file', '--', ours, ancestor, theirs])) !== undefined;
}
