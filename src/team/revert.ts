import { composeMessage, type Message } from '../files/commit-message.js';
import { commitTree } from '../git/build.js';
import { branchRef } from '../git/checkout.js';
import { slugOf } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import { catchUp } from './catch-up.js';
import { withRevertRecorded } from './record-commit.js';
import type { Remote } from './remote.js';

/** Lands a revert on the remote first, as a phase does. The local base then follows. */
export async function pushRevert(remote: Remote, commit: string): Promise<'pushed' | 'raced' | 'declined'> {
  const { outcome } = await remote.push([{ ref: branchRef(remote.base), to: commit }]);
  if (outcome !== 'pushed') return outcome;
  remote.note({ tip: commit });
  await catchUp(remote);
  return outcome;
}

/** Pushes the revert for a pull request, with a record file that reopens the phases. Gives the branch. */
export async function offerRevert(
  remote: Remote,
  rules: Rules,
  { id, ids, tip, tree }: Record<'id' | 'tip' | 'tree', string> & { ids: readonly string[] },
  message: Message,
): Promise<string> {
  const branch = `revert/${slugOf(id)}-${tree.slice(0, 7)}`;
  if (await remote.fetchBranch(branch)) return branch;
  const recorded = await withRevertRecorded(remote, tree, [...new Set([id, ...ids])]);
  const commit = await commitTree(
    remote.project.checkout,
    recorded,
    [tip],
    composeMessage(message, rules.commit_style),
  );
  const result = await remote.push([{ ref: branchRef(branch), to: commit }]);
  if (result.outcome === 'pushed') return branch;
  const hint = 'Nothing was changed. Make the pull request with git revert, which phaseline notices once it is merged.';
  throw new Refusal('GIT_FAILED', `The remote did not take the branch ${branch}: ${result.output}`, hint);
}
