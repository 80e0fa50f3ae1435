import type { Rename } from '../../plan/lineage.js';
import { digest } from '../../plan/names.js';
import { isFinished, type Phase, type Plan, type PlanEdit } from '../../plan/phase.js';
import type { Clash } from '../field-merge.js';
import { editPlan } from '../plan/edit.js';
import type { PlanDocument } from '../plan/plan-file.js';
import { ifReadable } from './document.js';
import type { Sides } from './text.js';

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
