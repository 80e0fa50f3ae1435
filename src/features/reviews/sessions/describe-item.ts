import { attemptOf } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { hasLapsed, isLocked } from '../../../model/gates.js';
import { type Channel, isFinished, type Phase, phaseKey } from '../../../model/phase.js';
import { unmetDependencies } from '../../../model/readiness.js';
import type { ItemCounts } from '../../../model/review-session.js';
import { phaseKeyName } from '../../../model/spellings.js';
import { itemKey } from '../oboe/read-items.js';
import { type ItemRecord, itemRecord } from '../oboe/records.js';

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

/** An item's approval, as the terminal and the dashboard word it. */
export function approvalLabel({ approval_status, approval_mode, approval_lapsed }: ItemDetails): string {
  if (approval_lapsed) return 'lapsed';
  return approval_mode === 'delayed' ? `${approval_status} for later` : approval_status;
}

/** The keys that the heading of an item shows, or that say nothing to a reader. */
const IN_HEADING = new Set(
  `id title description brief category urgency importance effort dependencies priority_score status
  approval_status approval_mode approved_via approved_by approved_at approval_lapsed blocked_at`.split(/\s+/),
);

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join(', ');
  if (typeof value !== 'object' || value === null) return String(value);
  return String('summary' in value ? value.summary : JSON.stringify(value));
}

/** An item's own key may look like one of a phase's, such as `verify`; a reviewer must not take it for that. */
function labelOf(key: string): string {
  const name = phaseKeyName(key);
  return `${key}${name && !phaseKey(name).lenient && !itemKey(key) ? ' (no effect)' : ''}`;
}

/** What an item says beyond its heading and its prose. */
export function otherFields(item: ItemDetails): [label: string, text: string][] {
  return Object.entries(item)
    .filter(([key, value]) => !IN_HEADING.has(key) && (value ?? '') !== '')
    .map(([key, value]) => [labelOf(key), inWords(value)]);
}
