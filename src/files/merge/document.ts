/** Merges a Markdown file such as SPEC.md: its front matter by key, and its prose by line. */
import { isDeepStrictEqual } from 'node:util';
import { type Clash, type Fields, fieldsBetween, type Json, mergeFields } from '../../model/json.js';
import { Refusal, Unreadable } from '../../model/refusal.js';
import { decodeText, encodeText, lineEndOf, unicodeText } from '../../model/text/encoding.js';
import { withLineEnds } from '../../model/text/lines.js';
import { identifyRule, lostComments, setRules, withComments } from '../front-matter/edit.js';
import { findBlock, parseFrontMatter } from '../front-matter/read.js';
import { readSpec, SPEC_FILE } from '../spec/spec-file.js';
import { isNull, pairsOf, toJson, type YamlNode } from '../yaml/nodes.js';
import { mergeText, type Sides, sharedEnds } from './text.js';

type Merged = { text: string; clashes: Clash[] };

/** In PLAN.md: the ids of the record files whose changes it holds. */
export const FOLDED_KEY = 'merged_records';

function joinFolded(field: string, ours: Json, theirs: Json): Json | undefined {
  return field === FOLDED_KEY ? [...new Set(`${ours} ${theirs}`.match(/[0-9a-f]{12}/g))].sort().join(' ') : undefined;
}

/** The result, or nothing if the text that it works on turns out unreadable or cannot be edited. */
export function ifReadable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unreadable || (error instanceof Refusal && error.code === 'PLAN_INVALID')) return undefined;
    throw error;
  }
}

export function inLineEndsOf(ours: string, text: string): string {
  return lineEndOf(ours) === lineEndOf(text) || !/[\r\n]/.test(ours) ? text : withLineEnds(text, lineEndOf(ours));
}

/** A branch named `1.10` must not become `1.1` on the way. */
function asTyped(node: YamlNode): Json {
  const value = toJson(node);
  return node.kind === 'scalar' && typeof value === 'number' && String(value) !== node.text ? node.text : value;
}

function fieldsIn(file: string, text: string): Fields {
  const { root } = parseFrontMatter(file, text);
  const pairs = root ? pairsOf(root, identifyRule).filter(({ value }) => !isNull(value)) : [];
  return new Map(pairs.map(({ key, value }) => [identifyRule(key), asTyped(value)]));
}

/** The text above the front matter, the front matter with its fences, and the body. */
function partsOf(file: string, text: string): [title: string, frontMatter: string, body: string] {
  const { opening = 0, bodyStart = 0 } = findBlock(file, text) ?? {};
  return [text.slice(0, opening), text.slice(opening, bodyStart), text.slice(bodyStart)];
}

/** Giving all three the merged values first leaves only comments and layout for the merge by line. */
function mergeFrontMatter(file: string, ancestor: string, ours: string, theirs: string): Merged {
  if (theirs === ancestor || theirs === ours) return { text: ours, clashes: [] };
  if (ours === ancestor) return { text: theirs, clashes: [] };
  const read = (text: string): Fields => fieldsIn(file, text);
  const { fields, clashes } = mergeFields(read(ancestor), read(ours), read(theirs), joinFolded);
  const align = (text: string): string => {
    const changes = Object.entries(fieldsBetween(read(text), fields));
    return setRules(file, text, new Map(changes.map(([key, value]) => [key, value ?? undefined])));
  };
  const candidates = [
    () => (ancestor === '' ? align(ours || theirs) : mergeText(align(ancestor), align(ours), align(theirs)).text),
    () => align(ours),
  ];
  for (const candidate of candidates) {
    const text = ifReadable(candidate);
    if (text === undefined || !ifReadable(() => isDeepStrictEqual(read(text), fields))) continue;
    const offset = findBlock(file, text)?.end;
    if (offset === undefined) return { text, clashes };
    const lost = lostComments(file, ancestor, theirs, text).map((comment) => ({ ...comment, offset }));
    return { text: withComments(text, lost), clashes };
  }
  return { text: ours, clashes: [{ field: 'front matter', ours, theirs }] };
}

/** Merges a Markdown file's top-level keys by value, and its prose by line. All three texts must be readable. */
export function mergeDocuments(file: string, { ancestor, ours, theirs }: Sides<string>, mergesKeys = true): Merged {
  const was = ancestor === undefined ? undefined : partsOf(file, inLineEndsOf(ours, ancestor));
  const [mine, other] = [partsOf(file, ours), partsOf(file, inLineEndsOf(ours, theirs))];
  const clashes: Clash[] = [];
  const prose = (part: 0 | 2): string => {
    const { text, lost } = mergeText(was?.[part] ?? sharedEnds(mine[part], other[part]), mine[part], other[part]);
    for (const lines of lost) clashes.push({ field: 'prose', ...lines });
    return text;
  };
  const [title, body] = [prose(0), prose(2)];
  const keys = mergesKeys ? mergeFrontMatter(file, was?.[1] ?? '', mine[1], other[1]) : { text: mine[1], clashes: [] };
  const joint = body !== '' && /[^\r\n]$/.test(keys.text) ? lineEndOf(ours) : '';
  return { text: title + keys.text + joint + body, clashes: [...keys.clashes, ...clashes] };
}

const isReadable = (bytes: Buffer): boolean => ifReadable(() => readSpec(bytes)) !== undefined;

/**
 * Merges the rules by key and the prose by line; a clash keeps ours. An unreadable side loses to the other, and
 * `Unreadable` is thrown only when none of the three can be read.
 */
export function mergeSpecs(ancestor: Buffer | undefined, ours: Buffer, theirs: Buffer) {
  const base = ancestor && isReadable(ancestor) ? ancestor : undefined;
  const readable = [ours, theirs].filter(isReadable);
  if (readable.length < 2) {
    const changed = [ours, theirs].filter((side) => !readable.includes(side) && !ancestor?.equals(side));
    return { bytes: readable[0] ?? base ?? readSpec(ours).bytes, clashed: changed.length > 0 };
  }
  if (base?.equals(ours)) return { bytes: theirs, clashed: false };
  if (base?.equals(theirs) || ours.equals(theirs)) return { bytes: ours, clashed: false };
  const { text, encoding } = decodeText(SPEC_FILE, ours);
  const texts = { ancestor: base && unicodeText(base), ours: text, theirs: decodeText(SPEC_FILE, theirs).text };
  const merged = mergeDocuments(SPEC_FILE, texts);
  const bytes = merged.text === text ? ours : encodeText(merged.text, encoding);
  return isReadable(bytes) ? { bytes, clashed: merged.clashes.length > 0 } : { bytes: ours, clashed: true };
}
