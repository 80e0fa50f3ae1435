import { distance } from 'fastest-levenshtein';
import { PHASE_KEYS, STATUS_SYNONYMS, STATUSES } from './phase.js';
import type { Key } from './rules.js';
import { SPEC_KEYS } from './rules.js';

/** A word without its case and separators: `In Progress`, `in-progress` and `inProgress` are one word. */
export function squash(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

export function speller<T extends string>(
  names: readonly T[],
  synonyms: Readonly<Record<string, T>> = {},
): (text: string) => T | undefined {
  const known = new Map(Object.entries(synonyms));
  for (const name of names) known.set(name, name).set(squash(name), name);
  return (text) => known.get(text) ?? known.get(squash(text));
}

function keySpeller<Name extends string>(table: Readonly<Record<Name, Key>>): (text: string) => Name | undefined {
  const names = Object.keys(table) as Name[];
  const synonyms = names.flatMap((name) => table[name].synonyms?.map((synonym) => [synonym, name] as const) ?? []);
  return speller(names, Object.fromEntries(synonyms));
}

export const ruleKey = keySpeller(SPEC_KEYS);
export const phaseKeyName = keySpeller(PHASE_KEYS);
export const normaliseStatus = speller(STATUSES, STATUS_SYNONYMS);

export function normaliseBoolean(text: string): boolean | undefined {
  if (/^(?:true|yes|on|y|1)$/i.test(text)) return true;
  return /^(?:false|no|off|n|0)$/i.test(text) ? false : undefined;
}

/** The candidate that `word` is most likely a misspelling of. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let limit = wanted.length < 3 ? 1 : Math.min(3, Math.max(2, Math.floor(wanted.length / 3)));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) > limit) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    // With every character replaced, nothing is left to be alike.
    if (edits > limit || edits >= Math.max(wanted.length, candidate.length)) continue;
    best = candidate;
    limit = edits - 1;
  }
  return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}
