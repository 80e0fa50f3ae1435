// The attempts that are running, here and in other clones, and which phases can start beside them.
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf, runningAttempts } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { AN_ID, advice, CALL, calling, START_RESUMING } from '../../model/advice.js';
import type { Question } from '../../model/audit/questions.js';
import { lazy } from '../../model/lazy.js';
import { some } from '../../model/names.js';
import type { Phase, Status } from '../../model/phase.js';
import { phaseOf, readyPhases, whyNotReady } from '../../model/readiness.js';
import { Refusal, refusalOf } from '../../model/refusal.js';
import { inScope, scopeOverlap } from '../../model/scope/scope.js';
import { invalidTransition, type MovedBy, wayToStart } from '../../model/transitions.js';
import { readConfig } from '../../platform/git/config.js';
import { changedFiles } from '../workspace/changed-files.js';
import { claimsElsewhere } from './claims-elsewhere.js';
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
      ? `has changed ${some(paths)}, in the scope of "${phase.id}"`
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
          `The running phase "${other.id}" has also changed ${some(both)}. Whichever lands second may have to resolve a conflict.`,
        );
    }
  }
}
