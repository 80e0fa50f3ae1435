import type { Channel } from './phase.js';

export type CheckResult = { command: string; passed: boolean; seconds: number };

/** One finished attempt. */
export type AttemptEntry = {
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
  approvals: readonly { kind: 'approval' | 'review'; by: string; via: Channel; note?: string }[];
  saved_ref?: string;
  /** Where leftovers that Git cannot hold were moved. */
  trash?: string;
  /** The base commit that took the work through a pull request, perhaps by squash. */
  merged_as?: string;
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
};

export type AuditRecord = AttemptEntry | Decision;
