import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import { orRefusal, Refusal, refusalOf } from '../../model/refusal.js';
import { withOtherClones } from '../../work/attempt/claims.js';
import { type Coordinator, SOLO } from '../../work/attempt/coordinator.js';
import { LOCAL_PUBLISHER, type Publisher } from '../../work/landing/publish.js';
import { claimPhase } from './claim-phase.js';
import { ifReachable, publishAttempt } from './claims/publish.js';
import { fetchClaimsForRead, Remote } from './remote/connection.js';
import { exchangeQuestions } from './remote/questions.js';
import { fetchAndCatchUp, pull } from './shared-base/catch-up.js';
import { remotePublisher } from './shared-base/publishers.js';
import { commitPlanChanges, syncBase } from './sync.js';

function remoteCoordinator(remote: Remote): Coordinator {
  const { project } = remote;
  const lockedIfReachable = <T>(work: () => Promise<T>) => ifReachable(remote, () => remote.withLock(work));
  const sendRecords = async (): Promise<void> => void (await syncBase(remote, false));
  const shareOutcome = () => lockedIfReachable(sendRecords);
  return {
    refresh: async () => void (await remote.withLock(() => pull(remote))),
    claim(request, open) {
      const here = request.phase_id === undefined ? undefined : attemptOf(project.state.read(), request.phase_id);
      // Re-entering what runs here needs no network.
      return here?.stage === 'running' ? open(request.phase_id) : claimPhase(remote, request, open);
    },
    shareWork: async (view, attempt) =>
      (await lockedIfReachable(() => remote.fetch().then(() => publishAttempt(remote, view, attempt)))) ?? false,
    shareOutcome,
    sharePlan: () => lockedIfReachable(() => commitPlanChanges(remote).then(sendRecords)),
    shareQuestions: () => lockedIfReachable(() => remote.fetch().then(() => exchangeQuestions(remote))),
    betweenLandings: (work) =>
      remote.withLock(async () => {
        // A call that was killed may have pushed one.
        const isInDoubt = project.state.read().attempts.some(({ team }) => team?.pushing);
        if (isInDoubt) await refusalOf(fetchAndCatchUp(remote));
        return work();
      }),
    async shareEnding(work) {
      const isReachable = await lockedIfReachable(() => fetchAndCatchUp(remote).then(() => true));
      const result = await work();
      if (isReachable) await shareOutcome();
      return result;
    },
  };
}

/** Completing goes through this, and starting and failing through `coordinatorOf`, so none asks whether there is a remote. */
export async function publisherOf(project: Project, call: Call, view: View): Promise<Publisher> {
  const remote = await Remote.of(project, call, view);
  if (remote) return remotePublisher(remote);
  if (view.rules.land !== 'push') return LOCAL_PUBLISHER;
  throw new Refusal('PLAN_INVALID', 'SPEC.md has land: push, but no remote to push to.', 'Add "remote: origin" to it.');
}

export async function coordinatorOf(project: Project, call: Call, view?: View): Promise<Coordinator> {
  const remote = await Remote.of(project, call, view);
  return remote ? remoteCoordinator(remote) : SOLO;
}

/** The project, with the phases that run on other clones in progress. */
export async function readWithOtherClones(project: Project, call: Call): ReturnType<typeof readProject> {
  const view = await readProject(project, call);
  const remote = await Remote.of(project, call, view);
  if (remote) await fetchClaimsForRead(remote);
  return withOtherClones(project, view);
}

/** Before a decision that another clone's claim would forbid. A broken plan is the transaction's to report. */
export async function fetchClaimsForDecision(project: Project, call: Call): Promise<void> {
  const remote = await orRefusal(Remote.of(project, call));
  const refusal = remote instanceof Remote && (await refusalOf(remote.withLock(() => remote.fetch())));
  if (refusal) call.warn(`Other clones' claims are as last seen. ${refusal.message}`);
}
