import { setTimeout as sleep } from 'node:timers/promises';
import { branchRef } from '../../git/checkout.js';
import { attemptOf } from '../../store/state.js';
import { buildLanding, type Landed, landedReply, Overtaken, type Report } from '../attempt/landing.js';
import type { Work } from '../attempt/work.js';
import type { Call } from '../call/call.js';
import type { Project } from '../project/project.js';
import { transact } from '../project/transact.js';
import type { Transaction } from '../project/transaction.js';
import { readProject } from '../project/view.js';
import { catchUp, requireClaimHeld } from './catch-up.js';
import { dropBranch, ifReachable, publishAttempt } from './publish.js';
import { publishForReview, type Waiting } from './pull-request.js';
import type { Remote } from './remote.js';
import { releaseClaims } from './settle.js';

class Rehearsed extends Error {}

/** Works a transaction out and drops it, so that the lock is free while the remote is asked. */
async function rehearse<T>(project: Project, call: Call, body: (tx: Transaction) => Promise<T>): Promise<T> {
  let result: T | undefined;
  // Hand edits are logged for real first, or the rehearsal and the real thing would each log them.
  await transact(project, call, async () => ({}));
  await transact(project, call, async (tx) => {
    result = await body(tx);
    throw new Rehearsed();
  }).catch((error: unknown) => {
    if (!(error instanceof Rehearsed)) throw error;
  });
  return result as T;
}

/**
 * Lands on the remote first, by a plain push that also gives the claim up, so that a phase that was taken over cannot
 * land. The local base then follows. Where the base may not be pushed, the branch is published instead.
 */
export function pushLanding(
  remote: Remote,
  call: Call,
  work: Work,
  verified: string,
  report: Report,
): Promise<Landed | Waiting> {
  const { project } = remote;
  const { id } = work.phase;
  return remote.talk(async () => {
    if (!work.attempt.team) await publishAttempt(remote, call, await readProject(project, call), work.attempt);
    const attempt = attemptOf(project.state.read(), id);
    requireClaimHeld(attempt);
    const claim = remote.ownClaimOn(id);
    if (!attempt || !claim) throw new Overtaken();
    const { commit, entry } = await rehearse(project, call, (tx) => buildLanding(tx, work, verified, report));
    if (work.rules.land === 'merge') {
      const pushing = { commit, verified, files: work.files.length, submodules: work.submodules };
      await project.annotate(call, attempt, { team: { pushing } });
      call.progress(`Pushing to ${remote.name}`);
      const result = await remote.swapClaim(id, undefined, [{ ref: branchRef(remote.base), to: commit }]);
      if (result.outcome === 'pushed') {
        remote.note({ tip: commit });
        await catchUp(remote, call);
        await dropBranch(remote, claim);
        const view = await readProject(project, call);
        await ifReachable(call, () => releaseClaims(remote, view));
        return landedReply(project, view, work, commit);
      }
      if (result.outcome === 'raced') {
        // Clones that collided must not collide again.
        await sleep(Math.random() * 150);
        throw new Overtaken();
      }
      call.warn(`"${remote.name}" does not accept pushes to ${remote.base}: ${result.output}`);
    }
    const waiting = await publishForReview(remote, call, work, entry);
    if (!waiting) throw new Overtaken();
    return waiting;
  });
}
