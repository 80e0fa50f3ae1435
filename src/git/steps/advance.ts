import { Refusal } from '../../plan/refusal.js';
import { branchRef } from '../checkout.js';
import { type GitResult, gitFailure } from '../run.js';
import { resetPaths } from '../staging.js';
import { undoHalfCheckout } from './half-checkout.js';
import { holds } from './refs.js';
import type { StepKind } from './step.js';

/** The refusal for a checkout that Git would not make. */
export function checkoutFailure(args: readonly string[], result: GitResult): Refusal {
  const files = [...result.stderr.matchAll(/^\t(.+)$/gm)].map((match) => match[1] ?? '');
  if (files.length === 0) return gitFailure(args, result);
  return new Refusal(
    'DIRTY_TREE',
    `Uncommitted or ignored files in the root are in the way: ${files.slice(0, 20).join(', ')}.`,
    'Ask their owner to commit or move them, then call again. Nothing was changed.',
    { files },
  );
}

/**
 * Fast-forwards the branch that the root is on. A person's changes survive or make Git refuse, and the files at
 * `controls` are not touched: their index entries move first, so Git sees nothing to do there.
 */
export const advance: StepKind<{ branch: string; from: string; to: string; controls: string[] }> = {
  async run(root, { branch, to, controls }) {
    if (await holds(root, branchRef(branch), to)) return;
    await resetPaths(root, to, controls);
    const flags = ['--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
    const args = ['merge', '-q', ...flags, to];
    const result = await root.try(args, { hooks: true, config: ['core.quotePath=false'] });
    if (result.code !== 0) throw checkoutFailure(args, result);
  },
  happened: (root, { branch, to }) => holds(root, branchRef(branch), to),
  async undo(root, { branch, from, to, controls }, since) {
    if ((await root.branch()) !== branch) return;
    await resetPaths(root, 'HEAD', controls);
    await undoHalfCheckout(root, from, to, controls, since);
  },
};
