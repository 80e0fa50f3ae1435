/** Notes on how a change of SPEC.md or of a phase lets more land, and the hand edits that the audit log records. */

import type { AuditRecord } from './audit/record.js';
import { GATE_KEYS, isDeniedByPerson, looserValue, needsApproval, withProjectGates } from './gates.js';
import { isFinished, PHASE_KEY_NAMES, type Phase, STATUSES, type Status } from './phase.js';
import { type BriefedPlan, dependentsOf, whyPersonNeeded } from './readiness.js';
import { looserRule, RULE_NAMES, type Rules } from './rules.js';
import { pathLeftOut } from './scope/scope.js';

const REMOVED = 'removed ';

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
  const failures = phase.attempts > 0 && `after ${phase.attempts} failed attempts`;
  const parts = [failures, own.length > 0 && `with ${own.join('; ')}`].filter(Boolean);
  return parts.length > 0 ? REMOVED + parts.join(', ') : undefined;
}

/** Each phase's latest `removalNote`, among log lines and hand edits that are not logged yet. */
export function removalsIn(lines: readonly (AuditRecord | { phase?: string; note?: string })[]): Map<string, string> {
  const removals = new Map<string, string>();
  for (const line of lines) {
    if (line.phase === undefined) continue;
    const counts = !('via' in line) || line.via === 'hand' || line.action === 'checks changed';
    if ('outcome' in line) removals.delete(line.phase);
    else if (counts && line.note?.startsWith(REMOVED)) removals.set(line.phase, line.note);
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

/** A change made outside phaseline that belongs in the audit log. */
export type HandEdit = {
  phase?: string;
  action: string;
  note?: string;
  /** It reopens landed work or loosens a rule. */
  warn?: boolean;
  /** It changes the phase's approval. */
  approval?: boolean;
};

export const CHANGED = 'changed by hand';

export const statusNote = (from: Status, to: Status): string => `status ${from} → ${to}`;

/** Whether a line of the log records that a phase was typed `completed`. */
export function isNoteOfCompletion(note: string | undefined): boolean {
  return STATUSES.some((from) => note === statusNote(from, 'completed'));
}

/** Two versions of the plan, and what they are judged by. */
export type PlanPair = { before: BriefedPlan; now: BriefedPlan; rules: Rules };

export interface PlanChange extends PlanPair {
  running: ReadonlySet<string>;
  /** From `removalsIn`. */
  removals: ReadonlyMap<string, string>;
}

const loosened = (phase: string | undefined, note: string): HandEdit => ({ phase, action: CHANGED, note, warn: true });

function statusEdit({ before: plan, now: current, rules }: PlanChange, before: Phase, now: Phase): HandEdit {
  const note = statusNote(before.status, now.status);
  if (before.status === 'completed') return loosened(now.id, `reopened: ${note}`);
  const hold = now.status === 'skipped' && whyPersonNeeded(plan, rules, before);
  const freed = hold && dependentsOf(current, now.id);
  if (freed) return loosened(now.id, `${note}, although it ${hold}, which frees ${freed}`);
  return { phase: now.id, action: CHANGED, note, warn: false };
}

function phaseEdits(change: PlanChange, before: Phase, now: Phase): HandEdit[] {
  const { rules } = change;
  const running = change.running.has(now.id);
  const edits = [
    ...PHASE_KEY_NAMES.flatMap((name) => looserValue(rules, name, before, now)),
    ...droppedGateNotes(change.before, rules, before, now),
  ].map((note) => loosened(now.id, note));
  if (before.status !== now.status && !running) edits.unshift(statusEdit(change, before, now));
  if (running ? before.file_scope.join('\0') !== now.file_scope.join('\0') : widensScope(rules, before, now)) {
    edits.push({ ...loosened(now.id, scopeNote(now)), warn: rules.scope === 'enforce' });
  }
  const approval = now.approval_status ?? 'unreviewed';
  const vouched = before.approved_via === 'agent' && now.approved_via !== 'agent' && approval === 'approved';
  if (vouched || approval !== (before.approval_status ?? 'unreviewed')) {
    const action = approval === 'unreviewed' ? 'approval withdrawn' : approval;
    edits.push({ phase: now.id, action, note: now.approval_note, approval: true });
  }
  return edits;
}

function additionEdits({ rules, removals }: PlanChange, phase: Phase): HandEdit[] {
  const edits = looserAsNew(rules, phase, removals).map((note) => loosened(phase.id, note));
  const opensGate = needsApproval(phase, rules) && phase.approval_status === 'approved' && !phase.approved_via;
  if (opensGate) edits.push({ phase: phase.id, action: 'approved', note: phase.approval_note, approval: true });
  return edits;
}

export function planEdits(change: PlanChange): HandEdit[] {
  const { before, now, rules, running } = change;
  const changed = before.phases.flatMap((old) => {
    const phase = now.byId.get(old.id);
    if (phase) return phase === old ? [] : phaseEdits(change, old, phase);
    // A running phase is put back.
    const note = running.has(old.id) ? undefined : removalNote(rules, old);
    return note ? [loosened(old.id, note)] : [];
  });
  const added = now.phases.filter(({ id }) => !before.byId.has(id));
  return [...changed, ...added.flatMap((phase) => additionEdits(change, phase))];
}

export function ruleEdits(before: Rules, now: Rules): HandEdit[] {
  const notes = RULE_NAMES.flatMap((name) => looserRule(name, before, now));
  return notes.map((note) => loosened(undefined, `SPEC.md: ${note}`));
}

export function describeHandEdit({ phase, action, note }: HandEdit): string {
  return `${phase === undefined ? 'A rule' : `Phase "${phase}"`} was ${action}${note ? ` (${note})` : ''}.`;
}
