/** Which phases may start, best first, and the refusal for one that may not. */
import type { Phase, Priority, PriorityFactors } from './phase.js';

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
export function bestFirst(phases: readonly Phase[]): Phase[] {
  return phases
    .map((phase) => ({ phase, score: priorityScore(phase), late: Number(phase.status === 'deferred') }))
    .sort((a, b) => a.late - b.late || b.score - a.score)
    .map(({ phase }) => phase);
}
