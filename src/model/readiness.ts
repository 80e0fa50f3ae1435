import { hasLapsed, holdsApproval, isDeniedByPerson, isLocked, needsApproval } from './gates.js';
import { isJsonObject } from './json.js';
import { counted, shortList } from './names.js';
import {
  isFinished,
  isSession,
  type Phase,
  type Plan,
  type Priority,
  type PriorityFactors,
  STATUSES,
  type Status,
} from './phase.js';
import { AN_ID, advice, askPersonTo, calling, Refusal, startHint, toolNamed, type Words } from './refusal.js';
import type { Rules } from './rules.js';
import { didYouMean } from './spellings.js';

export type MovedBy = 'start_phase' | 'complete_phase' | 'fail_phase' | 'update_phase' | 'obo_*' | 'rewind';

type Statuses = readonly Status[];

const RUNNING: Statuses = ['in_progress'];
const move = (by: MovedBy, from: Statuses, to: Statuses, note: string) => ({ from, to, by, note });
const except = (left: Status): Status[] => STATUSES.filter((status) => status !== left);

/** The state machine. The reference docs are generated from it. */
export const TRANSITIONS = [
  move('start_phase', ['pending', 'failed', 'deferred'], RUNNING, 'Not while locked.'),
  move('start_phase', RUNNING, RUNNING, 'With `resume`, or when no attempt is live, as in a fresh clone.'),
  move('complete_phase', RUNNING, ['completed'], 'Once the checks pass.'),
  move('fail_phase', RUNNING, ['failed'], 'After `max_attempts` failures the phase is locked.'),
  move(
    'update_phase',
    except('completed'),
    ['pending', 'deferred', 'blocked', 'skipped'],
    'A running phase is parked with its branch. Skipping a locked phase needs a person.',
  ),
  move('obo_*', STATUSES, except('failed'), 'Review items that are only decisions. Gates and locks hold.'),
  move('rewind', ['completed'], ['pending'], 'Or by hand.'),
];

export function canMove(from: Status, to: Status, by: MovedBy): boolean {
  return TRANSITIONS.some((row) => row.by === by && row.from.includes(from) && row.to.includes(to));
}

/** What it takes to get a phase running. */
export function wayToStart({ id, status }: Phase): Words {
  if (status === 'completed') return 'Add a new phase for further work, or use rewind to undo this one.';
  if (canMove(status, 'in_progress', 'start_phase')) return startHint(id, true);
  return advice`Set it to pending with ${toolNamed('update_phase')}, then start "${id}".`;
}

export function invalidTransition(phase: Phase, to: Status, by: MovedBy): Refusal {
  const blocker = isJsonObject(phase.blocker) ? phase.blocker.summary : phase.blocker;
  const why = phase.status === 'blocked' && typeof blocker === 'string' && blocker ? ` (${blocker})` : '';
  const mover = by === 'rewind' ? by : toolNamed(by);
  const message = advice`Phase "${phase.id}" is ${phase.status}${why}; ${mover} cannot make it ${to}.`;
  const ends = phase.status === 'in_progress' && to !== 'in_progress';
  const hint = ends ? advice`Use ${toolNamed(to === 'failed' ? 'fail_phase' : 'complete_phase')}.` : wayToStart(phase);
  return new Refusal('INVALID_TRANSITION', message, hint);
}

export const DEFAULT_FACTORS: PriorityFactors = { urgency: 3, importance: 3, effort: 3, dependencies: 1 };

const LEVELS = {
  high: { ...DEFAULT_FACTORS, urgency: 5, importance: 5 },
  medium: DEFAULT_FACTORS,
  low: { ...DEFAULT_FACTORS, urgency: 1, importance: 1 },
};

export function factorsOf(priority: Priority | undefined): PriorityFactors {
  if (priority === undefined) return DEFAULT_FACTORS;
  return typeof priority === 'string' ? LEVELS[priority] : { ...DEFAULT_FACTORS, ...priority };
}

export function priorityScore(phase: Phase): number {
  const { urgency, importance, effort, dependencies } = factorsOf(phase.priority);
  return urgency + importance + (6 - effort) + dependencies;
}

/** Highest score first, deferred phases last; ties keep their order. */
function bestFirst(phases: readonly Phase[]): Phase[] {
  const all = phases.map((phase) => ({
    phase,
    score: priorityScore(phase),
    late: Number(phase.status === 'deferred'),
  }));
  return all.sort((a, b) => a.late - b.late || b.score - a.score).map(({ phase }) => phase);
}

export interface BriefedPlan extends Plan {
  brief(id: string): string | undefined;
  /** The phases that PLAN.md finishes, reopens or removes by a change that waits for a person, each with that change. */
  readonly disputed?: ReadonlyMap<string, string>;
}

export const ACCEPT_HINT =
  'Only a person can accept that (phaseline approve --rules) or undo it (phaseline deny --rules).';

export function phaseOf(plan: Plan, id: string): Phase {
  const phase = plan.byId.get(id);
  if (phase) return phase;
  // JSON has lost the zeros of 1.10 or 007 by the time that it arrives as a number.
  const typed = /^[\d.]+$/.test(id) && plan.phases.find((other) => Number(other.id) === Number(id))?.id;
  const guess = typed ? ` Did you mean "${typed}"? Send it as a string.` : didYouMean(id, plan.byId.keys());
  const message = `There is no phase "${id}".${guess}`;
  throw new Refusal('PHASE_NOT_FOUND', message, advice`${toolNamed('get_project_state')} lists the ids.`);
}

