import { gatesOf, needsApproval, weakenings } from './gates.js';
import type { Phase, Plan } from './phase.js';
import type { Rules } from './rules.js';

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

const CHANGED = 'changed by hand';

function phaseEdits(before: Phase, now: Phase, rules: Rules, running: boolean): HandEdit[] {
  const edits: HandEdit[] = [];
  const add = (note: string, warn: boolean): number => edits.push({ phase: now.id, action: CHANGED, note, warn });
  if (before.status !== now.status && !running) {
    const reopened = before.status === 'completed';
    add(`${reopened ? 'reopened: ' : ''}status ${before.status} → ${now.status}`, reopened);
  }
  if (now.attempts < before.attempts) add(`attempts lowered ${before.attempts} → ${now.attempts}`, true);
  for (const note of weakenings(gatesOf(rules, before), gatesOf(rules, now))) add(note, true);
  if (needsApproval(before, rules) && !needsApproval(now, rules)) add('require_approval was turned off', true);
  if (running && before.file_scope.join() !== now.file_scope.join()) {
    add(`file_scope is now ${now.file_scope.join(', ') || 'empty'}`, rules.scope === 'enforce');
  }
  const approval = now.approval_status ?? 'unreviewed';
  const vouched = before.approved_via === 'agent' && now.approved_via !== 'agent' && approval === 'approved';
  if (vouched || approval !== (before.approval_status ?? 'unreviewed')) {
    const action = approval === 'unreviewed' ? 'approval withdrawn' : approval;
    edits.push({ phase: now.id, action, note: now.approval_note, approval: true });
  }
  return edits;
}

export function planEdits(before: Plan, now: Plan, rules: Rules, running: ReadonlySet<string>): HandEdit[] {
  return before.phases.flatMap((old) => {
    const phase = now.byId.get(old.id);
    if (phase) return phase === old ? [] : phaseEdits(old, phase, rules, running.has(old.id));
    const note = `removed after ${old.attempts} failed attempts`;
    return old.attempts > 0 && old.status !== 'completed' ? [{ phase: old.id, action: CHANGED, note, warn: true }] : [];
  });
}

export function ruleEdits(before: Rules, now: Rules): HandEdit[] {
  return [
    ...weakenings(gatesOf(before), gatesOf(now)),
    ...(before.require_approval && !now.require_approval ? ['require_approval was turned off'] : []),
    ...(now.max_attempts > before.max_attempts
      ? [`max_attempts raised ${before.max_attempts} → ${now.max_attempts}`]
      : []),
  ].map((note) => ({ action: CHANGED, note: `SPEC.md: ${note}`, warn: true }));
}

export function describeHandEdit({ phase, action, note }: HandEdit): string {
  return `${phase === undefined ? 'A rule' : `Phase "${phase}"`} was ${action}${note ? ` (${note})` : ''}.`;
}
