import type { z } from 'zod';
import type { Started } from '../attempt/describe-start.js';
import { isBaseToBlame } from '../attempt/discard.js';
import type { Operation } from '../engine/operation.js';
import { type Outcome, perform } from '../engine/perform.js';
import { Project } from '../engine/project.js';
import { readProject } from '../engine/view.js';
import type { JsonObject } from '../plan/json.js';
import type { Phase } from '../plan/phase.js';
import type { Refusal, RefusalCode } from '../plan/refusal.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { type Crew, callerFor, callFor } from './crew.js';
import type { Closing, Desk } from './desk.js';
import type { Ending } from './events.js';
import { inspectKilledTurn } from './inspection/inspect.js';
import { takeBackSecondRun } from './inspection/rerun.js';
import { agentLog } from './log.js';
import { isHandedIn, isOfRun, markFile, markOn, type Progress, writeMark } from './marks.js';
import { feedbackInHand, progressOfRepair, REPAIR } from './pull-requests.js';
import { goOnAfter } from './requests.js';
import type { Worker } from './roster.js';
import { Shift } from './shift.js';
import { settleOpenTurn } from './tally.js';
import { quotable } from './verdict.js';

const RACES: readonly RefusalCode[] = [
  'ALREADY_RUNNING',
  'FILE_CONFLICT',
  'SEQUENTIAL_CONFLICT',
  'DEPENDENCIES_UNMET',
  'INVALID_TRANSITION',
];

/** Where an earlier job left the attempt. What a person has done since may call for the agent again. */
function progressOf(project: Project, earlier: Attempt | undefined): Progress {
  const mark = earlier && markOn(project, earlier);
  if (!mark) return {};
  const { summary, request, repaired, conflicts, question, parked, extras, strays, spoiled, first_run } = mark;
  const lasting = { repaired, conflicts, strays, spoiled, first_run };
  const isParked = earlier.stage === 'parked';
  if (question !== undefined && isParked) return { ...lasting, request: goOnAfter(question) };
  const stands = earlier.review?.status !== 'denied' && (parked || !isParked);
  return { ...lasting, question, request, extras, summary: stands ? summary : undefined };
}

/** How the scheduler saw a phase: free to start, left running by an earlier job, or with feedback on its pull request. */
export type Found = 'ready' | 'left running' | 'published';

/** One go at one phase: start it, have it worked, and close it. The caller holds the phase's run lock. */
export class Job implements Desk {
  log: string | undefined;
  progress: Progress = {};
  private readonly id: string;
  private executor: string;
  private attemptId: string | undefined;

  constructor(
    readonly crew: Crew,
    readonly phase: Phase,
    readonly worker: Worker,
  ) {
    this.id = phase.id;
    this.executor = crew.executor ?? worker.agent.name;
  }

  async run(found: Found): Promise<Ending> {
    const { project, operations } = this.crew;
    const earlier = attemptOf(project.state.read(), this.id);
    const isRepair = found === 'published' && !earlier;
    const resume = isRepair || (found === 'left running' && earlier?.stage === 'running' && isOfRun(project, earlier));
    this.progress = isRepair ? progressOfRepair(project, this.id) : progressOf(project, earlier);
    // Work that only has to land is still that of the agent that did it.
    if (earlier && isHandedIn(this.progress)) this.executor = this.crew.executor ?? earlier.executor;
    const had = feedbackInHand(project, this.id);
    const started = await this.call(operations.start, { executor_name: this.executor, resume });
    if (!started.ok) return this.afterRefusedStart(started.refusal);
    const attempt = attemptOf(project.state.read(), this.id);
    if (!attempt) return this.asFound();
    this.attemptId = attempt.id;
    this.log = agentLog(project, this.id, attempt.number);
    // Work that had only to land would otherwise answer feedback that no agent has read.
    const hasNews = feedbackInHand(project, this.id).some((remark) => !had.includes(remark));
    this.note(hasNews && isHandedIn(this.progress) ? { request: REPAIR } : {});
    await settleOpenTurn(this.crew, attempt);
    await inspectKilledTurn(this, attempt);
    await takeBackSecondRun(this, attempt);
    const ending = await this.close(this.sparing(started.reply, await new Shift(this, started.reply).run()));
    if (attemptOf(project.state.read(), this.id)?.id !== attempt.id) markFile(project, this.id).remove();
    return ending;
  }

  get attempt(): Attempt | undefined {
    const attempt = attemptOf(this.crew.project.state.read(), this.id);
    return attempt?.stage === 'running' && attempt.id === this.attemptId ? attempt : undefined;
  }

  note(progress: Progress): void {
    const { attempt } = this;
    this.progress = { ...this.progress, ...progress };
    if (attempt) writeMark(this.crew, attempt, this.progress);
  }

