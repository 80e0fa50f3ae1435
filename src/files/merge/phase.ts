/** Merges the phases of a plan as data, following each side's renames. */

import { isDeepStrictEqual } from 'node:util';
import { entriesOf, type Json } from '../../plan/json.js';
import { addTo } from '../../plan/lists.js';
import { DEFAULT_FIELDS, fieldsOf, type Phase, type Plan } from '../../plan/phase.js';
import { type Clash, type Fields, mergeFields } from '../field-merge.js';
import { flatFields, isSamePhase } from '../plan/phase-fields.js';

function settle(field: string, ours: Json, theirs: Json): Json | undefined {
  if (field === 'attempts') return Math.max(Number(ours), Number(theirs));
  if (field !== 'status') return undefined;
  if (ours === 'completed' || theirs === 'in_progress') return ours;
  return theirs === 'completed' || ours === 'in_progress' ? theirs : undefined;
}

/** A second failure leaves the status as it was, yet it ends the attempt that the other side shows in progress. */
function failedAgain(was: Phase | undefined, sides: readonly Phase[]): boolean {
  const hasFailed = ({ status, attempts }: Phase): boolean => status === 'failed' && attempts > (was?.attempts ?? 0);
  return sides.some(hasFailed) && sides.some(({ status }) => status === 'in_progress');
}

/** The order of the side that moved phases, else ours. The other side's new phases follow their neighbours. */
function mergeOrder(ancestor: Plan | undefined, ours: Plan, theirs: Plan, kept: ReadonlyMap<string, Fields>): string[] {
  const shared = (plan: Plan, other: Plan): string[] =>
    [...plan.byId.keys()].filter((id) => kept.has(id) && other.byId.has(id));
  const moved = (plan: Plan): boolean =>
    ancestor !== undefined && !isDeepStrictEqual(shared(plan, ancestor), shared(ancestor, plan));
  const [lead, other] = moved(theirs) && !moved(ours) ? [theirs, ours] : [ours, theirs];
  const followers = new Map<string | undefined, string[]>();
  let neighbour: string | undefined;
  for (const id of other.byId.keys()) {
    if (lead.byId.has(id)) neighbour = id;
    else addTo(followers, neighbour, id);
  }
  const groups: string[][] = [];
  let waiting = followers.get(undefined) ?? [];
  for (const id of lead.byId.keys()) {
    if (other.byId.has(id)) {
      groups.push(waiting);
      waiting = followers.get(id) ?? [];
    }
    groups.push([id]);
  }
  return [...groups, waiting].flat().filter((id) => kept.has(id));
}

/** The merged plan as data: each phase's fields by its id, in order. */
export function mergePhases(ancestor: Plan | undefined, ours: Plan, theirs: Plan) {
  const kept = new Map<string, Fields>();
  const dropped = new Map<string, Phase>();
  const clashes: Clash[] = [];
  const keepRemoved = (phase: Phase): void => {
    const side = (plan: Plan): Json => (plan.byId.has(phase.id) ? fieldsOf(phase) : null);
    kept.set(phase.id, flatFields(phase));
    clashes.push({ phase: phase.id, field: 'phase', ours: side(ours), theirs: side(theirs) });
  };
  for (const id of new Set([...ours.byId.keys(), ...theirs.byId.keys()])) {
    const [was, mine, other] = [ancestor?.byId.get(id), ours.byId.get(id), theirs.byId.get(id)];
    const phase = (mine ?? other) as Phase;
    if (mine && other && mine !== other && other !== was) {
      const base = was ? flatFields(was) : new Map(entriesOf(DEFAULT_FIELDS));
      const merged = mergeFields(base, flatFields(mine), flatFields(other), settle);
      kept.set(id, failedAgain(was, [mine, other]) ? new Map(merged.fields).set('status', 'failed') : merged.fields);
      for (const clash of merged.clashes) clashes.push({ phase: id, ...clash });
    } else if (!was || (mine && other)) kept.set(id, flatFields(phase));
    else if (isSamePhase(was, phase)) dropped.set(id, phase);
    else keepRemoved(phase);
  }
  // Removing a phase that the other side has come to depend on would leave the plan invalid.
  for (const fields of dropped.size > 0 ? kept.values() : []) {
    for (const id of [fields.get('depends_on'), fields.get('parent')].flat()) {
      const phase = dropped.get(id as string);
      if (phase && !kept.has(phase.id)) keepRemoved(phase);
    }
  }
  return {
    phases: new Map(mergeOrder(ancestor, ours, theirs, kept).map((id) => [id, kept.get(id) as Fields])),
    clashes,
  };
}
