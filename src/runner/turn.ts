import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../engine/project.js';
import { readProject } from '../engine/view.js';
import type { SandboxLevel } from '../plan/audit-record.js';
import type { Rules } from '../plan/rules.js';
import type { OpenTurn } from '../store/attempt/agent.js';
import type { Attempt } from '../store/state.js';
import { awakeTime } from '../system/awake.js';
import { writeAtomically } from '../system/disk.js';
import { runCommand, type ShellOptions, type ShellResult } from '../system/shell.js';
import { confined } from '../workspace/confinement.js';
import { agentVariables } from '../workspace/installs.js';
import { variablesOf, workspaceOf } from '../workspace/workspace.js';
import type { Trouble } from './agents/trouble.js';
import { type Crew, callFor, isWindingDown } from './crew.js';
import { agentLog, keyOf, writeHeading } from './log.js';
import { protectionFor, weakerOf } from './protection.js';
import type { Worker } from './roster.js';
import { BOOKING_INTERVAL, Tally } from './tally.js';
import { OF_REVIEW, OF_WORK, quotable, verdictIn } from './verdict.js';

export interface Order {
  worker: Worker;
  role: OpenTurn['role'];
  /** What it is at, after its name: "works on attempt 1". */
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
  | { is: 'troubled'; trouble: Trouble }
  /** The run winds down, or the agent has spent its share of the budget. */
  | { is: 'cut short' }
  | { is: 'broke'; why: 'crash' | 'silence' | 'timeout'; error: string; words: string; hasBegun: boolean };

type Site = Pick<ShellOptions, 'cwd' | 'env' | 'passEnv' | 'sandbox'>;

const LOOK = 200;

export function writeAside(project: Project, id: string, ending: string, text: string): string {
  const path = project.phaseFile('runs', id, ending);
  writeAtomically(path, text);
  return path;
}

/** One run of an agent in an attempt's workspace. */
export class Turn {
  /** Whether the sandbox kept the agent from writing in the root and in the Git directory. */
  isConfined = false;
  private readonly ending = new AbortController();
  private endedFor: 'winding down' | 'silence' | 'trouble' | undefined;

  constructor(
    private readonly crew: Crew,
    private readonly attempt: Attempt,
    private readonly order: Order,
  ) {}

  async take(): Promise<TurnEnd> {
    const { crew, attempt, order } = this;
    const { project, budget, timeout = Number.POSITIVE_INFINITY } = crew;
    const { role, commands, session, worker } = order;
    const { agent, model, args } = worker;
    const { id } = attempt.phase;
    const [cwd, log] = [workspaceOf(project, attempt), agentLog(project, id, attempt.number)];
    const title = `${agent.name} ${order.title}`;
    crew.tell({ type: 'doing', phase_id: id, message: title });
    const file = (ending: string, text: string): string => writeAside(project, id, ending, text);
    const { rules } = await readProject(project, callFor(crew));
    const { level } = await protectionFor(rules, agent);
    const isReview = role === 'review';
    const weakest = weakerOf(level, attempt.sandbox);
    if (!isReview && weakest !== attempt.sandbox) await project.annotate(callFor(crew), attempt, { sandbox: weakest });
    this.isConfined = level !== 'none' && attempt.worktree !== undefined;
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
      const before = attempt.usage ?? {};
      const tally = new Tally(crew, attempt, {
        agent: keyOf(agent),
        role,
        model,
        from,
        began: Date.now(),
        before,
        resumed: session,
      });
      await tally.book();
      const running = runCommand(command, {
        ...site,
        watchStdout: agent.isPlain,
        ...{ log, input: order.prompt, seconds: timeout, signal: this.ending.signal, gently: !agent.isPlain },
      });
      await this.watch(tally, running).finally(() => this.ending.abort());
      const result = await running;
      // The agent may have been ended in the middle of a call of its own.
      await project.recover(callFor(crew));
      tally.read(true);
      await tally.close();
      crew.tell({ type: 'activity', phase_id: id, usage: budget.byPhase.get(id) });
      return this.judge(tally, result, dollars);
    } finally {
      budget.release(id);
    }
  }

