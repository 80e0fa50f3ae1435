import { setTimeout as sleep } from 'node:timers/promises';
import { asRefusal } from '../../../core/operation.js';
import { attemptOf, runningAttempts } from '../../../core/store/state.js';
import { readProject, type View } from '../../../core/view.js';
import { commandFor } from '../../../model/names.js';
import type { Phase } from '../../../model/phase.js';
import { readyPhases } from '../../../model/readiness.js';
import type { Words } from '../../../model/refusal.js';
import { Refusal, type RefusalCode, refusalOf } from '../../../model/refusal.js';
import { claimsElsewhere } from '../../../work/attempt/claims.js';
import { queueOf } from '../../../work/attempt/describe-phase.js';
import { isDueForRepair } from '../../../work/attempt/pull-request-feedback.js';
import { RunningPhases } from '../../../work/attempt/running.js';
import { isOfRun, runLock, setAsideDamagedProgress } from '../../../work/landing/job-progress.js';
import { coordinatorOf } from '../../team/mode.js';
import { followAllPullRequests } from '../../team/protected-base/pull-requests.js';
import { Remote } from '../../team/remote/connection.js';
import { FAILING_BASE_HINT, runJob } from '../job/run-job.js';
import { RootWatch } from '../root-watch.js';
import { Job, type JobEnding, type Run, type StartReason } from '../run.js';
import type { Worker } from '../workers.js';
import { activePhases, openWork, wouldFree } from './active-phases.js';
import { chooseNext } from './next-phase.js';

/** How often in a row a start may lose a race before that counts as a lasting refusal. */
const MOST_RACES = 5;
const MOST_IN_A_ROW = 3;
const FRUITLESS_HINT = 'No attempt was spent. See to its quota, its login and its arguments, then run again.';
/** Refusals that every other phase would meet too, each perhaps after a long wait. */
const OF_THE_PROJECT: readonly RefusalCode[] = [
  'REMOTE_UNREACHABLE',
  'SETUP_FAILED',
  'PLAN_INVALID',
  'WRONG_BRANCH',
  'REPO_BUSY',
  'WRITE_FAILED',
];
/** Milliseconds between looks at the plan: as a rule, when each is a fetch, and at most during a back-off. */
const INTERVAL = { usual: 400, fetching: 2000, backOff: 10_000 };
/** Milliseconds between questions to the forge, which counts them. */
const ASK_EVERY = 60_000;

/** Keeps up to `--jobs` phases under way until none is left that it could start. */
export class Scheduler {
  readonly endings: { phase_id: string; ending: JobEnding }[] = [];
  /** Phases that this run does not try again, and why. */
  readonly setAside = new Map<string, Refusal>();
  private readonly jobs = new Map<string, { parallel: boolean; done: Promise<void> }>();
  private readonly races = new Map<string, number>();
  /** How often each phase's agent has failed without changing anything. */
  private readonly misses = new Map<string, number>();
  private backOffEnds: number | undefined;
  private wake: () => void = () => {};
  /** When the forge is next asked, until when it refuses us, and how many jobs had ended when it was last asked. */
  private forge = { next: 0, limitedUntil: 0, askedAfter: 0 };
  private readonly root: RootWatch;

  constructor(private readonly run: Run) {
    this.root = new RootWatch(run);
  }

  /** The plan and the rules to go by. With `fetching`, the team's remote is asked first. */
  look(fetching = false): Promise<View> {
    const { run } = this;
    const { project } = run;
    return this.root.look(async () => {
      const call = run.call();
      const warn = (message: Words): void => run.warn(call.word(message));
      await project.recover(call);
      const coordinator = await coordinatorOf(project, call);
      const refusal = fetching && (await refusalOf(coordinator.refresh()));
      if (refusal) call.warn(refusal.message);
      const view = await readProject(project, call);
      const damaged = view.state.attempts.flatMap(({ phase }) => setAsideDamagedProgress(project, phase.id));
      for (const message of [...damaged, ...call.warnings, ...view.warnings]) warn(message);
      return { ...view, warn };
    });
  }

  async work(): Promise<void> {
    const { run } = this;
    run.project.stopping.signal.addEventListener('abort', () => this.wake());
    while (!run.isWindingDown && !(this.isHopeless() && this.jobs.size === 0)) {
      const [isBusy, ended] = [this.jobs.size > 0, this.endings.length];
      const interval = await this.round(isBusy, ended).catch((error) => {
        // Agents at work are not dropped for a plan that someone is halfway through editing.
        if (!isBusy && !this.backOffEnds && !run.isInterrupted) throw error;
        run.warn(asRefusal(error).message);
        return INTERVAL.usual;
      });
      if (interval === 'finished') break;
      if (interval > 0 && this.endings.length === ended && !run.isInterrupted) await this.pause(interval);
    }
    await Promise.all([...this.jobs.values()].map(({ done }) => done));
    const last = this.endings.at(-1)?.ending;
    if (last?.kind !== 'fruitless' || !this.isHopeless()) return;
    const message = `${MOST_IN_A_ROW} times in a row, an agent failed without changing anything: ${last.error}`;
    run.halt ??= { reason: 'failing', message, hint: FRUITLESS_HINT };
  }

