/** Merges the phases of a plan as data, following each side's renames. */

import { isDeepStrictEqual } from 'node:util';
import type { Rename } from '../../model/audit/lineage.js';
import { addTo } from '../../model/collections.js';
import { type Clash, entriesOf, type Fields, type Json, mergeFields } from '../../model/json.js';
import { digest } from '../../model/names.js';
import {
  DEFAULT_FIELDS,
  fieldsOf,
  isDefault,
  isFinished,
  type Phase,
  type PhaseFields,
  type Plan,
  type PlanEdit,
} from '../../model/phase.js';
import { editPlan } from '../plan/edit.js';
import type { PlanDocument } from '../plan/plan-file.js';
import { flatFields, isSamePhase } from '../plan/read-phase.js';
import { ifReadable } from './document.js';
import type { Sides } from './text.js';

export function withoutDefaults(fields: Fields): PhaseFields {
  return Object.fromEntries([...fields].filter(([key, value]) => !isDefault(key, value))) as PhaseFields;
}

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
  const order = mergeOrder(ancestor, ours, theirs, kept);
  return { phases: new Map(order.map((id) => [id, kept.get(id) as Fields])), clashes };
}

/** The phases that only `plan` has, by their words. Words that several have name none. */
function onlyIn(plan: Plan, other: Plan): Map<string, Phase | undefined> {
  const found = new Map<string, Phase | undefined>();
  for (const phase of plan.phases.filter(({ id }) => !other.byId.has(id))) {
    const words = digest([phase.name, phase.description]);
    found.set(words, found.has(words) ? undefined : phase);
  }
  return found;
}

/** Git's merge driver sees PLAN.md alone, so a rename is known by what it leaves: the same phase under a new id. */
function renamesIn(side: Plan, ancestor: Plan): Rename[] {
  const added = onlyIn(side, ancestor);
  return [...(added.size > 0 ? onlyIn(ancestor, side) : [])].flatMap(([words, old]) => {
    const now = added.get(words);
    // A finished phase that was archived, and a new one like it, are two phases.
    return !old || !now || (isFinished(old) && !isFinished(now)) ? [] : { from: old.id, to: now.id };
  });
}

const asEdit = ({ from, to }: Rename): PlanEdit => ({ op: 'rename', id: from, to });

/** The other side must have just one of the two ids: the old, or the new because it did the same. */
function editsFor(other: Plan, renames: readonly Rename[]): PlanEdit[] {
  return renames.filter(({ from, to }) => other.byId.has(from) !== other.byId.has(to)).map(asEdit);
}

/**
 * The three sides with each one's renames made in all, so that a change under an old id finds its phase. Where both
 * renamed a phase, our id stands.
 */
export function withSameIds(sides: Sides<PlanDocument>): { sides: Sides<PlanDocument>; clashes: Clash[] } {
  const { ancestor, ours, theirs } = sides;
  if (!ancestor) return { sides, clashes: [] };
  const [ourRenames, theirRenames] = [renamesIn(ours, ancestor), renamesIn(theirs, ancestor)];
  const rivals = ourRenames.flatMap(({ from, to }) => {
    const their = theirRenames.find((each) => each.from === from)?.to;
    return their === undefined || ours.byId.has(their) || theirs.byId.has(to) ? [] : { from, to, their };
  });
  const [mine, other] = [editsFor(theirs, ourRenames), editsFor(ours, theirRenames)];
  const aligned = ifReadable(() => ({
    ancestor: editPlan(ancestor, [...mine, ...other, ...rivals.map(asEdit)]),
    ours: editPlan(ours, other),
    theirs: editPlan(theirs, [...mine, ...rivals.map(({ their, to }) => asEdit({ from: their, to }))]),
  }));
  const clashes = rivals.map(({ from, to, their }) => ({ phase: from, field: 'id', ours: to, theirs: their }));
  return { sides: aligned ?? sides, clashes };
}
