import { isDeepStrictEqual } from 'node:util';
import type { Passage } from '../../history/difference.js';
import type { Json, JsonObject } from '../../plan/json.js';
import { fieldsOf, type Plan } from '../../plan/phase.js';

export type ReplayedFields = Record<string, Json | undefined>;

/** One verdict, so they go back together or not at all. */
export const APPROVAL_KEYS = [
  'approval_status',
  'approval_mode',
  'approval_note',
  'approved_at',
  'approved_by',
  'approved_via',
  'approved_for',
];

/** A phase as the passage leaves it. */
export type Replayed = {
  fields: ReplayedFields;
  /** Set when the passage takes the phase out of the plan: the fields that the history knows it by. */
  removedAs?: ReplayedFields;
  /** Whether it failed on the way, even if it was unlocked since. */
  failed?: boolean;
  /** Whether its status changes on the way. */
  moved?: boolean;
};

export function same(a: Json | undefined, b: Json | undefined): boolean {
  return isDeepStrictEqual(a ?? null, b ?? null);
}

/** No branch comes back with a rewind, so what was running is pending. A review session never has one. */
function atRest(fields: JsonObject, kind = fields.kind): ReplayedFields {
  return fields.status === 'in_progress' && kind !== 'session' ? { ...fields, status: 'pending' } : { ...fields };
}

/** Sets each field that still holds what the change found there. Any other was edited by hand, and stays. */
function applyChange(phase: Replayed, found: JsonObject, wanted: JsonObject, stays: (key: string) => void): void {
  const { fields } = phase;
  const [before, after] = [atRest(found, fields.kind), atRest(wanted, fields.kind)];
  const fits = (key: string): boolean => !(key in before) || same(fields[key], before[key]);
  phase.moved ||= 'status' in after;
  const verdictFits = APPROVAL_KEYS.every(fits);
  for (const [key, value] of Object.entries(after)) {
    if (key === 'attempts') phase.failed = true;
    else if (APPROVAL_KEYS.includes(key) ? verdictFits : fits(key)) fields[key] = value;
    else if (!same(fields[key], value)) stays(key);
  }
}

/** Plays a passage's changes over the plan as it is now. `edited` has, by phase, the fields that did not follow. */
export function replay(
  plan: Plan,
  { changes }: Passage,
): { phases: Map<string, Replayed>; edited: Map<string, Set<string>> } {
  const phases = new Map<string, Replayed>();
  const edited = new Map<string, Set<string>>();
  for (const { id, before, after } of changes) {
    const current = plan.byId.get(id);
    const phase = phases.get(id) ?? (current && { fields: atRest(fieldsOf(current)) });
    if (phase) phases.set(id, phase);
    if (!after) {
      if (phase && before) phase.removedAs = atRest(before);
    } else if (before) {
      if (phase)
        applyChange(phase, before, after, (key) => edited.set(id, (edited.get(id) ?? new Set<string>()).add(key)));
    } else if (!phase) phases.set(id, { fields: atRest(after) });
    else if (phase.removedAs) {
      // Both lines added a phase of this id, so the one turns into the other.
      const blank = Object.fromEntries(Object.keys({ ...phase.removedAs, ...after }).map((key) => [key, null]));
      applyChange(phase, { ...blank, ...phase.removedAs }, { ...blank, ...after }, () => {});
      phase.removedAs = undefined;
    }
  }
  return { phases, edited };
}
