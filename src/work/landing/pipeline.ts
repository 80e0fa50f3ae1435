/**
 * How a phase lands. `tryToLand` is the whole story, from top to bottom.
 *
 * The phase's lock is held throughout, except while the call waits in the merge queue or runs checks. Anything may change
 * in that time, so the call then looks again. Whenever something has moved, a step gives `RESTART`, and the landing starts
 * over. It keeps the landing slot, and checks that have passed on the same code are not repeated.
 */
import { rmSync } from 'node:fs';
import { runHooks } from '../../core/operation.js';
import { attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import { checksFor } from '../../model/gates.js';
import { digest } from '../../model/names.js';
import { phaseOf } from '../../model/readiness.js';
import { advice, calling, orRefusal, Refusal } from '../../model/refusal.js';
import type { Unlock } from '../../platform/disk/lock.js';
import { retryIfPruned } from '../../platform/git/gc.js';
import { askForReview, reviewOwed } from '../attempt/review/gate.js';
import { requireNotTakenOver } from '../attempt/running.js';
import { checksLock, stopFile } from '../workspace/stop-checks.js';
import { isStillWaiting, offerOf, publishLocked, verifyClean } from './batch.js';
import { commitRewritten, gather, mergeBaseIn } from './gather.js';
import {
  type Batch,
  type Candidate,
  checkInputsDigest,
  type LandingCall,
  shownToReviewer,
  type Work,
} from './landing-call.js';
import { closeCompleted, closeLanding, type LandingReply, type Publisher } from './publish.js';
import { earlierPass, verifyInWorkspace } from './verify-in-workspace.js';
import { noteRun, refuseFailure, unreportedFailure, type VerifyResult } from './verify-result.js';

const RESTART = undefined;
const MOST_TRIES = 100;
/** After so many batches that could not be published, the phase lands alone. */
const MOST_BATCHES = 3;

export class LandingPipeline {
  private releasePhase: Unlock | undefined;
  /** The work that this call's ticket has offered for another call's batch. */
  private offered: Work | undefined;
  private batchesLeft = MOST_BATCHES;

  constructor(
    private readonly landing: LandingCall,
    private readonly publisherOf: (view: View) => Promise<Publisher>,
  ) {}

  async run(): Promise<LandingReply> {
    try {
      for (let tries = 0; tries < MOST_TRIES; tries++) {
        const reply = await retryIfPruned(() => this.tryToLand().finally(() => this.unlockPhase()));
        if (reply !== RESTART) return reply;
      }
      const hint = advice`${calling('complete_phase')} again.`;
      throw new Refusal('REPO_BUSY', 'The base keeps moving while the phase is checked.', hint);
    } catch (error) {
      if (error instanceof Refusal) await this.landing.keepReport(error);
      throw error;
    } finally {
      await this.leaveQueue();
      await runHooks(this.landing.project, this.landing.call);
    }
  }

  private async tryToLand(): Promise<LandingReply | typeof RESTART> {
    const { landing } = this;

    // Guards: the phase may have landed already, in another call's batch too, or be waiting in a pull request.
    const { view, publisher } = await this.lockPhase();
    if (phaseOf(view.plan, landing.id).status === 'completed') {
      await landing.slot.release();
      return closeCompleted(landing, view, this.offered);
    }
    const waiting = await publisher.waiting?.(view, landing.id);
    if (waiting) return waiting;

    // Gather: commit what is left, and refuse unsafe files, a breach of scope, and work that is known to fail.
    const work = await gather(landing, view);
    if (!work) return RESTART;
    await publisher.requireUsableBase?.();
    const failed = unreportedFailure(work);
    if (failed) return refuseFailure(landing, await mergeBaseIn(landing, work), failed);

    // Take the slot, so that no other landing moves the base from here on.
    if (!(await this.takeSlot(work, publisher))) return RESTART;

    // Merge the base into the work. A conflict is left in the workspace, and refused.
    const candidate = await mergeBaseIn(landing, work);

    // Verify the candidate, together with the phases that wait behind it.
    const { batch, culprit } = await this.verify(candidate, publisher.takesBatches && this.batchesLeft > 0);
    if (!batch) return RESTART;

    // Gates: a person is asked only about work that has passed its checks.
    if (!(await this.passesReview(batch[0]))) return RESTART;
    landing.requireNotStopped();

    // Publish. A phase that failed on top of this batch is told so only afterwards, since the batch might not land.
    const published = await this.publish(publisher, batch);
    if (!published) return RESTART;
    if (culprit) await noteRun(landing, culprit.work, culprit.outcome);
    await landing.slot.release();

    // Close: remove the worktree, and run `notify`.
    return closeLanding(landing, batch, published);
  }

  /** Takes in what other clones have done, which may need the locks of other phases. Then locks this one and reads. */
  private async lockPhase(): Promise<{ view: View; publisher: Publisher }> {
    const { project, call, ticket, id } = this.landing;
    const before = await readProject(project, call);
    const phase = phaseOf(before.plan, id);
    if (checksFor(before.rules, phase) === 'clean' && !ticket.stage) ticket.show({ stage: 'gathering' });
    const publisher = await this.publisherOf(before);
    if (phase.status !== 'completed' || attemptOf(before.state, id)) await publisher.refresh?.();
    await runHooks(project, call);

    this.releasePhase = await project.phaseLock(id).acquire(call.locks);
    // The last holder may have died in the middle of a Git command.
    await project.recover(call);
    const view = await readProject(project, call);
    requireNotTakenOver(attemptOf(view.state, id));
    return { view, publisher };
  }

  private unlockPhase(): void {
    this.releasePhase?.();
    this.releasePhase = undefined;
  }

  /** True if the call has the slot and any lease that it needs. Otherwise it waits for one of them, and gives false. */
  private async takeSlot(work: Work, publisher: Publisher): Promise<boolean> {
    const { landing } = this;
    const { slot, ticket } = landing;
    const hasSlot = slot.tryTake();
    const takeLease = slot.hasLease || checksFor(work.rules, work.phase) !== 'clean' ? undefined : publisher.takeLease;
    if (hasSlot && ticket.stage === 'gathering') ticket.show({ stage: 'landing' });
    if (hasSlot && !takeLease) return true;

    this.unlockPhase();
    if (hasSlot && takeLease) {
      await slot.waitForLease(takeLease, (behind) => {
        ticket.show({ stage: 'waiting', behind });
        return isStillWaiting(landing.project, work);
      });
    } else {
      const offer = await offerOf(landing, work);
      if (offer) this.offered = work;
      ticket.show({ stage: 'waiting', offer });
      await slot.wait(() => isStillWaiting(landing.project, work));
    }
    landing.requireNotStopped();
    ticket.show({ stage: 'landing' });
    return false;
  }

  /** Refuses a candidate that fails. Gives no batch when something has changed meanwhile. */
  private async verify(candidate: Candidate, takesMembers: boolean): Promise<VerifyResult> {
    const { landing } = this;
    const { project, call, report, id } = landing;
    const where = checksFor(candidate.rules, candidate.phase);
    if (!where) return { batch: [{ ...candidate, report, evidence: { checks: [] } }] };
    const checks = where === 'workspace' && (await earlierPass(project, candidate));
    // Merging the base may have set off hooks, so a workspace that it has changed is looked at again first.
    if (checks)
      return candidate.commit === candidate.head ? { batch: [{ ...candidate, report, evidence: { checks } }] } : {};

    // The checks' lock is taken before the phase's is given up, so that whoever ends the attempt finds checks to stop.
    const releaseChecks = await checksLock(project, id).acquire(call.locks);
    rmSync(stopFile(project, id, 'checks'), { force: true });
    this.unlockPhase();
    landing.checked = true;
    const running =
      where === 'clean' ? verifyClean(landing, candidate, takesMembers) : verifyInWorkspace(landing, candidate);
    const { batch, culprit, rewritten } = await running.finally(releaseChecks);

    const now = (batch || rewritten) && (await this.ifUnchanged(candidate));
    if (now && rewritten) await commitRewritten(landing, now, rewritten);
    if (!now || !batch) return {};
    const [leader, ...members] = batch;
    return { batch: [{ ...leader, ...now }, ...members], culprit };
  }

  /** Locks the phase and gathers again. Gives the candidate if its commit, its base and its rules are as before. */
  private async ifUnchanged(candidate: Candidate): Promise<Candidate | undefined> {
    const { view } = await this.lockPhase();
    const { id } = candidate.phase;
    if (phaseOf(view.plan, id).status === 'completed' || !attemptOf(view.state, id)) return undefined;
    const work = await gather(this.landing, view);
    if (work?.baseTip !== candidate.baseTip || digest(work.rules) !== digest(candidate.rules)) return undefined;
    if (checkInputsDigest(work, work.head) !== checkInputsDigest(candidate, candidate.commit)) return undefined;
    return { ...work, commit: work.head };
  }

  /** Refuses work that is owed a review. False if a person has decided just now. */
  private async passesReview(candidate: Candidate): Promise<boolean> {
    const { project, call, report } = this.landing;
    const submission = { ...candidate, head: candidate.commit };
    const why = await reviewOwed(project, submission);
    if (!why) return true;
    await project.updateAttempt(call, candidate.attempt, { said: shownToReviewer(report) });
    await askForReview(project, call, submission, why);
    return false;
  }

  /** Undefined when nothing was published. */
  private async publish(publisher: Publisher, batch: Batch): Promise<LandingReply | undefined> {
    const { landing } = this;
    const result = await orRefusal(publishLocked(landing, publisher, batch));
    const isRefused = result instanceof Refusal;
    // What is in the way of one phase of a batch must not hold up the others.
    if (isRefused && (batch.length === 1 || !['DIRTY_TREE', 'HOOK_FAILED'].includes(result.code))) throw result;
    // Still in the slot: a post-merge hook asks Git what the last merge changed.
    await runHooks(landing.project, landing.call);
    if (!isRefused && typeof result === 'object') return result;
    if (batch.length > 1) this.batchesLeft = isRefused || result === 'one by one' ? 0 : this.batchesLeft - 1;
    return undefined;
  }

  private async leaveQueue(): Promise<void> {
    try {
      this.landing.ticket.remove();
    } finally {
      await this.landing.slot.release();
    }
  }
}
