import { branchRef, type Checkout } from '../checkout.js';
import { isAncestor } from '../commits.js';
import { resetPaths } from '../staging.js';
import type { StepKind } from './step.js';

/** Without `from`, the ref must not exist. */
export type RefUpdate = { ref: string; from?: string; to: string };

export async function holds(root: Checkout, ref: string, commit: string): Promise<boolean> {
  const tip = await root.resolve(ref);
  return tip !== undefined && isAncestor(root, commit, tip);
}

/** Moves refs together, and only from where they were. The first one decides whether it happened. */
export const setRefs: StepKind<{ updates: RefUpdate[]; reason: string }> = {
  async run(root, { updates, reason }) {
    let input = '';
    for (const { ref, from, to } of updates) {
      const tip = await root.resolve(ref);
      if (tip !== from && (await holds(root, ref, to))) continue;
      input += from ? `update ${ref} ${to} ${from}\n` : `create ${ref} ${to}\n`;
    }
    if (input) await root.git(['update-ref', '-m', `phaseline: ${reason}`, '--stdin'], { input, hooks: true });
  },
  happened: async (root, { updates: [first] }) => first === undefined || holds(root, first.ref, first.to),
};

/** Puts the root on the base without touching a file, for when both hold the same code. */
export const pointHead: StepKind<{ branch: string; tip: string; base: string; at: string }> = {
  async run(root, { branch, tip, base, at }) {
    if ((await root.branch()) !== branch || (await root.tipOf(branch)) !== tip) return;
    if ((await root.tipOf(base)) !== at)
      await root.git(['switch', '-q', '--no-overwrite-ignore', base], { hooks: true });
    else await root.git(['symbolic-ref', '-m', `checkout: moving from ${branch} to ${base}`, 'HEAD', branchRef(base)]);
  },
};

/** Brings the index up to date for paths that a commit changed behind the checkout's back. */
export const syncIndex: StepKind<{ branch: string; paths: string[] }> = {
  async run(root, { branch, paths }) {
    if ((await root.branch()) === branch) await resetPaths(root, 'HEAD', paths);
  },
};

/** Deletes a branch, unless it has gained commits or is checked out. */
export const deleteBranch: StepKind<{ branch: string; tip: string }> = {
  async run(root, { branch, tip }) {
    if ((await root.tipOf(branch)) !== tip) return;
    if ((await root.branch()) === branch || (await root.siblingOn(branch))) return;
    await root.git(['update-ref', '-d', branchRef(branch), tip], { hooks: true });
  },
};
