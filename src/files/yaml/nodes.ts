/** A YAML tree in which every node knows its offsets, so that it can be edited in place. */
import { CORE_SCHEMA } from 'js-yaml';
import { entriesOf, isJsonObject, type Json } from '../../model/json.js';

export type Span = { start: number; end: number };

/** `start` is at the value itself, `outerStart` at the anchor or tag before it. */
type Placed = Span & { outerStart: number; anchor?: string };

export type ScalarStyle = 'plain' | 'single' | 'double' | 'block';
export type Scalar = Placed & {
  kind: 'scalar';
  text: string;
  style: ScalarStyle;
  /** False when quotes or a tag say that the text is not a number, a boolean or null. */
  typed: boolean;
  /** Followed by a comment such as `#12`, which was probably meant as text. */
  cut?: boolean;
};
/** `spans` are the items' places, from their dashes in a block list. */
export type List = Placed & { kind: 'list'; flow: boolean; items: YamlNode[]; spans: Span[] };
export type Pair = { key: string; keyNode: YamlNode; value: YamlNode };
export type Mapping = Placed & { kind: 'mapping'; flow: boolean; pairs: Pair[] };
export type Alias = Placed & { kind: 'alias'; target: Value };
export type Value = Scalar | List | Mapping;
export type YamlNode = Value | Alias;

export function resolve(node: YamlNode): Value {
  return node.kind === 'alias' ? node.target : node;
}

export function isEmpty(node: YamlNode): boolean {
  const value = resolve(node);
  return value.kind === 'scalar' && value.typed && value.text === '';
}

export function isNull(node: YamlNode): boolean {
  const value = resolve(node);
  return value.kind === 'scalar' && value.typed && /^(?:|~|null|Null|NULL)$/.test(value.text);
}

/** What is reached through an alias is placed at that alias, which is where a problem with it is reported. */
function through({ start, end }: Span, node: YamlNode): Alias {
  return { kind: 'alias', start, end, outerStart: start, target: resolve(node) };
}

export function itemsOf(node: YamlNode): readonly YamlNode[] {
  const list = resolve(node);
  if (list.kind !== 'list') return [node];
  return node === list ? list.items : list.items.map((item) => through(node, item));
}

export function isMerge({ key, keyNode, value }: Pair): boolean {
  if (key !== '<<' || keyNode.kind !== 'scalar' || !keyNode.typed) return false;
  return itemsOf(value).every((item) => resolve(item).kind === 'mapping');
}

/** The pairs that `<<` brings into a mapping, whether or not the mapping overrides them. */
export function inheritedPairs(mapping: Mapping, identify = (key: string): string => key): Pair[] {
  const merge = mapping.pairs.find(isMerge);
  if (!merge) return [];
  const pairs = new Map<string, Pair>();
  for (const pair of itemsOf(merge.value).flatMap((item) => pairsOf(item, identify))) {
    if (!pairs.has(identify(pair.key))) pairs.set(identify(pair.key), pair);
  }
  return [...pairs.values()];
}

/** A mapping's pairs with merge keys applied. `identify` says which keys are the same key. */
export function pairsOf(node: YamlNode, identify = (key: string): string => key): readonly Pair[] {
  const mapping = resolve(node);
  if (mapping.kind !== 'mapping') return [];
  let pairs = mapping.pairs;
  if (pairs.some(isMerge)) {
    const own = pairs.filter((pair) => !isMerge(pair));
    const keys = new Set(own.map((pair) => identify(pair.key)));
    pairs = [...own, ...inheritedPairs(mapping, identify).filter((pair) => !keys.has(identify(pair.key)))];
  }
  if (node === mapping) return pairs;
  return pairs.map((pair) => ({ ...pair, keyNode: through(node, pair.keyNode), value: through(node, pair.value) }));
}

function scalarToJson({ text, typed }: Scalar): Json {
  if (!typed) return text;
  const value = CORE_SCHEMA.resolveImplicitScalarTag(text).value as Json;
  // JSON has no infinity, and a long row of digits would lose its last ones.
  const inexact = typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return inexact ? text : value === 0 ? 0 : value;
}

const aliased = new WeakMap<Value, Json>();

/** The node's data with YAML's core types; dates stay text. */
export function toJson(node: YamlNode): Json {
  if (node.kind === 'scalar') return scalarToJson(node);
  if (node.kind === 'list') return node.items.map(toJson);
  if (node.kind === 'mapping') return Object.fromEntries(pairsOf(node).map(({ key, value }) => [key, toJson(value)]));
  if (!aliased.has(node.target)) aliased.set(node.target, toJson(node.target));
  return aliased.get(node.target) as Json;
}

/** A node that is in no file, to learn what a value would mean once written. */
export function fromJson(json: Json): Value {
  const place = { start: 0, end: 0, outerStart: 0 };
  if (Array.isArray(json)) return { kind: 'list', flow: true, items: json.map(fromJson), spans: [], ...place };
  if (isJsonObject(json)) {
    const pairs = entriesOf(json).map(([key, value]) => ({ key, keyNode: fromJson(key), value: fromJson(value) }));
    return { kind: 'mapping', flow: true, pairs, ...place };
  }
  return { kind: 'scalar', text: String(json), style: 'plain', typed: typeof json !== 'string', ...place };
}

/** The node and all that is written inside it. Aliases are not followed. */
export function* nodesIn(node: YamlNode): Generator<YamlNode> {
  yield node;
  if (node.kind === 'list') for (const item of node.items) yield* nodesIn(item);
  if (node.kind !== 'mapping') return;
  for (const { keyNode, value } of node.pairs) {
    yield keyNode;
    yield* nodesIn(value);
  }
}
