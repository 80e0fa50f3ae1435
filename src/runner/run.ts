// Defines `Run`: what the scheduler and the jobs of one `phaseline run` share.
import { Call, type Caller } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { readProject, type View } from '../engine/view.js';
import type { Wording } from '../plan/advice.js';
import { Refusal } from '../plan/refusal.js';
import { BackOff } from './back-off.js';
import { RunBudget } from './budget.js';
import type { Halt, RunEvent } from './events.js';
import { type WorkerOptions, Workers } from './workers.js';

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
