// Defines `Run`: what the scheduler and the jobs of one `phaseline run` share.
import { Call, type Caller } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { readProject, type View } from '../../core/view.js';
import type { Wording } from '../../model/advice.js';
import type { Usage } from '../../model/audit/record.js';
import { addUsage, dollars, tokensOf } from '../../model/audit/usage.js';
import { Refusal } from '../../model/refusal.js';
import type { QueueStatus } from '../../work/attempt/queue-status.js';
import type { SandboxStatus } from './turn/sandbox-status.js';
import { BackOff, type WorkerOptions, Workers } from './workers.js';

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

// What a run tells the face that shows it.

/** How a job ended. */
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
export type Halt = {
  reason: 'budget' | 'root' | 'login' | 'failing' | 'outside' | 'checks';
  message: string;
  hint: string;
};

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
