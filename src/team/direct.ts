import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { readProject } from '../engine/view.js';
import { composeMessage } from '../files/commit-message.js';
import { commitTree } from '../git/build.js';
import { branchRef } from '../git/checkout.js';
import type { DirectCandidate, DirectRemote } from '../landing/direct-change.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import { catchUp, pull } from './catch-up.js';
import { requireBasePushed } from './outgoing.js';
import { withRevertRecorded } from './record-commit.js';
import { Remote } from './remote.js';
import { takeLease } from './turn.js';

/** Lands on the remote first, as a phase does. The local base then follows. */
async function pushToBase(remote: Remote, commit: string): Promise<'pushed' | 'raced' | 'declined'> {
  const { outcome } = await remote.push([{ ref: branchRef(remote.base), to: commit }]);
  if (outcome !== 'pushed') return outcome;
  remote.remember({ tip: commit });
  await catchUp(remote);
  return outcome;
}

/** Gives the branch, which is named for its code, so that the same change is pushed once. */
async function pushForReview(remote: Remote, rules: Rules, candidate: DirectCandidate, built: string): Promise<string> {
  const { tip, tree, message, pullRequest } = candidate;
  const branch = `${pullRequest.branch}-${tree.slice(0, 7)}`;
  if (await remote.fetchBranch(branch)) return branch;
  const recorded = pullRequest.reopens && (await withRevertRecorded(remote, tree, pullRequest.reopens));
  const commit = recorded
    ? await commitTree(remote.project.checkout, recorded, [tip], composeMessage(message, rules.commit_style))
    : built;
  const result = await remote.push([{ ref: branchRef(branch), to: commit }]);
  if (result.outcome === 'pushed') return branch;
  const hint = 'Nothing was changed. Make the pull request with git revert, which phaseline notices once it is merged.';
  throw new Refusal('GIT_FAILED', `The remote did not take the branch ${branch}: ${result.output}`, hint);
}

/** Where a team's reverts and rewinds go. Undefined when team mode is off. */
export async function directRemoteOf(project: Project, call: Call): Promise<DirectRemote | undefined> {
  const view = await readProject(project, call);
  const { rules } = view;
  const remote = await Remote.of(project, call, view);
  if (!remote) return undefined;
  const byPullRequest = rules.land === 'push';
  return {
    name: remote.name,
    refresh: async () => void (await remote.withLock(() => pull(remote))),
    // The lease only saves checks that a push of another clone would waste.
    takeLease: async (keepWaiting) =>
      byPullRequest || rules.verify.length === 0 ? async () => {} : takeLease(remote, keepWaiting),
    publish: (candidate, build) =>
      remote.withLock(async () => {
        await requireBasePushed(remote);
        const commit = await build();
        if (!commit) return undefined;
        const outcome = byPullRequest ? 'declined' : await pushToBase(remote, commit);
        if (outcome === 'declined') return { branch: await pushForReview(remote, rules, candidate, commit) };
        return outcome === 'pushed' ? { commit } : undefined;
      }),
  };
}
