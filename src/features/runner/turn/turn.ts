import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenTurn } from '../../../core/store/attempt-fields.js';
import type { Attempt } from '../../../core/store/state.js';
import { SANDBOX_LEVELS, type SandboxLevel, type Usage } from '../../../model/audit/record.js';
import { addUsage, mergeFigures } from '../../../model/audit/usage.js';
import type { Rules } from '../../../model/rules.js';
import { awakeSince, awakeTime } from '../../../platform/awake-clock.js';
import { statOf } from '../../../platform/disk/paths.js';
import { GENTLE_SECONDS, runCommand, type ShellResult } from '../../../platform/process/run-command.js';
import { inSandbox } from '../../../work/workspace/sandbox.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { phaseVariables, type Workspace } from '../../../work/workspace/workspace.js';
import { type ServiceError, Transcript } from '../agents/agent.js';
import { agentLog, keyOf, LogLines, readerNamed, writeAgentFile, writeHeading } from '../logs/show-log.js';
import type { Run } from '../run.js';
import type { Worker } from '../workers.js';
import { sandboxStatusFor } from './sandbox-status.js';
import { OF_REVIEW, OF_WORK, quotable, verdictIn, verdictSchema } from './verdict.js';

export interface TurnOptions {
  worker: Worker;
  role: OpenTurn['role'];
  /** What it does, after its name: "works on attempt 1". */
  title: string;
  prompt: string;
  commands: readonly string[];
  session?: Attempt['session'];
  /** The file to which Git adds each of its commands, even in the sandbox. It must exist. */
  trace?: string;
}

export type TurnEnd =
  /** Only a plain command has `hasStdout`. */
  | { is: 'answered'; words: string; hasStdout?: boolean }
  | { is: 'service error'; error: ServiceError }
  /** The run winds down, or the agent has spent its share of the budget. */
  | { is: 'cut short' }
  | { is: 'broke'; why: 'crash' | 'silence' | 'timeout'; error: string; words: string; hasBegun: boolean };

/** Milliseconds between reads of the agent's output. */
const INTERVAL = 200;

/** One call of an agent in an attempt's workspace, from its prompt to its exit. */
export class Turn {
  /** Whether the sandbox kept the agent from writing in the root and in the Git directory. */
  isConfined = false;
  private readonly workspace: Workspace;
  private readonly ending = new AbortController();
  private endedFor: 'winding down' | 'silence' | 'retries' | undefined;

  constructor(
    private readonly run: Run,
    private readonly attempt: Attempt,
    private readonly options: TurnOptions,
  ) {
    this.workspace = workspaceFor(run.project, attempt);
  }

  async take(): Promise<TurnEnd> {
    const { run, attempt, options } = this;
    const { project, budget } = run;
    const { timeout = Number.POSITIVE_INFINITY } = run.options;
    const { role, commands, session, worker } = options;
    const { agent, model, args } = worker;
    const { id } = attempt.phase;
    const [cwd, log] = [this.workspace.folder, agentLog(project, id, attempt.number)];
    const title = `${agent.name} ${options.title}`;
    run.emit({ type: 'doing', phase_id: id, message: title });
    const file = (ending: string, text: string): string => writeAgentFile(project, id, ending, text);
    const { rules } = await run.read();
    const { level } = await sandboxStatusFor(rules, agent);
    const isReview = role === 'review';
    const weakest = SANDBOX_LEVELS.find((each) => each === level || each === attempt.sandbox);
    if (!isReview && weakest !== attempt.sandbox)
      await project.updateAttempt(run.call(), attempt, { sandbox: weakest });
    this.isConfined = level !== 'none' && !this.workspace.isRoot;
    const dollars = budget.share(id);
    try {
      const { command, env } = agent.launch({
        ...{ role, cwd, commands, args, model, dollars, file },
        isStrict: level === 'strict',
        session: session?.id,
        schema: verdictSchema(isReview ? OF_REVIEW : OF_WORK),
      });
      const site = await this.siteFor(rules, level, env);
      const from = writeHeading(log, agent, title) + Buffer.byteLength(`$ ${[command].flat().join(' ')}\n`);
      const begun = { from, began: Date.now(), before: attempt.usage ?? {}, resumed: session };
      const meter = new UsageMeter(run, attempt, { agent: keyOf(agent), role, model, ...begun });
      await meter.book();
      const running = runCommand(command, {
        ...site,
        watchStdout: agent.isPlain,
        ...{ log, input: options.prompt, seconds: timeout, signal: this.ending.signal, gently: !agent.isPlain },
      });
      await this.watch(meter, running).finally(() => this.ending.abort());
      const result = await running;
      // The agent may have been ended in the middle of a call of its own.
      await project.recover(run.call());
      meter.read(true);
      await meter.book({ isOver: true });
      run.emit({ type: 'activity', phase_id: id, usage: budget.byPhase.get(id) });
      return this.judge(meter, result, dollars);
    } finally {
      budget.release(id);
    }
  }

