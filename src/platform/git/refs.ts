// Listing and moving refs. `Checkout` reads a single one, and `steps/` moves those that a transaction moves.
import { branchRef, type Checkout } from './checkout.js';

/** Where each ref under the prefixes points, by its full name. */
export async function listRefs(checkout: Checkout, ...prefixes: string[]): Promise<Record<string, string>> {
  const lines = await checkout.list(['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  return Object.fromEntries(lines.map((line) => line.split(' ')));
}

export function listBranches(checkout: Checkout): Promise<string[]> {
  return checkout.list(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/']);
}

/** Whether the commit is there, and no ref leads to it. */
export async function isUnreferenced(checkout: Checkout, commit: string): Promise<boolean> {
  return (await checkout.ask(['for-each-ref', '--count=1', '--contains', commit])) === '';
}

/** The full hash of a commit that is named in any way, if this clone has it. */
export function resolveCommit(checkout: Checkout, revision: string): Promise<string | undefined> {
  return checkout.ask(['rev-parse', '-q', '--verify', `${revision}^{commit}`]);
}

/** The branch that was checked out before this one. */
export async function previousBranch(checkout: Checkout): Promise<string | undefined> {
  return /^refs\/heads\/(.+)/.exec((await checkout.ask(['rev-parse', '--symbolic-full-name', '@{-1}'])) ?? '')?.[1];
}

/** The name that a branch which is gone was last renamed to. */
export async function renamedTo(checkout: Checkout, branch: string): Promise<string | undefined> {
  const search = ['--branches', '--fixed-strings', `--grep-reflog=renamed ${branchRef(branch)} to `];
  const { stdout } = await checkout.try(['log', '-g', ...search, '--no-show-signature', '--format=%gD', '--']);
  // A reflog moves with its branch, so this follows several renames too.
  return /^(?:refs\/heads\/)?(.+)@\{\d+\}$/m.exec(String(stdout))?.[1];
}

/** With `from`, only if the ref is there now; '' means that it must not exist. */
export async function updateRef(
  checkout: Checkout,
  ref: string,
  to: string,
  { from, reason }: { from?: string; reason?: string } = {},
): Promise<void> {
  const args = [...(reason ? ['-m', `phaseline: ${reason}`] : []), ref, to, ...(from === undefined ? [] : [from])];
  await checkout.git(['update-ref', ...args], { hooks: true });
}

/** All or none. One with a `commit` must point at that. */
export async function deleteRefs(checkout: Checkout, refs: readonly { ref: string; commit?: string }[]): Promise<void> {
  const input = refs.map(({ ref, commit }) => `delete ${ref}${commit ? ` ${commit}` : ''}\n`).join('');
  if (input) await checkout.git(['update-ref', '--stdin'], { input, hooks: true });
}

/** Where each branch and tag points. */
export function readRefs(checkout: Checkout): Promise<Record<string, string>> {
  return listRefs(checkout, 'refs/heads', 'refs/tags');
}

export const STASH = 'refs/stash';

/** One move of a ref, to `commit`. `at` is in seconds. */
export type ReflogEntry = { commit: string; at: number; message: string };

function entriesIn(text: string, form: RegExp): ReflogEntry[] {
  return [...text.matchAll(form)].map(([, commit = '', at, message = '']) => ({ commit, at: Number(at), message }));
}

/** The latest first, and all unless `most` is given. That of `STASH` is the list of stashes. */
export async function readReflog(checkout: Checkout, ref: string, most = -1): Promise<ReflogEntry[]> {
  if (!(await checkout.resolve(ref))) return [];
  const args = [
    'log',
    '-g',
    `--max-count=${most}`,
    '--no-show-signature',
    '--date=unix',
    '--format=%H %gd %gs',
    ref,
    '--',
  ];
  // The ref may be gone by now.
  return entriesIn(String((await checkout.try(args)).stdout), /^(\w+) \S*@\{(\d+)\} ?(.*)$/gm);
}

/** The stashes made since `time` that are in no list any more, the latest first. Git reads every commit for this. */
export async function droppedStashes(checkout: Checkout, time: number): Promise<ReflogEntry[]> {
  const { stdout } = await checkout.try(['fsck', '--connectivity-only', '--no-progress']);
  const input = [...String(stdout).matchAll(/^dangling commit (\w+)$/gm)].map(([, commit]) => `${commit}\n`).join('');
  if (!input) return [];
  const args = ['log', '--no-walk', '--merges', '--no-show-signature', '--format=%H %ct %s', '--stdin'];
  const entries = entriesIn(await checkout.git(args, { input }), /^(\w+) (\d+) ((?:WIP on|On) [^:]+: .*)$/gm);
  return entries.filter(({ at }) => at >= Math.floor(time / 1000));
}

/** Puts a stash on top of the list again. */
export async function storeStash(checkout: Checkout, { commit, message }: Omit<ReflogEntry, 'at'>): Promise<void> {
  await checkout.git(['update-ref', '--create-reflog', '-m', message || 'stash', STASH, commit], { hooks: true });
}
