import { setTimeout as sleep } from 'node:timers/promises';
import { commandFor } from '../../plan/names.js';
import type { Phase } from '../../plan/phase.js';
import { readyPhases } from '../../plan/readiness.js';
import { Refusal, type RefusalCode } from '../../plan/refusal.js';
import type { Release } from '../../store/lock.js';
import { attemptOf, runningAttempts } from '../../store/state.js';
import { Neighbours } from '../attempt/neighbours.js';
import { Call } from '../call/call.js';
import { asRefusal } from '../call/perform.js';
import { readProject, type View } from '../project/view.js';
import { claimOn, runLock } from './claims.js';
import type { Ending } from './events.js';
import { type Crew, Job } from './job.js';
import { openWork } from './leftovers.js';
import { attendedPhases, hearFromTeam, wouldFree } from './others.js';

/** How often in a row a start may lose a race before that counts as a lasting refusal. */
const MOST_RACES = 5;
/** Refusals that every other phase would meet too, each perhaps after a long wait. */
const OF_THE_PROJECT: readonly RefusalCode[] = [
  'REMOTE_UNREACHABLE',
  'SETUP_FAILED',
  'WRONG_BRANCH',
  'REPO_BUSY',
  'WRITE_FAILED',
];
const MOST_IN_A_ROW = 3;

/** Keeps up to `jobs` phases under way until none is left that it could start. */
export class Scheduler {
  readonly endings: { phase_id: string; ending: Ending }[] = [];
  /** Phases that this run does not try again, and why. */
  readonly setAside = new Map<string, Refusal>();
  private readonly active = new Map<string, { alone: boolean; done: Promise<void> }>();
  private readonly races = new Map<string, number>();
  private wake: () => void = () => {};

  constructor(
    private readonly crew: Crew,
    private readonly jobs: number,
    /** Milliseconds of silence after which someone else's phase counts as abandoned. */
    private readonly patience: number,
  ) {}

  /** With `fetching`, the team's remote is asked first. */
  async look(fetching = false): Promise<View> {
    const { project, executor, tell } = this.crew;
    const call = new Call('run', {}, { via: 'agent', name: executor });
    await project.recover(call);
    if (fetching) await hearFromTeam(project, call, await readProject(project, call));
    const view = await readProject(project, call);
    for (const message of [...call.warnings, ...view.warnings]) tell({ type: 'warning', message });
    return view;
  }

  async run(): Promise<void> {
    const { signal } = this.crew.project.stopping;
    while (!signal.aborted && !this.isHopeless()) {
      const [busy, ended] = [this.active.size > 0, this.endings.length];
      let interval = 400;
      try {
        if (this.active.size < this.jobs) {
          const view = await this.look(!busy);
          if (view.rules.remote && !busy) interval = 2000;
          if (await this.launchNext(view)) continue;
          // What was seen while a job was ending may be out of date.
          if (!busy && !(await this.isWorthWaiting(view))) break;
        }
      } catch (error) {
        // Agents at work are not dropped for a plan that someone is halfway through editing.
        if (!busy && !signal.aborted) throw error;
        this.crew.tell({ type: 'warning', message: asRefusal(error).message });
      }
      if (this.endings.length === ended) await this.pause(interval);
    }
    await Promise.all([...this.active.values()].map(({ done }) => done));
  }

  private isHopeless(): boolean {
    const last = this.endings.slice(-MOST_IN_A_ROW);
    return (
      last.filter(({ ending }) => ending.kind === 'stuck' && OF_THE_PROJECT.includes(ending.refusal.code)).length ===
      MOST_IN_A_ROW
    );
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
    tell({ type: 'waiting', phases: worth ? [...attended] : [] });
    // Whatever changed while we looked may have freed a phase.
    return worth || project.state.read().revision !== view.state.revision;
  }

  private async launchNext(view: View): Promise<boolean> {
    const { project } = this.crew;
    if ([...this.active.values()].some(({ alone }) => alone)) return false;
    const isFree = (id: string): boolean => !this.active.has(id) && !this.setAside.has(id);
    for (const attempt of runningAttempts(view.state)) {
      const phase = view.plan.byId.get(attempt.phase.id);
      const ours = phase && isFree(phase.id) && !attempt.review_wanted && claimOn(project, attempt);
      if (ours && (await this.launch(phase, true))) return true;
    }
    const neighbours = new Neighbours(project, view);
    const running = runningAttempts(view.state);
    if (running.some(({ alone }) => alone)) return false;
    let attended: Set<string> | undefined;
    for (const phase of readyPhases(view.plan, view.rules)) {
      if (!isFree(phase.id) || neighbours.isRunning(phase.id)) continue;
      if (!phase.parallel && running.length + this.active.size > 0) {
        // Nothing lesser starts, so that the sequential phase gets its turn, unless that turn will never come.
        attended ??= await attendedPhases(project, view, this.patience);
        if (running.every((attempt) => attended?.has(attempt.phase.id))) return false;
      } else if (!(await neighbours.fileConflict(phase)) && (await this.launch(phase, false))) return true;
    }
    return false;
  }

  /** Returns once the phase is claimed or refused, so that the next choice takes it into account. */
  private async launch({ id, parallel }: Phase, resuming: boolean): Promise<boolean> {
    const { project, tell } = this.crew;
    const release = project.stopping.signal.aborted ? undefined : runLock(project, id).tryAcquire();
    if (!release) return false;
    tell({ type: 'waiting', phases: [] });
    this.active.set(id, { alone: !parallel, done: this.attend(id, resuming, release) });
    while (this.active.has(id) && attemptOf(project.state.read(), id)?.stage !== 'running') await this.pause(10);
    return true;
  }

  private async attend(id: string, resuming: boolean, release: Release): Promise<void> {
    const [job, began] = [new Job(this.crew, id), Date.now()];
    const left = resuming ? attemptOf(this.crew.project.state.read(), id) : undefined;
    let ending = await job.run(left).catch((error): Ending => ({ kind: 'stuck', refusal: asRefusal(error) }));
    release();
    const races = ending.kind === 'overtaken' ? (this.races.get(id) ?? 0) + 1 : 0;
    this.races.set(id, races);
    if (ending.kind === 'overtaken' && races >= MOST_RACES) ending = { ...ending, kind: 'stuck' };
    if (ending.kind === 'stuck') this.setAside.set(id, ending.refusal);
    if (ending.kind === 'left') {
      const message = `Phase "${id}" became ${ending.status} while its agent ran, so this run left it alone.`;
      this.setAside.set(
        id,
        new Refusal('INVALID_TRANSITION', message, `See where it stands: ${commandFor('show', id)}`),
      );
    }
    this.active.delete(id);
    this.endings.push({ phase_id: id, ending });
    this.crew.tell({ type: 'ended', phase_id: id, ending, milliseconds: Date.now() - began, log: job.log });
    this.wake();
  }
}
