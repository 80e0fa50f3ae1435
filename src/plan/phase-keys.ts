import { gatesOf, holdsApproval, isDeniedByPerson, needsApproval } from './gates.js';
import { widensScope } from './loosening.js';
import { isFinished, isSession, type Phase, type PhaseSettings } from './phase.js';
import { type BriefedPlan, dependentsOf, holdOn, isItem } from './readiness.js';
import { looserRule, RULE_NAMES, type Rules, SPEC_KEYS } from './rules.js';

export type PhaseKeyName = Exclude<keyof Phase, 'extra' | 'settings'> | keyof PhaseSettings;

/** Two versions of the plan, and what they are judged by. */
export interface PlanVersions {
  before: BriefedPlan;
  now: BriefedPlan;
  rules: Rules;
  /** Whether the log has a landing of the phase. */
  hasLanded(id: string): boolean;
  /** Whether a change of this key waits for a person already. */
  isHeld(id: string, key: PhaseKeyName): boolean;
}

export interface PhaseKey {
  /** `never` is for a key that does not bear on what may land. One that names another key is judged with that. */
  loosens:
    | 'never'
    | { with: PhaseKeyName }
    | { when: string; notes(before: Phase, now: Phase, plans: PlanVersions): string[] };
  /** More would land if it were not read, so a mistake in it stops every landing. */
  safety?: true;
}

/** Whether the phase has something to get past. A review item is closed without the project's checks. */
function isGuarded(plan: BriefedPlan, rules: Rules, phase: Phase): boolean {
  if (isSession(phase)) return false;
  const { verify, review, prove = [] } = gatesOf(rules, phase);
  const checks = isItem(plan, phase) ? phase.verify : [...verify, ...prove];
  return checks.length > 0 || review || needsApproval(phase, rules) || holdOn(plan, rules, phase) !== undefined;
}

/** What skipping or removing a phase does for those that wait for it, if only a person could have let it go on. */
export function freesDependents({ before, now, rules }: PlanVersions, phase: Phase): string | undefined {
  const hold = holdOn(before, rules, phase);
  const isLeft = ({ id }: Phase): boolean => now.byId.has(id);
  const freed = hold && dependentsOf({ ...before, phases: before.phases.filter(isLeft) }, phase.id);
  return freed ? `although it ${hold}, which frees ${freed}` : undefined;
}

function statusNotes(before: Phase, now: Phase, plans: PlanVersions): string[] {
  if (before.status === now.status) return [];
  const note = `status ${before.status} → ${now.status}`;
  if (before.status === 'completed') return plans.hasLanded(now.id) ? [`reopened: ${note}`] : [];
  if (now.status === 'completed')
    return isGuarded(plans.before, plans.rules, before) ? [`${note}, without its checks and gates`] : [];
  const frees = now.status === 'skipped' && freesDependents(plans, before);
  return frees ? [`${note}, ${frees}`] : [];
}

function dependencyNotes(before: Phase, now: Phase, { before: plan, rules, isHeld }: PlanVersions): string[] {
  return before.depends_on.flatMap((id) => {
    const dependency = now.depends_on.includes(id) ? undefined : plan.byId.get(id);
    if (!dependency || isFinished(dependency)) return [];
    // A person who opens the gate has not agreed that the phase goes first.
    const hold = holdOn(plan, rules, dependency) ?? (isHeld(now.id, 'depends_on') && 'is not finished');
    return hold ? `no longer depends on "${id}", which ${hold}` : [];
  });
}

function approvalNotes(before: Phase, now: Phase, plans: PlanVersions): string[] {
  if (isDeniedByPerson(before) && !isDeniedByPerson(now)) return ["a person's denial was lifted"];
  const { approval_status, approved_via, approved_for } = before;
  const holds = (phase: Phase): boolean => holdsApproval(phase, () => plans.now.brief(now.id));
  if (!holds(now) || holds({ ...now, approval_status, approved_via, approved_for })) return [];
  const opensGate =
    needsApproval(before, plans.rules) || (isItem(plans.now, now) && gatesOf(plans.rules, before).review);
  return opensGate ? ["a person's approval was typed in"] : [];
}

