/** Finds the loosenings between two versions of SPEC.md or PLAN.md, as changes that can be held for a person. */

import { isDeepStrictEqual } from 'node:util';
import {
  holdsApproval,
  isDeniedByPerson,
  landingRequirements,
  looserValue,
  needsApproval,
  withProjectGates,
} from './gates.js';
import type { JsonObject } from './json.js';
import { droppedGateNotes, type PlanPair, scopeNote, statusNote, widensScope } from './loosening.js';
import { digest } from './names.js';
import {
  fieldsOf,
  isSession,
  PHASE_KEY_NAMES,
  type PHASE_KEYS,
  type Phase,
  type PhaseKeyName,
  type Plan,
  phaseKey,
} from './phase.js';
import { type BriefedPlan, dependentsOf, isItem, whyPersonNeeded } from './readiness.js';
import type { NamesWith, Texts } from './rules.js';
import { looserRule, RULE_NAMES, type RuleName, type Rules } from './rules.js';
import { isExclusion } from './scope/compiled.js';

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

export type RulesAndPlan = { rules: Rules; plan: Plan | undefined };

export const isSameKey = (a: HeldChange, b: Pick<HeldChange, 'phase' | 'key'>): boolean =>
  a.phase === b.phase && a.key === b.key;

export const isSameChange = (a: HeldChange, b: HeldChange): boolean =>
  isSameKey(a, b) && isDeepStrictEqual(a.typed, b.typed);

export const isRemoval = ({ phase, key }: HeldChange): boolean => phase !== undefined && key === 'id';

const ruleValues = (rules: Rules, key: string): JsonObject => ({ [key]: rules[key as RuleName] ?? null });

/** A key, and those that are judged with it. */
const keysWith = (key: string): PhaseKeyName[] =>
  PHASE_KEY_NAMES.filter((name) => name === key || isDeepStrictEqual(phaseKey(name).loosens, { with: key }));

function phaseValues(phase: Phase, key: string): JsonObject {
  if (key === 'id') return fieldsOf(phase);
  const fields = fieldsOf({ ...phase, extra: {} });
  return Object.fromEntries(keysWith(key).map((name) => [name, fields[name] ?? null]));
}

export function ruleLoosenings(before: Rules, now: Rules): HeldChange[] {
  return RULE_NAMES.flatMap((key) => {
    const notes = looserRule(key, before, now);
    return notes.length > 0 ? { key, kept: ruleValues(before, key), typed: ruleValues(now, key), notes } : [];
  });
}

interface PlanVersions extends PlanPair {
  /** Whether the log has a landing of the phase. */
  hasLanded(id: string): boolean;
  /** Whether a change of this key waits for a person already. */
  isHeld(id: string, key: PhaseKeyName): boolean;
}

/** Whether the phase has a check or a gate. A review item is closed without the project's checks. */
function isGuarded(plan: BriefedPlan, rules: Rules, phase: Phase): boolean {
  if (isSession(phase)) return false;
  const { verify, review, prove = [] } = landingRequirements(rules, phase);
  const checks = isItem(plan, phase) ? phase.verify : [...verify, ...prove];
  if (checks.length > 0 || review || needsApproval(phase, rules)) return true;
  return whyPersonNeeded(plan, rules, phase) !== undefined;
}

/** If the phase waits for a person: a note on the dependents that skipping or removing it sets free. */
function freesDependents({ before, now, rules }: PlanVersions, phase: Phase): string | undefined {
  const hold = whyPersonNeeded(before, rules, phase);
  const isLeft = ({ id }: Phase): boolean => now.byId.has(id);
  const freed = hold && dependentsOf({ ...before, phases: before.phases.filter(isLeft) }, phase.id);
  return freed ? `although it ${hold}, which frees ${freed}` : undefined;
}

function statusNotes(before: Phase, now: Phase, plans: PlanVersions): string[] {
  if (before.status === now.status) return [];
  const note = statusNote(before.status, now.status);
  if (before.status === 'completed') return plans.hasLanded(now.id) ? [`reopened: ${note}`] : [];
  if (now.status === 'completed')
    return isGuarded(plans.before, plans.rules, before) ? [`${note}, without its checks and gates`] : [];
  const frees = now.status === 'skipped' && freesDependents(plans, before);
  return frees ? [`${note}, ${frees}`] : [];
}

function approvalNotes(before: Phase, now: Phase, plans: PlanVersions): string[] {
  if (isDeniedByPerson(before) && !isDeniedByPerson(now)) return ["a person's denial was lifted"];
  const { approval_status, approved_via, approved_for } = before;
  const holds = (phase: Phase): boolean => holdsApproval(phase, () => plans.now.brief(now.id));
  if (!holds(now) || holds({ ...now, approval_status, approved_via, approved_for })) return [];
  const opensGate =
    needsApproval(before, plans.rules) || (isItem(plans.now, now) && landingRequirements(plans.rules, before).review);
  return opensGate ? ["a person's approval was typed in"] : [];
}

/** A session is never run, and an item can be closed by a decision. */
function becoming(what: string, is: (plan: BriefedPlan, phase: Phase) => boolean): Judge {
  return (before, now, plans) =>
    is(plans.now, now) && !is(plans.before, before) && isGuarded(plans.before, plans.rules, before)
      ? [`it became ${what}, which need not pass its checks and gates`]
      : [];
}

type Judge = (before: Phase, now: Phase, plans: PlanVersions) => string[];

