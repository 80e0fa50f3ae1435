import { isFinished, isSession, type Phase, type Plan } from './phase.js';

/** A phase's place in the graph: `after` is the dependency that holds it back longest. */
type Level = { id: string; wave: number; after?: Level; waiting: number; dependents: Level[] };

/** In the order of `phases`. Dependencies on anything but `phases` do not count. */
function levelsOf(phases: readonly Phase[]): Level[] {
  const byId = new Map<string, Level>(phases.map(({ id }) => [id, { id, wave: 0, waiting: 0, dependents: [] }]));
  for (const phase of phases) {
    const level = byId.get(phase.id) as Level;
    for (const id of phase.depends_on) {
      if (byId.get(id)?.dependents.push(level)) level.waiting++;
    }
  }
  const levels = [...byId.values()];
  const ready = levels.filter((level) => level.waiting === 0);
  for (const level of ready) {
    for (const dependent of level.dependents) {
      if (dependent.wave <= level.wave) {
        dependent.wave = level.wave + 1;
        dependent.after = level;
      }
      if (--dependent.waiting === 0) ready.push(dependent);
    }
  }
  return levels;
}

/** The phases by dependency level: each depends only on earlier waves. A wave keeps file order. */
export function wavesOf(plan: Plan): string[][] {
  const levels = levelsOf(plan.phases.filter((phase) => !isSession(phase)));
  const count = levels.reduce((most, { wave }) => Math.max(most, wave + 1), 0);
  const waves = Array.from({ length: count }, (): string[] => []);
  for (const { id, wave } of levels) waves[wave]?.push(id);
  return waves;
}

/** The longest chain of dependencies, first phase first; with `unfinished`, the longest in the work that is left. */
export function criticalPath(plan: Plan, { unfinished = false }: { unfinished?: boolean } = {}): string[] {
  const phases = plan.phases.filter((phase) => !isSession(phase) && !(unfinished && isFinished(phase)));
  let last: Level | undefined;
  for (const level of levelsOf(phases)) if (!last || level.wave > last.wave) last = level;
  const path: string[] = [];
  for (let level = last; level; level = level.after) path.push(level.id);
  return path.reverse();
}
