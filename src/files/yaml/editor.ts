import { isDeepStrictEqual } from 'node:util';
import { addTo } from '../../model/collections.js';
import { entriesOf, isJsonObject, type Json, type JsonObject } from '../../model/json.js';
import { lineEndOf } from '../../model/text/encoding.js';
import { columnOf, lengthAt, lineEnd } from '../../model/text/lines.js';
import {
  fromJson,
  inheritedPairs,
  isMerge,
  type List,
  type Mapping,
  nodesIn,
  type Pair,
  resolve,
  type Span,
  toJson,
  type YamlNode,
} from './nodes.js';
import { renderAfterKey, renderFlowPair, renderInline, renderItem, renderPair, type Style } from './render.js';
import { applySplices, type MemberChanges, rescueComments, type Splice, spliceBlock, spliceFlow } from './splices.js';

/** Where a value stands: after the colon or dash at `lead`, of a member that starts at `start`. */
type Slot = { node: YamlNode; start: number; lead: number; inFlow: boolean };

/** New values by key; `undefined` removes the key. */
export type KeyChanges = ReadonlyMap<string, Json | undefined>;

const exactly = (key: string): string => key;
const noKey = (_key: string): boolean => false;

/** The value as it reads back once written. */
export const asWritten = (value: Json): Json => toJson(fromJson(value));

/** A node on one line, with its aliases expanded and its numbers as typed. */
function renderNode(node: YamlNode, style: Style): string {
  const value = resolve(node);
  if (value.kind === 'list') return `[${value.items.map((item) => renderNode(item, style)).join(', ')}]`;
  if (value.kind === 'mapping') {
    const pairs = value.pairs.map((pair) => `${renderNode(pair.keyNode, style)}: ${renderNode(pair.value, style)}`);
    return `{${pairs.join(', ')}}`;
  }
  if (value.typed && /^[\w.+~<-]*$/.test(value.text)) return value.text || 'null';
  return renderInline(value.text, style, true);
}

/** Collects the smallest changes to a text that give its parsed nodes new values. */
export class YamlEditor {
  readonly style: Style;
  private readonly splices: Splice[] = [];
  /** Anchored values that change or go: their aliases must keep the old value. */
  private readonly unshared = new Set<YamlNode>();

  constructor(
    readonly text: string,
    oneLine: boolean,
  ) {
    this.style = { lineBreak: lineEndOf(text), oneLine };
  }

  /** The edited text. `root` is needed when a changed value may have aliases. */
  finish(root?: YamlNode): string {
    for (const node of root && this.unshared.size > 0 ? nodesIn(root) : []) {
      if (node.kind !== 'alias' || !this.unshared.has(node.target) || this.unshared.has(node)) continue;
      this.splice(node.start, node.end, renderNode(node, this.style));
    }
    return applySplices(this.text, this.splices);
  }

  splice(start: number, end: number, text: string): void {
    this.splices.push({ start, end, text });
  }

  discard(node: YamlNode): void {
    for (const inner of nodesIn(node)) if (inner.anchor || inner.kind === 'alias') this.unshared.add(inner);
  }

  /** A splice that takes `gone` out of the text, but not the comments among them. */
  private spliceOut(splice: Splice, gone: readonly YamlNode[] | undefined): void {
    this.splices.push(...(gone ? rescueComments(this.text, splice, gone) : []), splice);
  }

  /** `gone` are the nodes of the removed members. Without it, their comments go with them. */
  changeMembers(flow: boolean, members: readonly Span[], changes: MemberChanges, gone?: readonly YamlNode[]): void {
    for (const splice of (flow ? spliceFlow : spliceBlock)(this.text, members, changes)) this.spliceOut(splice, gone);
  }

  slotOf(mapping: Mapping, { keyNode, value }: Pair): Slot {
    const lead = keyNode.end + lengthAt(/\s*:/y, this.text, keyNode.end);
    return { node: value, start: keyNode.outerStart, lead, inFlow: mapping.flow };
  }

