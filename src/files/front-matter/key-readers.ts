/** Reads a key's value from its YAML node, as the key's type in the table says, and warns of mistyped keys. */
import type { Json } from '../../model/json.js';
import { quoted } from '../../model/names.js';
import { LEAST_FACTORS, PHASE_KEYS, PRIORITY_LEVELS, type Priority } from '../../model/phase.js';
import type { Key, KeyType, ValueSyntax } from '../../model/rules.js';
import { SPEC_KEYS } from '../../model/rules.js';
import { leavesProject } from '../../model/scope/scope.js';
import { didYouMean, nearest, normaliseBoolean, speller, squash } from '../../model/spellings.js';
import type { PlacedProblem } from '../../model/text/lines.js';
import { isEmpty, isNull, itemsOf, pairsOf, resolve, toJson, type YamlNode } from '../yaml/nodes.js';

/** Reads one key's value. What is wrong with it goes to `problems`, and the value is then absent. */
type Reader<T> = (node: YamlNode, key: string, problems: PlacedProblem[]) => T | undefined;

export function reject(problems: PlacedProblem[], node: YamlNode, message: string): undefined {
  problems.push({ offset: node.start, message });
  return undefined;
}

function describe(node: YamlNode): string {
  const value = resolve(node);
  if (value.kind === 'scalar') return quoted(value.text);
  return value.kind === 'list' ? 'a list' : '"key: value" pairs';
}

/** The text as typed: `1.10` and `true` are text here. */
const readText: Reader<string> = (node, key, problems) => {
  const value = resolve(node);
  if (value.kind === 'scalar') return value.text;
  const fix = 'If it is meant as text, put it in quotes.';
  return reject(problems, node, `${key} must be text, not ${describe(node)}. ${fix}`);
};

/** The items that a list of texts has; a single value is a list of one. */
export function textItems(node: YamlNode): YamlNode[] {
  return itemsOf(node).filter((item) => scalarText(item) !== '');
}

const readTexts: Reader<string[]> = (node, key, problems) => {
  const texts: string[] = [];
  for (const item of itemsOf(node)) {
    const text = isEmpty(item) ? '' : readText(item, `Each item of ${key}`, problems);
    if (text?.trim()) texts.push(text);
  }
  return texts;
};

const readPaths: Reader<string[]> = (node, key, problems) => {
  for (const item of textItems(node)) {
    if (!leavesProject(readText(item, key, problems) ?? '')) continue;
    const fix = 'Use a path relative to the project root, without "..".';
    reject(problems, item, `${key} ${describe(item)} leaves the project. ${fix}`);
  }
  return readTexts(node, key, problems);
};

function scalarText(node: YamlNode): string {
  const value = resolve(node);
  return value.kind === 'scalar' ? value.text.trim() : '';
}

const readBoolean: Reader<boolean> = (node, key, problems) =>
  normaliseBoolean(scalarText(node)) ?? reject(problems, node, `${key} must be true or false, not ${describe(node)}.`);

function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): Reader<number> {
  return (node, key, problems) => {
    const text = scalarText(node);
    const number = /^\+?\d+(?:\.0)?$/.test(text) ? Number(text) : Number.NaN;
    if (number >= least && number <= most) return number;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    return reject(problems, node, `${key} must be a whole number ${range}, not ${describe(node)}.`);
  };
}

const readKilobytes: Reader<number> = (node, key, problems) => {
  const [, number] = /^\+?(\d{1,9}(?:\.\d*)?|\.\d+) ?(?:k|kb|kib)?$/i.exec(scalarText(node)) ?? [];
  if (number) return Number(number);
  return reject(problems, node, `${key} must be a size in KB, such as 2, not ${describe(node)}.`);
};

function oneOf<T extends string>(names: readonly T[], synonyms?: Readonly<Record<string, T>>): Reader<T> {
  const spell = speller(names, synonyms);
  return (node, key, problems) => {
    const text = scalarText(node);
    const known = spell(text);
    if (known !== undefined) return known;
    const fix = `${didYouMean(text, names)} Use one of: ${names.join(', ')}.`;
    return reject(problems, node, `Unknown ${key} ${describe(node)}.${fix}`);
  };
}

const readSeconds: Reader<number> = (node, key, problems) => {
  const text = readText(node, key, problems)?.trim();
  if (text === undefined) return undefined;
  // `1.800` is 1800 in much of the world, so three decimals are not guessed at.
  if (/^\+?\d+(?:\.\d\d?)?$/.test(text)) return Number(text);
  return reject(problems, node, `${key} must be a number of seconds, such as 1800, not ${quoted(text)}.`);
};

const readBooleanOrText: Reader<boolean | string> = (node, key, problems) => {
  const text = readText(node, key, problems);
  return text === undefined ? undefined : (normaliseBoolean(text) ?? text);
};

/** Only `[]` turns the protection off, and not a list that someone has yet to fill in. */
const readPathsOrNone: Reader<string[]> = (node, key, problems) => {
  const globs = readPaths(node, key, problems);
  const isEmptyList = resolve(node).kind === 'list' && itemsOf(node).length === 0;
  return globs?.length || isEmptyList ? globs : undefined;
};

