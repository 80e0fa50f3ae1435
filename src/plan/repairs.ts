import type { AttemptRecord } from './audit-record.js';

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