  /** The style for what is added to a mapping: JSON stays JSON. */
  styleIn({ flow, pairs }: Mapping): Style {
    const key = pairs[0]?.keyNode;
    return flow && key?.kind === 'scalar' && key.style === 'double' ? { ...this.style, quoted: true } : this.style;
  }

  /** `identify` gives the one name of a key's spellings. Where `isText`, values are as typed: `007` already is "007". */
  setKeys(mapping: Mapping, changes: KeyChanges, identify = exactly, isText = noKey): void {
    const { flow, pairs } = mapping;
    const indexes = new Map(pairs.map((pair, index) => [identify(pair.key), index]));
    const inherited = new Set(inheritedPairs(mapping, identify).map((pair) => identify(pair.key)));
    const removed = new Set<number>();
    const added: [string, Json][] = [];
    for (const [key, change] of changes) {
      // An inherited key cannot be removed, only overridden.
      const value = change === undefined && inherited.has(key) ? null : change;
      const index = indexes.get(key) ?? -1;
      const pair = pairs[index];
      if (value === undefined) {
        if (pair) this.discard(pair.value);
        if (pair) removed.add(index);
      } else if (pair) this.setValue(this.slotOf(mapping, pair), value, isText(key));
      else added.push([key, value]);
    }
    if (removed.size === 0 && added.length === 0) return;
    const style = this.styleIn(mapping);
    const last = pairs.findLastIndex((_, index) => !removed.has(index));
    if (flow && last < 0) {
      const text = renderInline(Object.fromEntries(added), style, true);
      this.spliceOut({ start: mapping.start, end: mapping.end, text }, [mapping]);
      return;
    }
    const members = pairs.map(({ keyNode, value }) => ({ start: keyNode.outerStart, end: value.end }));
    const indent = flow ? 0 : columnOf(this.text, (members[0] as Span).start);
    const texts = added.map(([key, value]) => (flow ? renderFlowPair : renderPair)(key, value, style, indent));
    const after = flow ? last : pairs.length - 1;
    const gone = pairs.flatMap(({ keyNode, value }, index) => (removed.has(index) ? [keyNode, value] : []));
    this.changeMembers(flow, members, { removed, inserted: new Map(texts.length > 0 ? [[after, texts]] : []) }, gone);
  }

  /** Changes keys of a mapping that is only an alias, by inheriting from it. */
  override(alias: YamlNode, changes: KeyChanges): void {
    const pairs = [...changes].map(([key, value]) => renderFlowPair(key, value ?? null, this.style));
    this.splice(alias.start, alias.start, '{<<: ');
    this.splice(alias.end, alias.end, `, ${pairs.join(', ')}}`);
  }

  setValue(slot: Slot, value: Json, isText = false): void {
    const { node } = slot;
    if (isDeepStrictEqual(toJson(node), asWritten(value))) return;
    if (node.anchor) this.unshared.add(node);
    if (node.kind === 'list' && Array.isArray(value) && this.patchList(node, value, isText)) return;
    if (node.kind === 'mapping' && isJsonObject(value) && this.patchMapping(node, value)) return;
    this.replace(slot, value);
  }

  private patchMapping(mapping: Mapping, value: JsonObject): boolean {
    const wanted = new Map<string, Json | undefined>(entriesOf(value));
    const unbraced = mapping.flow && this.text[mapping.start] !== '{';
    if (unbraced || mapping.pairs.some(isMerge) || !mapping.pairs.some(({ key }) => wanted.has(key))) return false;
    for (const { key } of mapping.pairs) if (!wanted.has(key)) wanted.set(key, undefined);
    this.setKeys(mapping, wanted);
    return true;
  }

