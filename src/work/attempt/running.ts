// The attempts that are running, here and in other clones, and which phases can start beside them.
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf, runningAttempts } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { answerCommand, type Question } from '../../model/audit/questions.js';
import { lazy } from '../../model/collections.js';
import { isLocked } from '../../model/gates.js';
import { shortList } from '../../model/names.js';
import { isFinished, isSession, type Phase, type Status } from '../../model/phase.js';
import {
  ACCEPT_HINT,
  awaitsApproval,
  invalidTransition,
  isCancelledItem,
  isItem,
  type MovedBy,
  phaseOf,
  priorityScore,
  readyPhases,
  unmetDependencies,
  wayToStart,
  whyNotReady,
} from '../../model/readiness.js';
import {
  AN_ID,
  advice,
  askPersonTo,
  CALL,
  calling,
  Refusal,
  refusalOf,
  START_RESUMING,
  toolNamed,
  type Words,
} from '../../model/refusal.js';
import { inScope, scopeOverlap } from '../../model/scope/scope.js';
import { readConfig } from '../../platform/git/config.js';
import { changedFiles } from '../workspace/changed-files.js';
import { claimsElsewhere } from './claims.js';
import { openQuestions } from './questions.js';

export function requireRunning(view: View, id: string, to: Status, by: MovedBy | 'commit_phase'): Attempt {
  const phase = phaseOf(view.plan, id);
  const attempt = attemptOf(view.state, id);
  if (attempt?.stage === 'running') return attempt;
  if (phase.status !== 'in_progress' && by !== 'commit_phase') throw invalidTransition(phase, to, by);
  if (phase.status !== 'in_progress')
    throw new Refusal('INVALID_TRANSITION', `Phase "${id}" is not running: it is ${phase.status}.`, wayToStart(phase));
  throw new Refusal(
    'INVALID_TRANSITION',
    `Phase "${id}" is not running: it is marked in_progress, but this checkout has no record of an attempt.`,
    advice`If nobody else is on it, ${CALL} ${START_RESUMING}, which picks up any branch it has.`,
  );
}

export function isTakenOver(attempt: Attempt): boolean {
  return attempt.team?.lost !== undefined;
}

/** A parked attempt that was lost is not refused: starting its phase clears it away. */
export function requireNotTakenOver(attempt: Attempt | undefined): void {
  if (!attempt?.team?.lost || attempt.stage === 'parked') return;
  throw new Refusal(
    'CLAIM_LOST',
    `Phase "${attempt.phase.id}" was taken over by ${attempt.team.lost}, so it cannot land from here.`,
    advice`${calling('fail_phase')}: it saves this work to a ref and clears the workspace, and does not count as a failure.`,
  );
}

type RunningPhase = { id: string; scope: readonly string[]; changed(): Promise<readonly string[]> };

/** Git is asked which files the running phases have changed only when their scopes do not settle a question. */
export class RunningPhases {
  private readonly attempts: Attempt[];
  private readonly others: RunningPhase[];
  private readonly asking = lazy(() => openQuestions(this.project, this.view));
  /** Linux file systems tell case apart, which spares most calls a look at the settings. */
  private readonly matching = lazy(async () => ({
    ignoreCase: process.platform !== 'linux' && (await readConfig(this.project.checkout)).isOn('core.ignorecase'),
  }));

  constructor(
    private readonly project: Project,
    private readonly view: View,
  ) {
    this.attempts = runningAttempts(view.state);
    const here = this.attempts.map((attempt) => ({
      id: attempt.phase.id,
      scope: view.plan.byId.get(attempt.phase.id)?.file_scope ?? [],
      changed: lazy(() => changedFiles(project, view, attempt)),
    }));
    const elsewhere = claimsElsewhere(project, view).map(({ phase, file_scope, changed }) => ({
      id: phase,
      scope: file_scope,
      changed: async () => changed,
    }));
    this.others = [...here, ...elsewhere];
  }

  get questions(): ReadonlyMap<string, Question[]> {
    return this.asking();
  }

  /** A phase that waits for an answer can be started by its id, but is not offered. */
  isAsking(id: string): boolean {
    return this.questions.has(id);
  }

  isRunning(id: string): boolean {
    return this.others.some((other) => other.id === id);
  }

  /** The running attempt that a sequential phase, this one or the other, cannot share the project with. */
  private excluding(phase: Phase): Attempt | undefined {
    return this.attempts.find((attempt) => attempt.phase.id !== phase.id && (attempt.alone || !phase.parallel));
  }

