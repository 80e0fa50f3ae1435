import { join } from 'node:path';
import { claimsElsewhere } from '../../attempt/elsewhere.js';
import { openQuestions } from '../../attempt/questions.js';
import { baseOf } from '../../engine/base.js';
import type { Project } from '../../engine/project.js';
import { learnSecrets } from '../../engine/secrets.js';
import { requireNoSecretTyped } from '../../engine/typed-secrets.js';
import { requireSafetyKeys, type View } from '../../engine/view.js';
import { RunMemory } from '../../landing/checks/memory.js';
import type { Wording } from '../../plan/advice.js';
import type { SandboxLevel, Usage } from '../../plan/audit-record.js';
import { gatesOf } from '../../plan/gates.js';
import { describeHeld } from '../../plan/held.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { Budget } from '../../runner/budget.js';
import { type Crew, callFor } from '../../runner/crew.js';
import type { Ending, Halt, RunEvent } from '../../runner/events.js';
import { askAboutDamage } from '../../runner/inspection/halt.js';
import { inspectLeftTurns } from '../../runner/inspection/inspect.js';
import { runLock } from '../../runner/marks.js';
import { whileRunning } from '../../runner/presence.js';
import { protectionFor } from '../../runner/protection.js';
import { Rests } from '../../runner/rests.js';
import { Roster, type Staffing } from '../../runner/roster.js';
import { Scheduler } from '../../runner/scheduler.js';
import { openWork, type Unfinished, unfinishedOf } from '../../runner/unfinished.js';
import { attemptOf } from '../../store/state.js';
import { askPerson } from '../phase/ask-person.js';
import { completePhase } from '../phase/complete-phase.js';
import { failPhase } from '../phase/fail-phase.js';
import { startPhase } from '../phase/start-phase.js';
import { updatePhase } from '../plan/update-phase.js';
import { diff } from '../review/diff.js';

export interface RunOptions extends Staffing {
  jobs?: number;
  executor?: string;
  /** Seconds that the agent may take each time. */
  timeout?: number;
  /** Seconds of silence after which an agent is ended; 0 for never. */
  idle?: number;
  /** How often an attempt's work goes back to its agent. */
  repairs?: number;
  /** How a plain command says that it is done. */
  verdict?: Crew['verdict'];
  /** In US dollars. */
  budget?: number;
  maxTokens?: number;
  /** Seconds of silence after which someone else's phase is no longer waited for. */
  wait?: number;
  wording?: Wording;
  onEvent?(event: RunEvent): void;
}

export type RunSummary = {
  /** Nothing is left but what other runs, clones or pull requests hold. */
  ok: boolean;
  interrupted: boolean;
  halted?: Halt;
  /** Says so, if phases had no check to pass. */
  unchecked?: string;
  /** How the first agent was confined. */
  sandbox: SandboxLevel;
  /** The loosenings that have no effect until a person accepts them. */
  held: string[];
  completed: string[];
  /** One for each failed attempt. */
  failed: string[];
  locked: string[];
  awaiting_review: string[];
  /** By an agent's question, or by a person. */
  blocked: string[];
  /** Pushed for a pull request. */
  published: string[];
  parked: string[];
  /** Phases that depend on one in `unfinished`. */
  waiting: string[];
  unfinished: Unfinished[];
  /** How many phases are still open. */
  remaining: number;
  seconds: number;
  /** What the agents reported in this run, failed and parked work included. */
  usage: Usage;
  usage_by_phase: Record<string, Usage>;
  logs: string;
  warnings: string[];
};

/** An adapter tells of every step, so half an hour without one is a hang. A command may rightly print nothing. */
const FOR_ADAPTERS = { repairs: 2, idle: 1800 };
const FOR_A_COMMAND = { repairs: 0, idle: 0 };

function crewFor(project: Project, options: RunOptions, tell: Crew['tell']): Crew {
  const limits = { dollars: options.budget, tokens: options.maxTokens };
  const roster = new Roster(project, options, limits, (message) => tell({ type: 'warning', message }));
  const usual = roster.workers[0].agent.isPlain ? FOR_A_COMMAND : FOR_ADAPTERS;
  const { jobs = 1, repairs = usual.repairs, idle = usual.idle, timeout, verdict, wording } = options;
  if (verdict === 'exit' && usual === FOR_ADAPTERS) {
    const message = '--verdict exit is for a plain command: an --agent exits 0 when it gives up, too.';
    throw new Refusal('INVALID_ARGUMENT', message, 'Leave out --verdict.');
  }
  const crew: Crew = {
    ...{ project, roster, repairs, idle, timeout, verdict, wording, tell },
    operations: {
      start: startPhase,
      complete: completePhase,
      fail: failPhase,
      ask: askPerson,
      update: updatePhase,
      diff,
    },
    executor: options.executor?.trim() || undefined,
    rests: new Rests(),
    metFailingBase: new Set(),
    budget: new Budget(limits, jobs, (message) => {
      crew.halt ??= { reason: 'budget', message, hint: 'Run again to go on. Each run has a budget of its own.' };
    }),
  };
  return crew;
}