  /** Where the agent runs, with which variables, and in which sandbox. */
  private async siteFor(rules: Rules, level: SandboxLevel, own?: Record<string, string>) {
    const { attempt } = this;
    const { project } = this.run;
    const { trace, worker, role } = this.options;
    const env = {
      ...(await this.workspace.agentVariables()),
      ...phaseVariables(project, attempt),
      ...{ PHASELINE_AGENT: attempt.executor, ...(trace && { GIT_TRACE2_EVENT: trace }), ...own },
    };
    const site = { cwd: this.workspace.folder, env, passEnv: rules.pass_env };
    if (level === 'none') return site;
    const strictly = level === 'strict' && { needs: worker.agent.needs?.(), onlyReads: role === 'review' };
    return inSandbox(project, rules, site, { level, writable: trace ? [trace] : undefined, ...strictly });
  }

  /** Follows the output until the agent has ended. */
  private async watch(meter: UsageMeter, running: Promise<unknown>): Promise<void> {
    const { run, options } = this;
    const { transcript } = meter;
    const phase_id = this.attempt.phase.id;
    const over = running.then(() => true);
    const known = (): string => JSON.stringify([transcript.usage, transcript.hasBegun]);
    let [heard, booked] = [awakeTime(), { at: awakeTime(), known: known() }];
    while (!(await Promise.race([over, sleep(INTERVAL, false, { ref: false })]))) {
      if (meter.read()) heard = awakeTime();
      if (known() !== booked.known || awakeTime() - booked.at > BOOKING_INTERVAL) {
        // A busy project must not end the agent, and the next booking makes up for this one.
        await meter.book().catch(() => {});
        booked = { at: awakeTime(), known: known() };
      }
      if (transcript.hasBegun && !options.worker.agent.isPlain) run.backOff.answered(options.worker);
      const activity = transcript.activity?.replaceAll(`${this.workspace.folder}/`, '');
      run.emit({ type: 'activity', phase_id, activity, usage: run.budget.byPhase.get(phase_id) });
      // A program that has yet to get an answer loses nothing if its retries are cut short.
      const isStalled = transcript.retries.length >= 2 || (transcript.retries[0]?.until ?? 0) > Date.now() + 60_000;
      if (run.isWindingDown) this.endedFor ??= 'winding down';
      else if (isStalled && !transcript.hasBegun) this.endedFor ??= 'retries';
      else if (run.idle && awakeTime() - heard > run.idle * 1000 && !meter.read()) this.endedFor ??= 'silence';
      if (this.endedFor) this.ending.abort();
    }
  }

