/** Notes on how a change of SPEC.md or of a phase lets more land, and the hand edits that the audit log records. */
import type { AuditRecord } from './audit-record.js';
import { gatesOf, isDeniedByPerson } from './gates.js';
import { DEFAULT_FIELDS, isFinished, PHASE_KEY_NAMES, type Phase, type PhaseKeyName, phaseKey } from './phase.js';
import { type BriefedPlan, whyPersonNeeded } from './readiness.js';
import { looserRule, RULE_NAMES, type Rules } from './rules.js';
import { pathLeftOut } from './scope.js';

const REMOVED = 'removed ';

/** Each way in which SPEC.md lets more through than it did. */
export function looserRules(before: Rules, now: Rules): string[] {
  return RULE_NAMES.flatMap((name) => looserRule(name, before, now));
}

/** The keys of a phase that override SPEC.md's key of the same name, or add to it. */
const GATE_KEYS = PHASE_KEY_NAMES.filter((name) => {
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
    [rule]: rule === 'verify' ? gatesOf(rules, phase).verify : (phase[name] ?? rules[rule]),
  });
  return looserRule(rule, inForce(before), inForce(now));
}

/** Each way in which a phase is held to less than it was or, if it is new, than the project's phases are. */
export function looserGates(rules: Rules, before: Phase | undefined, now: Phase): string[] {
  const old = before ?? withProjectGates(now);
  return GATE_KEYS.flatMap((name) => looserValue(rules, name, old, now));
}

/** Whether an enforced scope lets the phase change files that it could not. An empty one allows all. */
export function widensScope(rules: Rules, before: Phase, now: Phase): boolean {
  if (rules.scope !== 'enforce' || before.file_scope.length === 0 || now.status === 'completed') return false;
  return now.file_scope.length === 0 || pathLeftOut(now.file_scope, before.file_scope) !== undefined;
}

export const scopeNote = ({ file_scope }: Phase): string => `file_scope is now ${file_scope.join(', ') || 'empty'}`;

/**
 * A note for each dependency that the phase has dropped, and that waits for a person. `plan` has them still. With
 * `otherwise`, every unfinished one counts, for that reason.
 */
export function droppedGateNotes(
  plan: BriefedPlan,
  rules: Rules,
  before: Phase,
  now: Phase,
  otherwise?: string,
): string[] {
  return before.depends_on.flatMap((id) => {
    const dependency = now.depends_on.includes(id) ? undefined : plan.byId.get(id);
    const reason = dependency && !isFinished(dependency) && (whyPersonNeeded(plan, rules, dependency) ?? otherwise);
    return reason ? `no longer depends on "${id}", which ${reason}` : [];
  });
}

/** The gates, checks and failures that go when the phase is removed, and that a new phase of its id would lack. */
export function removalNote(rules: Rules, phase: Phase): string | undefined {
  if (phase.status === 'completed') return undefined;
  const own = [
    phase.require_approval && 'require_approval',
    phase.require_review && 'require_review',
    isDeniedByPerson(phase) && 'a denial',
    ...phase.verify.map((command) => `verify "${command}"`),
    phase.prove?.length && `prove ${phase.prove.join(', ')}`,
    rules.scope === 'enforce' && phase.file_scope.length > 0 && `file_scope ${phase.file_scope.join(', ')}`,
  ].filter(Boolean);
  const parts = [
    phase.attempts > 0 && `after ${phase.attempts} failed attempts`,
    own.length > 0 && `with ${own.join('; ')}`,
  ];
  return parts.some(Boolean) ? REMOVED + parts.filter(Boolean).join(', ') : undefined;
}

/** Each phase's latest `removalNote`, among log lines and hand edits that are not logged yet. */
export function removalsIn(lines: readonly (AuditRecord | { phase?: string; note?: string })[]): Map<string, string> {
  const removals = new Map<string, string>();
  for (const line of lines) {
    if (line.phase === undefined) continue;
    if ('outcome' in line) removals.delete(line.phase);
    else if (
      line.note?.startsWith(REMOVED) &&
      (!('via' in line) || line.via === 'hand' || line.action === 'checks changed')
    )
      removals.set(line.phase, line.note);
  }
  return removals;
}

/** Each way in which a phase that is added gets round a gate: the project's, or one that it had before its removal. */
export function looserAsNew(rules: Rules, phase: Phase, removals: ReadonlyMap<string, string>): string[] {
  const removal = removals.get(phase.id);
  return [
    ...(isFinished(phase) ? [] : looserGates(rules, undefined, phase).map((note) => `added, and for it ${note}`)),
    ...(removal && removal !== removalNote(rules, phase) ? [`added again, but not as it was when ${removal}`] : []),
  ];
}
