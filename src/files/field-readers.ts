import { SAFETY_KEYS } from '../plan/phase-keys.js';
import { didYouMean, nearest } from '../plan/suggest.js';
import { quoted } from '../plan/validate.js';
import { leavesProject } from '../plan/validate-path.js';
import type { Note } from './lines.js';
import { normaliseBoolean, speller } from './spellings.js';
import { isEmpty, itemsOf, resolve, type YamlNode } from './yaml/nodes.js';

/** Reads one key's value. What is wrong with it goes to `problems`, and the value is then absent. */
export type Reader<T> = (node: YamlNode, key: string, problems: Note[]) => T | undefined;

export function reject(problems: Note[], node: YamlNode, message: string): undefined {
  problems.push({ offset: node.start, message });
  return undefined;
}

function describe(node: YamlNode): string {
  const value = resolve(node);
  if (value.kind === 'scalar') return quoted(value.text);
  return value.kind === 'list' ? 'a list' : '"key: value" pairs';
}

/** The text as typed: `1.10` and `true` are text here. */
export const readText: Reader<string> = (node, key, problems) => {
  const value = resolve(node);
  if (value.kind === 'scalar') return value.text;
  const fix = 'If it is meant as text, put it in quotes.';
  return reject(problems, node, `${key} must be text, not ${describe(node)}. ${fix}`);
};

/** The items that a list of texts has; a single value is a list of one. */
export function textItems(node: YamlNode): YamlNode[] {
  return itemsOf(node).filter((item) => scalarText(item) !== '');
}

export const readTexts: Reader<string[]> = (node, key, problems) => {
  const texts: string[] = [];
  for (const item of itemsOf(node)) {
    const text = isEmpty(item) ? '' : readText(item, `Each item of ${key}`, problems);
    if (text?.trim()) texts.push(text);
  }
  return texts;
};

export const readPaths: Reader<string[]> = (node, key, problems) => {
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

export const readBoolean: Reader<boolean> = (node, key, problems) =>
  normaliseBoolean(scalarText(node)) ?? reject(problems, node, `${key} must be true or false, not ${describe(node)}.`);

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): Reader<number> {
  return (node, key, problems) => {
    const text = scalarText(node);
    const number = /^\+?\d+(?:\.0)?$/.test(text) ? Number(text) : Number.NaN;
    if (number >= least && number <= most) return number;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    return reject(problems, node, `${key} must be a whole number ${range}, not ${describe(node)}.`);
  };
}

export const readKilobytes: Reader<number> = (node, key, problems) => {
  const [, number] = /^\+?(\d{1,9}(?:\.\d*)?|\.\d+) ?(?:k|kb|kib)?$/i.exec(scalarText(node)) ?? [];
  return number
    ? Number(number)
    : reject(problems, node, `${key} must be a size in KB, such as 2, not ${describe(node)}.`);
};

export function oneOf<T extends string>(names: readonly T[], spell = speller(names)): Reader<T> {
  return (node, key, problems) => {
    const text = scalarText(node);
    const known = spell(text);
    if (known !== undefined) return known;
    const fix = `${didYouMean(text, names)} Use one of: ${names.join(', ')}.`;
    return reject(problems, node, `Unknown ${key} ${describe(node)}.${fix}`);
  };
}

/** Warnings about a key. One that guards the base cannot be passed over. */
export function aboutKey(key: string, notes: readonly Note[]): Note[] {
  if (!SAFETY_KEYS.includes(key)) return [...notes];
  return notes.map((note) => ({
    ...note,
    message: `${note.message} Nothing lands until this is mended.`,
    stopsLanding: true,
  }));
}

/** Keys that front matter often has, and that only happen to be a letter away from one of ours. */
const OTHER_WORDS = /^(?:projects?|product|lang|score|prose|brand)$/i;

/** A warning for an unknown key that is probably a known one, mistyped. */
export function nearMiss(key: string, keyNode: YamlNode, known: readonly string[]): Note[] {
  const [, glued = ''] = /^(\w+):/.exec(key) ?? [];
  if (known.includes(glued))
    return aboutKey(glued, [
      { offset: keyNode.start, message: `${quoted(key)} has no effect. Put a space after the colon.` },
    ]);
  const typed = key.toLowerCase().replace(/(?<=^verify)[_-]?(?:command|cmd)s?$/, '');
  const match = OTHER_WORDS.test(typed) ? undefined : nearest(typed, known);
  // Short words are two edits away from many others: `date` is no misspelling of `name`.
  if (match === undefined || (match.length < 7 && typed !== match && !isOneSlipFrom(typed, match))) return [];
  return aboutKey(match, [
    { offset: keyNode.start, message: `The key ${quoted(key)} has no effect. Did you mean "${match}"?` },
  ]);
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
