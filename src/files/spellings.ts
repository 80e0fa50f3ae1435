import { STATUSES, type Status } from '../plan/phase.js';
import { RULE_NAMES } from '../plan/rules.js';

/** A word without its case and separators: `In Progress`, `in-progress` and `inProgress` are one word. */
export function squash(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

/** Finds the name that a spelling means. */
export function speller<T extends string>(
  names: readonly T[],
  synonyms: Readonly<Record<string, T>> = {},
): (text: string) => T | undefined {
  const known = new Map(Object.entries(synonyms));
  for (const name of names) known.set(name, name).set(squash(name), name);
  return (text) => known.get(text) ?? known.get(squash(text));
}

/** The key of SPEC.md that a spelling means. */
export const ruleKey = speller(RULE_NAMES, {
  requiresapproval: 'require_approval',
  requiresreview: 'require_review',
});

export const normaliseStatus = speller<Status>(STATUSES, {
  todo: 'pending',
  open: 'pending',
  planned: 'pending',
  notstarted: 'pending',
  doing: 'in_progress',
  wip: 'in_progress',
  running: 'in_progress',
  started: 'in_progress',
  done: 'completed',
  complete: 'completed',
  finished: 'completed',
  postponed: 'deferred',
  skip: 'skipped',
});

export function normaliseBoolean(text: string): boolean | undefined {
  if (/^(?:true|yes|on|y|1)$/i.test(text)) return true;
  return /^(?:false|no|off|n|0)$/i.test(text) ? false : undefined;
}