  /** Starts a job if one can start, and gives the milliseconds until the next round. */
  private async round(isBusy: boolean, ended: number): Promise<number | 'finished'> {
    const { run, root } = this;
    if ((await root.mustWait(isBusy)) || this.jobs.size >= run.jobs || this.isHopeless()) return INTERVAL.usual;
    for (const id of await root.release()) this.setAside.delete(id);
    const view = await this.look(!isBusy);
    if (!isBusy) await this.pollForge(view, ended);
    if (await this.startNext(view)) return 0;
    // What was seen while a job was ending may be out of date, so only an idle round ends the run.
    if (isBusy) return INTERVAL.usual;
    if (await this.pollForge(view, ended, true)) return 0;
    run.emit({ type: 'back-off', until: this.backOffEnds });
    if (this.backOffEnds) return Math.min(INTERVAL.backOff, Math.max(50, this.backOffEnds - Date.now()));
    if (!(await this.isWorthWaiting(view))) return 'finished';
    return view.rules.remote ? INTERVAL.fetching : INTERVAL.usual;
  }

  /** Asks the forge when that is due. With `isLast`, the run is about to end, and any job since makes it due. */
  private async pollForge(view: View, ended: number, isLast = false): Promise<boolean> {
    const { run, forge } = this;
    const now = Date.now();
    const isDue = now >= forge.limitedUntil && (now >= forge.next || (isLast && ended > forge.askedAfter));
    const call = run.call();
    const remote = view.rules.forge && isDue && (await Remote.of(run.project, call, view));
    if (!remote) return false;
    const failure = await followAllPullRequests(remote, view);
    const limitedUntil = Date.parse(String(failure?.details.retry_at)) || 0;
    this.forge = { next: Date.now() + ASK_EVERY, limitedUntil, askedAfter: ended };
    run.warn(...call.warnings);
    return true;
  }

  /** Whether the last few jobs all ended in a way that the next would too. */
  private isHopeless(): boolean {
    const isInVain = ({ ending }: { ending: JobEnding }): boolean =>
      ending.kind === 'fruitless' ||
      (ending.kind === 'stuck' && OF_THE_PROJECT.includes(ending.refusal.code) && !this.root.own.has(ending.refusal));
    return this.endings.slice(-MOST_IN_A_ROW).filter(isInVain).length === MOST_IN_A_ROW;
  }

  /** Waits until a job ends, or the time is up. */
  private async pause(milliseconds: number): Promise<void> {
    const early = new AbortController();
    this.wake = () => early.abort();
    await sleep(milliseconds, undefined, { signal: early.signal }).catch(() => {});
  }

  private async isWorthWaiting(view: View): Promise<boolean> {
    const { project, patience } = this.run;
    const active = await activePhases(project, view, patience);
    const open = openWork(view.plan).filter(({ id }) => !this.setAside.has(id));
    const worth = active.size > 0 && (await wouldFree(project, view, active, open));
    this.run.emit({ type: 'waiting', phases: worth ? [...active] : [], queue: queueOf(project) });
    // Whatever changed while we looked may have freed a phase.
    return worth || this.root.awaitsPush() || project.state.read().revision !== view.state.revision;
  }

  private availabilityOf(worker: Worker) {
    const { backOff } = this.run;
    return { worker, agent: worker.agent.name, isFree: backOff.isFree(worker), until: backOff.until(worker) };
  }

  /** The phases as `chooseNext` takes them. One whose agent is not installed is set aside. */
  private describe(view: View, phases: readonly Phase[], reason: StartReason) {
    return phases.flatMap((phase) => {
      const { id, parallel } = phase;
      if (this.jobs.has(id) || this.setAside.has(id)) return [];
      try {
        const workers = this.run.workers.choicesFor(phase).map((worker) => this.availabilityOf(worker));
        const session = attemptOf(view.state, id)?.session?.agent;
        return { phase, parallel, reason, workers, session, misses: this.misses.get(id) ?? 0 };
      } catch (error) {
        this.setAside.set(id, asRefusal(error));
        return [];
      }
    });
  }

