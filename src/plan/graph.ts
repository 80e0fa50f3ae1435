/** The graph of phases: its faults, its waves and critical path, and the edits that keep its links right. */
import { LIMITS } from './limits.js';
import type { Phase } from './phase.js';
import { didYouMean } from './suggest.js';
import { quoted } from './validate.js';

/** A fault of the plan as a whole, at the value `item` of a field of the phase at `index`. */
export type GraphFault = { index: number; field: 'id' | 'parent' | 'depends_on'; item: number; message: string };

/** How many characters of ids may be compared for suggestions, so that many faults in a large plan stay quick. */
const SUGGESTION_BUDGET = 3_000_000;
/** Two for each phase of the largest plan. Millions of messages would exhaust memory, and help nobody. */
const MOST_UNKNOWN_DEPENDENCIES = 2 * LIMITS.phases;
const LONGEST_PATH_SHOWN = 40;

function suggester(ids: ReadonlyMap<string, number>): (id: string) => string {
  const made = new Map<string, string>();
  let cost = 0;
  let spent = 0;
  return (id) => {
    if (id.includes(',') && id.split(',').every((part) => ids.has(part.trim())))
      return ` Did you mean the list [${id}]?`;
    if (!made.has(id) && spent < SUGGESTION_BUDGET) {
      if (cost === 0) for (const known of ids.keys()) cost += known.length;
      spent += cost;
      made.set(id, didYouMean(id, ids.keys()));
    }
    return made.get(id) || ' Add that phase, or remove the reference.';
  };
}

/** Depth first with its own stack, since a chain can be as long as the plan. Cycles that share a phase are one. */
function findCycles(
  phases: readonly Phase[],
  indexes: ReadonlyMap<string, number>,
  field: 'parent' | 'depends_on',
): GraphFault[] {
  const faults: GraphFault[] = [];
  const DONE = -1;
  /** 0 before the visit, then the depth on the path counted from 1, then DONE. */
  const state = new Int32Array(phases.length);
  const path: { index: number; item: number }[] = [];
  let reportedDepth = 0;
  for (let root = 0; root < phases.length; root++) {
    if (state[root] === 0) state[root] = path.push({ index: root, item: -1 });
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const phase = phases[step.index] as Phase;
      step.item++;
      const id = field === 'depends_on' ? phase.depends_on[step.item] : step.item === 0 ? phase.parent : undefined;
      if (id === undefined) {
        state[step.index] = DONE;
        path.pop();
        reportedDepth = Math.min(reportedDepth, path.length);
        continue;
      }
      const index = indexes.get(id);
      if (index === undefined) continue;
      const depth = state[index] as number;
      if (depth === 0) state[index] = path.push({ index, item: -1 });
      if (depth <= reportedDepth) continue;
      reportedDepth = path.length;
      const cycle = path.slice(depth - 1);
      const ids = cycle.slice(0, LONGEST_PATH_SHOWN).map((link) => phases[link.index]?.id);
      if (cycle.length > ids.length) ids.push(`(${cycle.length - ids.length} more)`);
      const kind = field === 'parent' ? 'Parent' : 'Dependency';
      const message = `${kind} cycle: ${[...ids, id].join(' -> ')}. Remove one of these links.`;
      faults.push({ index, field, item: cycle[0]?.item ?? 0, message });
    }
  }
  return faults;
}

/** Duplicate ids, unknown dependencies and parents, and cycles, in linear time. */
export function validateGraph(phases: readonly Phase[]): GraphFault[] {
  const faults: GraphFault[] = [];
  const indexes = new Map<string, number>();
  phases.forEach(({ id }, index) => {
    if (!indexes.has(id)) indexes.set(id, index);
    else
      faults.push({ index, field: 'id', item: 0, message: `Duplicate id ${quoted(id)}. Give each phase its own id.` });
  });
  const suggest = suggester(indexes);
  phases.forEach(({ id, depends_on, parent }, index) => {
    depends_on.forEach((dependency, item) => {
      if (indexes.has(dependency) || faults.length >= MOST_UNKNOWN_DEPENDENCIES) return;
      const message = `Phase ${quoted(id)} has an unknown dependency ${quoted(dependency)}.${suggest(dependency)}`;
      faults.push({ index, field: 'depends_on', item, message });
    });
    if (parent === undefined || indexes.has(parent)) return;
    const message = `Phase ${quoted(id)} has an unknown parent ${quoted(parent)}.${suggest(parent)}`;
    faults.push({ index, field: 'parent', item: 0, message });
  });
  return faults.concat(findCycles(phases, indexes, 'depends_on'), findCycles(phases, indexes, 'parent'));
}

/** Whether two lists of phases have the same faults, because they have the same ids and links. */
export function haveSameGraph(before: readonly Phase[], after: readonly Phase[]): boolean {
  const sameLinks = (a: Phase, b: Phase): boolean =>
    a.id === b.id &&
    a.parent === b.parent &&
    a.depends_on.length === b.depends_on.length &&
    a.depends_on.every((id, item) => id === b.depends_on[item]);
  return (
    before.length === after.length &&
    before.every((phase, index) => phase === after[index] || sameLinks(phase, after[index] as Phase))
  );
}
