import { rmSync } from 'node:fs';
import type { Coordinator } from '../attempt/coordinator.js';
import { askForReview, reviewOwed } from '../attempt/review.js';
import { requireNotTakenOver } from '../attempt/running.js';
import { runHooks } from '../engine/run-hooks.js';
import { readProject, type View } from '../engine/view.js';
import { advice, calling } from '../plan/advice.js';
import { checksFor } from '../plan/gates.js';
import { phaseOf } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import { attemptOf } from '../store/state.js';
import { checksLock, stopFile } from '../workspace/activity.js';
import type { Candidate } from './candidate.js';
import { makeCandidate } from './candidate.js';
import { close, collect } from './close.js';
import type { Landed, Waiting } from './completion.js';
import { gather } from './gather.js';
import { Place } from './place.js';
import type { Publisher } from './publisher.js';
import { keepReport, saidIn } from './report.js';
import { holdingRiders } from './riders.js';
import { done, type Landing, type Pause, RETRY, type StageAnswer } from './stage.js';
import type { Batch, Verifier } from './verdict.js';
import { refuse, requireNotStopped, unheardFailure } from './verdict.js';
import { CleanVerifier } from './verify-clean.js';
import { WorkspaceVerifier } from './verify-in-workspace.js';

/** Who else works the plan, and where finished work goes. */
export interface Mode {
  coordinator: Coordinator;
  publisher(): Publisher;
}

const MOST_ROUNDS = 100;
/** After so many batches that could not be published, the phase goes alone. */
const MOST_SETBACKS = 3;

/** For a phase with no check to pass. */
function unchecked({ report }: Landing): Verifier {
  return { verify: async (candidate) => done([{ ...candidate, report, evidence: { checks: [] } }]) };
}

/** Takes a phase through gather → candidate → verify → publish → close. It holds the slot, the phase and the checks. */
export class Pipeline {
  private readonly id: string;
  private readonly place: Place;
  private readonly verifiers: Record<Rules['checks'], Verifier>;
  private setbacks = 0;

  constructor(
    private readonly landing: Landing,
    private readonly modeOf: (view: View) => Promise<Mode>,
  ) {
    this.id = landing.report.phase_id;
    this.place = new Place(landing);
    this.verifiers = {
      workspace: new WorkspaceVerifier(landing, this.place),
      clean: new CleanVerifier(landing, this.place),
    };
  }

  /** Each round looks afresh, since anything may change while it waits or checks. */
  async run(): Promise<Landed | Waiting> {
    const { project, call } = this.landing;
    try {
      for (let round = 0; round < MOST_ROUNDS; round++) {
        const publisher = await this.refresh();
        const answer = await project.holdPhase(call, this.id, () => this.stages(publisher));
        if (answer.is === 'done') return answer.value;
        if (answer.is === 'wait') await answer.until();
      }
      throw new Refusal(
        'REPO_BUSY',
        'The base keeps moving while the phase is checked.',
        advice`${calling('complete_phase')} again.`,
      );
    } catch (error) {
      if (error instanceof Refusal) await keepReport(this.landing, error);
      throw error;
    } finally {
      await this.place.leave();
      await runHooks(project, call);
    }
  }

  private async stages(publisher: Publisher): Promise<StageAnswer<Landed | Waiting>> {
    const { landing, id, place } = this;
    const { project, call } = landing;
    const view = await readProject(project, call);
    requireNotTakenOver(attemptOf(view.state, id));
    if (phaseOf(view.plan, id).status === 'completed') {
      await place.leaveSlot();
      return done(await collect(landing, view, place.offered));
    }
    const waiting = await publisher.waiting?.(view, id);
    if (waiting) return done(waiting);

    const gathered = await gather(landing, view);
    if (gathered.is !== 'done') return gathered;
    const work = gathered.value;
    await publisher.requireUsableBase?.();

    const failed = unheardFailure(work);
    const pause = failed ? undefined : place.reach(work, publisher);
    if (pause) return pause;
    const candidate = await makeCandidate(landing, work);
    if (failed) return refuse(landing, candidate, failed).then(() => RETRY);

    const where = checksFor(work.rules, work.phase);
    const verifier = where ? this.verifiers[where] : unchecked(landing);
    const verified = await verifier.verify(candidate, publisher.takesBatches && this.setbacks < MOST_SETBACKS);
    if (verified.is === 'wait') return this.underChecksLock(verified.until);
    if (verified.is === 'retry') return verified;

    if (!(await this.isReviewed(candidate))) return RETRY;
    requireNotStopped(landing);

    const published = await this.publish(publisher, verified.value);
    if (!published) return RETRY;
    await verifier.landed?.();
    await place.leaveSlot();

    return done(await close(landing, verified.value, published));
  }

  /** A person is asked only about work that has passed its checks, and is shown what the agent said of it. */
  private async isReviewed(candidate: Candidate): Promise<boolean> {
    const { project, call, report } = this.landing;
    const submission = { ...candidate, head: candidate.commit };
    const why = await reviewOwed(project, submission);
    if (!why) return true;
    await project.annotate(call, candidate.attempt, { said: saidIn(report) });
    await askForReview(project, call, submission, why);
    return false;
  }

  /** Undefined when nothing was published. What is in the way of one phase must not hold up the others. */
  private async publish(publisher: Publisher, batch: Batch): Promise<Landed | Waiting | undefined> {
    const { landing } = this;
    const hasRiders = batch.length > 1;
    const published = await holdingRiders(landing, batch, () => publisher.publish(landing, batch)).catch(
      (error: unknown) => {
        if (hasRiders && error instanceof Refusal && ['DIRTY_TREE', 'HOOK_FAILED'].includes(error.code))
          return 'one by one' as const;
        throw error;
      },
    );
    // Still in the slot: a post-merge hook asks Git what the last merge changed.
    await runHooks(landing.project, landing.call);
    if (typeof published === 'object') return published;
    if (hasRiders) this.setbacks += published === 'one by one' ? MOST_SETBACKS : 1;
    return undefined;
  }

  /** Takes in what others have done, unless the phase is over. That can end other attempts, so no phase is held yet. */
  private async refresh(): Promise<Publisher> {
    const view = await readProject(this.landing.project, this.landing.call);
    const phase = phaseOf(view.plan, this.id);
    if (checksFor(view.rules, phase) === 'clean') this.place.announce();
    const mode = await this.modeOf(view);
    const publisher = mode.publisher();
    if (phase.status !== 'completed' || attemptOf(view.state, this.id)) await mode.coordinator.refresh();
    await runHooks(this.landing.project, this.landing.call);
    return publisher;
  }

  /** The checks lock is taken while the workspace is still held, so that nobody can slip in before the checks. */
  private async underChecksLock(check: () => Promise<void>): Promise<Pause> {
    const { project, call } = this.landing;
    const release = await checksLock(project, this.id).acquire(call.locks);
    rmSync(stopFile(project, this.id, 'checks'), { force: true });
    return { is: 'wait', until: () => check().finally(release) };
  }
}
