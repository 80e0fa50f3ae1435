import { pullRequestOf, standingOf } from '../attempt/feedback.js';
import type { Waiting } from '../landing/completion.js';
import type { Publisher } from '../landing/publisher.js';
import { followPullRequests } from './follow.js';
import { byHand } from './proposal.js';
import type { Remote } from './remote.js';

/** Opens the pull request of a branch that has been pushed, or says how to. */
function offer(remote: Remote, waiting: Waiting): Promise<Waiting> {
  return remote.talk(async () => {
    const claim = remote.claimOn(waiting.phase_id);
    if (claim?.stage !== 'published') return waiting;
    if (!remote.forge) return claim.changed.length > 0 ? { ...waiting, pull_request: byHand(remote, claim) } : waiting;
    remote.call.progress('Asking the forge');
    const failure = await followPullRequests(remote, [claim]);
    const news = pullRequestOf(remote.project, claim.phase);
    const where = news
      ? `The phase is completed once its pull request is merged: ${standingOf(news)}`
      : 'Its pull request is not open yet; phaseline sync opens it.';
    return {
      ...waiting,
      pull_request: news && { number: news.number, url: news.url },
      forge_error: failure?.worded(remote.call.caller.wording),
      next: `The verified branch ${claim.branch} is on "${remote.name}". ${where}`,
    };
  });
}

/** The same publisher, which offers whatever it leaves waiting. A repeated call makes up for one that died before that. */
export function offering(remote: Remote, publisher: Publisher): Publisher {
  return {
    ...publisher,
    async waiting(view, id) {
      const waiting = await publisher.waiting?.(view, id);
      return waiting && offer(remote, waiting);
    },
    async publish(landing, batch) {
      const published = await publisher.publish(landing, batch);
      return typeof published === 'object' && published.status === 'waiting' ? offer(remote, published) : published;
    },
  };
}
