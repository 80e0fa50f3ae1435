import type { Problem } from '../../plan/problem.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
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
import { specFrontMatter } from '../schemas.js';
import { normaliseBoolean, RULE_KEYS, ruleKey } from '../spellings.js';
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

/** These turn what people type into the plain spelling, which the schema then judges. */
const READERS: { [Key in keyof Required<Rules>]: Reader<Key extends 'land' ? string : Rules[Key]> } = {
  name: readText,
  format: wholeNumber(1),
  base_branch: readText,
  branch_prefix: readText,
  max_attempts: wholeNumber(1),
  verify: readTexts,
  verify_timeout: readSeconds,
  verify_retries: wholeNumber(0, 10),
  checks: oneOf(['workspace', 'clean']),
  protect: readProtected,
  prove: readPaths,
  setup: readTexts,
  // A project in a subfolder may be installed from the folders above it.
  setup_inputs: readTexts,
  teardown: readTexts,
  notify: readTexts,
  copy: readPaths,
  scope: oneOf(['warn', 'enforce']),
  shared_files: readPaths,
  workspace: oneOf(['auto', 'worktree', 'root']),
  sandbox: oneOf(['auto', 'strict', 'off']),
  sandbox_domains: readTexts,
  pass_env: readTexts,
  worktree_dir: readText,
  reuse_worktrees: readBoolean,
  require_approval: readBoolean,
  require_review: readBoolean,
  history: readHistory,
  remote: readText,
  land: oneOf(['merge', 'push', 'squash']),
  forge: oneOf(['github', 'gitea']),
  merge_style: oneOf(['merge', 'squash']),
  commit_style: oneOf(['plain', 'conventional']),
  audit_size: readKilobytes,
};

/** A file may have used these names for something of its own before they were ours, so it opens with a strange value. */
const LATER_KEYS: readonly (keyof Rules)[] = [
  'merge_style',
  'commit_style',
  'audit_size',
  'verify_retries',
  'checks',
  'protect',
  'prove',
  'setup_inputs',
  'reuse_worktrees',
  'forge',
];

function readRule(key: keyof Rules, node: YamlNode, problems: Note[]): Rules[keyof Rules] {
  const known = problems.length;
  const value = isNull(node) ? undefined : READERS[key](node, key, problems);
  const issue = specFrontMatter.shape[key].safeParse(value).error?.issues[0];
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
    if (known === undefined) warnings.push(...nearMiss(key, keyNode, RULE_KEYS));
    else if (given.has(known)) {
      reject(problems, keyNode, `${quoted(key)} and "${given.get(known)}" are the same key. Keep one of them.`);
    } else {
      given.set(known, key);
      const notes: Note[] = [];
      const rule = readRule(known, value, notes);
      if (LATER_KEYS.includes(known)) warnings.push(...aboutKey(known, notes));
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
