import type { z } from 'zod';
import type { JsonObject } from '../../plan/json.js';
import type { Refusal, RefusalCode } from '../../plan/refusal.js';
import { type Attempt, attemptOf } from '../../store/state.js';
import { Call, type Caller } from '../call/call.js';
import type { Operation } from '../call/operation.js';
import { type Outcome, perform } from '../call/perform.js';
import { completePhase } from '../complete-phase.js';
import { failPhase } from '../fail-phase.js';
import { Project } from '../project/project.js';
import { readProject } from '../project/view.js';
import { type Started, startPhase } from '../start-phase.js';
import { updatePhase } from '../update-phase.js';
import type { AgentCommand } from './agent.js';
import { claimOn, dropClaim, writeClaim } from './claims.js';
import type { Ending, RunEvent } from './events.js';
import { promptFor } from './prompt.js';

export interface Crew {
  project: Project;
  agent: AgentCommand;
  executor: string;
  tell(event: RunEvent): void;
}

const RACES: readonly RefusalCode[] = [
  'ALREADY_RUNNING',
  'FILE_CONFLICT',
  'SEQUENTIAL_CONFLICT',
  'DEPENDENCIES_UNMET',
  'INVALID_TRANSITION',
];
/** Refusals of the work itself, which cost the attempt. Any other leaves the work in place for a later run. */
const FAULTS: readonly RefusalCode[] = [
  'VERIFY_FAILED',
  'MERGE_CONFLICT',
  'SCOPE_VIOLATION',
  'UNSAFE_FILES',
  'HOOK_FAILED',
  'WRONG_WORKSPACE',
];
const MOST_HAND_BACKS = 3;

/** One turn at one phase: start it, run the agent, then land or fail it. The caller holds the phase's run lock. */
export class Job {
  log: string | undefined;
  private attemptId: string | undefined;

  constructor(
    private readonly crew: Crew,
    private readonly id: string,
  ) {}

  /** `left` is an attempt that an earlier turn left running. */
  async run(left?: Attempt): Promise<Ending> {
    const { project, agent, executor } = this.crew;
    const summary = left?.review?.status === 'denied' ? undefined : left && claimOn(project, left)?.summary;
    const started = await this.call(startPhase, { executor_name: executor, resume: left !== undefined });
    const attempt = attemptOf(project.state.read(), this.id);
    if (!started.ok) {
      if (RACES.includes(started.refusal.code)) return { kind: 'overtaken', refusal: started.refusal };
      if (!this.stopping) return { kind: 'stuck', refusal: started.refusal };
      // Ctrl-C also reaches Git, so the start may be half done.
      await project.recover(new Call('run', {}, this.caller));
      const begun = attemptOf(project.state.read(), this.id);
      if (begun?.executor === executor) this.attemptId = begun.id;
      return this.attempt ? this.park() : { kind: 'overtaken', refusal: started.refusal };
    }
    if (!attempt) return this.asFound();
    this.attemptId = attempt.id;
    this.log = agent.logOf(attempt);
    writeClaim(project, attempt, summary);
    const ending = await this.work(started.reply, summary);
    if (!this.attempt) dropClaim(project, this.id);
    return ending;
  }

  private get stopping(): boolean {
    return this.crew.project.stopping.signal.aborted;
  }

  /** Our attempt, for as long as it runs. */
  private get attempt(): Attempt | undefined {
    const attempt = attemptOf(this.crew.project.state.read(), this.id);
    return attempt?.stage === 'running' && attempt.id === this.attemptId ? attempt : undefined;
  }

  private get caller(): Caller {
    return { via: 'agent', name: this.crew.executor, progress: (message) => this.doing(message) };
  }

  private doing(message: string): void {
    this.crew.tell({ type: 'doing', phase_id: this.id, message });
  }