/** One for each key that the table says is judged in the plan. */
const JUDGES: Partial<Record<PhaseKeyName, Judge>> = {
  // A phase that is gone is judged by `freesDependents`.
  id: () => [],
  status: statusNotes,
  // A person who approves the dependency has not agreed that the phase goes first, so a held change stays held.
  depends_on: (before, now, { before: plan, rules, isHeld }) =>
    droppedGateNotes(plan, rules, before, now, isHeld(now.id, 'depends_on') ? 'is not finished' : undefined),
  file_scope: (before, now, { rules }) =>
    widensScope(rules, before, { ...now, status: before.status }) ? [scopeNote(now)] : [],
  approval_status: approvalNotes,
  kind: becoming('a session', (_plan, phase) => isSession(phase)),
  parent: becoming('a review item', isItem),
} satisfies Record<NamesWith<typeof PHASE_KEYS, { loosens: { inPlan: true } }>, Judge>;

/** A new phase is compared with itself as the project's own gates would have it. */
function withoutExemptions(phase: Phase): Phase {
  const unapproved = phase.approval_status === 'approved' && keysWith('approval_status').map((key) => [key, undefined]);
  return { ...withProjectGates(phase), ...Object.fromEntries(unapproved || []) };
}

function phaseLoosenings(before: Phase, now: Phase, plans: PlanVersions, keys: readonly PhaseKeyName[]): HeldChange[] {
  return keys.flatMap((key) => {
    const notes = JUDGES[key]?.(before, now, plans) ?? looserValue(plans.rules, key, before, now);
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

function valuesIn({ rules, plan }: RulesAndPlan, { phase: id, key }: HeldChange): JsonObject | undefined {
  if (id === undefined) return ruleValues(rules, key);
  const phase = plan?.byId.get(id);
  return phase && phaseValues(phase, key);
}

export function isTypedIn(terms: RulesAndPlan, change: HeldChange): boolean {
  return isDeepStrictEqual(valuesIn(terms, change), change.typed);
}

export function isUntouched(change: HeldChange, from: RulesAndPlan, to: RulesAndPlan): boolean {
  return isDeepStrictEqual(valuesIn(from, change), valuesIn(to, change));
}

/**
 * What is still held once the base has gone from one commit to another. A value that a commit sets is in force from then
 * on. phaseline's own commits have only values that were in force already, so they accept nothing.
 */
export function afterCommits(changes: readonly HeldChange[], from: RulesAndPlan, to: RulesAndPlan): HeldChange[] {
  return changes.flatMap((change) => {
    if (isUntouched(change, from, to)) return change;
    const kept = valuesIn(to, change);
    if (!kept) return isRemoval(change) ? [] : change;
    return isDeepStrictEqual(kept, change.typed) ? [] : { ...change, kept };
  });
}

export function describeHeld(changes: readonly HeldChange[]): string[] {
  const where = ({ phase }: HeldChange): string => (phase === undefined ? 'SPEC.md' : `phase "${phase}"`);
  return changes.flatMap((change) => change.notes.map((note) => `${where(change)}: ${note}`));
}

/** Names what a person was shown, so that an approval covers nothing that was typed since. */
export function digestOfHeld(changes: readonly HeldChange[]): string {
  return digest(changes.map(({ phase, key, typed }) => [phase, key, typed]));
}

export interface LandingRules {
  rules: Rules;
  phase: Phase;
  /** The scope as it is typed, while a change to it waits for a person. The work must fit this too. */
  typedScope?: Pick<Phase, 'file_scope'> & Pick<Rules, 'shared_files'>;
}

/** An exclusion would take away from what the earlier globs cover. */
const withGlobs = (kept: Texts, typed: Texts = []): Texts =>
  kept.concat(typed.filter((glob) => !isExclusion(glob) && !kept.includes(glob)));

const withCommands = (kept: Texts, typed: Texts = []): string[] => [...new Set([...kept, ...typed])];

/**
 * A list that was replaced is looser in what it lost and stricter in what it gained. While that waits for a person, a
 * landing is held to both the earlier list and the typed one.
 */
export function rulesForLanding(inForce: { rules: Rules; held: readonly HeldChange[] }, own: Phase): LandingRules {
  const typed = (phase: string | undefined, key: string): Texts | undefined => {
    const change = inForce.held.find((each) => each.phase === phase && each.key === key);
    return change && ((change.typed[key] ?? []) as Texts);
  };
  let [{ rules }, phase] = [inForce, own];
  if (inForce.held.length === 0) return { rules, phase, typedScope: undefined };
  rules = {
    ...rules,
    verify: withCommands(rules.verify, typed(undefined, 'verify')),
    prove: withGlobs(rules.prove, typed(undefined, 'prove')),
    protect: rules.protect && withGlobs(rules.protect, typed(undefined, 'protect')),
  };
  const prove = typed(phase.id, 'prove');
  phase = {
    ...phase,
    verify: withCommands(phase.verify, typed(phase.id, 'verify')),
    ...(prove && { prove: withGlobs(phase.prove ?? rules.prove, prove) }),
  };
  const [scope, shared] = [typed(phase.id, 'file_scope'), typed(undefined, 'shared_files')];
  const asTyped = { file_scope: scope ?? phase.file_scope, shared_files: shared ?? rules.shared_files };
  return { rules, phase, typedScope: (scope ?? shared) && asTyped };
}
