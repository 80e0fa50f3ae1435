import { z } from 'zod';
import { branchRef, type Checkout } from '../checkout.js';
import { isAncestor } from '../commits.js';
import { tryCheckout } from '../hooks.js';
import { gitFailure } from '../run.js';
import { resetPaths } from '../staging.js';
import { defineStep } from './step.js';

export async function refContains(root: Checkout, ref: string, commit: string): Promise<boolean> {
  const tip = await root.resolve(ref);
  return tip !== undefined && isAncestor(root, commit, tip);
}

/** Moves refs together, and only from where they were; one without `from` must not exist. The first one decides whether it happened. */
export const setRefs = defineStep(
  (text) => ({ updates: z.object({ ref: text, from: text.optional(), to: text }).array(), reason: text }),
  {
    async run(root, { updates, reason }) {
      let input = '';
      for (const { ref, from, to } of updates) {
        const tip = await root.resolve(ref);
        if (tip !== from && (await refContains(root, ref, to))) continue;
        input += from ? `update ${ref} ${to} ${from}\n` : `create ${ref} ${to}\n`;
      }
      if (input) await root.git(['update-ref', '-m', `phaseline: ${reason}`, '--stdin'], { input, hooks: true });
    },
    happened: async (root, { updates: [first] }) => first === undefined || refContains(root, first.ref, first.to),
  },
);

/** Puts the root on the base without touching a file, for when both hold the same code. Where another checkout has the base, the root is detached. */
export const pointHead = defineStep((text) => ({ branch: text, tip: text, base: text, at: text }), {
  async run(root, { branch, tip, base, at }) {
    if ((await root.branch()) !== branch || (await root.tipOf(branch)) !== tip) return;
    const why = (to: string): string[] => ['-m', `checkout: moving from ${branch} to ${to}`];
    if (await root.siblingOn(base)) {
      await root.git(['update-ref', '--no-deref', ...why(at), 'HEAD', at], { hooks: true });
      return;
    }
    if ((await root.tipOf(base)) === at) {
      await root.git(['symbolic-ref', ...why(base), 'HEAD', branchRef(base)]);
      return;
    }
    const args = ['switch', '-q', '--no-overwrite-ignore', base];
    const result = await tryCheckout(root, args);
    if (result.code !== 0) throw gitFailure(args, result);
  },
});

/** Moves a detached root's HEAD without touching a file, for when both commits hold the same code. */
export const detachAt = defineStep((text) => ({ from: text, to: text }), {
  async run(root, { from, to }) {
    if (await root.isDetachedAt(from)) await root.git(['update-ref', '--no-deref', 'HEAD', to, from], { hooks: true });
  },
});

/** Brings the index up to date for paths that a commit changed behind the checkout's back. It may be detached `at` that commit. */
export const syncIndex = defineStep((text) => ({ branch: text, paths: text.array(), at: text.optional() }), {
  async run(root, { branch, paths, at }) {
    if ((await root.branch()) === branch || (await root.isDetachedAt(at))) await resetPaths(root, 'HEAD', paths);
  },
});

/** Deletes a branch, unless it has gained commits or is checked out. */
export const deleteBranch = defineStep((text) => ({ branch: text, tip: text }), {
  async run(root, { branch, tip }) {
    if ((await root.tipOf(branch)) !== tip) return;
    if ((await root.branch()) === branch || (await root.siblingOn(branch))) return;
    await root.git(['update-ref', '-d', branchRef(branch), tip], { hooks: true });
  },
});
