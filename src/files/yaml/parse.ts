/** Parses YAML into nodes that know their offsets, and explains the usual typing mistakes. */
import {
  type AliasEvent,
  CHOMPING_MODE,
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  parseEvents,
  type ScalarEvent,
  type SequenceEvent,
  YAMLException,
} from 'js-yaml';
import { LIMITS } from '../../model/limits.js';
import { lengthAt, lineEnd, lineStart, type PlacedProblem, skipComments } from '../../model/text/lines.js';
import { type Alias, type List, type Mapping, resolve, type Scalar, type Value, type YamlNode } from './nodes.js';

export class YamlFault extends Error {
  constructor(
    readonly offset: number,
    message: string,
    /** The cause is certain, so no slip nearby is offered in its place. */
    readonly certain = false,
  ) {
    super(message);
  }
}

/** YAML that is too deep or too large; the message completes "The front matter ...". */
export class YamlOverLimit extends Error {}

const NO_BREAK_SPACE = 'A no-break space stands here. Replace it with an ordinary space.';

const LONGEST_EXPLAINED_LINE = 2000;
const KEY_AND_VALUE = /^ *((?:- +)*(?:[\w.-]+(?: [\w.-]+)*: +)?)(\S.*)$/;
const QUOTED = /^(?:"(?:[^"\\]|\\[\\"/ntu])*"|'(?:[^']|'')*')$/;
const NEEDS_QUOTES = /^[@`%*!,]|^[>|&?-] *\S+ |^>=|: |:$|^\[.*\] *\S|^\{\{|^(["']).*\1./;

function quote(text: string): string {
  return /["\\]/.test(text) ? `'${text.replaceAll("'", "''")}'` : `"${text}"`;
}

