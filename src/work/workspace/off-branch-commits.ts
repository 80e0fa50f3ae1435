// Keeps the commits that an agent made on a detached HEAD, or on another branch, from being lost.
import { join } from 'node:path';
import { wrongBranch } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import { slugOf } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import { readIfThere } from '../../platform/disk/disk.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { isAncestor } from '../../platform/git/commits.js';
import { isUnreferenced } from '../../platform/git/refs.js';
import { runStep } from '../../platform/git/steps/run-step.js';

/** Refuses when HEAD has commits that neither the attempt's branch nor its base has: a plain switch would drop them. */
export async function requireNothingOffBranch({ branch, base, worktree }: Attempt, checkout: Checkout): Promise<void> {
  const [head, tip, baseTip] = [
    await checkout.resolve('HEAD'),
    await checkout.tipOf(branch),
    await checkout.tipOf(base),
  ];
  if (!head || (await checkout.unfinished())) return;
  for (const known of [tip, baseTip]) if (known && (await isAncestor(checkout, head, known))) return;
  const found = await checkout.branch();
  const isAhead = !tip || (await isAncestor(checkout, tip, head));
  const command = isAhead
    ? `git switch -C ${branch}`
    : `git switch ${branch} && git merge --no-edit ${head.slice(0, 12)}`;
  const { code, message } = wrongBranch(checkout.top, found, branch);
  // In the root, it may be a person who went to a branch of their own.
  const unless = found && !worktree && tip ? `If they are not the phase's, leave them with git switch ${branch}. ` : '';
  throw new Refusal(
    code,
    `${message} It has commits that the phase lacks.`,
    `${unless}To bring them along, run there: ${command}`,
  );
}

/** Gives a ref to each commit that was left on a detached HEAD. Only the worktree's reflog knows them, and that goes with it. */
export async function keepDetachedCommits(
  project: Project,
  call: Call,
  worktree: Checkout,
  { phase }: Attempt,
): Promise<void> {
  const reflog = String(readIfThere(join(worktree.gitDir, 'logs', 'HEAD')) ?? '');
  // A reused worktree's reflog begins with our own move from where it stood idle.
  const moves = reflog.slice(reflog.indexOf('\n') + 1);
  for (const [, commit = ''] of [...moves.matchAll(/\tcheckout: moving from ([0-9a-f]{40,}) to /g)].reverse()) {
    if (!(await isUnreferenced(worktree, commit))) continue;
    const ref = `refs/phaseline/detached/${slugOf(phase.id)}/${commit.slice(0, 12)}`;
    await runStep(project.checkout, { do: 'setRefs', updates: [{ ref, to: commit }], reason: 'detached' });
    call.warn(
      `Phase "${phase.id}" left commits on a detached HEAD, which are not part of it. They are kept in ${ref}.`,
    );
  }
}
