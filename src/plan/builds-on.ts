import { addTo } from './lists.js';
import type { Phase } from './phase.js';

/** Looks up those of `phases` that depend on a given one, however indirectly. */
export function dependentsAmong(phases: readonly Phase[]): (id: string) => Phase[] {
  const dependents = new Map<string, Phase[]>();
  for (const phase of phases) for (const needed of phase.depends_on) addTo(dependents, needed, phase);
  return (id) => {
    const found = new Set(dependents.get(id));
    for (const phase of found) for (const further of dependents.get(phase.id) ?? []) found.add(further);
    return [...found];
  };
}