  doing(message: string): void {
    this.crew.tell({ type: 'doing', phase_id: this.id, message });
  }

  async call<Input extends z.ZodObject, Output extends JsonObject>(
    operation: Operation<Input, Output>,
    args: JsonObject,
    project = this.crew.project,
  ): Promise<Outcome<Output>> {
    const caller = { ...callerFor(this.crew, this.executor), progress: (message: string) => this.doing(message) };
    const outcome = await perform(operation, { phase_id: this.id, ...args }, () => project, caller);
    for (const message of outcome.warnings) this.crew.tell({ type: 'warning', message });
    return outcome;
  }

  private async afterRefusedStart(refusal: Refusal): Promise<Ending> {
    const { project } = this.crew;
    if (RACES.includes(refusal.code)) return { kind: 'overtaken', refusal };
    if (!project.stopping.signal.aborted) return { kind: 'stuck', refusal };
    // Ctrl-C also reaches Git, so the start may be half done.
    await project.recover(callFor(this.crew, this.executor));
    const begun = attemptOf(project.state.read(), this.id);
    if (begun?.executor === this.executor) this.attemptId = begun.id;
    return this.attempt ? this.close({ kind: 'parked' }) : { kind: 'overtaken', refusal };
  }

  /** Failing a phase deletes its branch, and so closes its pull request. That is for a person to decide. */
  private sparing({ pull_request }: Started, closing: Closing): Closing {
    if (closing.kind !== 'faulty' || !pull_request || this.attempt?.team?.lost) return closing;
    const question = `The repair of ${pull_request.url} failed. How should it go on?\n${quotable(closing.error, 1000)}`;
    this.note({ summary: undefined, repaired: undefined, spoiled: undefined });
    return { kind: 'question', question };
  }

  private async close(closing: Closing): Promise<Ending> {
    if (closing.kind === 'completed' || closing.kind === 'published') return closing;
    if (closing.kind === 'gone' || !this.attempt) return this.asFound();
    switch (closing.kind) {
      case 'faulty':
        return this.fail(closing.error);
      case 'base fails':
        return this.parkForBase(closing.error);
      case 'parked':
        return this.park(closing, { status: 'pending', reason: closing.why ?? 'phaseline run was stopped' });
      case 'fruitless':
        return this.park(closing, { status: 'pending', reason: `${closing.error.split('\n')[0]} It changed nothing.` });
      case 'question':
        return this.ask(closing.question);
      default:
        return closing;
    }
  }

  private async fail(error: string): Promise<Ending> {
    const { attempt } = this;
    const lost = attempt?.team?.lost;
    if (attempt && !lost && (await isBaseToBlame(this.crew.project, attempt)))
      return this.parkForBase(attempt.check?.failure?.message ?? error);
    // Should this not go through, failed work must not pass for finished in the next run.
    this.note({ summary: undefined });
    const outcome = await this.call(this.crew.operations.fail, { error_log: error });
    if (!outcome.ok) return { kind: 'stuck', refusal: outcome.refusal };
    return lost
      ? { kind: 'left', status: `taken over by ${lost}` }
      : { kind: 'failed', error, locked: outcome.reply.locked };
  }

  /** The work stays handed in, so the next go checks it before any agent is called. */
  private parkForBase(error: string): Promise<Ending> {
    this.note({ request: undefined, repaired: undefined });
    return this.park({ kind: 'base fails', error }, { status: 'pending', reason: error.split('\n')[0] ?? '' });
  }

  private async ask(question: string): Promise<Ending> {
    this.note({ question });
    const ending = await this.park({ kind: 'question', question }, { question }, this.crew.operations.ask);
    // An answer that came meanwhile leaves the phase running. It is the next job that passes it on.
    const isAnswered = ending.kind === 'question' && this.attempt;
    return isAnswered ? this.park({ kind: 'parked' }, { status: 'pending' }) : ending;
  }

  private async park(ending: Ending, change: JsonObject, operation = this.crew.operations.update): Promise<Ending> {
    this.doing('Parking');
    this.note({ parked: true });
    // Our own project may be stopping, and would cut teardown short.
    const project = await Project.open(this.crew.project.options);
    const outcome = await this.call(operation, change, project);
    return outcome.ok ? ending : { kind: 'stuck', refusal: outcome.refusal };
  }

  /** The attempt was ended by the agent itself, or by a person. */
  private async asFound(): Promise<Ending> {
    const { plan, rules } = await readProject(this.crew.project, callFor(this.crew, this.executor));
    const { status = 'removed', attempts = 0 } = plan.byId.get(this.id) ?? {};
    if (status === 'completed') return { kind: 'completed' };
    if (status !== 'failed') return { kind: 'left', status };
    return { kind: 'failed', error: 'The attempt was given up.', locked: attempts >= rules.max_attempts };
  }
}
