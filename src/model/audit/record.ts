/** What the audit log holds: a record of each attempt, and a line for any other event. */
import type { Channel } from '../phase.js';

/** `retry` counts the runs after the first, when it took more than one. */
export type CheckResult = { command: string; passed: boolean; seconds: number; retry?: number };

/** With these tests and none of the phase's other changes, `command` failed on the base. */
export type Proof = { command: string; tests: readonly string[] };

/** What an agent reported of its work, never an estimate. */
export type Usage = {
  seconds?: number;
  model?: string;
  input_tokens?: number;
  output_tokens?: number;
  cost_usd?: number;
};

export const SANDBOX_LEVELS = ['none', 'auto', 'strict'] as const;

export type SandboxLevel = (typeof SANDBOX_LEVELS)[number];

export type AttemptRecord = {
  type: 'attempt';
  /** 12 hex digits, unique across clones. */
  id: string;
  /** ISO 8601 in UTC, to the second. */
  date: string;
  phase: string;
  name: string;
  attempt: number;
  outcome: 'completed' | 'failed';
  executor: string;
  /** The weakest sandbox that an agent of `run` worked on it in. */
  sandbox?: SandboxLevel;
  summary?: string;
  problems?: string;
  error?: string;
  /** The full hash of the work's last commit; absent when the attempt made none. */
  commit?: string;
  /** Relative to the project root. Empty means "no changes". */
  files: readonly string[];
  /** Set when the entry lists only the first files: how many changed in all. */
  files_total?: number;
  out_of_scope?: readonly string[];
  checks: readonly CheckResult[];
  /** Under clean checks: the other phases whose work was in the checkout. */
  checked_with?: readonly string[];
  proof?: Proof;
  /** What a reviewer should know of the checks, such as that the phase changed their script. */
  marks?: readonly string[];
  /** The digest of the brief that it was last given. The commit that adds the entry has the plan with that brief. */
  brief?: string;
  /** Briefs that the agent was given, and that were changed before the attempt ended. */
  earlier_briefs?: readonly string[];
  /** The sections of SPEC.md that it was given. */
  covers?: readonly { name: string; digest: string }[];
  usage?: Usage;
  approvals: readonly { kind: 'approval' | 'review'; by: string; via: Channel; note?: string }[];
  saved_ref?: string;
  /** Where leftovers that Git cannot hold were moved. */
  trash?: string;
  /** The base commit that took the work through a pull request, perhaps by squash. */
  merged_as?: string;
  /** The record's own digest, which outlives any commit message. Older records lack it. */
  seal?: string;
};

/** One line of the log: a decision, or a change that someone made by hand. */
export type Decision = {
  type: 'decision';
  id: string;
  date: string;
  /** A past participle or short phrase of ours: `approved`, `skipped`, `unlocked`, `rewound`, `changed by hand`. */
  action: string;
  phase?: string;
  by?: string;
  via: Channel;
  note?: string;
  seal?: string;
};

export type AuditRecord = AttemptRecord | Decision;
