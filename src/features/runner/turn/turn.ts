import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenTurn } from '../../../core/store/attempt-fields.js';
import type { Attempt } from '../../../core/store/state.js';
import { addUsage, mergeFigures, SANDBOX_LEVELS, type SandboxLevel, type Usage } from '../../../model/audit/record.js';
import type { Rules } from '../../../model/rules.js';
import { awakeSince, awakeTime } from '../../../platform/awake-clock.js';
import { statOf } from '../../../platform/disk/disk.js';
import { GENTLE_SECONDS, runCommand, type ShellResult } from '../../../platform/process/run-command.js';
import { inSandbox } from '../../../work/workspace/sandbox.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { phaseVariables } from '../../../work/workspace/workspace.js';
import { PLAIN } from '../agents/adapters.js';
import { type ServiceError, Transcript } from '../agents/agent.js';
import { agentLog, LogLines, readerNamed, writeAgentFile, writeHeading } from '../logs.js';
import type { Job, Run } from '../run.js';
import { sandboxStatusFor, type Worker } from '../workers.js';
import { OF_REVIEW, OF_WORK, quotable, verdictIn, verdictSchema } from './verdict.js';

/** One call of an agent in an attempt's workspace, from its prompt to its exit. */
export interface Turn {
  job: Job;
  attempt: Attempt;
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

/** Why the run ended an agent. */
type StopReason = 'winding down' | 'silence' | 'retries' | undefined;

/** Milliseconds between reads of the agent's output. */
const INTERVAL = 200;
/** A turn is booked at least this often: an agent that makes no calls of its own would look abandoned to everyone else. */
const BOOKING_INTERVAL = 30_000;

/** `isConfined` says whether the sandbox kept the agent from writing in the root and in the Git directory. */
export async function takeTurn(turn: Turn): Promise<{ end: TurnEnd; isConfined: boolean }> {
  const { job, attempt, role, commands, session, worker } = turn;
  const { run, project } = job;
  const { agent, model, args } = worker;
  const { id } = attempt.phase;
  const { folder: cwd, isRoot } = workspaceFor(project, attempt);
  const log = agentLog(project, id, attempt.number);
  const title = `${agent.name} ${turn.title}`;
  job.doing(title);
  const file = (ending: string, text: string): string => writeAgentFile(project, id, ending, text);
  const { rules } = await run.read();
  const { level } = await sandboxStatusFor(rules, agent);
  const sandbox = SANDBOX_LEVELS.find((weakest) => weakest === level || weakest === attempt.sandbox);
  if (role !== 'review' && sandbox !== attempt.sandbox) await project.updateAttempt(run.call(), attempt, { sandbox });
  const dollars = run.budget.share(id);
  try {
    const schema = verdictSchema(role === 'review' ? OF_REVIEW : OF_WORK);
    const task = { role, cwd, commands, args, model, dollars, file, schema };
    const { command, env } = agent.launch({ ...task, isStrict: level === 'strict', session: session?.id });
    const site = await siteFor(turn, rules, level, env);
    // A plain command may be called claude too.
    const reader = agent.isPlain ? PLAIN.name : agent.name;
    const from = writeHeading(log, reader, title) + Buffer.byteLength(`$ ${[command].flat().join(' ')}\n`);
    const begun = { from, began: Date.now(), before: attempt.usage ?? {}, resumed: session };
    const meter = new UsageMeter(run, attempt, { agent: reader, role, model, ...begun });
    await meter.book();
    const stop = new AbortController();
    const limits = { seconds: run.options.timeout ?? Infinity, signal: stop.signal, gently: !agent.isPlain };
    const running = runCommand(command, { ...site, ...limits, log, input: turn.prompt, watchStdout: agent.isPlain });
    const stoppedFor = await watch(turn, meter, running, stop).finally(() => stop.abort());
    const result = await running;
    // The agent may have been ended in the middle of a call of its own.
    await project.recover(run.call());
    meter.read(true);
    await meter.book({ isOver: true });
    run.emit({ type: 'activity', phase_id: id, usage: run.budget.byPhase.get(id) });
    return { end: judge(turn, meter.transcript, result, stoppedFor), isConfined: level !== 'none' && !isRoot };
  } finally {
    run.budget.release(id);
  }
}

/** Where the agent runs, with which variables, and in which sandbox. */
async function siteFor(turn: Turn, rules: Rules, level: SandboxLevel, own?: Record<string, string>) {
  const { job, attempt, trace, worker, role } = turn;
  const workspace = workspaceFor(job.project, attempt);
  const ours = { PHASELINE_AGENT: attempt.executor, ...(trace && { GIT_TRACE2_EVENT: trace }) };
  const env = { ...(await workspace.agentVariables()), ...phaseVariables(job.project, attempt), ...ours, ...own };
  const site = { cwd: workspace.folder, env, passEnv: rules.pass_env };
  if (level === 'none') return site;
  const strictly = level === 'strict' && { needs: worker.agent.needs?.(), onlyReads: role === 'review' };
  return inSandbox(job.project, rules, site, { level, writable: trace ? [trace] : undefined, ...strictly });
}

/** Follows the output until the agent has ended. */
async function watch(turn: Turn, meter: UsageMeter, running: Promise<unknown>, stop: AbortController) {
  const { job, attempt, worker } = turn;
  const { run, phase } = job;
  const { transcript } = meter;
  const over = running.then(() => true);
  const known = (): string => JSON.stringify([transcript.usage, transcript.hasBegun]);
  let [heard, booked] = [awakeTime(), { at: awakeTime(), known: known() }];
  let reason: StopReason;
  while (!(await Promise.race([over, sleep(INTERVAL, false, { ref: false })]))) {
    if (meter.read()) heard = awakeTime();
    if (known() !== booked.known || awakeTime() - booked.at > BOOKING_INTERVAL) {
      // A busy project must not end the agent, and the next booking makes up for this one.
      await meter.book().catch(() => {});
      booked = { at: awakeTime(), known: known() };
    }
    if (transcript.hasBegun && !worker.agent.isPlain) run.backOff.answered(worker);
    const activity = transcript.activity?.replaceAll(`${workspaceFor(run.project, attempt).folder}/`, '');
    run.emit({ type: 'activity', phase_id: phase.id, activity, usage: run.budget.byPhase.get(phase.id) });
    // A program that has yet to get an answer loses nothing if its retries are cut short.
    const isStalled = transcript.retries.length >= 2 || (transcript.retries[0]?.until ?? 0) > Date.now() + 60_000;
    if (run.isWindingDown) reason ??= 'winding down';
    else if (isStalled && !transcript.hasBegun) reason ??= 'retries';
    else if (run.idle && awakeTime() - heard > run.idle * 1000 && !meter.read()) reason ??= 'silence';
    if (reason) stop.abort();
  }
  return reason;
}

function judge({ job: { run }, worker }: Turn, transcript: Transcript, result: ShellResult, stop: StopReason): TurnEnd {
  const { ended, how, code, output, hasStdout } = result;
  const { words, end, hasBegun, usage } = transcript;
  const wasEnded = ended === 'stopped' || ended === 'timed out';
  // A program may be ended after its last word, but may also call it a success that it was interrupted.
  const isWhole = end?.is === 'ended' && (!wasEnded || verdictIn(words, [...OF_WORK, ...OF_REVIEW]) !== undefined);
  if (isWhole || (ended === 'passed' && !end && (hasBegun || worker.agent.isPlain))) {
    run.backOff.reset(worker);
    return { is: 'answered', words, hasStdout };
  }
  const hasSpentShare = end?.is === 'failed' && end.spent && run.options.budget !== undefined && usage.cost_usd;
  if (stop === 'winding down' || run.isInterrupted || hasSpentShare) return { is: 'cut short' };
  const serviceError = transcript.serviceError(code?.toString());
  if (serviceError) return { is: 'service error', error: serviceError };
  const why = stop === 'silence' ? 'silence' : ended === 'timed out' ? 'timeout' : 'crash';
  const told = worker.agent.isPlain ? output : quotable(why === 'crash' ? transcript.error || words : words, 1000);
  const what = why === 'silence' ? `was ended after ${run.idle} s of silence` : `failed (${how})`;
  const error = `${worker.agent.name} ${what}.${told && `\nThe end of its output:\n${told}`}`;
  return { is: 'broke', why, error, words, hasBegun };
}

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
