import { setTimeout as sleep } from 'node:timers/promises';
import { Neighbours } from '../attempt/neighbours.js';
import { queueOf } from '../attempt/queue-view.js';
import { asRefusal } from '../engine/perform.js';
import { readProject, type View } from '../engine/view.js';
import type { Words } from '../plan/advice.js';
import type { Phase } from '../plan/phase.js';
import { readyPhases } from '../plan/readiness.js';
import { Refusal, type RefusalCode, refusalOf } from '../plan/refusal.js';
import { commandFor } from '../plan/shell-words.js';
import { attemptOf, runningAttempts } from '../store/state.js';
import type { Release } from '../system/lock.js';
import { coordinatorOf } from '../team/mode.js';
import { attendedPhases, wouldFree } from './attendance.js';
import { type Crew, callFor, isWindingDown } from './crew.js';
import type { Ending } from './events.js';
import { type Found, Job } from './job.js';
import { isOfRun, markFile, runLock } from './marks.js';
import { PullRequests } from './pull-requests.js';
import { RootWatch } from './root-watch.js';
import type { Worker } from './roster.js';
import { FAILING_BASE_HINT } from './setback.js';
import { openWork } from './unfinished.js';

/** How often in a row a start may lose a race before that counts as a lasting refusal. */
const MOST_RACES = 5;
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
const MOST_IN_A_ROW = 3;
/** Milliseconds between looks at the plan while no agent can work. */
const DOZE = 10_000;

/** Keeps up to `jobs` phases under way until none is left that it could start. */
export class Scheduler {
  readonly endings: { phase_id: string; ending: Ending }[] = [];
  /** Phases that this run does not try again, and why. */
  readonly setAside = new Map<string, Refusal>();
  private readonly active = new Map<string, { alone: boolean; done: Promise<void> }>();
  private readonly races = new Map<string, number>();
  /** How often each phase's agent has failed without changing anything. */
  private readonly fruitless = new Map<string, number>();
  /** When the first of the phases that were last passed over for a resting agent can start. */
  private restEnds: number | undefined;
  private wake: () => void = () => {};
  private readonly pullRequests: PullRequests;
  private readonly root: RootWatch;

  constructor(
    private readonly crew: Crew,
    private readonly jobs: number,
    /** Milliseconds of silence after which someone else's phase counts as abandoned. */
    private readonly patience: number,
  ) {
    this.pullRequests = new PullRequests(crew);
    this.root = new RootWatch(crew, patience, (message, hint) => {
      crew.halt ??= { reason: 'root', message, hint };
    });
  }

  /** With `fetching`, the team's remote is asked first. */
  look(fetching = false): Promise<View> {
    return this.root.look(() => this.read(fetching));
  }

  private async read(fetching: boolean): Promise<View> {
    const { project, tell } = this.crew;
    const call = callFor(this.crew);
    const warn = (message: Words): void => tell({ type: 'warning', message: call.word(message) });
    await project.recover(call);
    const coordinator = await coordinatorOf(project, call);
    const refusal = fetching && (await refusalOf(coordinator.refresh()));
    if (refusal) call.warn(refusal.message);
    const view = await readProject(project, call);
    for (const { phase } of view.state.attempts) markFile(project, phase.id).setAsideIfDamaged().forEach(warn);
    for (const message of [...call.warnings, ...view.warnings]) warn(message);
    return { ...view, warn };
  }

