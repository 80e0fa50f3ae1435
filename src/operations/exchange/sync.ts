import { z } from 'zod';
import { claimsElsewhere, holderOf } from '../../attempt/elsewhere.js';
import { pullRequestOf } from '../../attempt/feedback.js';
import { readProject } from '../../engine/view.js';
import { Refusal } from '../../plan/refusal.js';
import { followAllPullRequests } from '../../team/follow.js';
import { Remote } from '../../team/remote.js';
import { syncBase } from '../../team/sync.js';
import { defineOperation } from '../define.js';
import { installMergeDriver } from '../setup/merge-driver.js';

export const sync = defineOperation({
  name: 'sync',
  description:
    "Exchange the plan, the audit log and the base branch with the team's remote, complete phases whose pull requests are merged, and hear the others' feedback.",
  idempotent: true,
  input: z.strictObject({}),
  async run(_input, project, call) {
    const remote = await Remote.of(project, call, await readProject(project, call));
    if (!remote)
      throw new Refusal(
        'INVALID_ARGUMENT',
        'Team mode is off, so there is nothing to sync with.',
        'Add "remote: origin" to the front matter of SPEC.md.',
      );
    const before = await project.checkout.tipOf(remote.base);
    const { completed, pushed } = await remote.withLock(() => syncBase(remote, true));
    const view = await readProject(project, call);
    const failure = await followAllPullRequests(remote, view);
    const claims = claimsElsewhere(project, view);
    const waiting = claims.filter(({ stage }) => stage === 'published').map(({ phase }) => phase);
    const pull_requests = waiting.flatMap((phase_id) => {
      const news = pullRequestOf(project, phase_id, !call.isPerson);
      return news ? { phase_id, ...news } : [];
    });
    const commit = await project.checkout.tipOf(remote.base);
    return {
      remote: remote.name,
      base: remote.base,
      commit,
      changed: commit !== before,
      pushed,
      completed,
      waiting,
      pull_requests: pull_requests.length > 0 ? pull_requests : undefined,
      forge_error: failure?.worded(call.caller.wording),
      running: claims
        .filter(({ stage }) => stage === 'running')
        .map((claim) => ({ id: claim.phase, owner: holderOf(claim) })),
      merge_driver_installed: (await installMergeDriver(project)) || undefined,
    };
  },
});
