import type { z } from 'zod';
import { AGAIN, advice, Refusal } from '../../../model/refusal.js';
import { branchRef, type Checkout } from '../checkout.js';
import { leftFilesUnwritten, undoHalfCheckout } from '../half-checkout.js';
import { tryCheckout } from '../hooks.js';
import { type GitResult, gitFailure } from '../run.js';
import { resetPaths } from '../staging.js';
import { checkoutAt } from '../worktrees/worktrees.js';
import { refContains, setRefs } from './refs.js';
import { defineStep } from './step.js';

/** The refusal for a checkout that Git would not make. */
export function checkoutFailure(args: readonly string[], result: GitResult, where = 'the root'): Refusal {
  const files = [...result.stderr.matchAll(/^\t(.+)$/gm)].map((match) => match[1] ?? '');
  if (files.length === 0) return gitFailure(args, result);
  return new Refusal(
    'DIRTY_TREE',
    `Uncommitted or ignored files in ${where} are in the way: ${files.slice(0, 20).join(', ')}.`,
    advice`Ask their owner to commit or move them, then ${AGAIN}. Nothing was changed.`,
    { files },
  );
}

const move = (text: z.ZodString) => ({ branch: text, from: text, to: text, controls: text.array() });

async function undoMove(
  checkout: Checkout,
  step: { from: string; to: string; controls: string[] },
  since: number,
): Promise<void> {
  await resetPaths(checkout, 'HEAD', step.controls);
  // A commit that git gc has pruned was never checked out.
  if (await checkout.hasCommit(step.to)) await undoHalfCheckout(checkout, step.from, step.to, step.controls, since);
}

type Advance = { branch: string; from: string; to: string; controls: string[]; top?: string };

/** The root, or the checkout at `top`, if it is still on the branch. The root may be detached at its tip. */
async function holderOf(root: Checkout, { branch, top }: Advance): Promise<Checkout | undefined> {
  const checkout = checkoutAt(root, top);
  return (await checkout?.branch()) === branch || (!top && (await root.isDetachedOn(branch))) ? checkout : undefined;
}

/** Whether a detached root has made the move, and the branch has yet to follow. */
async function isAheadOfBranch(root: Checkout, { branch, from, to, top }: Advance): Promise<boolean> {
  return !top && (await root.isDetachedAt(to)) && (await root.tipOf(branch)) === from;
}

async function fastForward(root: Checkout, step: Advance): Promise<void> {
  const { branch, to, controls, top } = step;
  const inside = await holderOf(root, step);
  if (!inside)
    throw new Refusal(
      'WRONG_BRANCH',
      `${top ?? root.top} is no longer on "${branch}".`,
      advice`Nothing was changed; ${AGAIN}.`,
    );
  await resetPaths(inside, to, controls);
  const flags = ['--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  const args = ['merge', '-q', ...flags, to];
  const result = await tryCheckout(root, args, { inside });
  if (result.code !== 0) throw checkoutFailure(args, result, top);
}

/**
 * Fast-forwards the branch that the root is on, or the checkout at `top`. A person's changes survive or make Git refuse,
 * and the files at `controls` are not touched: their index entries move first, so Git sees nothing to do there.
 */
export const advance = defineStep((text) => ({ ...move(text), top: text.optional() }), {
  async run(root, step) {
    const { from, to } = step;
    const ref = branchRef(step.branch);
    if (await refContains(root, ref, to)) return;
    if (!(await isAheadOfBranch(root, step))) await fastForward(root, step);
    if (await isAheadOfBranch(root, step))
      await setRefs.run(root, { updates: [{ ref, from, to }], reason: 'fast-forward' });
  },
  happened: async (root, step) =>
    (await refContains(root, branchRef(step.branch), step.to)) || isAheadOfBranch(root, step),
  async undo(root, step, since) {
    const checkout = await holderOf(root, step);
    if (checkout) await undoMove(checkout, step, since);
  },
});

/** Puts the root, detached at `from`, on the branch whose tip is `to`. `controls` are spared as by `advance`. */
export const reattach = defineStep(move, {
  async run(root, { branch, from, to, controls }) {
    if (await root.isDetachedAt(from)) {
      await resetPaths(root, to, controls);
      // Git would also refuse for a worktree whose folder was deleted by hand.
      const args = ['switch', '-q', '--no-overwrite-ignore', '--ignore-other-worktrees', branch];
      const result = await tryCheckout(root, args);
      if (result.code !== 0 || leftFilesUnwritten(result)) throw checkoutFailure(args, result);
    } else if (from !== to && (await root.resolve('HEAD')) === to) await undoHalfCheckout(root, from, to, controls);
  },
  happened: async (root, { branch }) => (await root.branch()) === branch,
  async undo(root, step, since) {
    if (await root.isDetachedAt(step.from)) await undoMove(root, step, since);
  },
});
