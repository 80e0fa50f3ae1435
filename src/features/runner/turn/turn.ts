import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenTurn } from '../../../core/store/attempt-fields.js';
import type { Attempt } from '../../../core/store/state.js';
import type { SandboxLevel } from '../../../model/audit/record.js';
import type { Rules } from '../../../model/rules.js';
import { awakeTime } from '../../../platform/awake-clock.js';
import { runCommand, type ShellResult } from '../../../platform/process/run-command.js';
import { inSandbox } from '../../../work/workspace/sandbox.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { phaseVariables, type Workspace } from '../../../work/workspace/workspace.js';
import type { ServiceError } from '../agents/service-errors.js';
import { agentLog, keyOf, writeAgentFile, writeHeading } from '../logs/log-file.js';
import type { Run } from '../run.js';
import type { Worker } from '../workers.js';
import { sandboxStatusFor, weakerOf } from './sandbox-status.js';
import { BOOKING_INTERVAL, UsageMeter } from './usage-meter.js';
import { OF_REVIEW, OF_WORK, quotable, verdictIn } from './verdict.js';

export interface TurnOptions {
  worker: Worker;
  role: OpenTurn['role'];
  /** What it does, after its name: "works on attempt 1". */
  title: string;
  prompt: string;
  commands: readonly string[];
  session?: Attempt['session'];
  /** Added to its environment. */
  env?: Record<string, string>;
  /** Files that it may write even in the sandbox. They must exist. */
  writable?: readonly string[];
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
    const weakest = weakerOf(level, attempt.sandbox);
    if (!isReview && weakest !== attempt.sandbox)
      await project.updateAttempt(run.call(), attempt, { sandbox: weakest });
    this.isConfined = level !== 'none' && !this.workspace.isRoot;
    const dollars = budget.share(id);
    try {
      const { command, env } = agent.launch({
        ...{ role, cwd, commands, args, model, dollars, file },
        isStrict: level === 'strict',
        session: session?.id,
        verdicts: isReview ? OF_REVIEW : OF_WORK,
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
      await meter.close();
      run.emit({ type: 'activity', phase_id: id, usage: budget.byPhase.get(id) });
      return this.judge(meter, result, dollars);
    } finally {
      budget.release(id);
    }
  }

  /** Where the agent runs, with which variables, and in which sandbox. */
  private async siteFor(rules: Rules, level: SandboxLevel, own: TurnOptions['env']) {
    const { attempt, options } = this;
    const { project } = this.run;
    const env = {
      ...(await this.workspace.agentVariables()),
      ...{ ...phaseVariables(project, attempt), PHASELINE_AGENT: attempt.executor, ...options.env, ...own },
    };
    const site = { cwd: this.workspace.folder, env, passEnv: rules.pass_env };
    if (level === 'none') return site;
    const strictly = level === 'strict' && {
      needs: options.worker.agent.needs?.(),
      onlyReads: options.role === 'review',
    };
    return inSandbox(project, rules, site, { level, writable: options.writable, ...strictly });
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