export function isItem(plan: Plan, phase: Phase): boolean {
  return phase.parent !== undefined && !isSession(phase) && plan.byId.get(phase.parent)?.kind === 'session';
}

/** An item whose session was skipped as a whole. */
export function isCancelledItem(plan: Plan, phase: Phase): boolean {
  return isItem(plan, phase) && plan.byId.get(phase.parent ?? '')?.status === 'skipped';
}

export function unmetDependencies(plan: Plan, phase: Phase): Phase[] {
  return phase.depends_on.flatMap((id) => plan.byId.get(id) ?? []).filter((dependency) => !isFinished(dependency));
}

export function lockedRefusal({ id, attempts }: Phase): Refusal {
  const message = `Phase "${id}" is locked after ${counted(attempts, 'failed attempt')}.`;
  return new Refusal('PHASE_LOCKED', message, askPersonTo('unlock', id));
}

export function deniedRefusal({ id, approval_note }: Phase): Refusal {
  const message = `Phase "${id}" was denied${approval_note ? `: ${approval_note}` : '.'}`;
  return new Refusal('APPROVAL_DENIED', message, askPersonTo('reconsider', id));
}

export function approvalRefusal(plan: BriefedPlan, phase: Phase): Refusal {
  let why = '';
  if (hasLapsed(phase, () => plan.brief(phase.id))) why = ' It was approved, but has changed since.';
  else if (phase.approval_status === 'approved') why = " An agent's approval is recorded, but does not count.";
  const message = `Phase "${phase.id}" needs a person's approval.${why}`;
  return new Refusal('APPROVAL_REQUIRED', message, askPersonTo('approve', phase.id), { phase_id: phase.id });
}

function dependencyRefusal(phase: Phase, unmet: readonly Phase[]): Refusal {
  const message = `Phase "${phase.id}" waits for ${shortList(unmet.map(({ id, status }) => `"${id}" (${status})`))}.`;
  const hint = advice`Finish "${unmet[0]?.id}" first, or ${calling('start_phase')} without ${AN_ID} to take a phase that is ready.`;
  return new Refusal('DEPENDENCIES_UNMET', message, hint, { unmet: unmet.map(({ id }) => id) });
}

export function awaitsApproval(plan: BriefedPlan, rules: Rules, phase: Phase): boolean {
  return needsApproval(phase, rules) && !holdsApproval(phase, () => plan.brief(phase.id));
}

/** Why only a person can let the phase start, if that is so. */
export function whyPersonNeeded(plan: BriefedPlan, rules: Rules, phase: Phase): string | undefined {
  if (isFinished(phase) || isSession(phase)) return undefined;
  if (isLocked(phase, rules)) return 'is locked';
  if (isDeniedByPerson(phase)) return 'was denied';
  if (awaitsApproval(plan, rules, phase)) return "waits for a person's approval";
  return plan.disputed?.has(phase.id) ? "waits for a person's decision" : undefined;
}

/** The unfinished phases that depend on this one, for a message. */
export function dependentsOf(plan: Plan, id: string): string {
  const waiting = plan.phases.filter((phase) => !isFinished(phase) && phase.depends_on.includes(id));
  return shortList(waiting.map((phase) => `"${phase.id}"`));
}

/** What in the plan itself keeps a phase from starting. The refusal is made on demand, since plans can be large. */
export function whyNotReady(plan: BriefedPlan, rules: Rules, phase: Phase): (() => Refusal) | undefined {
  if (isSession(phase)) {
    const message = `"${phase.id}" is a review session, which holds items and is not started itself.`;
    return () => new Refusal('INVALID_TRANSITION', message, advice`${calling('obo_next')} for its next item.`);
  }
  const change = plan.disputed?.get(phase.id);
  if (change) {
    const message = `PLAN.md was changed for phase "${phase.id}" while an agent was at work (${change}), which waits for a person.`;
    return () => new Refusal('APPROVAL_REQUIRED', message, ACCEPT_HINT, { phase_id: phase.id });
  }
  if (isLocked(phase, rules)) return () => lockedRefusal(phase);
  if (phase.approval_status === 'denied' && phase.status !== 'completed') return () => deniedRefusal(phase);
  if (!canMove(phase.status, 'in_progress', 'start_phase'))
    return () => invalidTransition(phase, 'in_progress', 'start_phase');
  const unmet = unmetDependencies(plan, phase);
  if (unmet.length > 0) return () => dependencyRefusal(phase, unmet);
  return awaitsApproval(plan, rules, phase) ? () => approvalRefusal(plan, phase) : undefined;
}

const readyLists = new WeakMap<Plan, { rules: Rules; ready: Phase[] }>();

/** The phases that the plan lets start, best first. A review item is offered only once it is approved. */
export function readyPhases(plan: BriefedPlan, rules: Rules): readonly Phase[] {
  const known = readyLists.get(plan);
  if (known?.rules === rules) return known.ready;
  const offered = (each: Phase): boolean =>
    !isFinished(each) && (!isItem(plan, each) || (each.approval_status === 'approved' && !isCancelledItem(plan, each)));
  const ready = bestFirst(plan.phases.filter((each) => offered(each) && !whyNotReady(plan, rules, each)));
  readyLists.set(plan, { rules, ready });
  return ready;
}
