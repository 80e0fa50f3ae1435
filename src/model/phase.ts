/**
 * A phase, and the table of its keys. `Phase`, the defaults, the reader, the JSON schema, the tools' arguments and the
 * reference follow from the table, so a new key is one new row.
 */

import { AGENT_NAMES } from './agent-programs.js';
import { entriesOf, type Json, type JsonObject } from './json.js';
import { faultOfId } from './names.js';
import {
  choice,
  count,
  defaultsOf,
  FLAG,
  type Key,
  type KeyType,
  key,
  LOWERED,
  type Loosens,
  PATHS,
  type RuleName,
  SPEC_KEYS,
  TEXT,
  TEXTS,
  TURNED_ON,
  type ValuesOf,
} from './rules.js';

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

/** The least value of each factor. The most is 5. */
export const LEAST_FACTORS: PriorityFactors = { urgency: 1, importance: 1, effort: 1, dependencies: 0 };

export type PhaseKey = Key & {
  required?: true;
  /**
   * How a change lets more land: never; by the two values alone; as SPEC.md's `rule` does, which the key overrides or
   * adds to; together `with` another key; or in a way that takes the whole plan to tell, which needs one of the `JUDGES` of held changes.
   */
  loosens:
    | 'never'
    | Loosens<unknown>
    | { when: string; rule: RuleName }
    | { with: string }
    | { when: string; inPlan: true };
  /**
   * Makes it an argument of the tools. `plan`: of `add_phases`, `update_phase` and a split. `gate`: likewise, but an
   * agent may only tighten it. `state`: of `update_phase` alone.
   */
  argument?: 'plan' | 'gate' | 'state';
  /** What the tool list says of the argument. Every agent pays to read it. */
  hint?: string;
  /** phaseline writes it, and no caller may give it to a new phase. */
  recorded?: true;
};

function likeRule<Name extends 'verify' | 'prove' | 'require_approval' | 'require_review'>(rule: Name) {
  const { loosens, synonyms }: Key & { loosens: { when: string } } = SPEC_KEYS[rule];
  return { loosens: { when: loosens.when, rule }, synonyms, safety: true } as const;
}

const inPlan = (when: string) => ({ when, inPlan: true }) as const;

const ID: KeyType<string> = { is: 'id' };
const OWN_ID: KeyType<string> = { is: 'id', faultOf: faultOfId };
const IDS: KeyType<readonly string[]> = { is: 'ids' };
const NAME: KeyType<string> = {
  is: 'non-empty text',
  faultOf: (name) => (name.trim() ? undefined : 'The name is empty. Give the phase a name.'),
};
const PRIORITY: KeyType<Priority> = { is: 'priority' };
const TEXT_OR_MAPPING: KeyType<string | JsonObject> = { is: 'text or mapping' };
const meaning = (status: Status, words: string[]) => Object.fromEntries(words.map((word) => [word, status]));
export const STATUS_SYNONYMS: Readonly<Record<string, Status>> = {
  ...meaning('pending', ['todo', 'open', 'planned', 'notstarted']),
  ...meaning('in_progress', ['doing', 'wip', 'running', 'started']),
  ...meaning('completed', ['done', 'complete', 'finished']),
  postponed: 'deferred',
  skip: 'skipped',
};

const FREE = { loosens: 'never' } as const;
const PLANNED = { ...FREE, argument: 'plan' } as const;
const PART_OF_APPROVAL = { loosens: { with: 'approval_status' }, recorded: true } as const;
const lenient = true;

