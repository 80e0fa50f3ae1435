// Defines `Run`, which is what the scheduler and the jobs of one `phaseline run` share, and `Job`.

import type { z } from 'zod';
import { Call, type Caller } from '../../core/call.js';
import { type CallOutcome, type Operation, perform } from '../../core/operation.js';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import type { Usage } from '../../model/audit/record.js';
import { addUsage, dollars, tokensOf } from '../../model/audit/record.js';
import type { JsonObject } from '../../model/json.js';
import type { Phase } from '../../model/phase.js';
import type { Wording } from '../../model/refusal.js';
import { Refusal } from '../../model/refusal.js';
import type { QueueStatus } from '../../work/attempt/describe-phase.js';
import { type FollowUp, type JobProgress, progressFile } from '../../work/landing/job-progress.js';
import type { Started } from '../phases/start-phase.js';
import type { ServiceError } from './agents/agent.js';
import { quotable } from './turn/verdict.js';
import { BackOff, type SandboxStatus, type Worker, type WorkerOptions, Workers } from './workers.js';

export interface RunOptions extends WorkerOptions {
  jobs?: number;
  /** The name for the audit log, in place of each agent's own. */
  executor?: string;
  /** Seconds that a turn may take. */
  timeout?: number;
  /** Seconds of silence after which an agent is ended; 0 for never. */
  idle?: number;
  /** How often an attempt's work goes back to its agent. */
  repairs?: number;
  /** With `exit`, a plain command that exits 0 is done, whatever it printed. */
  verdict?: 'line' | 'exit';
  /** Seconds of silence after which someone else's phase is no longer waited for. */
  wait?: number;
  wording?: Wording;
  onEvent?(event: RunEvent): void;
}

export class Run {
  readonly workers: Workers;
  readonly budget: RunBudget;
  readonly backOff = new BackOff();
  readonly warnings = new Set<string>();
  /** The phases whose checks have failed on the base too, since the last landing. */
  readonly metFailingBase = new Set<string>();
  readonly executor: string | undefined;
  readonly jobs: number;
  readonly repairs: number;
  readonly idle: number;
  /** `wait`, in milliseconds. */
  readonly patience: number;
  /** Once set, no turn begins. Work that needs none still lands, unless an agent went `outside`. */
  halt: Halt | undefined;

  constructor(
    readonly project: Project,
    readonly options: RunOptions,
  ) {
    this.workers = new Workers(project, options, (message) => this.warn(message));
    const { isPlain } = this.workers.first.agent;
    if (options.verdict === 'exit' && !isPlain) {
      const message = '--verdict exit is for a plain command: an --agent exits 0 when it gives up, too.';
      throw new Refusal('INVALID_ARGUMENT', message, 'Leave out --verdict.');
    }
    this.executor = options.executor?.trim() || undefined;
    this.jobs = options.jobs ?? 1;
    this.repairs = options.repairs ?? (isPlain ? 0 : 2);
    // An adapter tells of every step, so half an hour without one is a hang. A command may rightly print nothing.
    this.idle = options.idle ?? (isPlain ? 0 : 1800);
    this.patience = (options.wait ?? 60) * 1000;
    this.budget = new RunBudget({ dollars: options.budget, tokens: options.maxTokens }, this.jobs, (message) => {
      this.halt ??= { reason: 'budget', message, hint: 'Run again to go on. Each run has a budget of its own.' };
    });
  }

  /** By Ctrl-C or another signal. */
  get isInterrupted(): boolean {
    return this.project.stopping.signal.aborted;
  }

  get isWindingDown(): boolean {
    return this.isInterrupted || this.halt !== undefined;
  }

  emit(event: RunEvent): void {
    this.options.onEvent?.(event);
  }

  /** Each message is given once. */
  warn(...messages: string[]): void {
    for (const message of messages) {
      if (!this.warnings.has(message)) this.emit({ type: 'warning', message });
      this.warnings.add(message);
    }
  }

  caller(name = this.executor ?? this.workers.first.agent.name): Caller {
    return { via: 'agent', name, wording: this.options.wording, isRun: true };
  }

  /** For the steps of a run that are no operation. */
  call(name?: string): Call {
    return new Call('run', {}, this.caller(name));
  }

  read(): Promise<View> {
    return readProject(this.project, this.call());
  }
}

export type JobEnding =
  | { kind: 'completed'; merge_commit?: string }
  | { kind: 'failed'; error: string; locked: boolean }
  | { kind: 'awaiting review' }
  /** It is parked and blocked until a person answers. */
  | { kind: 'question'; question: string }
  /** Its branch was pushed for a pull request. */
  | { kind: 'published' }
  | { kind: 'parked'; why?: string }
  /** The agent failed without changing anything, so the phase is parked and no attempt is spent. */
  | { kind: 'fruitless'; error: string }
  /** Its checks fail on the base too, so it is parked and no attempt is spent. */
  | { kind: 'base fails'; error: string }
  /** The agent or a person gave it another status meanwhile. */
  | { kind: 'left'; status: string }
  /** Something that is not the agent's doing is in the way. */
  | { kind: 'stuck'; refusal: Refusal }
  /** Someone else got there first. */
  | { kind: 'overtaken'; refusal: Refusal };

/** Why a run ended while there was still work that it could have started. */
type Halt = { reason: 'budget' | 'root' | 'login' | 'failing' | 'outside' | 'checks'; message: string; hint: string };

export type RunEvent =
  | ({ type: 'protection' } & SandboxStatus)
  | { type: 'doing'; phase_id: string; message: string }
  /** The agent's latest step, and what the phase has used in this run. */
  | { type: 'activity'; phase_id: string; activity?: string; usage?: Usage }
  | { type: 'ended'; phase_id: string; ending: JobEnding; milliseconds: number; usage?: Usage; log?: string }
  /** For phases that other processes run; an empty list ends the wait. */
  | { type: 'waiting'; phases: string[]; queue?: QueueStatus }
  /** No agent can work before `until`; without it, the wait is over. */
  | { type: 'back-off'; until?: number }
  | { type: 'warning'; message: string };

