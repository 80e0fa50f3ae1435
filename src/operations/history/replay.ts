// The plan's side of a rewind: plays the entries' changes over the plan, and keeps what a person did since.
import { isDeepStrictEqual } from 'node:util';
import type { HistoryPath } from '../../history/difference.js';
import type { Json, JsonObject } from '../../plan/json.js';
import { APPROVAL_KEYS, fieldsOf, type Plan } from '../../plan/phase.js';

export type ReplayedFields = Record<string, Json | undefined>;

/** A phase as the path leaves it. */
export type ReplayedPhase = {
  fields: ReplayedFields;
  /** Set when the path takes the phase out of the plan: the fields that the history knows it by. */
  removedAs?: ReplayedFields;
  /** Whether it failed on the way, even if it was unlocked since. */
  failed?: boolean;
  /** Whether its status changes on the way. */
  moved?: boolean;
};

export function isSame(a: Json | undefined, b: Json | undefined): boolean {
  return isDeepStrictEqual(a ?? null, b ?? null);
}

/** No branch comes back with a rewind, so what was running is pending. A review session never has one. */
function notRunning(fields: JsonObject, kind = fields.kind): ReplayedFields {
  return fields.status === 'in_progress' && kind !== 'session' ? { ...fields, status: 'pending' } : { ...fields };
}

/** Sets each field that still holds what the change found there. Any other was edited by hand, and stays. */
function applyChange(phase: ReplayedPhase, found: JsonObject, wanted: JsonObject, stays: (key: string) => void): void {
  const { fields } = phase;
  const [before, after] = [notRunning(found, fields.kind), notRunning(wanted, fields.kind)];
  const fits = (key: string): boolean => !(key in before) || isSame(fields[key], before[key]);
  phase.moved ||= 'status' in after;
  // The approval's keys are one decision, so they go back together or not at all.
  const approvalFits = APPROVAL_KEYS.every(fits);
  for (const [key, value] of Object.entries(after)) {
    if (key === 'attempts') phase.failed = true;
    else if (APPROVAL_KEYS.includes(key) ? approvalFits : fits(key)) fields[key] = value;
    else if (!isSame(fields[key], value)) stays(key);
  }
}

/** Plays a path's changes over the plan as it is now. `edited` has, by phase, the fields that did not follow. */
export function replayOnPlan(
  plan: Plan,
  { changes }: HistoryPath,
): { phases: Map<string, ReplayedPhase>; edited: Map<string, Set<string>> } {
  const phases = new Map<string, ReplayedPhase>();
  const edited = new Map<string, Set<string>>();
  for (const { id, before, after } of changes) {
    const current = plan.byId.get(id);
    const phase = phases.get(id) ?? (current && { fields: notRunning(fieldsOf(current)) });
    if (phase) phases.set(id, phase);
    if (!after) {
      if (phase && before) phase.removedAs = notRunning(before);
    } else if (before) {
      if (phase)
        applyChange(phase, before, after, (key) => edited.set(id, (edited.get(id) ?? new Set<string>()).add(key)));
    } else if (!phase) phases.set(id, { fields: notRunning(after) });
    else if (phase.removedAs) {
      // Both lines added a phase of this id, so the one turns into the other.
      const blank = Object.fromEntries(Object.keys({ ...phase.removedAs, ...after }).map((key) => [key, null]));
      applyChange(phase, { ...blank, ...phase.removedAs }, { ...blank, ...after }, () => {});
      phase.removedAs = undefined;
    }
  }
  return { phases, edited };
}
