import type { Checkout } from './checkout.js';

export const STASH = 'refs/stash';

/** One move of a ref, to `commit`. `at` is in seconds. */
export type ReflogEntry = { commit: string; at: number; message: string };

function entriesIn(text: string, form: RegExp): ReflogEntry[] {
  return [...text.matchAll(form)].map(([, commit = '', at, message = '']) => ({ commit, at: Number(at), message }));
}

/** The latest first. That of `STASH` is the list of stashes. */
export async function readReflog(checkout: Checkout, ref: string, most = 1000): Promise<ReflogEntry[]> {
  if (!(await checkout.resolve(ref))) return [];
  const args = ['log', '-g', `-${most}`, '--no-show-signature', '--date=unix', '--format=%H %gd %gs', ref, '--'];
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
