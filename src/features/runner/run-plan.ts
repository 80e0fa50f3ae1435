// `phaseline run`: checks what would refuse all work, lets the scheduler work, and sums up.

import { baseOf } from '../../core/base-branch.js';
import { learnSecrets } from '../../core/mask-secrets.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { loadLocked, requireSafetyKeys, type View } from '../../core/view.js';
import { answerCommand, questionNote } from '../../model/audit/questions.js';
import type { SandboxLevel } from '../../model/audit/record.js';
import { dependentsAmong } from '../../model/dependencies.js';
import { landingRequirements } from '../../model/gates.js';
import { describeHeld } from '../../model/held-changes.js';
import { commandFor, shortList } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { unmetDependencies } from '../../model/readiness.js';
import { Refusal, type RefusalText, refusalOf } from '../../model/refusal.js';
import { isAlive, processName } from '../../platform/live-processes.js';
import { type Claim, claimsElsewhere, holderOf } from '../../work/attempt/claims.js';
import { MOST_REPAIRS, pullRequestOf, pullRequestSummary } from '../../work/attempt/pull-request-feedback.js';
import { openQuestions } from '../../work/attempt/questions.js';
import { RunningPhases } from '../../work/attempt/running.js';
import { CheckCache } from '../../work/checks/clean-checks.js';
import { runLock } from '../../work/landing/job-progress.js';
import { requireNoSecretTyped } from '../../work/records/control-commit.js';
import { askAboutDamage, inspectLeftTurns } from './inspection/inspect.js';
import { type JobEnding, Run, type RunOptions } from './run.js';
import { openWork } from './scheduler/active-phases.js';
import { Scheduler } from './scheduler/scheduler.js';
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
  const ids = open.flatMap((phase) => (landingRequirements(rules, phase).verify.length > 0 ? [] : phase.id));
  if (ids.length === 0) return undefined;
  return `Nothing is checked${ids.length < open.length ? ` for ${shortList(ids)}` : ''}: SPEC.md has no verify, so work lands on its agent's word.`;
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

/** A phase that a run could not finish for a reason of its own, and the phases that wait on it. */
export type Unfinished = RefusalText & {
  phase_id: string;
  waiting: string[];
  /** Of its last attempt in this run. */
  error?: string;
};

/** What to do about a pull request that a run leaves as it is. */
function hintFor({ phase: id, pull_request }: Claim, news: ReturnType<typeof pullRequestOf>): string {
  const resume = commandFor('start --resume', id);
  if (news?.state === 'closed') return `Reopen it; or ${resume}, then complete the phase anew or fail it.`;
  if (!news?.feedback.length) return 'Run again once it is merged or has feedback.';
  const spent = (pull_request?.repairs ?? 0) >= MOST_REPAIRS ? `It has had its ${MOST_REPAIRS} repairs. ` : '';
  return `${spent}${commandFor('show', id)} has the feedback; to work on it yourself: ${resume}`;
}

async function reasonFor(project: Project, view: View, phase: Phase): Promise<Refusal | undefined> {
  const { id } = phase;
  const because = (state: string, hint: string, code: Refusal['code'] = 'ALREADY_RUNNING'): Refusal =>
    new Refusal(code, `Phase "${id}" ${state}`, hint);
  const toPending = commandFor('update --status pending', id);
  const attempt = attemptOf(view.state, id);
  if (attempt?.stage === 'running' && attempt.review_wanted) {
    const hint = `${commandFor('diff', id)}, then ${commandFor('approve', id)}; the next run lands it.`;
    return because(`waits for a person's review: ${attempt.review_wanted.why}.`, hint, 'REVIEW_REQUIRED');
  }
  if (attempt?.stage === 'running') {
    const hint = `If it was abandoned, park it for the next run: ${toPending}`;
    return because(`is running: ${attempt.executor} has it, last active ${attempt.active_at}.`, hint);
  }
  const claim = claimsElsewhere(project, view).find((other) => other.phase === id);
  if (claim?.stage === 'published' && claim.pull_request) {
    const news = pullRequestOf(project, id, false);
    const state = `waits for its pull request: ${news ? pullRequestSummary(news) : claim.branch}.`;
    return because(state, hintFor(claim, news));
  }
  if (claim?.stage === 'published') {
    const how = view.rules.forge ? 'phaseline sync opens it' : `${commandFor('complete -s again', id)} prints how`;
    const hint = `If it is not open yet, ${how}. Run again once it has landed.`;
    return because(`waits for the pull request of ${claim.branch}.`, hint);
  }
  if (claim) return because(`is running: ${holderOf(claim)} has it.`, 'Run again once it has landed.');
  const [question] = openQuestions(project, view).get(id) ?? [];
  if (question) {
    const hint = `To answer and let it go on: ${answerCommand(id)}`;
    return because(`asks: ${questionNote(question.text, question.options)}`, hint, 'INVALID_TRANSITION');
  }
  if (phase.status === 'blocked' && typeof phase.blocker === 'string')
    return because(`is blocked: ${phase.blocker}`, `To let it go on: ${toPending}`, 'INVALID_TRANSITION');
  return new RunningPhases(project, view).refusalToStart(phase);
}

/** Why the open phases are still open. What this run itself met comes first. */
async function unfinishedOf(run: Run, view: View, { setAside, endings }: Scheduler): Promise<Unfinished[]> {
  const open = openWork(view.plan);
  const ids = new Set(open.map(({ id }) => id));
  const waitingOn = dependentsAmong(open);
  const errors = new Map(
    endings.flatMap(({ phase_id, ending }) => ('error' in ending ? [[phase_id, ending.error]] : [])),
  );
  const unfinished: Unfinished[] = [];
  for (const phase of open) {
    const refusal = setAside.get(phase.id);
    if (!refusal && unmetDependencies(view.plan, phase).some(({ id }) => ids.has(id))) continue;
    const reason = (refusal ?? (await reasonFor(run.project, view, phase)))?.worded(run.options.wording);
    if (!reason) continue;
    const waiting = waitingOn(phase.id).map(({ id }) => id);
    unfinished.push({ phase_id: phase.id, ...reason, waiting, error: errors.get(phase.id) });
  }
  return unfinished;
}