const FACTORS = new Map(Object.entries(LEAST_FACTORS).map(([name, least]) => [name, wholeNumber(least, 5)]));
const readLevel = oneOf(PRIORITY_LEVELS);

const readPriority: Reader<Priority> = (node, key, problems) => {
  if (resolve(node).kind !== 'mapping') return readLevel(node, key, problems);
  const factors: Record<string, number> = {};
  for (const pair of pairsOf(node)) {
    const name = squash(pair.key);
    const read = FACTORS.get(name);
    if (!read) {
      const names = [...FACTORS.keys()];
      const fix = `${didYouMean(pair.key, names)} Use: ${names.join(', ')}.`;
      reject(problems, pair.keyNode, `Unknown priority factor ${quoted(pair.key)}.${fix}`);
    }
    const factor = isNull(pair.value) ? undefined : read?.(pair.value, name, problems);
    if (factor !== undefined) factors[name] = factor;
  }
  return factors;
};

const READERS: Record<Exclude<ValueSyntax['is'], 'choice' | 'whole number'>, Reader<Json>> = {
  text: readText,
  'non-empty text': readText,
  texts: readTexts,
  id: readText,
  ids: readTexts,
  paths: readPaths,
  'paths or []': readPathsOrNone,
  boolean: readBoolean,
  'boolean or text': readBooleanOrText,
  'text or mapping': (node, key, problems) =>
    resolve(node).kind === 'mapping' ? toJson(node) : readText(node, key, problems),
  seconds: readSeconds,
  kilobytes: readKilobytes,
  priority: readPriority,
  version: wholeNumber(1),
};

function readerOf(type: KeyType<unknown>): Reader<Json> {
  let read: Reader<Json>;
  if (type.is === 'choice') read = oneOf(type.names, type.synonyms);
  else read = type.is === 'whole number' ? wholeNumber(type.least, type.most) : READERS[type.is];
  const { faultOf } = type;
  if (!faultOf) return read;
  return (node, key, problems) => {
    const value = read(node, key, problems);
    const fault = value === undefined ? undefined : faultOf(value, key);
    return fault === undefined ? value : reject(problems, node, fault);
  };
}

export function readersOf<Name extends string>(table: Readonly<Record<Name, Key>>): Record<Name, Reader<Json>> {
  const readers = Object.entries<Key>(table).map(([name, { type }]) => [name, readerOf(type)]);
  return Object.fromEntries(readers);
}

export const sameKeyTwice = (key: string, other: string): string =>
  `${quoted(key)} and "${other}" are the same key. Keep one of them.`;

const SAFETY_KEYS = [SPEC_KEYS, PHASE_KEYS].flatMap((table) =>
  Object.entries<Key>(table).flatMap(([name, { safety }]) => (safety ? name : [])),
);

/** Warnings about a key. Those about a safety key stop every landing. */
export function keyWarnings(key: string, notes: readonly PlacedProblem[]): PlacedProblem[] {
  if (!SAFETY_KEYS.includes(key)) return [...notes];
  const more = 'Nothing lands until this is mended.';
  return notes.map((note) => ({ ...note, message: `${note.message} ${more}`, stopsLanding: true }));
}

/** Keys that front matter often has, and that only happen to be a letter away from one of ours. */
const OTHER_WORDS = /^(?:projects?|product|lang|score|prose|brand)$/i;

/** A warning for an unknown key that is probably a known one, mistyped. */
export function nearMiss(key: string, keyNode: YamlNode, known: readonly string[]): PlacedProblem[] {
  const [, glued = ''] = /^(\w+):/.exec(key) ?? [];
  const warning = (about: string, message: string) => keyWarnings(about, [{ offset: keyNode.start, message }]);
  if (known.includes(glued)) return warning(glued, `${quoted(key)} has no effect. Put a space after the colon.`);
  const typed = key.toLowerCase().replace(/(?<=^verify)[_-]?(?:command|cmd)s?$/, '');
  const match = OTHER_WORDS.test(typed) ? undefined : nearest(typed, known);
  // Short words are two edits away from many others: `date` is no misspelling of `name`.
  if (match === undefined || (match.length < 7 && typed !== match && !isOneSlipFrom(typed, match))) return [];
  return warning(match, `The key ${quoted(key)} has no effect. Did you mean "${match}"?`);
}

/** One letter more, fewer or different, or two neighbours swapped. */
function isOneSlipFrom(typed: string, word: string): boolean {
  let at = 0;
  while (at < word.length && typed[at] === word[at]) at++;
  const [left, right] = [typed.slice(at), word.slice(at)];
  const swapped = left.charAt(1) + left.charAt(0) + left.slice(2);
  if (word.length < 3) return swapped === right || left.slice(1) === right;
  return left.slice(1) === right || left === right.slice(1) || left.slice(1) === right.slice(1) || swapped === right;
}
