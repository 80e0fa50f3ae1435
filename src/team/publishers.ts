import { setTimeout as sleep } from 'node:timers/promises';
import { claimsElsewhere } from '../attempt/elsewhere.js';
import { unsafeCommitsRefusal } from '../attempt/own-commits.js';
import { requireNotTakenOver } from '../attempt/running.js';
import { isLocal } from '../engine/local-files.js';
import { preview, transact } from '../engine/transact.js';
import { readProject } from '../engine/view.js';
import { settleRecord } from '../files/audit/record.js';
import { branchRef } from '../git/checkout.js';
import { availableNow, describeLanding } from '../landing/completion.js';
import type { Built } from '../landing/merge-commit.js';
import { buildLandings } from '../landing/merge-commit.js';
import type { Publisher } from '../landing/publisher.js';
import type { Batch } from '../landing/verdict.js';
import { attemptOf } from '../store/state.js';
import { catchUp } from './catch-up.js';
import { requireBasePushed } from './outgoing.js';
import { publishForReview, waitingReply } from './pull-request.js';
import { hearDenials } from './questions.js';
import type { Remote } from './remote.js';
import { releaseClaims } from './settle.js';
import { endClaims, ifReachable, publishAttempt } from './share.js';
import { takeTurn } from './turn.js';

type Landings = readonly [Built, ...Built[]];
type Published = Awaited<ReturnType<Publisher['publish']>>;

/** Works the landings out without carrying them out, so that the project's lock is free while the remote is asked. */
async function prepare(remote: Remote, batch: Batch): Promise<Landings | undefined> {
  const { project, call } = remote;
  for (const { attempt } of batch)
    if (!attempt.team) await publishAttempt(remote, await readProject(project, call), attempt);
  requireNotTakenOver(attemptOf(project.state.read(), batch[0].phase.id));
  if (!batch.every(({ phase }) => remote.ownClaimOn(phase.id))) return undefined;
  // Hand edits are logged for real first, or the preview and the landing would each log them.
  await transact(project, call, async () => ({}));
  return preview(project, call, (tx) => buildLandings(tx, batch));
}

/** From here on, whoever finds the landing on the remote can end the attempt. */
async function notePushing({ project, call }: Remote, { work, commit, entry }: Built, place: number): Promise<void> {
  const { attempt, files, submodules } = work;
  const local = (await isLocal(project, commit, 'log')) ? settleRecord(entry) : undefined;
  const pushing = { commit, verified: work.commit, files: files.length, submodules, saved_ref: entry.saved_ref, place };
  await project.annotate(call, attempt, { team: { entry: local, pushing } });
}

/**
 * Lands on the remote first, by a plain push that also gives the claims up, so that a phase that was taken over cannot
 * land. The local base then follows. Where the base may not be pushed, the branch is published instead.
 */
async function push(remote: Remote, landings: Landings): Promise<Published> {
  const { project, call } = remote;
  const [{ work, commit, entry }] = landings;
  const tip = landings.at(-1)?.commit;
  for (const [place, built] of landings.entries()) await notePushing(remote, built, place);
  call.progress(`Pushing to ${remote.name}`);
  const claims = landings.flatMap((built) => remote.ownClaimOn(built.work.phase.id) ?? []);
  const result = await endClaims(remote, claims, undefined, [{ ref: branchRef(remote.base), to: tip }]);
  // Clones that collided must not collide again.
  if (result.outcome === 'raced') return sleep(Math.random() * 150, 'overtaken' as const);
  if (result.outcome !== 'pushed') {
    if (landings.length > 1) return 'one by one';
    call.warn(`"${remote.name}" does not accept pushes to ${remote.base}: ${result.output}`);
    return publishForReview(remote, work, entry);
  }
  remote.note({ tip });
  await catchUp(remote);
  const view = await readProject(project, call);
  await ifReachable(remote, () => releaseClaims(remote, view));
  return { ...describeLanding(work.phase.id, commit, work.files.length), available: await availableNow(project, view) };
}

function publisher(remote: Remote, send: (landings: Landings) => Promise<Published>): Omit<Publisher, 'takesBatches'> {
  return {
    waiting(view, id) {
      const claim = attemptOf(view.state, id)
        ? undefined
        : claimsElsewhere(remote.project, view).find(({ phase }) => phase === id);
      return claim?.stage === 'published' ? waitingReply(remote, claim) : undefined;
    },
    requireUsableBase: () => remote.talk(() => requireBasePushed(remote)),
    publish: (_landing, batch) =>
      remote.talk(async () => {
        await requireBasePushed(remote);
        // Even phaseline's own commits may hold what a hook added, or an earlier version of a file.
        for (const { attempt, baseTip, commit } of batch) {
          const refusal = await unsafeCommitsRefusal(remote.project, attempt, { baseTip, head: commit });
          if (refusal && batch.length > 1) return 'one by one';
          if (refusal) throw refusal;
        }
        await hearDenials(remote);
        const landings = await prepare(remote, batch);
        return landings ? send(landings) : 'overtaken';
      }),
  };
}

export function pushPublisher(remote: Remote): Publisher {
  const pushing = publisher(remote, (landings) => push(remote, landings));
  return { ...pushing, takesBatches: true, takeTurn: (waiting) => takeTurn(remote, waiting) };
}

export function pullRequestPublisher(remote: Remote): Publisher {
  const send = ([{ work, entry }]: Landings) => publishForReview(remote, work, entry);
  return { ...publisher(remote, send), takesBatches: false };
}