  private async call<Input extends z.ZodObject, Output extends JsonObject>(
    operation: Operation<Input, Output>,
    args: JsonObject,
    project = this.crew.project,
  ): Promise<Outcome<Output>> {
    const outcome = await perform(operation, { phase_id: this.id, ...args }, () => project, this.caller);
    // That a phase is parked is told by its ending.
    const news = outcome.warnings.filter((message) => !message.startsWith('Its work is parked'));
    for (const message of news) this.crew.tell({ type: 'warning', message });
    return outcome;
  }

  private async work(started: Started, finished: string | undefined): Promise<Ending> {
    const { project, agent } = this.crew;
    let summary = finished;
    let conflict: Refusal | undefined;
    for (let handBacks = 0; ; handBacks++) {
      let attempt = this.attempt;
      if (attempt && !this.stopping && (summary === undefined || conflict)) {
        this.doing(
          conflict ? `${agent.name} resolves a merge conflict` : `${agent.name} works on attempt ${attempt.number}`,
        );
        const { ended, how, output } = await agent.run(attempt, promptFor(started, conflict));
        // The agent may have been ended in the middle of a call of its own.
        await project.recover(new Call('run', {}, this.caller));
        attempt = this.attempt;
        if (attempt && !this.stopping && ended !== 'passed') {
          const error = `${agent.name} failed (${how}).${output && ` The end of its output:\n${output}`}`;
          return this.fail(conflict ? `${conflict.code}: ${conflict.message}\n${error}` : error);
        }
        summary ??= `${started.name}${output.trim() && `\n\n${output.trim()}`}`;
      }
      if (!attempt) return this.asFound();
      if (this.stopping) return this.park();
      writeClaim(project, attempt, summary);
      this.doing('Landing');
      const outcome = await this.call(completePhase, { summary });
      if (outcome.ok && outcome.reply.status === 'waiting') return { kind: 'published' };
      if (outcome.ok) return { kind: 'completed', merge_commit: outcome.reply.merge_commit };
      const { refusal } = outcome;
      if (!this.attempt) return this.asFound();
      if (refusal.code === 'CLAIM_LOST') return this.fail(refusal.message);
      if (refusal.code === 'REVIEW_REQUIRED' && !refusal.details.denied) return { kind: 'awaiting review' };
      if (this.stopping) return this.park();
      if (refusal.code === 'MERGE_CONFLICT' && handBacks < MOST_HAND_BACKS) conflict = refusal;
      else if (FAULTS.includes(refusal.code)) return this.fail(`${refusal.code}: ${refusal.message}`);
      else return { kind: 'stuck', refusal };
    }
  }

  private async fail(error: string): Promise<Ending> {
    const lost = this.attempt?.team?.lost;
    const outcome = await this.call(failPhase, { error_log: error });
    if (outcome.ok && lost) return { kind: 'left', status: `taken over by ${lost}` };
    if (outcome.ok) return { kind: 'failed', error, locked: outcome.reply.locked };
    // Failed work must not pass for finished in the next run.
    const { attempt } = this;
    if (attempt) writeClaim(this.crew.project, attempt);
    return { kind: 'stuck', refusal: outcome.refusal };
  }

  private async park(): Promise<Ending> {
    this.doing('Parking');
    // Our own project is stopping, and would cut teardown short.
    const project = await Project.open(this.crew.project.options);
    await project.recover(new Call('run', {}, this.caller));
    if (!this.attempt) return this.asFound();
    const outcome = await this.call(updatePhase, { status: 'pending', reason: 'phaseline run was stopped' }, project);
    return outcome.ok ? { kind: 'parked' } : { kind: 'stuck', refusal: outcome.refusal };
  }

  /** The attempt was ended by the agent itself, or by a person. */
  private async asFound(): Promise<Ending> {
    const { plan, rules } = await readProject(this.crew.project, new Call('run', {}, this.caller));
    const { status = 'removed', attempts = 0 } = plan.byId.get(this.id) ?? {};
    if (status === 'completed') return { kind: 'completed' };
    if (status !== 'failed') return { kind: 'left', status };
    return { kind: 'failed', error: 'The attempt was given up.', locked: attempts >= rules.max_attempts };
  }
}
