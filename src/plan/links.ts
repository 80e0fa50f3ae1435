import { approvalDigest } from './gates.js';
import { isFinished, type ListEdit, type Phase, type Plan } from './phase.js';
import { type BriefedPlan, unmetDependencies } from './readiness.js';

/** The ids that take the place of one, or nothing if it stays. */
type Successors = (id: string) => readonly string[] | undefined;

/** Edits that point `depends_on` at all the successors of a phase, and `parent` at the first. */
export function relink({ phases }: Plan, successorsOf: Successors, parentsOf = successorsOf): ListEdit[] {
  return phases.flatMap(({ id, depends_on, parent }): ListEdit[] => {
    const waits = depends_on.some(successorsOf) && [
      ...new Set(depends_on.flatMap((each) => successorsOf(each) ?? each)),
    ];
    const parents = parent === undefined ? undefined : parentsOf(parent);
    const fields = {
      ...(waits && { depends_on: waits.length > 0 ? waits : null }),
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
