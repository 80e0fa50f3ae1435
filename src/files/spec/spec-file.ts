import type { Problem } from '../../plan/problem.js';
import { DEFAULT_RULES, RULE_NAMES, type RuleName, type Rules, SPEC_KEYS, type Syntax } from '../../plan/rules.js';
import { quoted } from '../../plan/validate.js';
import { decodeControlFile, openControlText } from '../control-text.js';
import {
  aboutKey,
  nearMiss,
  oneOf,
  type Reader,
  readBoolean,
  readKilobytes,
  readPaths,
  readText,
  readTexts,
  reject,
  wholeNumber,
} from '../field-readers.js';
import { parseBlock } from '../front-matter-block.js';
import { type Note, toProblems } from '../lines.js';
import { normaliseBoolean, ruleKey } from '../spellings.js';
import { isNull, itemsOf, pairsOf, resolve, type YamlNode } from '../yaml/nodes.js';

export const SPEC_FILE = 'SPEC.md';

export interface SpecDocument {
  readonly bytes: Buffer;
  /** A rule that has a problem keeps its default here. */
  readonly rules: Rules;
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
}

const readSeconds: Reader<number> = (node, key, problems) => {
  const text = readText(node, key, problems)?.trim();
  if (text === undefined) return undefined;
  // `1.800` is 1800 in much of the world, so three decimals are not guessed at.
  if (/^\+?\d+(?:\.\d\d?)?$/.test(text)) return Number(text);
  return reject(problems, node, `${key} must be a number of seconds, such as 1800, not ${quoted(text)}.`);
};

const readHistory: Reader<boolean | string> = (node, key, problems) => {
  const text = readText(node, key, problems);
  return text === undefined ? undefined : (normaliseBoolean(text) ?? text);
};

/** Only `[]` turns the protection off, and not a list that someone has yet to fill in. */
const readProtected: Reader<string[]> = (node, key, problems) => {
  const globs = readPaths(node, key, problems);
  const isEmptyList = resolve(node).kind === 'list' && itemsOf(node).length === 0;
  return globs?.length || isEmptyList ? globs : undefined;
};

const READERS = {
  text: readText,
  texts: readTexts,
  paths: readPaths,
  'paths or []': readProtected,
  boolean: readBoolean,
  'boolean or text': readHistory,
  seconds: readSeconds,
  kilobytes: readKilobytes,
};

/** It turns what people type into the plain spelling, which the key's schema then judges. */
function readerOf(syntax: Syntax): Reader<unknown> {
  if (syntax.is === 'choice') return oneOf(syntax.names);
  return syntax.is === 'whole number' ? wholeNumber(syntax.least, syntax.most) : READERS[syntax.is];
}

function readRule(key: RuleName, node: YamlNode, problems: Note[]): unknown {
  const { syntax, schema } = SPEC_KEYS[key];
  const known = problems.length;
  const value = isNull(node) ? undefined : readerOf(syntax)(node, key, problems);
  const issue = value === undefined ? undefined : schema.safeParse(value).error?.issues[0];
  if (issue) reject(problems, node, `${key} is ${quoted(String(value))}. ${issue.message}.`);
  return problems.length === known ? value : undefined;
}

/** Reads SPEC.md. Throws `Unreadable`, or a `Refusal` when a limit is passed. */
export function readSpec(bytes: Buffer): SpecDocument {
  const { text } = decodeControlFile(SPEC_FILE, bytes);
  const block = openControlText(SPEC_FILE, text);
  const root = block && parseBlock(SPEC_FILE, text, block);
  const rules: Record<string, unknown> = { ...DEFAULT_RULES };
  const problems: Note[] = [];
  const warnings: Note[] = [];
  const given = new Map<string, string>();
  for (const { key, keyNode, value } of root ? pairsOf(root, (name) => ruleKey(name) ?? name) : []) {
    const known = ruleKey(key);
    if (known === undefined) warnings.push(...nearMiss(key, keyNode, RULE_NAMES));
    else if (given.has(known)) {
      reject(problems, keyNode, `${quoted(key)} and "${given.get(known)}" are the same key. Keep one of them.`);
    } else {
      given.set(known, key);
      const notes: Note[] = [];
      const rule = readRule(known, value, notes);
      if (SPEC_KEYS[known].later) warnings.push(...aboutKey(known, notes));
      else problems.push(...notes);
      if (rule !== undefined) rules[known] = rule;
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