function uncheckedIn({ plan, rules }: View): string | undefined {
  const open = openWork(plan);
  const ids = open.flatMap((phase) => (gatesOf(rules, phase).verify.length > 0 ? [] : phase.id));
  if (ids.length === 0) return undefined;
  return `Nothing is checked${ids.length < open.length ? ` for ${some(ids)}` : ''}: SPEC.md has no verify, so work lands on its agent's word.`;
}

/** Works the plan with agents. Aborting `project.stopping` ends them and parks their phases. */
export async function runPlan(project: Project, options: RunOptions): Promise<RunSummary> {
  const { jobs = 1, wait = 60, wording, onEvent } = options;
  const began = Date.now();
  const warnings = new Set<string>();
  const crew = crewFor(project, options, (event) => {
    if (event.type === 'warning' && warnings.size === warnings.add(event.message).size) return;
    onEvent?.(event);
  });
  const scheduler = new Scheduler(crew, jobs, wait * 1000);
  const first = await scheduler.look();
  // What would refuse the work is refused now, while someone is there to read it.
  requireSafetyKeys(first);
  learnSecrets(project);
  const baseTip = await project.checkout.tipOf(await baseOf(project, first));
  if (baseTip) await requireNoSecretTyped(project, first, baseTip);
  for (const phase of openWork(first.plan)) crew.roster.choicesFor(phase);
  const protection = await protectionFor(first.rules, crew.roster.workers[0].agent);
  crew.tell({ type: 'protection', ...protection });
  const unchecked = uncheckedIn(first);
  if (unchecked) crew.tell({ type: 'warning', message: unchecked });
  new RunMemory(project).forgetFailures();
  await inspectLeftTurns(crew);
  await askAboutDamage(crew);
  await whileRunning(project, callFor(crew), () => scheduler.run());
  await askAboutDamage(crew);

  const view = await scheduler.look();
  const interrupted = project.stopping.signal.aborted;
  const wentOutside = crew.halt?.reason === 'outside';
  const errors = new Map(
    scheduler.endings.flatMap(({ phase_id, ending }) => ('error' in ending ? [[phase_id, ending.error] as const] : [])),
  );
  const unfinished = (await unfinishedOf(project, view, scheduler.setAside, wording)).map((left) => ({
    ...left,
    error: errors.get(left.phase_id),
  }));
  const open = openWork(view.plan);
  const elsewhere = new Set(claimsElsewhere(project, view).map(({ phase }) => phase));
  const asking = openQuestions(project, view);
  const ended = (kind: Ending['kind']): string[] =>
    scheduler.endings.filter(({ ending }) => ending.kind === kind).map(({ phase_id }) => phase_id);
  const heldBy = (code: string): string[] =>
    unfinished.filter((left) => left.code === code).map(({ phase_id }) => phase_id);
  const isStillParked = (id: string): boolean =>
    view.plan.byId.get(id)?.status === 'pending' && attemptOf(view.state, id)?.stage === 'parked';
  return {
    ok: !interrupted && !wentOutside && open.every(({ id }) => elsewhere.has(id) || runLock(project, id).holder()),
    interrupted,
    halted: open.length > 0 || wentOutside ? crew.halt : undefined,
    unchecked,
    sandbox: protection.level,
    held: describeHeld(view.held),
    completed: ended('completed'),
    failed: ended('failed'),
    locked: heldBy('PHASE_LOCKED'),
    awaiting_review: heldBy('REVIEW_REQUIRED'),
    blocked: open.filter(({ id, status }) => status === 'blocked' || asking.has(id)).map(({ id }) => id),
    published: ended('published'),
    parked: [...new Set([...ended('parked'), ...ended('fruitless'), ...ended('base fails')])].filter(isStillParked),
    waiting: [...new Set(unfinished.flatMap(({ waiting }) => waiting))],
    unfinished,
    remaining: open.length,
    seconds: Math.round((Date.now() - began) / 100) / 10,
    usage: crew.budget.total,
    usage_by_phase: Object.fromEntries(crew.budget.byPhase),
    logs: join(project.layout.stateDir, 'logs'),
    warnings: [...warnings],
  };
}