  /** The first running phase whose scope or real changes meet this phase's scope. */
  async fileConflict(phase: Phase): Promise<{ id: string; paths: string[]; real: boolean } | undefined> {
    const others = phase.file_scope.length === 0 ? [] : this.others.filter(({ id }) => id !== phase.id);
    if (others.length === 0) return undefined;
    const [shared, options] = [this.view.rules.shared_files, await this.matching()];
    for (const { id, scope } of others) {
      const example = scopeOverlap(phase.file_scope, scope, shared, options);
      if (example !== undefined) return { id, paths: [example], real: false };
    }
    const changes = await Promise.all(others.map((other) => other.changed()));
    for (const [index, { id }] of others.entries()) {
      const paths = changes[index]?.filter(
        (path) => inScope(phase.file_scope, path, options) && !inScope(shared, path, options),
      );
      if (paths?.length) return { id, paths, real: true };
    }
    return undefined;
  }

  async requireNoFileConflict(phase: Phase): Promise<void> {
    const conflict = await this.fileConflict(phase);
    if (!conflict) return;
    const { id, paths, real } = conflict;
    const how = real
      ? `has changed ${shortList(paths)}, in the scope of "${phase.id}"`
      : `has a scope that overlaps that of "${phase.id}", for example at ${paths[0]}`;
    throw new Refusal(
      'FILE_CONFLICT',
      `The running phase "${id}" ${how}. Run these phases strictly sequentially.`,
      advice`Wait until "${id}" has landed, or ${calling('start_phase')} without ${AN_ID} to take a phase that can run now.`,
      { phase_id: id, paths },
    );
  }

  async requireRoomFor(phase: Phase): Promise<void> {
    const other = this.excluding(phase);
    if (!other) return this.requireNoFileConflict(phase);
    const { id } = other.phase;
    throw new Refusal(
      'SEQUENTIAL_CONFLICT',
      `Phase "${id}" is running (${other.executor}), and ${other.alone ? 'it' : `"${phase.id}"`} is sequential, so it runs alone.`,
      `Complete or fail "${id}" first. Phases with parallel: true can run side by side.`,
      { phase_id: id },
    );
  }

  /** What a start of the phase would be refused with, by the plan or for want of room. */
  async refusalToStart(phase: Phase): Promise<Refusal | undefined> {
    return whyNotReady(this.view.plan, this.view.rules, phase)?.() ?? refusalOf(this.requireRoomFor(phase));
  }

  /** The best phases that could start right now, and whether there may be more. */
  async available(most: number): Promise<{ phases: Phase[]; more: boolean }> {
    const phases: Phase[] = [];
    if (this.attempts.some((attempt) => attempt.alone)) return { phases, more: false };
    for (const phase of readyPhases(this.view.plan, this.view.rules)) {
      if (this.isRunning(phase.id) || this.isAsking(phase.id) || this.excluding(phase)) continue;
      if (phases.length === most) return { phases, more: true };
      if (!(await this.fileConflict(phase))) phases.push(phase);
    }
    return { phases, more: false };
  }

  /** Sets of the available phases that could all start together. Each of them is in at least one, up to `most` sets. */
  async parallelGroups(available: readonly Phase[], most: number): Promise<string[][]> {
    const candidates = available.filter((phase) => phase.parallel);
    const options = candidates.length > 1 ? await this.matching() : undefined;
    const apart = (a: Phase, b: Phase): boolean =>
      scopeOverlap(a.file_scope, b.file_scope, this.view.rules.shared_files, options) === undefined;
    const groups: Phase[][] = [];
    for (const seed of candidates) {
      if (groups.length === most || groups.some((group) => group.includes(seed))) continue;
      const group = [seed];
      for (const phase of candidates)
        if (phase !== seed && group.every((member) => apart(member, phase))) group.push(phase);
      groups.push(group);
    }
    return groups.map((group) => candidates.filter((phase) => group.includes(phase)).map(({ id }) => id));
  }

  /** Tells a phase of the files that another running phase has changed too, before they are a merge conflict. */
  async warnOfDrift(call: Call, id: string): Promise<void> {
    if (this.others.length < 2) return;
    const changes = await Promise.all(this.others.map((other) => other.changed()));
    const own = new Set(changes[this.others.findIndex((other) => other.id === id)]);
    for (const [index, other] of this.others.entries()) {
      const both = changes[index]?.filter((path) => own.has(path) && !inScope(this.view.rules.shared_files, path));
      if (other.id !== id && both?.length)
        call.warn(
          `The running phase "${other.id}" has also changed ${shortList(both)}. Whichever lands second may have to resolve a conflict.`,
        );
    }
  }
}

