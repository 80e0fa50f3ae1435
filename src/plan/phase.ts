import type { Json, JsonObject } from './json.js';

export const STATUSES = ['pending', 'in_progress', 'completed', 'failed', 'deferred', 'blocked', 'skipped'] as const;
export const APPROVAL_STATUSES = ['unreviewed', 'approved', 'denied'] as const;
export const APPROVAL_MODES = ['immediate', 'delayed'] as const;
export const CHANNELS = ['agent', 'elicitation', 'cli', 'web', 'hand'] as const;
export const PRIORITY_LEVELS = ['high', 'medium', 'low'] as const;

export type Status = (typeof STATUSES)[number];
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];
export type ApprovalMode = (typeof APPROVAL_MODES)[number];
/** How a decision reached us. Every channel but `agent` is a person. */
export type Channel = (typeof CHANNELS)[number];

export type PriorityFactors = { urgency: number; importance: number; effort: number; dependencies: number };
export type Priority = (typeof PRIORITY_LEVELS)[number] | Partial<PriorityFactors>;

/** Keys that a plan may have used for something of its own before they were ours, so they also stay in `extra`. */
export type PhaseSettings = {
  covers?: readonly string[];
  brief_from?: string;
  prove?: readonly string[];
  agent?: string;
  model?: string;
  allow_empty?: boolean;
};

/** A phase of PLAN.md, with spellings normalised and defaults filled in. Never mutated. */
export type Phase = Readonly<{
  id: string;
  name: string;
  status: Status;
  depends_on: readonly string[];
  parallel: boolean;
  file_scope: readonly string[];
  verify: readonly string[];
  /** Failures since the last unlock. */
  attempts: number;
  description?: string;
  priority?: Priority;
  category?: string;
  require_approval?: boolean;
  require_review?: boolean;
  resolution?: string;
  blocker?: string | JsonObject;
  approval_status?: ApprovalStatus;
  approval_mode?: ApprovalMode;
  approval_note?: string;
  approved_at?: string;
  approved_by?: string;
  approved_via?: Channel;
  /** A digest of what was approved, so that the approval lapses when that changes. */
  approved_for?: string;
  /** `session` marks a one-by-one review session, which holds items and is never started itself. */
  kind?: string;
  parent?: string;
  /** Keys that phaseline does not know, as typed. */
  extra: JsonObject;
  /** What those keys mean to phaseline. */
  settings?: PhaseSettings;
}>;

export interface Plan {
  readonly phases: readonly Phase[];
  readonly byId: ReadonlyMap<string, Phase>;
}

/** A phase's keys as they are written in PLAN.md: known keys by their canonical name, unknown ones beside them. */
export type PhaseFields = { id: string; name: string } & JsonObject;

/** A change to the items of the phase list. */
export type ListEdit =
  /** `null` removes a key. Does nothing when the phase is gone. */
  | { op: 'set'; id: string; fields: Readonly<Record<string, Json>> }
  /** Goes after the phase `after`, else last. Does nothing when the id exists. */
  | { op: 'add'; phase: PhaseFields; after?: string }
  /** With `brief`, the digest of its brief, that goes too, unless it has changed or serves a phase that stays. */
  | { op: 'remove'; id: string; brief?: string };

/** A change to the plan as plain data. Applying one twice is the same as applying it once. */
export type PlanEdit =
  | ListEdit
  /** Links to the phase and its brief's heading follow. Does nothing when `to` is taken. */
  | { op: 'rename'; id: string; to: string }
  /** Goes before the phase `before`, else last. */
  | { op: 'move'; id: string; before?: string };

/** The phases that an edit names as its subject, by their ids before and after it. */
export function subjectsOf(edit: PlanEdit): string[] {
  if (edit.op === 'add') return [edit.phase.id];
  if (edit.op === 'rename') return [edit.id, edit.to];
  return edit.op === 'set' && typeof edit.fields.id === 'string' ? [edit.id, edit.fields.id] : [edit.id];
}

export function isSession(phase: Phase): boolean {
  return phase.kind === 'session';
}

/** Whether the phase counts as a met dependency. */
export function isFinished(phase: Phase): boolean {
  return phase.status === 'completed' || phase.status === 'skipped';
}

/** The phase as flat fields, without the defaults (but always with its status). */
export function fieldsOf(phase: Phase): PhaseFields {
  const {
    id,
    name,
    status,
    extra,
    settings: _read,
    depends_on,
    parallel,
    file_scope,
    verify,
    attempts,
    ...optional
  } = phase;
  return {
    id,
    name,
    status,
    ...(depends_on.length > 0 && { depends_on }),
    ...(parallel && { parallel }),
    ...(file_scope.length > 0 && { file_scope }),
    ...(verify.length > 0 && { verify }),
    ...(attempts > 0 && { attempts }),
    ...optional,
    ...extra,
  };
}
