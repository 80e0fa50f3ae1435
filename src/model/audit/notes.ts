import type { AttemptRecord, Decision } from './record.js';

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

export function readReviewNote(line: Decision): ReviewNote {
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
