import { phaseKeyName } from '../../files/spellings.js';
import { itemKey } from '../../formats/oboe/values.js';
import { phaseKey } from '../../plan/phase.js';
import type { ItemDetails } from './describe.js';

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
