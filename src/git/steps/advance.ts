import type { z } from 'zod';
import { AGAIN, advice } from '../../plan/advice.js';
import { Refusal } from '../../plan/refusal.js';
import { branchRef, type Checkout } from '../checkout.js';
import { tryCheckout } from '../late-hooks.js';
import { type GitResult, gitFailure } from '../run.js';
import { resetPaths } from '../staging.js';
import { checkoutAt } from '../worktrees.js';
import { leftFilesUnwritten, undoHalfCheckout } from './half-checkout.js';
import { holds } from './refs.js';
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
  await undoHalfCheckout(checkout, step.from, step.to, step.controls, since);
}

/** The root, or the checkout at `top`, if it is still on the branch. */
async function holderOf(
  root: Checkout,
  { branch, top }: { branch: string; top?: string },
): Promise<Checkout | undefined> {
  const checkout = checkoutAt(root, top);
  return (await checkout?.branch()) === branch ? checkout : undefined;
}

/**
 * Fast-forwards the branch that the root is on, or the checkout at `top`. A person's changes survive or make Git refuse,
 * and the files at `controls` are not touched: their index entries move first, so Git sees nothing to do there.
 */
export const advance = defineStep((text) => ({ ...move(text), top: text.optional() }), {
  async run(root, step) {
    const { branch, to, controls, top } = step;
    if (await holds(root, branchRef(branch), to)) return;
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
  },
  happened: (root, { branch, to }) => holds(root, branchRef(branch), to),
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
