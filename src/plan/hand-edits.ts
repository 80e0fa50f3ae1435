import { needsApproval } from './gates.js';
import {
  droppedGateNotes,
  looserAsNew,
  looserRules,
  looserValue,
  removalNote,
  scopeNote,
  widensScope,
} from './loosening.js';
import { PHASE_KEY_NAMES, type Phase, STATUSES, type Status } from './phase.js';
import { type BriefedPlan, dependentsOf, whyPersonNeeded } from './readiness.js';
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

export const CHANGED = 'changed by hand';

const statusNote = (from: Status, to: Status): string => `status ${from} → ${to}`;

/** Whether a line of the log records that a phase was typed `completed`. */
export function isNoteOfCompletion(note: string | undefined): boolean {
  return STATUSES.some((from) => note === statusNote(from, 'completed'));
}

/** Two versions of the plan, and what they are judged by. */
export interface PlanChange {
  before: BriefedPlan;
  now: BriefedPlan;
  rules: Rules;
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
  return opensGate
    ? [...edits, { phase: phase.id, action: 'approved', note: phase.approval_note, approval: true }]
    : edits;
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
  return [
    ...changed,
    ...now.phases.flatMap((phase) => (before.byId.has(phase.id) ? [] : additionEdits(change, phase))),
  ];
}

export function ruleEdits(before: Rules, now: Rules): HandEdit[] {
  return looserRules(before, now).map((note) => loosened(undefined, `SPEC.md: ${note}`));
}

export function describeHandEdit({ phase, action, note }: HandEdit): string {
  return `${phase === undefined ? 'A rule' : `Phase "${phase}"`} was ${action}${note ? ` (${note})` : ''}.`;
}