function ids(phases: readonly { id: string }[]): string {
  const quoted = phases.map(({ id }) => `"${id}"`);
  return shortList(quoted, 5);
}

export function whyNothingCanStart(project: Project, view: View): { cause: string; next: Words } {
  const { plan, rules, state } = view;
  const running = runningAttempts(state).map(({ phase }) => phase);
  const elsewhere = claimsElsewhere(project, view).map(({ phase }) => ({ id: phase }));
  const open = plan.phases.filter((phase) => !isFinished(phase) && !isSession(phase) && !isCancelledItem(plan, phase));
  if (plan.phases.length === 0)
    return { cause: 'The plan has no phases.', next: advice`Add some with ${toolNamed('add_phases')}.` };
  if (open.length === 0) return { cause: 'Every phase is finished.', next: 'Nothing is left to do.' };
  if (running.length > 0)
    return {
      cause: `What is left waits for ${ids(running)}, now running.`,
      next: advice`Finish what is running: ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}.`,
    };
  if (elsewhere.length > 0)
    return {
      cause: `What is left waits for ${ids(elsewhere)}, in other clones, checkouts or pull requests.`,
      next: 'Try again later; phaseline sync brings the news.',
    };
  const disputed = open.filter(({ id }) => plan.disputed?.has(id));
  if (disputed.length > 0)
    return { cause: `A change of PLAN.md waits for a person: ${ids(disputed)}.`, next: ACCEPT_HINT };
  const questions = openQuestions(project, view);
  const asking = open.filter(({ id }) => questions.has(id));
  if (asking[0])
    return {
      cause: `Waiting for an answer: ${ids(asking)}.`,
      next: `The person answers: ${answerCommand(asking[0].id)}`,
    };
  const locked = open.filter((phase) => isLocked(phase, rules));
  if (locked[0])
    return { cause: `Locked after too many failures: ${ids(locked)}.`, next: askPersonTo('unlock', locked[0].id) };
  const waiting = open.filter(
    (phase) =>
      phase.approval_status !== 'denied' && phase.status !== 'blocked' && unmetDependencies(plan, phase).length === 0,
  );
  const unapproved = waiting.filter((phase) => awaitsApproval(plan, rules, phase) && !isItem(plan, phase));
  if (unapproved[0])
    return { cause: `Waiting for approval: ${ids(unapproved)}.`, next: askPersonTo('approve', unapproved[0].id) };
  if (waiting[0])
    return {
      cause: `Review items wait for a decision: ${ids(waiting)}.`,
      next: advice`Go through the session "${waiting[0].parent}" with ${toolNamed('obo_next')}.`,
    };
  const held = open.filter((phase) => phase.status === 'blocked' || phase.approval_status === 'denied');
  return {
    cause: `What is left is blocked or denied, or waits for such a phase: ${ids(held.length > 0 ? held : open)}.`,
    next: advice`${toolNamed('get_phase')} says why; ${toolNamed('update_phase')} can set a phase to pending or skipped.`,
  };
}

/** The phase that a `start_phase` without an id means. */
export async function choosePhase(project: Project, call: Call, view: View, resume: boolean): Promise<Phase> {
  const running = resume ? runningAttempts(view.state) : [];
  const own =
    running.length === 1 ? running[0] : running.find(({ worktree }) => worktree && worktree === project.startedIn);
  if (own) return phaseOf(view.plan, own.phase.id);
  if (running.length > 1) {
    const message = `Several phases are running: ${ids(running.map(({ phase }) => phase))}.`;
    throw new Refusal('INVALID_ARGUMENT', message, advice`Name the one to resume by ${AN_ID}.`);
  }
  const neighbours = new RunningPhases(project, view);
  const [best] = (await neighbours.available(1)).phases;
  if (project.options.debug) {
    const ready = readyPhases(view.plan, view.rules);
    for (const phase of ready.slice(0, Math.min(20, best ? ready.indexOf(best) : ready.length))) {
      const why = neighbours.isRunning(phase.id)
        ? 'It is running.'
        : await neighbours.requireRoomFor(phase).catch((error: Error) => error.message);
      call.reasons.push(`Passed over "${phase.id}": ${why}`);
    }
  }
  if (best) {
    call.reasons.push(`Chose "${best.id}": the best available phase, with priority score ${priorityScore(best)}.`);
    return best;
  }
  const { cause, next } = whyNothingCanStart(project, view);
  throw new Refusal('NOTHING_AVAILABLE', `No phase can start now. ${cause}`, next);
}