/** Why a phase gets a job: it is free to start, an earlier job left it running, or its pull request has feedback. */
export type StartReason = 'ready' | 'left running' | 'feedback';

/** What is to become of the attempt: `faulty` fails it, and one that is `gone` was ended by someone else. */
export type JobOutcome = JobEnding | { kind: 'faulty'; error: string } | { kind: 'gone' };

/** A step of a job gives undefined if the job goes on. */
export type JobStep = Promise<JobOutcome | undefined>;

/** A run's work on one phase, and what it remembers from one turn to the next. */
export class Job {
  readonly project: Project;
  executor: string;
  /** Stored with the attempt, so that a later run can go on from it. */
  progress: JobProgress = {};
  /** These three are set once the phase has started. `started` is kept up with new answers and briefs. */
  started!: Started;
  attemptId: string | undefined;
  log: string | undefined;

  hadTurn = false;
  /** The session that has had the brief as it is now. */
  briefedSession: string | undefined;
  briefChanges = 0;
  lastWords = '';
  saidDone = false;
  editedControlFiles = false;

  constructor(
    readonly run: Run,
    readonly phase: Phase,
    readonly worker: Worker,
  ) {
    this.project = run.project;
    this.executor = run.executor ?? worker.agent.name;
  }

  /** The attempt, for as long as it runs. */
  get attempt(): Attempt | undefined {
    const attempt = attemptOf(this.project.state.read(), this.phase.id);
    return attempt?.stage === 'running' && attempt.id === this.attemptId ? attempt : undefined;
  }

  note(change: JobProgress): undefined {
    const { attempt } = this;
    this.progress = { ...this.progress, ...change };
    if (!attempt) return;
    const owner = { attempt: attempt.id, executor: attempt.executor, has_reviewer: Boolean(this.run.workers.reviewer) };
    progressFile(this.project, this.phase.id).write({ ...this.progress, ...owner });
  }

  doing(message: string): void {
    this.run.emit({ type: 'doing', phase_id: this.phase.id, message });
  }

  /** Calls an operation on the phase, as its agent would. */
  async perform<Input extends z.ZodObject, Output extends JsonObject>(
    operation: Operation<Input, Output>,
    args: JsonObject,
    project = this.project,
  ): Promise<CallOutcome<Output>> {
    const caller = { ...this.run.caller(this.executor), progress: (message: string) => this.doing(message) };
    const outcome = await perform(operation, { phase_id: this.phase.id, ...args }, () => project, caller);
    this.run.warn(...outcome.warnings);
    return outcome;
  }

  /** Has the next turn repair the work. With no repair left, the attempt fails with `error`. */
  repair(request: FollowUp, cause: string, error: string): JobOutcome | undefined {
    const { repaired = [] } = this.progress;
    if (repaired.length >= this.run.repairs) return { kind: 'faulty', error };
    return this.note({ request, repaired: [...repaired, cause] });
  }

  /** For a run that winds down. */
  parked(): JobOutcome {
    return { kind: 'parked', why: this.run.halt?.message };
  }

  /** A limit or an outage starts the worker's back-off, and a missing login halts the run. Neither costs an attempt. */
  afterServiceError(worker: Worker, error: ServiceError): JobOutcome {
    const { name } = worker.agent;
    const told = quotable(error.message.trim().split('\n')[0] ?? '', 300);
    if (error.is === 'limit') {
      this.run.backOff.begin(worker, error.until);
      return { kind: 'parked', why: `${name} met a limit or an outage: ${told}` };
    }
    const hint = `Start ${name} yourself and log in, or set its key. Then run again.`;
    this.run.halt ??= { reason: 'login', message: `${name} is not logged in: ${told}`, hint };
    return this.parked();
  }
}

/** The least part of the budget that an agent is started with. */
const SMALLEST_SHARE = 0.02;

/** What one run has spent, and what it may. */
export class RunBudget {
  total: Usage = {};
  readonly byPhase = new Map<string, Usage>();
  private readonly shares = new Map<string, number>();

  constructor(
    private readonly limits: { dollars?: number; tokens?: number },
    private readonly jobs: number,
    private readonly onSpent: (message: string) => void,
  ) {}

  add(id: string, usage: Usage): void {
    this.total = addUsage(this.total, usage);
    this.byPhase.set(id, addUsage(this.byPhase.get(id), usage));
    const [cost, used] = [this.total.cost_usd ?? 0, tokensOf(this.total)];
    const { dollars: most = Number.POSITIVE_INFINITY, tokens = Number.POSITIVE_INFINITY } = this.limits;
    if (cost >= most) this.onSpent(`The budget of ${dollars(most)} is spent: ${dollars(cost)}.`);
    else if (used >= tokens) this.onSpent(`The limit of ${tokens} tokens is reached: ${used}.`);
  }

  /** Sets a part of what is left aside for one agent, so that several at once cannot each spend all of it. */
  share(id: string): number | undefined {
    const { dollars: most } = this.limits;
    if (most === undefined) return undefined;
    const left = most - (this.total.cost_usd ?? 0);
    const free = [...this.shares.values()].reduce((rest, share) => rest - share, left);
    const share = Math.max(free / Math.max(1, this.jobs - this.shares.size), Math.min(left, most * SMALLEST_SHARE));
    this.shares.set(id, share);
    return Math.max(1, Math.ceil(share * 1e4)) / 1e4;
  }

  release(id: string): void {
    this.shares.delete(id);
  }
}
