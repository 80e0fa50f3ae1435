// `phaseline run`: checks what would refuse all work, lets the scheduler work, and sums up.

import { baseOf } from '../../core/base-branch.js';
import { learnSecrets } from '../../core/mask-secrets.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { loadLocked, requireSafetyKeys, type View } from '../../core/view.js';
import type { SandboxLevel } from '../../model/audit/record.js';
import { gatesOf } from '../../model/gates.js';
import { describeHeld } from '../../model/held-changes.js';
import { some } from '../../model/names.js';
import { refusalOf } from '../../model/refusal.js';
import { isAlive, processName } from '../../platform/live-processes.js';
import { claimsElsewhere } from '../../work/attempt/claims-elsewhere.js';
import { openQuestions } from '../../work/attempt/questions.js';
import { CheckCache } from '../../work/checks/cache.js';
import { runLock } from '../../work/landing/job-progress.js';
import { requireNoSecretTyped } from '../../work/records/kept-out-of-git.js';
import { askAboutDamage, inspectLeftTurns } from './inspection/inspect.js';
import { type JobEnding, Run, type RunOptions } from './run.js';
import { openWork } from './scheduler/active-phases.js';
import { Scheduler } from './scheduler/scheduler.js';
import { unfinishedOf } from './unfinished.js';
import { sandboxStatusFor } from './workers.js';

/** `unchecked` says so if phases had no check to pass, and `sandbox` is how the first agent was confined. */
type Outset = { began: number; unchecked?: string; sandbox: SandboxLevel };

export type RunSummary = Awaited<ReturnType<typeof summaryOf>>;

/**
 * A run is noted in the local state while it works. An agent then counts as at work between two phases too, so
 * that an old PLAN.md which is saved just then reopens nothing.
 */
function noteRun(run: Run, change: (runs: string[]) => string[]): Promise<void> {
  const { project } = run;
  return project.withLock(run.call(), async () => {
    // What was typed until now is judged by who was at work until now.
    await refusalOf(loadLocked(project));
    const state = project.state.read();
    const runs = change((state.runs ?? []).filter((name) => isAlive(name) !== false));
    project.state.write({ ...state, runs: runs.length > 0 ? runs : undefined });
  });
}

function uncheckedIn({ plan, rules }: View): string | undefined {
  const open = openWork(plan);
  const ids = open.flatMap((phase) => (gatesOf(rules, phase).verify.length > 0 ? [] : phase.id));
  if (ids.length === 0) return undefined;
  return `Nothing is checked${ids.length < open.length ? ` for ${some(ids)}` : ''}: SPEC.md has no verify, so work lands on its agent's word.`;
}

/** Works the plan with agents. Aborting `project.stopping` ends them and parks their phases. */
export async function runPlan(project: Project, options: RunOptions): Promise<RunSummary> {
  const began = Date.now();
  const run = new Run(project, options);
  const scheduler = new Scheduler(run);
  const first = await scheduler.look();
  // What would refuse the work is refused now, while someone is there to read it.
  requireSafetyKeys(first);
  learnSecrets(project);
  const baseTip = await project.checkout.tipOf(await baseOf(project, first));
  if (baseTip) await requireNoSecretTyped(project, first, baseTip);
  for (const phase of openWork(first.plan)) run.workers.choicesFor(phase);
  const protection = await sandboxStatusFor(first.rules, run.workers.first.agent);
  run.emit({ type: 'protection', ...protection });
  const unchecked = uncheckedIn(first);
  if (unchecked) run.warn(unchecked);
  new CheckCache(project).forgetFailures();
  await inspectLeftTurns(run);
  await askAboutDamage(run);
  const self = processName();
  await noteRun(run, (runs) => [...runs, self]);
  await scheduler.work().finally(() => noteRun(run, (runs) => runs.filter((_, at) => at !== runs.indexOf(self))));
  await askAboutDamage(run);
  return summaryOf(run, scheduler, { began, unchecked, sandbox: protection.level });
}

async function summaryOf(run: Run, scheduler: Scheduler, { began, unchecked, sandbox }: Outset) {
  const { project } = run;
  const view = await scheduler.look();
  const interrupted = run.isInterrupted;
  const wentOutside = run.halt?.reason === 'outside';
  const unfinished = await unfinishedOf(run, view, scheduler);
  const open = openWork(view.plan);
  const elsewhere = new Set(claimsElsewhere(project, view).map(({ phase }) => phase));
  const asking = openQuestions(project, view);
  const ended = (kind: JobEnding['kind']): string[] =>
    scheduler.endings.filter(({ ending }) => ending.kind === kind).map(({ phase_id }) => phase_id);
  const heldBy = (code: string): string[] =>
    unfinished.filter((left) => left.code === code).map(({ phase_id }) => phase_id);
  const isStillParked = (id: string): boolean =>
    view.plan.byId.get(id)?.status === 'pending' && attemptOf(view.state, id)?.stage === 'parked';
  return {
    /** Nothing is left but what other runs, clones or pull requests hold. */
    ok: !interrupted && !wentOutside && open.every(({ id }) => elsewhere.has(id) || runLock(project, id).holder()),
    interrupted,
    halted: open.length > 0 || wentOutside ? run.halt : undefined,
    unchecked,
    sandbox,
    /** The loosenings that have no effect until a person accepts them. */
    held: describeHeld(view.held),
    completed: ended('completed'),
    /** One for each failed attempt. */
    failed: ended('failed'),
    locked: heldBy('PHASE_LOCKED'),
    awaiting_review: heldBy('REVIEW_REQUIRED'),
    blocked: open.filter(({ id, status }) => status === 'blocked' || asking.has(id)).map(({ id }) => id),
    published: ended('published'),
    parked: [...new Set([...ended('parked'), ...ended('fruitless'), ...ended('base fails')])].filter(isStillParked),
    /** Phases that depend on one in `unfinished`. */
    waiting: [...new Set(unfinished.flatMap(({ waiting }) => waiting))],
    unfinished,
    remaining: open.length,
    seconds: Math.round((Date.now() - began) / 100) / 10,
    /** What the agents reported in this run, failed and parked work included. */
    usage: run.budget.total,
    usage_by_phase: Object.fromEntries(run.budget.byPhase),
    logs: project.store.path('logs'),
    warnings: [...run.warnings],
  };
}