export const PHASE_KEYS = {
  id: key(OWN_ID, 'Unique in the plan, and read as typed: 1.10 is not 1.1.', {
    required: true,
    loosens: inPlan('a phase that others wait for, and that waits for a person, is removed'),
  }),
  name: key(NAME, 'A short title.', { ...FREE, required: true }),
  status: key(choice(STATUSES, STATUS_SYNONYMS), 'Default: pending.', {
    default: 'pending',
    loosens: inPlan(
      'a phase with checks or gates is typed `completed`; one that others wait for, and that waits for a person, is `skipped`; a landed one is reopened',
    ),
  }),
  description: key(TEXT, 'What the phase is for.', PLANNED),
  depends_on: key(IDS, 'The phases that must be completed or skipped first.', {
    default: [],
    synonyms: ['dependencies', 'depends', 'deps'],
    loosens: inPlan('a phase that waits for a person is dropped'),
    argument: 'plan',
  }),
  parallel: key(FLAG, 'Run in a worktree of its own, beside other parallel phases.', {
    ...PLANNED,
    default: false,
    hint: 'Run in its own worktree, beside others',
  }),
  file_scope: key(PATHS, 'The globs or directories that the phase changes, relative to the project root.', {
    default: [],
    synonyms: ['filescopes'],
    loosens: inPlan('it covers more, under `scope: enforce`'),
    safety: true,
    argument: 'plan',
    hint: 'Globs of the files it will change',
  }),
  verify: key(TEXTS, "Commands that must pass before this phase lands, in addition to SPEC.md's.", {
    ...likeRule('verify'),
    default: [],
    argument: 'gate',
    hint: 'Commands that must pass before it lands',
  }),
  priority: key(PRIORITY, 'A level, or factors. The score is urgency + importance + (6 - effort) + dependencies.', {
    ...PLANNED,
    hint: 'high, medium, low, or {"urgency","importance","effort","dependencies"} 1-5',
  }),
  category: key(TEXT, 'A label to group phases by.', PLANNED),
  attempts: key(count(0), 'Failures since the last unlock.', { default: 0, loosens: LOWERED, recorded: true }),
  require_approval: key(FLAG, 'A person approves this phase before it starts.', {
    ...likeRule('require_approval'),
    argument: 'gate',
  }),
  require_review: key(FLAG, "A person approves this phase's exact commit before it lands.", {
    ...likeRule('require_review'),
    argument: 'gate',
  }),
  resolution: key(TEXT, 'How the phase was closed.', { ...FREE, argument: 'state' }),
  blocker: key(TEXT_OR_MAPPING, 'What the phase waits for.', { ...FREE, argument: 'state' }),
  approval_status: key(choice(APPROVAL_STATUSES), 'A denied phase cannot start.', {
    loosens: inPlan("it opens a gate, or lifts a person's denial"),
  }),
  approval_mode: key(choice(APPROVAL_MODES), 'delayed makes the phase deferred.', FREE),
  approval_note: key(TEXT, 'The reason given with the decision.', FREE),
  approved_at: key(TEXT, 'When the decision was made.', { ...FREE, recorded: true }),
  approved_by: key(TEXT, 'Who made the decision.', PART_OF_APPROVAL),
  approved_via: key(choice(CHANNELS), 'How the decision arrived.', PART_OF_APPROVAL),
  approved_for: key(TEXT, 'A digest of what was approved; the approval lapses when that changes.', PART_OF_APPROVAL),
  kind: key(TEXT, 'session marks a one-by-one review session.', {
    loosens: inPlan('a phase with checks or gates becomes a session'),
  }),
  parent: key(ID, 'The session that this phase is an item of.', {
    loosens: inPlan('a phase with checks or gates becomes a review item'),
    argument: 'state',
  }),
  prove: key(PATHS, "Globs of test files, in place of SPEC.md's. An empty list asks for no proof.", {
    ...likeRule('prove'),
    lenient,
  }),
  covers: key(TEXTS, 'The headings of SPEC.md that this phase is to meet.', {
    ...PLANNED,
    lenient,
    hint: 'SPEC.md headings',
  }),
  brief_from: key(TEXT, 'The heading whose brief this phase shares, as the parts of a split do.', { ...FREE, lenient }),
  agent: key(TEXT, `The agent that run uses for this phase: ${AGENT_NAMES}.`, { ...FREE, lenient }),
  model: key(TEXT, 'The model that run asks that agent for.', { ...FREE, lenient }),
  allow_empty: key(FLAG, 'run completes the phase even if the agent changed nothing.', { loosens: TURNED_ON, lenient }),
};

export type PhaseKeyName = keyof typeof PHASE_KEYS;

/** A phase of PLAN.md, with spellings normalised and defaults filled in. Never mutated. */
export type Phase = ValuesOf<typeof PHASE_KEYS> & {
  /** As typed: the keys that phaseline does not know, and the lenient ones whose value it cannot read. */
  readonly extra: JsonObject;
};

export const PHASE_KEY_NAMES = Object.keys(PHASE_KEYS) as PhaseKeyName[];
export const phaseKey = (name: PhaseKeyName): PhaseKey => PHASE_KEYS[name];
export const DEFAULT_FIELDS: JsonObject = defaultsOf<Json>(PHASE_KEYS);

/** The keys that together are one decision on a phase. */
export const APPROVAL_KEYS: readonly string[] = PHASE_KEY_NAMES.filter((name) => /^approv(?:al|ed)_/.test(name));

export interface Plan {
  readonly phases: readonly Phase[];
  readonly byId: ReadonlyMap<string, Phase>;
}

/** A phase's keys as they are written in PLAN.md: known keys by their canonical name, unknown ones beside them. */
export type PhaseFields = { id: string; name: string } & JsonObject;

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

export function isDefault(key: string, value: unknown): boolean {
  const usual = DEFAULT_FIELDS[key];
  return value === usual || (Array.isArray(usual) && Array.isArray(value) && value.length === 0);
}

/** The phase as flat fields, without the defaults (but always with its status). */
export function fieldsOf({ extra, ...known }: Phase): PhaseFields {
  const given = entriesOf(known).filter(([key, value]) => key === 'status' || !isDefault(key, value));
  return { ...(Object.fromEntries(given) as PhaseFields), ...extra };
}
