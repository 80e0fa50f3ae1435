/** The ways in which people spell keys, statuses and booleans. */
import type { Key } from '../plan/key.js';
import { PHASE_KEYS, STATUS_SYNONYMS, STATUSES } from '../plan/phase.js';
import { SPEC_KEYS } from '../plan/rules.js';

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

function keySpeller<Name extends string>(table: Readonly<Record<Name, Key>>): (text: string) => Name | undefined {
  const names = Object.keys(table) as Name[];
  const synonyms = names.flatMap((name) => table[name].synonyms?.map((synonym) => [synonym, name] as const) ?? []);
  return speller(names, Object.fromEntries(synonyms));
}

/** The key of SPEC.md that a spelling means. */
export const ruleKey = keySpeller(SPEC_KEYS);

/** The key of a phase that a spelling means. */
export const phaseKeyName = keySpeller(PHASE_KEYS);

export const normaliseStatus = speller(STATUSES, STATUS_SYNONYMS);

export function normaliseBoolean(text: string): boolean | undefined {
  if (/^(?:true|yes|on|y|1)$/i.test(text)) return true;
  return /^(?:false|no|off|n|0)$/i.test(text) ? false : undefined;
}