  private async startNext(view: View): Promise<boolean> {
    const { project, patience, workers } = this.run;
    const neighbours = new RunningPhases(project, view);
    const running = runningAttempts(view.state);
    const left = running
      .filter((attempt) => !attempt.review_wanted && isOfRun(project, attempt))
      .flatMap(({ phase }) => view.plan.byId.get(phase.id) ?? []);
    const withFeedback = (view.rules.forge ? claimsElsewhere(project, view) : [])
      .filter((claim) => isDueForRepair(project, claim))
      .flatMap(({ phase }) => view.plan.byId.get(phase) ?? []);
    const ready = readyPhases(view.plan, view.rules).filter(({ id }) => !neighbours.isRunning(id));
    const open = [
      ...this.describe(view, left, 'left running'),
      ...this.describe(view, withFeedback, 'feedback'),
      ...this.describe(view, ready, 'ready'),
    ].filter(({ phase, reason }) => reason === 'left running' || !neighbours.isAsking(phase.id));
    // This may ask Git, and matters only to a sequential phase.
    const active = open.every(({ parallel }) => parallel) ? undefined : await activePhases(project, view, patience);

    const { starts, backOffEnds } = chooseNext({
      open,
      jobs: [...this.jobs.values()],
      running: running.map(({ alone, phase }) => ({ alone: Boolean(alone), isActive: !!active?.has(phase.id) })),
      reviewer: workers.reviewer && this.availabilityOf(workers.reviewer),
    });

    this.backOffEnds = backOffEnds;
    for (const { phase: chosen, worker: available } of starts) {
      const { phase, reason } = chosen;
      if (reason !== 'left running' && (await neighbours.fileConflict(phase))) continue;
      if (await this.start(new Job(this.run, phase, available.worker), reason)) return true;
    }
    return false;
  }

  /** Returns once the phase is claimed or refused, so that the next choice takes it into account. */
  private async start(job: Job, reason: StartReason): Promise<boolean> {
    const { run, project } = job;
    const { id, parallel } = job.phase;
    const release = run.isWindingDown ? undefined : runLock(project, id).tryAcquire();
    if (!release) return false;
    run.emit({ type: 'waiting', phases: [] });
    run.emit({ type: 'back-off' });
    run.backOff.startProbe(job.worker, id);
    this.jobs.set(id, { parallel, done: this.finish(job, reason, release) });
    while (this.jobs.has(id) && attemptOf(project.state.read(), id)?.stage !== 'running') await this.pause(10);
    return true;
  }

  private async finish(job: Job, reason: StartReason, release: () => void): Promise<void> {
    const { run } = job;
    const { id } = job.phase;
    const began = Date.now();
    const result = await runJob(job, reason).catch((error) => ({ kind: 'stuck', refusal: asRefusal(error) }) as const);
    run.backOff.endProbe(id);
    release();
    const ending = await this.takeNote(id, result);
    this.jobs.delete(id);
    this.endings.push({ phase_id: id, ending });
    const usage = run.budget.byPhase.get(id);
    run.emit({ type: 'ended', phase_id: id, ending, milliseconds: Date.now() - began, usage, log: job.log });
    this.wake();
  }

  /** Sets the phase aside if another job would end as this one did. Gives the ending to report. */
  private async takeNote(id: string, ending: JobEnding): Promise<JobEnding> {
    const { setAside, run } = this;
    const races = ending.kind === 'overtaken' ? (this.races.get(id) ?? 0) + 1 : 0;
    this.races.set(id, races);
    if (ending.kind === 'stuck' || (ending.kind === 'overtaken' && races >= MOST_RACES)) {
      const refusal = await this.root.hold(id, ending.refusal);
      setAside.set(id, refusal);
      return { kind: 'stuck', refusal };
    }
    if (ending.kind === 'completed') {
      // What landed has passed, so the base is mended.
      for (const other of run.metFailingBase) if (setAside.get(other)?.code === 'VERIFY_FAILED') setAside.delete(other);
      run.metFailingBase.clear();
    } else if (ending.kind === 'base fails') {
      setAside.set(id, new Refusal('VERIFY_FAILED', ending.error.split('\n')[0] ?? '', FAILING_BASE_HINT));
    } else if (ending.kind === 'fruitless') {
      const misses = (this.misses.get(id) ?? 0) + 1;
      this.misses.set(id, misses);
      const message = `${misses} times, an agent failed at phase "${id}" without changing anything.`;
      if (misses >= MOST_IN_A_ROW) setAside.set(id, new Refusal('AGENT_FAILED', message, FRUITLESS_HINT));
    } else if (ending.kind === 'left') {
      const message = `Phase "${id}" is now ${ending.status}, which this run did not do, so it was left alone.`;
      setAside.set(id, new Refusal('INVALID_TRANSITION', message, `See where it stands: ${commandFor('show', id)}`));
    }
    return ending;
  }
}