/** The value as it should have been typed, if quotes are what it lacks. */
function quotedForm(value: string): string | undefined {
  if (/^\[.*\]$/.test(value)) {
    const items = value.slice(1, -1).match(/(?:"[^"]*"|'[^']*'|\{[^{}]*\}|\[[^[\]]*\]|[^,])+/g) ?? [];
    const typed = items.map((item) => item.trim());
    const fixed = typed.map((item) => (/^[@`%*!]|^[^"'{[].*[{[]/.test(item) ? quote(item) : item));
    return fixed.join() === typed.join() ? undefined : `[${fixed.join(', ')}]`;
  }
  if (/^\{(?!\{).*\}$/.test(value)) return undefined;
  if (QUOTED.test(value)) return undefined;
  if (/^"[^"]*\\[^"]*"$|^'.*'$/.test(value)) return quote(value.slice(1, -1));
  return NEEDS_QUOTES.test(value) ? quote(value) : undefined;
}

/** Slips that the parser notices only later, or does not name. The group is the slip itself. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^ *(?:- )?(\t)/d, 'A tab is used for indentation, which YAML forbids. Replace the tab with spaces.'],
  [/^ *(?:- +)?(?:-|[\w-]+:)?([^\S \t])/d, NO_BREAK_SPACE],
  [/([^\P{Cc}\t\x85])/du, 'A control character, perhaps pasted from a terminal, stands here. Delete it.'],
  [/^(```)/d, 'A code fence does not belong in front matter. Delete this line and the one that closes it.'],
  [/^ *(?:- +)?\w+(:)[\w"'[{]/d, 'A space is missing after this colon.'],
  [/^ *(-)\w+:/d, 'A space is missing after this dash.'],
];

function slipIn(text: string, start: number): PlacedProblem | undefined {
  const line = text.slice(start, lineEnd(text, start));
  for (const [pattern, message] of SLIPS) {
    const column = pattern.exec(line)?.indices?.[1]?.[0];
    if (column !== undefined) return { offset: start + column, message };
  }
  return undefined;
}

function missingQuotes(text: string, start: number): PlacedProblem | undefined {
  const line = text.slice(start, lineEnd(text, start));
  if (line.length > LONGEST_EXPLAINED_LINE) return undefined;
  const [, key = '', value = ''] = KEY_AND_VALUE.exec(line.replace(/\s#.*/, '').trimEnd()) ?? [];
  const fixed = key === '' ? undefined : quotedForm(value);
  if (fixed === undefined) return undefined;
  return { offset: start + line.indexOf(key) + key.length, message: `This value needs quotes. Write: ${key}${fixed}` };
}

/** Says what the person should change, where the parser's own words would not. */
export function explain(text: string, { offset, message, certain }: YamlFault): PlacedProblem {
  if (certain) return { offset, message };
  const start = lineStart(text, offset);
  const above = lineStart(text, Math.max(0, start - (text.endsWith('\r\n', start) ? 2 : 1)));
  return slipIn(text, start) ?? missingQuotes(text, start) ?? slipIn(text, above) ?? { offset, message };
}

/** An anchored value, with the length and depth that it has once its own aliases are expanded. */
type Anchor = { node: Value; size: number; height: number };
export type Anchors = ReadonlyMap<string, Anchor>;

/** `uses` are the anchors taken from outside the source, and `expansion` is how many characters aliases stand for. */
export type Parsed = { root: YamlNode | undefined; defines: Anchors; uses: Anchors; expansion: number };

export const NO_ANCHORS: Anchors = new Map();

const STYLES = { 1: 'plain', 2: 'single', 3: 'double', 4: 'block', 5: 'block' } as const;
const SEPARATORS = ' \t\r\n,:?-';

export function checkExpansion(characters: number): void {
  if (characters > LIMITS.controlFileBytes) throw new YamlOverLimit('expands to more than 16 MB through its aliases');
}

/** Gives js-yaml's events the offsets that they lack: of empty values, block scalar headers and collections' ends. */
class TreeBuilder {
  readonly defines = new Map<string, Anchor>();
  readonly uses = new Map<string, Anchor>();
  expansion = 0;
  next = 1;
  private cursor = 0;
  private deepest = 0;

  constructor(
    private readonly source: string,
    private readonly events: readonly Event[],
    private readonly base: number,
    private readonly outside: Anchors,
  ) {}

  node(depth: number): YamlNode {
    const event = this.events[this.next++] as AliasEvent | ScalarEvent | SequenceEvent | MappingEvent;
    if (event.type === EVENT_ID.ALIAS) return this.alias(event, depth);
    const { expansion, deepest } = this;
    this.deepest = depth;
    this.cursor = Math.max(this.cursor, event.anchorEnd, event.tagEnd);
    const node = event.type === EVENT_ID.SCALAR ? this.scalar(event) : this.collection(event, depth + 1);
    if (event.tagStart >= 0) this.tag(node, event.tagStart, event.tagEnd);
    if (event.anchorStart >= 0) {
      node.anchor = this.source.slice(event.anchorStart, event.anchorEnd);
      node.outerStart = Math.min(node.outerStart, this.base + event.anchorStart - 1);
      const size = node.end - node.start + this.expansion - expansion;
      this.defines.set(node.anchor, { node, size, height: this.deepest - depth });
    }
    this.deepest = Math.max(deepest, this.deepest);
    return node;
  }

  private reach(depth: number): void {
    if (depth > LIMITS.yamlDepth) throw tooDeep();
    this.deepest = Math.max(this.deepest, depth);
  }

  private after(skipped?: string): number {
    return skipComments(this.source, this.cursor, skipped);
  }

  /** Dropping any other tag would change the meaning: `! grep x` would become `grep x`. */
  private tag(node: Value, start: number, end: number): void {
    const tag = this.source.slice(start, end);
    node.outerStart = this.base + start;
    if (!/^!!(?:str|int|float|bool|null|seq|map|timestamp)$/.test(tag)) {
      throw new YamlFault(node.outerStart, `The YAML tag ${tag} is not supported. Remove it, or quote the value.`);
    }
    if (node.kind === 'scalar') node.typed = tag !== '!!str';
  }

  private alias({ anchorStart, anchorEnd }: AliasEvent, depth: number): Alias {
    const name = this.source.slice(anchorStart, anchorEnd);
    const start = this.base + anchorStart - 1;
    const anchor = this.defines.get(name) ?? this.outside.get(name);
    if (!anchor) throw new YamlFault(start, `No anchor &${name} comes before *${name}. If it is text, quote it.`);
    if (!this.defines.has(name)) this.uses.set(name, anchor);
    this.expansion += anchor.size;
    checkExpansion(this.expansion);
    this.reach(depth + anchor.height);
    this.cursor = anchorEnd;
    return { kind: 'alias', start, end: this.base + anchorEnd, outerStart: start, target: anchor.node };
  }

  private scalar(event: ScalarEvent): Scalar {
    const style = STYLES[event.style];
    let [start, end] = [event.valueStart, event.valueEnd];
    if (style === 'block') {
      start = this.after(SEPARATORS);
      end = this.blockScalarEnd(event, start);
    } else if (start < 0) [start, end] = [this.cursor, this.cursor];
    else if (style !== 'plain') [start, end] = [start - 1, end + 1];
    this.cursor = end;
    const text = getScalarValue(this.source, event);
    const typed = style === 'plain';
    const cut = typed && this.source[end + 1] === '#' && lengthAt(/ #\d/y, this.source, end) > 0;
    start += this.base;
    return { kind: 'scalar', start, end: this.base + end, outerStart: start, text, style, typed, cut };
  }

  /** The end of the last line that belongs to the value. */
  private blockScalarEnd({ valueEnd, chomping, indent }: ScalarEvent, header: number): number {
    for (let next = valueEnd; ; ) {
      const end = next - (this.source.endsWith('\r\n', next) ? 2 : 1);
      next = lineStart(this.source, end);
      if (chomping === CHOMPING_MODE.KEEP || next <= header) return end;
      if (/[^ ]/.test(this.source.slice(next, end)) || (indent >= 0 && end - next > indent)) return end;
    }
  }

  private collection(event: SequenceEvent | MappingEvent, depth: number): List | Mapping {
    this.reach(depth);
    const flow = event.style === COLLECTION_STYLE.FLOW;
    // In `[a: b]` the mapping has no braces of its own.
    const bracketed = flow && this.source[event.start] === (event.type === EVENT_ID.SEQUENCE ? '[' : '{');
    this.cursor = event.start + Number(bracketed);
    const start = this.base + event.start;
    const node: List | Mapping =
      event.type === EVENT_ID.SEQUENCE
        ? { kind: 'list', start, end: start, outerStart: start, flow, items: [], spans: [] }
        : { kind: 'mapping', start, end: start, outerStart: start, flow, pairs: [] };
    if (node.kind === 'list') this.items(node, depth);
    else this.pairs(node, depth);
    this.next++;
    if (bracketed) this.cursor = this.after(SEPARATORS) + 1;
    node.end = this.base + this.cursor;
    return node;
  }

  private items(list: List, depth: number): void {
    while (this.events[this.next]?.type !== EVENT_ID.POP) {
      const dash = list.flow ? undefined : this.after();
      if (dash !== undefined) this.cursor = dash + 1;
      const item = this.node(depth);
      list.items.push(item);
      list.spans.push({ start: dash === undefined ? item.outerStart : this.base + dash, end: item.end });
    }
  }

  private pairs(mapping: Mapping, depth: number): void {
    const keys = new Set<string>();
    while (this.events[this.next]?.type !== EVENT_ID.POP) {
      const keyNode = this.node(depth);
      const key = resolve(keyNode);
      if (key.kind !== 'scalar') throw new YamlFault(keyNode.start, 'A key must be text. Quote this value.');
      if (key.typed && key.text.charCodeAt(0) === 0xa0) throw new YamlFault(keyNode.start, NO_BREAK_SPACE);
      if (keys.has(key.text)) {
        const fix = 'Remove one, or put "- " before it if it starts a new item.';
        throw new YamlFault(keyNode.start, `The key ${JSON.stringify(key.text)} appears twice. ${fix}`, true);
      }
      keys.add(key.text);
      const colon = this.source[this.cursor] === ':' ? this.cursor : this.after();
      if (this.source[colon] === ':') this.cursor = colon + 1;
      mapping.pairs.push({ key: key.text, keyNode, value: this.node(depth) });
    }
  }
}

/** Parses whole lines that begin at `base` in their file, inside `depth` collections. Offsets are the file's. */
export function parseYaml(source: string, base: number, outside = NO_ANCHORS, depth = 0): Parsed {
  const events = eventsOf(source, base);
  const builder = new TreeBuilder(source, events, base, outside);
  const root = events.length > 2 ? builder.node(depth) : undefined;
  if (root && builder.next + 1 < events.length) {
    throw new YamlFault(root.end, 'A second YAML document starts after this. Put "---" on a line of its own.');
  }
  const { defines, uses, expansion } = builder;
  return { root, defines: defines.size > 0 ? defines : NO_ANCHORS, uses: uses.size > 0 ? uses : NO_ANCHORS, expansion };
}

/** The parser holds every token at once, so a source with more of them than this would exhaust memory. */
const MOST_TOKENS = 1_000_000;

const tooDeep = (): Error => new YamlOverLimit(`is nested more than ${LIMITS.yamlDepth} levels deep`);

/** js-yaml's events for lines that begin at `base` in their file. */
function eventsOf(source: string, base: number): Event[] {
  if (source.length > MOST_TOKENS) {
    const token = /[,[{]|[:?-]\s/g;
    for (let count = 0; token.test(source); count++) {
      if (count > MOST_TOKENS) throw new YamlOverLimit('holds more than a million values in one place');
    }
  }
  try {
    return parseEvents(source, { maxDepth: 2 * LIMITS.yamlDepth });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason.includes('maxDepth')) throw tooDeep();
    const fix = 'Check the indentation, colons, quotes and brackets here and on the line above.';
    const offset = base + Math.min(error.mark?.position ?? 0, source.trimEnd().length);
    throw new YamlFault(offset, `The YAML is broken (${error.reason}). ${fix}`);
  }
}
