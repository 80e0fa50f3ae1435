// An item as replies give it.

import type { View } from '../../engine/view.js';
import { type ItemRecord, itemRecord } from '../../formats/oboe/records.js';
import { hasLapsed, isLocked } from '../../plan/gates.js';
import { type Channel, isFinished, type Phase } from '../../plan/phase.js';
import { unmetDependencies } from '../../plan/readiness.js';
import type { ItemCounts } from '../../plan/session.js';
import { attemptOf } from '../../store/state.js';

export type ItemDetails = ItemRecord & {
  /** What `start_phase` and the other phase tools call it. */
  phase_id: string;
  approved_via?: Channel;
  approval_lapsed?: true;
  waits_for?: string[];
  locked?: true;
  branch?: string;
};

export function describeItem({ plan, rules, state }: View, item: Phase): ItemDetails {
  const unmet = isFinished(item) ? [] : unmetDependencies(plan, item);
  const branch = attemptOf(state, item.id)?.branch;
  return {
    ...itemRecord(item, rules),
    phase_id: item.id,
    approved_via: item.approved_via,
    // An `approved_by` that came with the item as its own key must not look like the name of whoever decided.
    ...((item.approved_by || item.approved_via) && { approved_by: item.approved_by }),
    ...(hasLapsed(item, () => plan.brief(item.id)) && { approval_lapsed: true }),
    ...(unmet.length > 0 && { waits_for: unmet.map(({ id }) => id) }),
    ...(isLocked(item, rules) && { locked: true }),
    ...(branch && { branch }),
  };
}

export function describeWithBrief(view: View, item: Phase): ItemDetails {
  const brief = view.plan.brief(item.id);
  return { ...describeItem(view, item), ...(brief && { brief }) };
}

export function progressOf({ completed, total, open }: ItemCounts) {
  return { completed, total, remaining: open };
}
