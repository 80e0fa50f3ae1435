import type { Key } from '../../model/keys.js';
import type { Problem } from '../../model/refusal.js';
import { DEFAULT_RULES, RULE_NAMES, type Rules, SPEC_KEYS } from '../../model/rules.js';
import { ruleKey } from '../../model/spellings.js';
import { type PlacedProblem, toProblems } from '../../model/text/lines.js';
import { decodeControlFile, openControlText } from '../control-text.js';
import { keyWarnings, nearMiss, readersOf, reject, sameKeyTwice } from '../front-matter/key-readers.js';
import { parseBlock } from '../front-matter/read.js';
import { isNull, pairsOf } from '../yaml/nodes.js';

export const SPEC_FILE = 'SPEC.md';

export interface SpecDocument {
  readonly bytes: Buffer;
  /** A rule that has a problem keeps its default here. */
  readonly rules: Rules;
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
}

const READERS = readersOf(SPEC_KEYS);

/** Reads SPEC.md. Throws `Unreadable`, or a `Refusal` when a limit is passed. */
export function readSpec(bytes: Buffer): SpecDocument {
  const { text } = decodeControlFile(SPEC_FILE, bytes);
  const root = parseBlock(SPEC_FILE, text, openControlText(SPEC_FILE, text));
  const rules: Record<string, unknown> = { ...DEFAULT_RULES };
  const problems: PlacedProblem[] = [];
  const warnings: PlacedProblem[] = [];
  const given = new Map<string, string>();
  for (const { key, keyNode, value } of root ? pairsOf(root, (name) => ruleKey(name) ?? name) : []) {
    const known = ruleKey(key);
    if (known === undefined) warnings.push(...nearMiss(key, keyNode, RULE_NAMES));
    else if (given.has(known)) reject(problems, keyNode, sameKeyTwice(key, given.get(known) as string));
    else {
      given.set(known, key);
      const notes: PlacedProblem[] = [];
      const rule = isNull(value) ? undefined : READERS[known](value, known, notes);
      const { lenient }: Key = SPEC_KEYS[known];
      if (lenient) warnings.push(...keyWarnings(known, notes));
      else problems.push(...notes);
      if (rule !== undefined && notes.length === 0) rules[known] = rule;
    }
  }
  if (rules.land === 'squash') Object.assign(rules, { land: 'merge', merge_style: 'squash' });
  return {
    bytes,
    rules: rules as Rules,
    problems: toProblems(SPEC_FILE, text, problems),
    warnings: toProblems(SPEC_FILE, text, warnings),
  };
}