  private patchList(list: List, values: readonly Json[], isText: boolean): boolean {
    const [first] = list.items;
    const nested = !list.flow && /\S/.test(this.text.slice(list.start - columnOf(this.text, list.start), list.start));
    if (!first || values.length === 0 || nested) return false;
    const keys = list.items.map((item) => JSON.stringify(isText && item.kind === 'scalar' ? item.text : toJson(item)));
    const { removed, replaced, inserted } = matchItems(keys, values);
    for (const index of removed) this.discard(list.items[index] as YamlNode);
    for (const [index, value] of replaced) {
      const { start } = list.spans[index] as Span;
      this.setValue({ node: list.items[index] as YamlNode, start, lead: start + 1, inFlow: list.flow }, value, isText);
    }
    const like = first.kind === 'scalar' ? first.style : undefined;
    const indent = list.flow ? 0 : columnOf(this.text, list.start);
    const render = (value: Json): string =>
      list.flow ? renderInline(value, this.style, true, like) : renderItem(value, this.style, indent, like);
    const texts = new Map([...inserted].map(([index, added]) => [index, added.map(render)]));
    const gone = list.items.filter((_, index) => removed.has(index));
    this.changeMembers(list.flow, list.spans, { removed, inserted: texts }, gone);
    return true;
  }

  /** Writes a value anew. Comments beside the old one stay on the key's line. */
  replace({ node, start, lead, inFlow }: Slot, value: Json): void {
    this.discard(node);
    const { text, style } = this;
    const like = node.kind === 'scalar' ? node.style : undefined;
    if (inFlow) {
      const space = node.start === node.end ? (text[node.start - 1] === ':' ? ' ' : ': ') : '';
      const inline = space + renderInline(value, style, true, like);
      this.spliceOut({ start: node.outerStart, end: node.end, text: inline }, [node]);
      return;
    }
    const written = renderAfterKey(value, style, columnOf(text, start), like);
    const firstBreak = lineEnd(written, 0);
    const isBlock = like === 'block' || (node.kind !== 'scalar' && node.kind !== 'alias' && !node.flow);
    if (!isBlock && node.end > node.start && firstBreak === written.length) {
      const anchor = node.anchor ? `&${node.anchor} ` : '';
      this.spliceOut({ start: node.outerStart, end: node.end, text: anchor + written.slice(1) }, [node]);
      return;
    }
    const keyLineEnd = lineEnd(text, lead);
    const beside = node.end <= keyLineEnd && like !== 'block' ? node.end : lead;
    const hasComment = beside === node.end || isBlock || node.start > keyLineEnd;
    const comment = hasComment ? (/(?<![ \t])[ \t]+#.*/s.exec(text.slice(beside, keyLineEnd))?.[0] ?? '') : '';
    const replacement = written.slice(0, firstBreak) + comment + written.slice(firstBreak);
    this.spliceOut({ start: lead, end: lineEnd(text, node.end), text: replacement }, [node]);
  }
}

/** Turns a list, given as the JSON of each item, into `values`, keeping the items that are still there in order. */
function matchItems(keys: readonly string[], values: readonly Json[]) {
  const changes = {
    removed: new Set<number>(),
    replaced: new Map<number, Json>(),
    inserted: new Map<number, Json[]>(),
  };
  const positions = new Map<string, number[]>();
  for (let index = keys.length - 1; index >= 0; index--) addTo(positions, keys[index] as string, index);
  let next = 0;
  let pending: Json[] = [];
  const settle = (kept: number): void => {
    const overwritten = Math.min(pending.length, kept - next);
    for (let index = next; index < kept; index++) {
      if (index - next < overwritten) changes.replaced.set(index, pending[index - next] as Json);
      else changes.removed.add(index);
    }
    if (pending.length > overwritten) changes.inserted.set(kept - 1, pending.slice(overwritten));
    pending = [];
    next = kept + 1;
  };
  for (const value of values) {
    const candidates = positions.get(JSON.stringify(value)) ?? [];
    let index = candidates.pop();
    while (index !== undefined && index < next) index = candidates.pop();
    if (index === undefined) pending.push(value);
    else settle(index);
  }
  settle(keys.length);
  return changes;
}