  async run(): Promise<void> {
    const { signal } = this.crew.project.stopping;
    signal.addEventListener('abort', () => this.wake());
    while (!isWindingDown(this.crew) && !(this.isHopeless() && this.active.size === 0)) {
      const [busy, ended] = [this.active.size > 0, this.endings.length];
      let interval = 400;
      try {
        if (!(await this.root.mustWait(busy)) && this.active.size < this.jobs && !this.isHopeless()) {
          for (const id of await this.root.release()) this.setAside.delete(id);
          const view = await this.look(!busy);
          if (view.rules.remote && !busy) interval = 2000;
          if (!busy) await this.pullRequests.listen(view, ended);
          if (await this.launchNext(view)) continue;
          if (!busy && (await this.pullRequests.listen(view, ended, true))) continue;
          if (!busy) this.crew.tell({ type: 'resting', until: this.restEnds });
          if (!busy && this.restEnds) interval = Math.min(DOZE, Math.max(50, this.restEnds - Date.now()));
          // What was seen while a job was ending may be out of date.
          else if (!busy && !(await this.isWorthWaiting(view))) break;
        }
      } catch (error) {
        // Agents at work are not dropped for a plan that someone is halfway through editing.
        if (!busy && !this.restEnds && !signal.aborted) throw error;
        this.crew.tell({ type: 'warning', message: asRefusal(error).message });
      }
      if (this.endings.length === ended && !signal.aborted) await this.pause(interval);
    }
    await Promise.all([...this.active.values()].map(({ done }) => done));
    const last = this.endings.at(-1)?.ending;
    if (last?.kind !== 'fruitless' || !this.isHopeless()) return;
    const message = `${MOST_IN_A_ROW} times in a row, an agent failed without changing anything: ${last.error}`;
    this.crew.halt ??= { reason: 'failing', message, hint: FRUITLESS_HINT };
  }

  private isHopeless(): boolean {
    const isInVain = ({ ending }: { ending: Ending }): boolean =>
      ending.kind === 'fruitless' ||
      (ending.kind === 'stuck' && OF_THE_PROJECT.includes(ending.refusal.code) && !this.root.caused(ending.refusal));
    return this.endings.slice(-MOST_IN_A_ROW).filter(isInVain).length === MOST_IN_A_ROW;
  }

  /** Waits until a job ends, or the time is up. */
  private async pause(milliseconds: number): Promise<void> {
    const early = new AbortController();
    this.wake = () => early.abort();
    await sleep(milliseconds, undefined, { signal: early.signal }).catch(() => {});
  }

  private async isWorthWaiting(view: View): Promise<boolean> {
    const { project, tell } = this.crew;
    const attended = await attendedPhases(project, view, this.patience);
    const open = openWork(view.plan).filter(({ id }) => !this.setAside.has(id));
    const worth = attended.size > 0 && (await wouldFree(project, view, attended, open));
    tell({ type: 'waiting', phases: worth ? [...attended] : [], queue: queueOf(project) });
    // Whatever changed while we looked may have freed a phase.
    return worth || this.root.awaitsPush() || project.state.read().revision !== view.state.revision;
  }

  private async launchNext(view: View): Promise<boolean> {
    const { project } = this.crew;
    if ([...this.active.values()].some(({ alone }) => alone)) return false;
    this.restEnds = undefined;
    const isFree = (id: string): boolean => !this.active.has(id) && !this.setAside.has(id);
    for (const attempt of runningAttempts(view.state)) {
      const phase = view.plan.byId.get(attempt.phase.id);
      const ours = phase && isFree(phase.id) && !attempt.review_wanted && isOfRun(project, attempt);
      const worker = ours && this.workerFor(view, phase);
      if (worker && (await this.launch(phase, worker, 'left running'))) return true;
    }
    const neighbours = new Neighbours(project, view);
    const running = runningAttempts(view.state);
    if (running.some(({ alone }) => alone)) return false;
    let attended: Set<string> | undefined;
    // Trying the others first tells a phase that the agent cannot do from an agent that can do nothing.
    const misses = ({ id }: Phase): number => this.fruitless.get(id) ?? 0;
    const toRepair = this.pullRequests.toRepair(view);
    const ready = readyPhases(view.plan, view.rules).filter(({ id }) => !neighbours.isRunning(id));
    for (const phase of [...toRepair, ...ready].toSorted((a, b) => misses(a) - misses(b))) {
      const worker = isFree(phase.id) && !neighbours.isAsking(phase.id) && this.workerFor(view, phase);
      const found = toRepair.includes(phase) ? 'published' : 'ready';
      if (!worker) continue;
      if (!phase.parallel && running.length + this.active.size > 0) {
        // Nothing lesser starts, so that the sequential phase gets its turn, unless that turn will never come.
        attended ??= await attendedPhases(project, view, this.patience);
        if (running.every((attempt) => attended?.has(attempt.phase.id))) return false;
      } else if (!(await neighbours.fileConflict(phase)) && (await this.launch(phase, worker, found))) return true;
    }
    return false;
  }