  private judge({ transcript }: UsageMeter, result: ShellResult, share: number | undefined): TurnEnd {
    const { ended, how, code, output, hasStdout } = result;
    const { run, endedFor } = this;
    const { worker } = this.options;
    const { words, end, hasBegun } = transcript;
    const wasEnded = ended === 'stopped' || ended === 'timed out';
    // A program may be ended after its last word, but may also call it a success that it was interrupted.
    const isWhole = end?.is === 'ended' && (!wasEnded || verdictIn(words, [...OF_WORK, ...OF_REVIEW]) !== undefined);
    if (isWhole || (ended === 'passed' && !end && (hasBegun || worker.agent.isPlain))) {
      run.backOff.reset(worker);
      return { is: 'answered', words, hasStdout };
    }
    const hasSpentShare =
      end?.is === 'failed' && end.spent && share !== undefined && (transcript.usage.cost_usd ?? 0) > 0;
    if (endedFor === 'winding down' || run.isInterrupted || hasSpentShare) return { is: 'cut short' };
    const serviceError = transcript.serviceError(code?.toString());
    if (serviceError) return { is: 'service error', error: serviceError };
    const why = endedFor === 'silence' ? 'silence' : ended === 'timed out' ? 'timeout' : 'crash';
    const told = worker.agent.isPlain ? output : quotable(why === 'crash' ? transcript.error || words : words, 1000);
    const what = why === 'silence' ? `was ended after ${run.idle} s of silence` : `failed (${how})`;
    const error = `${worker.agent.name} ${what}.${told && `\nThe end of its output:\n${told}`}`;
    return { is: 'broke', why, error, words, hasBegun };
  }
}

/** A turn is booked at least this often: an agent that makes no calls of its own would look abandoned to everyone else. */
const BOOKING_INTERVAL = 30_000;

/** Reads a turn's output, and books what it used to the attempt and to the run. Booking again changes nothing. */
class UsageMeter {
  readonly transcript: Transcript;
  private readonly lines: LogLines;
  private booked: Usage;

  constructor(
    private readonly run: Run,
    private readonly attempt: Attempt,
    private readonly turn: OpenTurn,
  ) {
    this.transcript = new Transcript(readerNamed(turn.agent), turn.resumed?.reported);
    this.lines = new LogLines(agentLog(run.project, attempt.phase.id, attempt.number), turn.from);
    this.booked = attempt.usage ?? {};
  }

  /** Whether there was new output. */
  read(toEnd = false): boolean {
    const { offset } = this.lines;
    for (const line of this.lines.fresh(toEnd)) this.transcript.add(line);
    return this.lines.offset > offset;
  }

  /** Books the turn so far, which took `milliseconds` while the machine was awake. */
  async book({ isOver = false, milliseconds = awakeSince(this.turn.began) } = {}): Promise<void> {
    const { run, attempt, turn, transcript } = this;
    const isWork = turn.role === 'work';
    const seconds = Math.max(0, Math.round(milliseconds / 100) / 10);
    const model = isWork && transcript.hasBegun ? (transcript.model ?? turn.model) : undefined;
    const usage = addUsage(turn.before, { ...transcript.usage, seconds, model });
    const id = transcript.hasBegun ? transcript.session : turn.resumed?.id;
    const cwd = workspaceFor(run.project, attempt).folder;
    const session = id ? { agent: turn.agent, id, cwd, reported: transcript.reported } : undefined;
    const fields = { usage, turn: isOver ? undefined : turn, ...(isWork && session && { session }) };
    await run.project.updateAttempt(run.call(), attempt, fields);
    const added = mergeFigures(usage, this.booked, (now, before) => now - before);
    run.budget.add(attempt.phase.id, added);
    this.booked = usage;
  }
}

/** Books the turn that a killed run left open. Its agent has had a few seconds to tell what it used. */
export async function bookKilledTurn(run: Run, attempt: Attempt): Promise<void> {
  const { turn, phase, number } = attempt;
  if (!turn) return;
  const meter = new UsageMeter(run, attempt, turn);
  const gone = awakeTime() + (readerNamed(turn.agent).isPlain ? 0 : GENTLE_SECONDS * 1000);
  for (meter.read(); !meter.transcript.end && awakeTime() < gone; meter.read()) await sleep(100);
  meter.read(true);
  const booked = ((attempt.usage?.seconds ?? 0) - (turn.before.seconds ?? 0)) * 1000;
  const untilLastOutput = (statOf(agentLog(run.project, phase.id, number))?.mtimeMs ?? 0) - turn.began;
  // It cannot have worked for longer after the last booking, so any more is a sleep that only the dead run knew of.
  const most = booked + BOOKING_INTERVAL + GENTLE_SECONDS * 1000;
  await meter.book({ isOver: true, milliseconds: Math.max(booked, Math.min(untilLastOutput, most)) });
}
