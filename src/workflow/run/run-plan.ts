import { join } from 'node:path';
import type { Project } from '../project/project.js';
import { claimsElsewhere } from '../team/claim.js';
import { AgentCommand } from './agent.js';
import { runLock } from './claims.js';
import type { Ending, RunEvent } from './events.js';
import { type Leftover, leftoversOf, openWork } from './leftovers.js';
import { Scheduler } from './scheduler.js';

export interface RunOptions {
  /** A program with its arguments, or one line for the shell. */
  command: readonly string[];
  jobs?: number;
  executor?: string;
  /** Seconds that the agent may take each time. */
  timeout?: number;
  /** Seconds of silence after which someone else's phase is no longer waited for. */
  wait?: number;
  onEvent?(event: RunEvent): void;
}

export type RunSummary = {
  /** Nothing is left but what other runs, clones or pull requests hold. */
  ok: boolean;
  interrupted: boolean;
  completed: string[];
  /** One for each failed attempt. */
  failed: string[];
  locked: string[];
  awaiting_review: string[];
  /** Pushed for a pull request. */
  published: string[];
  parked: string[];
  /** Phases that depend on one in `unfinished`. */
  waiting: string[];
  unfinished: Leftover[];
  /** How many phases are still open. */
  remaining: number;
  seconds: number;
  logs: string;
  warnings: string[];
};

/** Works the plan with an agent's command line. Aborting `project.stopping` ends the agents and parks their phases. */
export async function runPlan(project: Project, options: RunOptions): Promise<RunSummary> {
  const { command, jobs = 1, timeout, wait = 60, onEvent } = options;
  const began = Date.now();
  const agent = new AgentCommand(project, command, timeout);
  const warnings = new Set<string>();
  const tell = (event: RunEvent): void => {
    if (event.type === 'warning' && warnings.size === warnings.add(event.message).size) return;
    onEvent?.(event);
  };
  const executor = options.executor?.trim() || agent.name;
  const scheduler = new Scheduler({ project, agent, executor, tell }, jobs, wait * 1000);
  await scheduler.run();

  const view = await scheduler.look();
  const interrupted = project.stopping.signal.aborted;
  const unfinished = await leftoversOf(project, view, scheduler.setAside);
  const open = openWork(view.plan);
  const elsewhere = new Set(claimsElsewhere(project, view).map(({ phase }) => phase));
  const ended = (kind: Ending['kind']): string[] =>
    scheduler.endings.filter(({ ending }) => ending.kind === kind).map(({ phase_id }) => phase_id);
  const heldBy = (code: string): string[] =>
    unfinished.filter((left) => left.code === code).map(({ phase_id }) => phase_id);
  return {
    ok: !interrupted && open.every(({ id }) => elsewhere.has(id) || runLock(project, id).holder()),
    interrupted,
    completed: ended('completed'),
    failed: ended('failed'),
    locked: heldBy('PHASE_LOCKED'),
    awaiting_review: heldBy('REVIEW_REQUIRED'),
    published: ended('published'),
    parked: ended('parked'),
    waiting: [...new Set(unfinished.flatMap(({ waiting }) => waiting))],
    unfinished,
    remaining: open.length,
    seconds: Math.round((Date.now() - began) / 100) / 10,
    logs: join(project.layout.stateDir, 'logs'),
    warnings: [...warnings],
  };
}
