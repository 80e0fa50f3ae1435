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
export type LogLine = {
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

export type AuditRecord = AttemptRecord | LogLine;

export const FIGURES = ['seconds', 'input_tokens', 'output_tokens', 'cost_usd'] as const;

/** Applies `merge` to each figure that either side has. One that neither has stays unknown, which is not zero. */
export function mergeFigures(a: Usage, b: Usage, merge: (a: number, b: number) => number): Usage {
  const known = FIGURES.filter((key) => (a[key] ?? b[key]) !== undefined);
  return Object.fromEntries(known.map((key) => [key, Number(merge(a[key] ?? 0, b[key] ?? 0).toFixed(9))]));
}

export function addUsage(a: Usage = {}, b: Usage = {}): Usage {
  const models = new Set([a.model, b.model].flatMap((names) => (names ? names.split(', ') : [])));
  return { ...mergeFigures(a, b, (x, y) => x + y), ...(models.size > 0 && { model: [...models].join(', ') }) };
}

/** Of two reports of one attempt's totals, each figure as it was last given. */
export function latestUsage(earlier: Usage | undefined, later: Usage | undefined): Usage | undefined {
  const given = Object.entries(later ?? {}).filter(([, value]) => value !== undefined);
  return earlier ? { ...earlier, ...Object.fromEntries(given) } : later;
}

export function tokensOf({ input_tokens = 0, output_tokens = 0 }: Usage): number {
  return input_tokens + output_tokens;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function time(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds * 10) / 10} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 360) / 10} h`;
}

/** Empty when nothing was reported. */
export function spent(usage: Usage = {}): string {
  const { seconds, cost_usd } = usage;
  const tokens = tokensOf(usage);
  return [seconds && time(seconds), tokens && `${tokens.toLocaleString('en')} tokens`, cost_usd && dollars(cost_usd)]
    .filter(Boolean)
    .join(', ');
}

// Each review of a phase's work is a log line, whose note is never cut.

export const REVIEW_ACTIONS = {
  approved: 'review approved',
  denied: 'review denied',
  unreviewed: 'review withdrawn',
} as const;

export const REVIEW_BYTES = 64 * 1024;

export function isReviewAction(action: string): boolean {
  return Object.values<string>(REVIEW_ACTIONS).includes(action);
}

/** `work` is a digest of the changes that were denied. */
type ReviewNote = { commit: string; work?: string; note?: string };

export function reviewNote({ commit, work, note }: ReviewNote): string {
  return `${work ? `work ${work}, ` : ''}commit ${commit.slice(0, 12)}${note ? `: ${note}` : ''}`;
}

export function readReviewNote(line: LogLine): ReviewNote {
  const [, work, commit = '', note] = /^(?:work (\w+), )?commit ?(\w*)(?::\s(.*))?/s.exec(line.note ?? '') ?? [];
  return { commit, work, note };
}

// `run` lists its repairs under an audit record's `problems`. They are solved, so later phases are not warned of them.

const LEAD = 'Repaired in place after: ';
/** It is the last paragraph. */
const NOTE = new RegExp(`(?:^|\n\n)${LEAD}(\\w+(?:, \\w+)*)\\.$`);

export function repairsNote(causes: readonly string[]): string | undefined {
  return causes.length > 0 ? `${LEAD}${causes.join(', ')}.` : undefined;
}

export function repairsIn({ problems }: AttemptRecord): string[] | undefined {
  return NOTE.exec(problems ?? '')?.[1]?.split(', ');
}

export function openProblems({ problems }: AttemptRecord): string | undefined {
  return problems?.replace(NOTE, '') || undefined;
}
