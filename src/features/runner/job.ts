// Defines `Job`: a run's work on one phase, and what it remembers from one turn to the next.
import type { z } from 'zod';
import { type CallOutcome, type Operation, perform } from '../../core/operation.js';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import type { JsonObject } from '../../model/json.js';
import type { Phase } from '../../model/phase.js';
import { type FollowUp, type JobProgress, progressFile } from '../../work/landing/job-progress.js';
import type { Started } from '../phases/describe-start.js';
import type { ServiceError } from './agents/agent.js';
import type { JobEnding, Run } from './run.js';
import { quotable } from './turn/verdict.js';
import type { Worker } from './workers.js';

/** Why a phase gets a job: it is free to start, an earlier job left it running, or its pull request has feedback. */
export type StartReason = 'ready' | 'left running' | 'feedback';

/** What is to become of the attempt: `faulty` fails it, and one that is `gone` was ended by someone else. */
export type JobOutcome = JobEnding | { kind: 'faulty'; error: string } | { kind: 'gone' };

/** A step of a job gives undefined if the job goes on. */
export type JobStep = Promise<JobOutcome | undefined>;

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