  /** Of the workers that are not resting, the one that has a session on the phase, or else the first. */
  private workerFor(view: View, phase: Phase): Worker | undefined {
    const { roster, rests } = this.crew;
    try {
      const choices = roster.choicesFor(phase);
      const { reviewer } = roster;
      const free = reviewer && !rests.isFree(reviewer) ? [] : choices.filter((worker) => rests.isFree(worker));
      const known = attemptOf(view.state, phase.id)?.session?.agent;
      if (free.length > 0) return free.find(({ agent }) => agent.name === known) ?? free[0];
      const until = Math.max(
        Math.min(...choices.map((worker) => rests.until(worker))),
        reviewer ? rests.until(reviewer) : 0,
      );
      this.restEnds = Math.min(this.restEnds ?? until, until);
    } catch (error) {
      this.setAside.set(phase.id, asRefusal(error));
    }
    return undefined;
  }

  /** Returns once the phase is claimed or refused, so that the next choice takes it into account. */
  private async launch(phase: Phase, worker: Worker, found: Found): Promise<boolean> {
    const { project, rests, tell } = this.crew;
    const { id } = phase;
    const release = isWindingDown(this.crew) ? undefined : runLock(project, id).tryAcquire();
    if (!release) return false;
    tell({ type: 'waiting', phases: [] });
    tell({ type: 'resting' });
    rests.send(worker, id);
    const done = this.attend(id, new Job(this.crew, phase, worker), found, release);
    this.active.set(id, { alone: !phase.parallel, done });
    while (this.active.has(id) && attemptOf(project.state.read(), id)?.stage !== 'running') await this.pause(10);
    return true;
  }

  private async attend(id: string, job: Job, found: Found, release: Release): Promise<void> {
    const began = Date.now();
    let ending = await job.run(found).catch((error): Ending => ({ kind: 'stuck', refusal: asRefusal(error) }));
    this.crew.rests.recall(id);
    release();
    const races = ending.kind === 'overtaken' ? (this.races.get(id) ?? 0) + 1 : 0;
    this.races.set(id, races);
    if (ending.kind === 'overtaken' && races >= MOST_RACES) ending = { ...ending, kind: 'stuck' };
    if (ending.kind === 'stuck') {
      ending = { kind: 'stuck', refusal: await this.root.hold(id, ending.refusal) };
      this.setAside.set(id, ending.refusal);
    }
    if (ending.kind === 'base fails')
      this.setAside.set(id, new Refusal('VERIFY_FAILED', ending.error.split('\n')[0] ?? '', FAILING_BASE_HINT));
    if (ending.kind === 'completed') {
      // What landed has passed, so the base is mended.
      for (const other of this.crew.metFailingBase)
        if (this.setAside.get(other)?.code === 'VERIFY_FAILED') this.setAside.delete(other);
      this.crew.metFailingBase.clear();
    }
    if (ending.kind === 'fruitless') {
      const misses = (this.fruitless.get(id) ?? 0) + 1;
      this.fruitless.set(id, misses);
      const message = `${misses} times, an agent failed at phase "${id}" without changing anything.`;
      if (misses >= MOST_IN_A_ROW) this.setAside.set(id, new Refusal('AGENT_FAILED', message, FRUITLESS_HINT));
    }
    if (ending.kind === 'left') {
      const message = `Phase "${id}" is now ${ending.status}, which this run did not do, so it was left alone.`;
      this.setAside.set(
        id,
        new Refusal('INVALID_TRANSITION', message, `See where it stands: ${commandFor('show', id)}`),
      );
    }
    this.active.delete(id);
    this.endings.push({ phase_id: id, ending });
    const usage = this.crew.budget.byPhase.get(id);
    this.crew.tell({ type: 'ended', phase_id: id, ending, milliseconds: Date.now() - began, usage, log: job.log });
    this.wake();
  }
}