/** A phase's key that adds to SPEC.md's key of the same name, or takes its place, loosens as that does. */
function likeRule<Name extends 'verify' | 'prove' | 'require_review' | 'require_approval'>(
  name: Name,
  inForce: (rules: Rules, phase: Phase) => Rules[Name] | undefined,
): PhaseKey {
  const { loosens } = SPEC_KEYS[name];
  const notes = (before: Phase, now: Phase, { rules }: PlanVersions): string[] =>
    looserRule(name, { [name]: inForce(rules, before) }, { [name]: inForce(rules, now) });
  return { loosens: loosens === 'never' ? loosens : { when: loosens.when, notes }, safety: true };
}

/** A session is never run, and an item can be closed by a decision. */
function becoming(what: string, is: (plan: BriefedPlan, phase: Phase) => boolean): PhaseKey {
  const notes = (before: Phase, now: Phase, plans: PlanVersions): string[] =>
    is(plans.now, now) && !is(plans.before, before) && isGuarded(plans.before, plans.rules, before)
      ? [`it became ${what}, which need not pass its checks and gates`]
      : [];
  return { loosens: { when: `a phase with checks or gates becomes ${what}`, notes } };
}

const FREE: PhaseKey = { loosens: 'never' };
const WITH_APPROVAL: PhaseKey = { loosens: { with: 'approval_status' } };

/** The table of a phase's keys. */
export const PHASE_KEY_TABLE: Readonly<Record<PhaseKeyName, PhaseKey>> = {
  // A phase that is gone is judged by `freesDependents`.
  id: { loosens: { when: 'a phase that others wait for, and that waits for a person, is removed', notes: () => [] } },
  name: FREE,
  status: {
    loosens: {
      when: 'a phase with checks or gates is typed `completed`; one that others wait for, and that waits for a person, is `skipped`; a landed one is reopened',
      notes: statusNotes,
    },
  },
  description: FREE,
  depends_on: { loosens: { when: 'a phase that waits for a person is dropped', notes: dependencyNotes } },
  parallel: FREE,
  file_scope: {
    loosens: {
      when: 'it covers more, under `scope: enforce`',
      notes: (before, now, { rules }) =>
        widensScope(rules, before, { ...now, status: before.status })
          ? [`file_scope is now ${now.file_scope.join(', ') || 'empty'}`]
          : [],
    },
    safety: true,
  },
  verify: likeRule('verify', (rules, phase) => gatesOf(rules, phase).verify),
  priority: FREE,
  category: FREE,
  attempts: {
    loosens: {
      when: 'it is lowered',
      notes: (before, now) =>
        now.attempts < before.attempts ? [`attempts lowered ${before.attempts} → ${now.attempts}`] : [],
    },
  },
  require_approval: likeRule('require_approval', (rules, phase) => needsApproval(phase, rules)),
  require_review: likeRule('require_review', (rules, phase) => gatesOf(rules, phase).review),
  resolution: FREE,
  blocker: FREE,
  approval_status: { loosens: { when: "it opens a gate, or lifts a person's denial", notes: approvalNotes } },
  approval_mode: FREE,
  approval_note: FREE,
  approved_at: FREE,
  approved_by: WITH_APPROVAL,
  approved_via: WITH_APPROVAL,
  approved_for: WITH_APPROVAL,
  kind: becoming('a session', (_plan, phase) => isSession(phase)),
  parent: becoming('a review item', isItem),
  prove: likeRule('prove', (rules, phase) => gatesOf(rules, phase).prove),
  covers: FREE,
  brief_from: FREE,
  agent: FREE,
  model: FREE,
  allow_empty: {
    loosens: {
      when: 'it is turned on',
      notes: (before, now) =>
        now.settings?.allow_empty && !before.settings?.allow_empty ? ['allow_empty was turned on'] : [],
    },
  },
};

export const PHASE_KEY_NAMES = Object.keys(PHASE_KEY_TABLE) as PhaseKeyName[];

/** The keys of SPEC.md and of a phase that let more land when they are not read. */
export const SAFETY_KEYS: readonly string[] = [
  ...RULE_NAMES.filter((name) => SPEC_KEYS[name].safety),
  ...PHASE_KEY_NAMES.filter((name) => PHASE_KEY_TABLE[name].safety),
];
