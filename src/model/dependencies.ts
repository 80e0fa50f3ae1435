import { isDeepStrictEqual } from 'node:util';
import { addTo } from './collections.js';
import { approvalDigest } from './gates.js';
import { LIMITS } from './limits.js';
import { quoted } from './names.js';
import { isFinished, isSession, type ListEdit, type Phase, type Plan } from './phase.js';
import { type BriefedPlan, unmetDependencies } from './readiness.js';
import { didYouMean } from './spellings.js';

/** A fault of the plan as a whole, at the value `item` of a field of the phase at `index`. */
export type GraphFault = { index: number; field: 'id' | 'parent' | 'depends_on'; item: number; message: string };

/** How many characters of ids may be compared for suggestions, so that many faults in a large plan stay quick. */
const SUGGESTION_BUDGET = 3_000_000;
/** Two for each phase of the largest plan. Millions of messages would exhaust memory, and help nobody. */
const MOST_UNKNOWN_DEPENDENCIES = 2 * LIMITS.phases;
const LONGEST_PATH_SHOWN = 40;

type Indexes = ReadonlyMap<string, number>;

function suggester(ids: Indexes): (id: string) => string {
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
function findCycles(phases: readonly Phase[], indexes: Indexes, field: 'parent' | 'depends_on'): GraphFault[] {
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
  const sameLinks = (a: Phase, b: Phase | undefined): boolean =>
    a === b || (a.id === b?.id && a.parent === b.parent && isDeepStrictEqual(a.depends_on, b.depends_on));
  return before.length === after.length && before.every((phase, index) => sameLinks(phase, after[index]));
}

/** A phase's place in the graph: `after` is the dependency that holds it back longest. */
type Level = { id: string; wave: number; after?: Level; waiting: number; dependents: Level[] };

/** In the order of `phases`. Dependencies on anything but `phases` do not count. */
function levelsOf(phases: readonly Phase[]): Level[] {
  const byId = new Map<string, Level>(phases.map(({ id }) => [id, { id, wave: 0, waiting: 0, dependents: [] }]));
  for (const phase of phases) {
    const level = byId.get(phase.id) as Level;
    for (const id of phase.depends_on) if (byId.get(id)?.dependents.push(level)) level.waiting++;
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
  const waves = new Map<number, string[]>();
  for (const { id, wave } of levelsOf(plan.phases.filter((phase) => !isSession(phase)))) addTo(waves, wave, id);
  return Array.from({ length: waves.size }, (_, wave) => waves.get(wave) ?? []);
}

/** The longest chain of dependencies, first phase first; with `unfinished`, the longest in the work that is left. */
export function criticalPath(plan: Plan, { unfinished = false } = {}): string[] {
  const phases = plan.phases.filter((phase) => !isSession(phase) && !(unfinished && isFinished(phase)));
  let last: Level | undefined;
  for (const level of levelsOf(phases)) if (!last || level.wave > last.wave) last = level;
  const path: string[] = [];
  for (let level = last; level; level = level.after) path.push(level.id);
  return path.reverse();
}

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

/** The ids that take the place of one, or nothing if it stays. */
type Successors = (id: string) => readonly string[] | undefined;

/** Edits that point `depends_on` at all the successors of a phase, and `parent` at the first. */
export function relink({ phases }: Plan, successorsOf: Successors, parentsOf = successorsOf): ListEdit[] {
  return phases.flatMap(({ id, depends_on, parent }): ListEdit[] => {
    const waits = depends_on.some(successorsOf) && depends_on.flatMap((each) => successorsOf(each) ?? each);
    const parents = parent === undefined ? undefined : parentsOf(parent);
    const fields = {
      ...(waits && { depends_on: waits.length > 0 ? [...new Set(waits)] : null }),
      ...(parents && { parent: parents[0] ?? null }),
    };
    return waits || parents ? [{ op: 'set', id, fields }] : [];
  });
}

/** Edits that keep approvals in force across a change that only renames or drops the ids in `depends_on`. */
export function carryApprovals(before: BriefedPlan, after: BriefedPlan): ListEdit[] {
  return before.phases.flatMap((old): ListEdit[] => {
    const { id, approved_for } = old;
    const phase = after.byId.get(id);
    if (!phase || phase === old || !approved_for || approved_for !== approvalDigest(old, before.brief(id))) return [];
    return [{ op: 'set', id, fields: { approved_for: approvalDigest(phase, after.brief(id)) } }];
  });
}

/** Of the phases that waited for something `before`, those that wait for nothing now. */
export function freedSince(before: Plan, after: Plan): Phase[] {
  return after.phases.filter((phase) => {
    const old = before.byId.get(phase.id);
    if (!old || isFinished(phase)) return false;
    return unmetDependencies(before, old).length > 0 && unmetDependencies(after, phase).length === 0;
  });
}
