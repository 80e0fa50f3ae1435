import { digest } from './names.js';
import type { Phase } from './phase.js';
import { DEFAULT_FIELDS, PHASE_KEY_NAMES, type PhaseKeyName, phaseKey } from './phase.js';
import { looserRule, type RuleName, type Rules } from './rules.js';
import { inScope } from './scope/scope.js';

/** What a phase must get past to land. */
type LandingRequirements = {
  verify: readonly string[];
  review: boolean;
  enforce: boolean;
  shared_files: readonly string[];
  /** A stored attempt may lack these. */
  prove?: readonly string[];
  protect?: readonly string[];
  /** Whether a change to the checks themselves needs a review. */
  protects_checks?: boolean;
  clean?: boolean;
};

export const GATE_FLAGS = ['require_approval', 'require_review'] as const;

export function landingRequirements(rules: Rules, phase?: Phase): LandingRequirements {
  return {
    verify: [...new Set([...rules.verify, ...(phase?.verify ?? [])])],
    review: phase?.require_review ?? rules.require_review,
    enforce: rules.scope === 'enforce',
    shared_files: rules.shared_files,
    prove: phase?.prove ?? rules.prove,
    protect: rules.protect ?? [],
    protects_checks: rules.protect?.length !== 0,
    clean: rules.checks === 'clean',
  };
}

/** The gates as the keys that would set them, in the order in which their loosenings are listed. */
function asRules({
  verify,
  review,
  enforce,
  shared_files,
  prove,
  protect = [],
  protects_checks,
  clean,
}: LandingRequirements) {
  return {
    verify,
    require_review: review,
    scope: enforce ? 'enforce' : 'warn',
    shared_files,
    protect: protects_checks && protect.length === 0 ? undefined : protect,
    prove,
    checks: clean ? 'clean' : 'workspace',
  } satisfies Partial<Rules>;
}

export function gateLoosenings(before: LandingRequirements, now: LandingRequirements): string[] {
  const [old, fresh] = [asRules(before), asRules(now)];
  return (Object.keys(old) as RuleName[]).flatMap((name) => looserRule(name, old, fresh));
}

/** Where a phase's checks run, if it has any. A proof needs the clean checkout. */
export function checksFor(rules: Rules, phase: Phase): Rules['checks'] | undefined {
  const { prove, verify } = landingRequirements(rules, phase);
  if (prove?.length) return 'clean';
  return verify.length > 0 ? rules.checks : undefined;
}

/** The marks on a landing's audit record for keys that let more through than the defaults. */
export function looseRuleMarks(rules: Rules, phase: Phase): string[] {
  const isInWorkspace = checksFor(rules, phase) === 'workspace';
  return [
    ...(isInWorkspace ? ['checked in the workspace, not in a clean checkout (checks: workspace)'] : []),
    ...(landingRequirements(rules).protects_checks ? [] : ['changes to the checks need no review (protect: [])']),
  ];
}

/** The files that the globs of `protect` cover. Case is ignored, since a `makefile` can stand in for a `Makefile`. */
export function protectedAmong(protect: readonly string[] = [], files: readonly string[]): string[] {
  return files.filter((path) => inScope(protect, path) || inScope(protect, path, { ignoreCase: true }));
}

export function needsApproval(phase: Phase, rules: Rules): boolean {
  return phase.require_approval ?? rules.require_approval;
}

export function isLocked(phase: Phase, rules: Rules): boolean {
  return phase.status !== 'completed' && phase.attempts >= rules.max_attempts;
}

/** A digest of what a person agrees to in approving a phase. Its status and priority are not part of that. */
export function approvalDigest(phase: Phase, brief: string | undefined): string {
  const words = (text = ''): string => text.replace(/\s+/g, ' ').trim();
  const { name, description, file_scope, depends_on, verify } = phase;
  return digest([words(name), words(description), words(brief), file_scope, depends_on, verify], 10);
}

/** Whether the phase's approval or denial is a person's. One without a channel was typed by hand. */
export function decidedByPerson({ approval_status = 'unreviewed', approved_via }: Phase): boolean {
  return approval_status !== 'unreviewed' && approved_via !== 'agent';
}

export function hasLapsed(phase: Phase, brief: () => string | undefined): boolean {
  const { approval_status, approved_for } = phase;
  return approval_status === 'approved' && !!approved_for && approved_for !== approvalDigest(phase, brief());
}

export function holdsApproval(phase: Phase, brief: () => string | undefined): boolean {
  return phase.approval_status === 'approved' && decidedByPerson(phase) && !hasLapsed(phase, brief);
}

export function isDeniedByPerson(phase: Phase | undefined): boolean {
  return phase?.approval_status === 'denied' && decidedByPerson(phase);
}

/** The keys of a phase that override SPEC.md's key of the same name, or add to it. */
export const GATE_KEYS = PHASE_KEY_NAMES.filter((name) => {
  const { loosens } = phaseKey(name);
  return loosens !== 'never' && 'rule' in loosens;
});

/** The phase without checks or gates of its own. */
export function withProjectGates(phase: Phase): Phase {
  return { ...phase, ...Object.fromEntries(GATE_KEYS.map((name) => [name, DEFAULT_FIELDS[name]])) };
}

/** Each way in which one key of a phase lets more through, as far as its two values tell. */
export function looserValue(rules: Rules, name: PhaseKeyName, before: Phase, now: Phase): string[] {
  const { loosens } = phaseKey(name);
  if (loosens === 'never') return [];
  if ('notes' in loosens) return loosens.notes(name, before[name], now[name]);
  if (!('rule' in loosens)) return [];
  const { rule } = loosens;
  const inForce = (phase: Phase): Partial<Rules> => ({
    [rule]: rule === 'verify' ? landingRequirements(rules, phase).verify : (phase[name] ?? rules[rule]),
  });
  return looserRule(rule, inForce(before), inForce(now));
}
