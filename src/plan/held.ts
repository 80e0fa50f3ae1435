import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonObject } from './json.js';
import { digest } from './names.js';
import { fieldsOf, type Phase, type Plan } from './phase.js';
import {
  freesDependents,
  PHASE_KEY_NAMES,
  PHASE_KEY_TABLE,
  type PhaseKeyName,
  type PlanVersions,
} from './phase-keys.js';
import { looserRule, RULE_NAMES, type RuleName, type Rules } from './rules.js';

/** A loosening that a file has, and that has no effect until a person accepts it. */
export type HeldChange = {
  /** Absent for a key of SPEC.md. */
  phase?: string;
  /** `id` stands for a phase that was removed. */
  key: string;
  /** The values that stay in force, by key; null for one that is absent. For a removed phase, all of its fields. */
  kept: JsonObject;
  /** What the file has instead. */
  typed: JsonObject;
  notes: string[];
};

/** The rules and the plan of one moment. */
export type Terms = { rules: Rules; plan: Plan | undefined };

export const isSameKey = (a: HeldChange, b: Pick<HeldChange, 'phase' | 'key'>): boolean =>
  a.phase === b.phase && a.key === b.key;

export const isSameChange = (a: HeldChange, b: HeldChange): boolean =>
  isSameKey(a, b) && isDeepStrictEqual(a.typed, b.typed);

export const isRemoval = ({ phase, key }: HeldChange): boolean => phase !== undefined && key === 'id';

function ruleValues(rules: Rules, key: string): JsonObject {
  return { [key]: rules[key as RuleName] ?? null };
}

/** The key's value, and those of the keys that are judged with it. */
function phaseValues(phase: Phase, key: string): JsonObject {
  if (key === 'id') return fieldsOf(phase);
  const fields: Record<string, Json | undefined> = {
    ...fieldsOf(phase),
    prove: null,
    allow_empty: null,
    ...phase.settings,
  };
  const names = PHASE_KEY_NAMES.filter(
    (name) => name === key || isDeepStrictEqual(PHASE_KEY_TABLE[name].loosens, { with: key }),
  );
  return Object.fromEntries(names.map((name) => [name, fields[name] ?? null]));
}

export function ruleLoosenings(before: Rules, now: Rules): HeldChange[] {
  return RULE_NAMES.flatMap((key) => {
    const notes = looserRule(key, before, now);
    return notes.length > 0 ? { key, kept: ruleValues(before, key), typed: ruleValues(now, key), notes } : [];
  });
}

/** A new phase is compared with itself as the project's own gates would have it. */
function withoutExemptions(phase: Phase): Phase {
  const { require_approval, require_review, settings } = phase;
  return {
    ...phase,
    require_approval: require_approval || undefined,
    require_review: require_review || undefined,
    settings: { ...settings, prove: undefined },
    ...(phase.approval_status === 'approved' && {
      approval_status: undefined,
      approved_by: undefined,
      approved_via: undefined,
      approved_for: undefined,
    }),
  };
}

function phaseLoosenings(before: Phase, now: Phase, plans: PlanVersions, keys: readonly PhaseKeyName[]): HeldChange[] {
  return keys.flatMap((key) => {
    const { loosens } = PHASE_KEY_TABLE[key];
    const notes = typeof loosens === 'object' && 'notes' in loosens ? loosens.notes(before, now, plans) : [];
    if (notes.length === 0) return [];
    // A dependency that was added with it counts at once.
    const kept = phaseValues({ ...before, depends_on: [...new Set([...before.depends_on, ...now.depends_on])] }, key);
    return { phase: now.id, key, kept, typed: phaseValues(now, key), notes };
  });
}

const KEYS_OF_NEW = PHASE_KEY_NAMES.filter((key) => key !== 'parent');

/** `removed` are earlier versions of phases, which a phase that comes back under the same id is compared with. */
export function planLoosenings(plans: PlanVersions, removed: readonly Phase[] = []): HeldChange[] {
  const { before, now } = plans;
  if (before === now) return [];
  const changed = now.phases.flatMap((phase) => {
    const old = before.byId.get(phase.id) ?? removed.find(({ id }) => id === phase.id);
    if (old === phase) return [];
    return phaseLoosenings(old ?? withoutExemptions(phase), phase, plans, old ? PHASE_KEY_NAMES : KEYS_OF_NEW);
  });
  const gone = before.phases.flatMap((phase) => {
    const frees = !now.byId.has(phase.id) && freesDependents(plans, phase);
    return frees ? { phase: phase.id, key: 'id', kept: fieldsOf(phase), typed: {}, notes: [`removed, ${frees}`] } : [];
  });
  return [...gone, ...changed];
}

function valuesIn({ rules, plan }: Terms, { phase: id, key }: HeldChange): JsonObject | undefined {
  if (id === undefined) return ruleValues(rules, key);
  const phase = plan?.byId.get(id);
  return phase && phaseValues(phase, key);
}

/** Whether the terms have the value that the change typed. */
export function isTypedIn(terms: Terms, change: HeldChange): boolean {
  return isDeepStrictEqual(valuesIn(terms, change), change.typed);
}

/** Whether the key of the change has the same value at both moments. */
export function isUntouched(change: HeldChange, from: Terms, to: Terms): boolean {
  return isDeepStrictEqual(valuesIn(from, change), valuesIn(to, change));
}

/**
 * What is still held once the base has gone from one commit to another. A value that a commit sets is in force from then
 * on. phaseline's own commits have only values that were in force already, so they accept nothing.
 */
export function afterCommits(changes: readonly HeldChange[], from: Terms, to: Terms): HeldChange[] {
  return changes.flatMap((change) => {
    if (isUntouched(change, from, to)) return change;
    const kept = valuesIn(to, change);
    if (!kept) return isRemoval(change) ? [] : change;
    return isDeepStrictEqual(kept, change.typed) ? [] : { ...change, kept };
  });
}

/** One line for each way in which the changes loosen. */
export function describeHeld(changes: readonly HeldChange[]): string[] {
  return changes.flatMap(({ phase, notes }) =>
    notes.map((note) => `${phase === undefined ? 'SPEC.md' : `phase "${phase}"`}: ${note}`),
  );
}

/** Names what a person was shown, so that an approval covers nothing that was typed since. */
export function digestOfHeld(changes: readonly HeldChange[]): string {
  return digest(changes.map(({ phase, key, typed }) => [phase, key, typed]));
}
