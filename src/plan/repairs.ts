import type { AttemptEntry } from './audit-record.js';

/** `run` notes under an entry's `problems` what it had the agent repair. That is over once the work has landed. */

const LEAD = 'Repaired in place after: ';
/** It is the last paragraph. */
const NOTE = new RegExp(`(?:^|\n\n)${LEAD}(\\w+(?:, \\w+)*)\\.$`);

export function repairsNote(causes: readonly string[]): string | undefined {
  return causes.length > 0 ? `${LEAD}${causes.join(', ')}.` : undefined;
}

export function repairsIn({ problems }: AttemptEntry): string[] | undefined {
  return NOTE.exec(problems ?? '')?.[1]?.split(', ');
}

export function openProblems({ problems }: AttemptEntry): string | undefined {
  return problems?.replace(NOTE, '') || undefined;
}
