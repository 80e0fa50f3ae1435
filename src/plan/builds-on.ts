import type { Phase, Plan } from './phase.js';

/** The phases that depend on this one, however indirectly. */
export function buildingOn(plan: Plan, id: string): Phase[] {
  const dependents = new Map<string, Phase[]>();
  for (const phase of plan.phases)
    for (const needed of phase.depends_on) dependents.set(needed, [...(dependents.get(needed) ?? []), phase]);
  const found = new Set(dependents.get(id));
  for (const phase of found) for (const further of dependents.get(phase.id) ?? []) found.add(further);
  return [...found];
}
