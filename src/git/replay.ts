import { commitTree } from './build.js';
import type { Checkout } from './checkout.js';
import { mergeTrees } from './commits.js';

const SCRATCH = { unsigned: true };

/** The tree of `onto` with the change from `from` to `to` made in it. No checkout is touched. */
export async function replayChange(
  checkout: Checkout,
  onto: string,
  from: string,
  to: string,
): ReturnType<typeof mergeTrees> {
  // Git 2.39 cannot be told a merge base, so both sides are made children of it.
  const side = (tree: string, parents: string[]): Promise<string> =>
    commitTree(checkout, `${tree}^{tree}`, parents, 'scratch', SCRATCH);
  const base = await side(from, []);
  return mergeTrees(checkout, await side(onto, [base]), await side(to, [base]));
}

/** A commit of `tree` on `parent`, with another commit's author and message. */
export async function copyCommitOnto(
  checkout: Checkout,
  commit: string,
  tree: string,
  parent: string,
): Promise<string> {
  const format = '--format=%an%x00%ae%x00%aI%x00%B';
  const fields = await checkout.git(['log', '-1', '--no-show-signature', '--encoding=UTF-8', format, commit, '--']);
  const [GIT_AUTHOR_NAME = '', GIT_AUTHOR_EMAIL = '', GIT_AUTHOR_DATE = '', message = ''] = fields.split('\0');
  return commitTree(checkout, tree, [parent], message.trimEnd(), {
    env: { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE },
  });
}

export async function hasCommit(checkout: Checkout, hash: string | undefined): Promise<boolean> {
  return (
    /^[0-9a-f]{40,64}$/.test(hash ?? '') && (await checkout.try(['cat-file', '-e', `${hash}^{commit}`])).code === 0
  );
}

/** Where a ref has stood, and Git's word on how it got there; newest first. */
export async function reflogOf(checkout: Checkout, ref: string): Promise<{ commit: string; how: string }[]> {
  const { stdout } = await checkout.try(['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', ref, '--']);
  return Array.from(String(stdout).matchAll(/^(\w+) (.*)$/gm), ([, commit = '', how = '']) => ({ commit, how }));
}