  /** Where the agent runs, with which variables, and in which sandbox. */
  private async siteFor(rules: Rules, level: SandboxLevel, own: Order['env']): Promise<Site> {
    const { attempt, order } = this;
    const { project } = this.crew;
    const env = {
      ...(await agentVariables(project, attempt)),
      ...{ ...variablesOf(project, attempt), PHASELINE_AGENT: attempt.executor, ...order.env, ...own },
    };
    const site = { cwd: workspaceOf(project, attempt), env, passEnv: rules.pass_env };
    if (level === 'none') return site;
    const strictly = level === 'strict' && { needs: order.worker.agent.needs?.(), onlyReads: order.role === 'review' };
    return confined(project, rules, site, { level, writable: order.writable, ...strictly });
  }

  /** Follows the output until the agent has ended. */
  private async watch(tally: Tally, running: Promise<unknown>): Promise<void> {
    const { crew, order } = this;
    const { transcript } = tally;
    const phase_id = this.attempt.phase.id;
    const over = running.then(() => true);
    const known = (): string => JSON.stringify([transcript.usage, transcript.hasBegun]);
    let [heard, booked] = [awakeTime(), { at: awakeTime(), known: known() }];
    while (!(await Promise.race([over, sleep(LOOK, false, { ref: false })]))) {
      if (tally.read()) heard = awakeTime();
      if (known() !== booked.known || awakeTime() - booked.at > BOOKING_INTERVAL) {
        // A busy project must not end the agent, and the next booking makes up for this one.
        await tally.book().catch(() => {});
        booked = { at: awakeTime(), known: known() };
      }
      if (transcript.hasBegun && !order.worker.agent.isPlain) crew.rests.open(order.worker);
      const activity = transcript.activity?.replaceAll(`${workspaceOf(crew.project, this.attempt)}/`, '');
      crew.tell({ type: 'activity', phase_id, activity, usage: crew.budget.byPhase.get(phase_id) });
      // A program that has yet to get an answer loses nothing if its retries are cut short.
      const isStalled = transcript.retries.length >= 2 || (transcript.retries[0]?.until ?? 0) > Date.now() + 60_000;
      if (isWindingDown(crew)) this.endedFor ??= 'winding down';
      else if (isStalled && !transcript.hasBegun) this.endedFor ??= 'trouble';
      else if (crew.idle && awakeTime() - heard > crew.idle * 1000 && !tally.read()) this.endedFor ??= 'silence';
      if (this.endedFor) this.ending.abort();
    }
  }

  private judge({ transcript }: Tally, result: ShellResult, share: number | undefined): TurnEnd {
    const { ended, how, code, output, hasStdout } = result;
    const { crew, endedFor } = this;
    const { worker } = this.order;
    const { words, end, hasBegun } = transcript;
    const wasEnded = ended === 'stopped' || ended === 'timed out';
    // A program may be ended after its last word, but may also call it a success that it was interrupted.
    const isWhole = end?.is === 'ended' && (!wasEnded || verdictIn(words, [...OF_WORK, ...OF_REVIEW]) !== undefined);
    if (isWhole || (ended === 'passed' && !end && (hasBegun || worker.agent.isPlain))) {
      crew.rests.end(worker);
      return { is: 'answered', words, hasStdout };
    }
    const hasSpentShare =
      end?.is === 'failed' && end.spent && share !== undefined && (transcript.usage.cost_usd ?? 0) > 0;
    if (endedFor === 'winding down' || crew.project.stopping.signal.aborted || hasSpentShare)
      return { is: 'cut short' };
    const trouble = transcript.trouble(code?.toString());
    if (trouble) return { is: 'troubled', trouble };
    const why = endedFor === 'silence' ? 'silence' : ended === 'timed out' ? 'timeout' : 'crash';
    const told = worker.agent.isPlain ? output : quotable(why === 'crash' ? transcript.error || words : words, 1000);
    const what = why === 'silence' ? `was ended after ${crew.idle} s of silence` : `failed (${how})`;
    const error = `${worker.agent.name} ${what}.${told && `\nThe end of its output:\n${told}`}`;
    return { is: 'broke', why, error, words, hasBegun };
  }
}
