/** Reads the `phases` list of PLAN.md, parsing as little of it as a change allows. */

import { isDeepStrictEqual } from 'node:util';
import { LIMITS } from '../../model/limits.js';
import type { Phase } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { ruleKey, squash } from '../../model/spellings.js';
import { lengthAt, lineStart, nextLine, type PlacedProblem, skipComments } from '../../model/text/lines.js';
import { ifPossible } from '../../platform/if-possible.js';
import { keyWarnings, nearMiss, reject } from '../front-matter/key-readers.js';
import { type FrontMatterBlock, parseBlock, readBlock } from '../front-matter/read.js';
import type { List, YamlNode } from '../yaml/nodes.js';
import { isNull, itemsOf, type Pair, pairsOf, resolve } from '../yaml/nodes.js';
import {
  type Anchors,
  checkExpansion,
  NO_ANCHORS,
  type Parsed,
  parseYaml,
  YamlFault,
  YamlOverLimit,
} from '../yaml/parse.js';
import { type PhaseReading, readPhase } from './read-phase.js';

export const PLAN_FILE = 'PLAN.md';

type Top = { hasPhaseList: boolean; problems: PlacedProblem[]; warnings: PlacedProblem[] };

export type PhaseList = Top & {
  entries: ListItem[];
  /** Where each entry's offsets count from. */
  starts: number[];
  /** Set for a block list, whose entries are parsed apart from the rest. */
  outline?: Outline;
};

type Outline = {
  /** The column of the dashes. */
  indent: number;
  /** From the line after the key to the line after the last item. */
  listStart: number;
  listEnd: number;
  /** The YAML above the first dash, and the anchors that it defines. */
  head: string;
  anchors: Anchors;
};

const LIST_OPENING = /^ *["']?phases["']? *:[ \t]*(?:#.*)?(?=[\r\n])/im;

export function phasesPair(root: YamlNode | undefined): Pair | undefined {
  return root && pairsOf(root).find(({ key }) => squash(key) === 'phases');
}

function checkCount(count: number): void {
  if (count <= LIMITS.phases) return;
  const hint = `Move finished phases from ${PLAN_FILE} to another file.`;
  throw new Refusal('LIMIT_EXCEEDED', `${PLAN_FILE} has more than ${LIMITS.phases} phases.`, hint);
}

function readTop(root: YamlNode | undefined): Top {
  const list = phasesPair(root);
  const top: Top = { hasPhaseList: list !== undefined, problems: [], warnings: [] };
  for (const { key, keyNode, value } of root ? pairsOf(root) : []) {
    if (key === list?.key) {
      if (isNull(value) || resolve(value).kind === 'list') continue;
      reject(top.problems, value, 'phases must be a list. Start each phase with "- ", as in "- id: my-id".');
    } else if (squash(key) === 'phases') {
      reject(top.problems, keyNode, `"${key}" and "${list?.key}" are the same key. Keep one of them.`);
    } else if (!list && /^(?:tasks|steps|stages|milestones)$/i.test(key)) {
      reject(top.warnings, keyNode, `The key "${key}" has no effect. Did you mean "phases"?`);
    } else if (!value.anchor && !/^(?:name|format|scope|history|copy)$/.test(ruleKey(key) ?? 'name')) {
      const message = `The key "${key}" has no effect here. It belongs in SPEC.md, or inside a phase.`;
      top.warnings.push(...keyWarnings(ruleKey(key) ?? key, [{ offset: keyNode.start, message }]));
    } else top.warnings.push(...nearMiss(key, keyNode, ['phases']));
  }
  return top;
}

/** Where the items of a block list begin, and last where the list ends. Inner lines are always indented further. */
function splitItems(text: string, first: number, indent: number, limit: number): number[] {
  const shallowLine = new RegExp(`[\\r\\n] {0,${indent}}[^ \\t\\r\\n#]`, 'g');
  const starts = [first];
  shallowLine.lastIndex = first;
  while (shallowLine.test(text) && shallowLine.lastIndex <= limit) {
    const mark = shallowLine.lastIndex - 1;
    const start = lineStart(text, mark);
    checkCount(starts.push(start) - 1);
    if (text[mark] !== '-' || mark - start !== indent || text.charCodeAt(mark + 1) > 32) return starts;
  }
  checkCount(starts.push(limit) - 1);
  return starts;
}

/** The YAML around the list may need the list's anchors, so only a parse of the whole can tell that it is broken. */
function parseFrame(source: string, base: number): Parsed | undefined {
  try {
    return parseYaml(source, base);
  } catch (error) {
    if (error instanceof YamlFault) return undefined;
    throw error;
  }
}

/** Reads the usual block list item by item, which bounds memory and lets unchanged items be reused. */
function readOutlined(text: string, block: FrontMatterBlock, yaml: string, previous?: PhaseList) {
  const opening = LIST_OPENING.exec(yaml);
  if (!opening) return undefined;
  const afterKey = block.start + opening.index + opening[0].length;
  const dash = skipComments(text, afterKey, ' \r\n');
  if (dash >= block.end || lengthAt(/-\s/y, text, dash) === 0) return undefined;
  const first = lineStart(text, dash);
  const indent = dash - first;
  const bounds = splitItems(text, first, indent, block.end);
  const [starts, listEnd] = [bounds.slice(0, -1), bounds.at(-1) as number];

  const head = detached(`${text.slice(block.start, dash)}- {}\n`);
  const frame = parseFrame(head + text.slice(listEnd, block.end), block.start);
  const list = phasesPair(frame?.root)?.value;
  if (!frame || list?.kind !== 'list' || list.start !== dash || list.items.length !== 1) return undefined;
  const top = readTop(frame.root);
  for (const note of [...top.problems, ...top.warnings]) {
    if (note.offset > dash) note.offset += listEnd - block.start - head.length;
  }
  const anchors = previous?.outline?.head === head ? previous.outline.anchors : parseFrame(head, 0)?.defines;
  if (!anchors) return undefined;
  const inherited = { defines: anchors, expansion: frame.expansion, previous: previous?.entries ?? [] };
  const entries = readEntries(text, bounds, inherited);
  return { ...top, entries, starts, outline: { indent, listStart: nextLine(text, afterKey), listEnd, head, anchors } };
}

function readWhole(text: string, block: FrontMatterBlock | undefined): PhaseList {
  const root = parseBlock(PLAN_FILE, text, block);
  const list = phasesPair(root)?.value;
  const items = list && resolve(list).kind === 'list' ? itemsOf(list) : [];
  checkCount(items.length);
  const unshared = { source: '', defines: NO_ANCHORS, uses: NO_ANCHORS, expansion: 0 };
  const entries = items.map((item) => ({ ...readPhase(item), ...unshared, end: item.end }));
  return { ...readTop(root), entries, starts: entries.map(() => 0) };
}

/** The greatest length up to `most` that passes, found by halving. `isSame` compares only the part that is in doubt. */
function sharedLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (isSame(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** An edit seldom touches more items than this, and a full reading is better at finding those that only moved. */
const MOST_ITEMS_PATCHED = 8;

/**
 * Reads a change that lies within a few items, as most edits do, without looking at the other items. Nothing if it
 * could bear on them or on the YAML around the list, or if it is broken: a full reading then says why.
 */
function readPatched(text: string, { head: old, list }: Previous): PhaseList | undefined {
  const { outline, entries, starts } = list;
  if (!outline || list.problems.length + list.warnings.length > 0) return undefined;
  const most = Math.min(old.length, text.length);
  const sameHead = sharedLength(most, (from, to) => old.slice(from, to) === text.slice(from, to));
  const tail = (whole: string, from: number, to: number): string => whole.slice(whole.length - to, whole.length - from);
  const sameTail = sharedLength(most - sameHead, (from, to) => tail(old, from, to) === tail(text, from, to));
  const changed = { start: sameHead, end: old.length - sameTail };
  // The first item's dash and the last one's line end must lie outside the change.
  const from = starts.findLastIndex((start) => start + outline.indent + 2 <= changed.start);
  let to = from + 1;
  while (to < starts.length && (starts[to] as number) <= changed.end) to++;
  const [start, oldEnd] = [starts[from], starts[to] ?? outline.listEnd];
  if (start === undefined || oldEnd <= changed.end || to - from > MOST_ITEMS_PATCHED) return undefined;
  const shift = text.length - old.length;
  const bounds = splitItems(text, start, outline.indent, oldEnd + shift);
  if (bounds.at(-1) !== oldEnd + shift || bounds.length - 1 > MOST_ITEMS_PATCHED) return undefined;
  const replaced = entries.slice(from, to);
  const fresh = ifPossible(() => readEntries(text, bounds, { defines: NO_ANCHORS, expansion: 0, previous: replaced }));
  if (!fresh || [...replaced, ...fresh].some(({ defines }) => defines.size > 0)) return undefined;
  checkCount(entries.length - replaced.length + fresh.length);
  const later = starts.slice(to).map((at) => at + shift);
  return {
    ...list,
    entries: entries.toSpliced(from, to - from, ...fresh),
    starts: starts.slice(0, from).concat(bounds.slice(0, -1), later),
    outline: { ...outline, listEnd: outline.listEnd + shift },
  };
}

type Previous = { head: string; list: PhaseList; byId: ReadonlyMap<string, Phase> };

/** `text` is the file up to the end of its front matter. Phases that mean the same as before keep their identity. */
export function readPhaseList(text: string, block: FrontMatterBlock | undefined, previous?: Previous): PhaseList {
  const list =
    (block && previous && readPatched(text, previous)) ??
    (block && readBlock(PLAN_FILE, text, block, (yaml) => readOutlined(text, block, yaml, previous?.list))) ??
    readWhole(text, block);
  const known = previous?.list.entries;
  list.entries.forEach((entry, index) => {
    if (!known || !entry.phase || entry === known[index]) return;
    const before = previous.byId.get(entry.phase.id);
    if (before && before !== entry.phase && isDeepStrictEqual(before, entry.phase)) entry.phase = before;
  });
  return list;
}

/** An item of the phase list. Its offsets count from its own start, so it can be reused wherever its lines move. */
export type ListItem = PhaseReading & Omit<Parsed, 'root'> & { source: string; end: number };

/** Each call of the parser has a fixed cost, and holds all its tokens in memory. */
const BATCH_CHARACTERS = 32_000;
/** More messages than this would exhaust memory. */
const MOST_NOTES = 500_000;

/** A slice keeps its whole parent alive, which would be one copy of the file for each edit. */
export const detached = (text: string): string => ` ${text}`.slice(1);

/** Parses items together. If they have anchors or aliases, nothing: each entry must know its own. */
function parseEntries(sources: readonly string[], anchors: Anchors): ListItem[] | undefined {
  const text = detached(sources.join(''));
  const { root, defines, uses, expansion } = parseYaml(text, 0, anchors, 1);
  const items = root?.kind === 'list' ? root.items : [];
  if (items.length !== sources.length)
    throw new YamlFault(0, 'This item of the list cannot be read. Check its indentation.');
  if (items.length > 1 && defines.size + uses.size > 0) return undefined;
  let next = 0;
  return items.map((item, index) => {
    const start = next;
    next += (sources[index] as string).length;
    const { phase, problems, warnings, places } = readPhase(item, start);
    const [source, end] = [text.slice(start, next), item.end - start];
    return { phase, problems, warnings, places, source, end, defines, uses, expansion };
  });
}

/** The item of an entry in a block list, with the file's offsets. */
export function itemOf(entry: ListItem, start: number): YamlNode {
  return (parseYaml(entry.source, start, entry.uses, 1).root as List).items[0] as YamlNode;
}

/** For each source, the earlier item with that text. Most are where they were, which spares the index. */
function knownItems(sources: readonly string[], previous: readonly ListItem[]): (ListItem | undefined)[] {
  let bySource: Map<string, ListItem> | undefined;
  return sources.map((source, at) => {
    if (previous[at]?.source === source) return previous[at];
    bySource ??= new Map(previous.map((item) => [item.source, item]));
    return bySource.get(source);
  });
}

/** What the YAML above the list hands down to its items, and the items that need not be parsed again. */
type Inherited = Pick<Parsed, 'defines' | 'expansion'> & { previous: readonly ListItem[] };

/** Reads the items of a block list, each of which goes from one of the bounds to the next. */
function readEntries(text: string, bounds: readonly number[], { previous, ...above }: Inherited): ListItem[] {
  const sources = bounds.slice(1).map((end, index) => text.slice(bounds[index], end));
  const known = previous.length > 0 ? knownItems(sources, previous) : [];
  const anchors = new Map(above.defines);
  const entries: ListItem[] = [];
  let { expansion } = above;
  let singlyUntil = 0;
  let notes = 0;
  const take = (entry: ListItem): void => {
    entries.push(entry);
    if (entry.defines.size > 0) for (const [name, anchor] of entry.defines) anchors.set(name, anchor);
    expansion += entry.expansion;
    checkExpansion(expansion);
    notes += entry.problems.length + entry.warnings.length;
    if (notes > MOST_NOTES) throw new YamlOverLimit('has more than half a million faults');
  };
  while (entries.length < sources.length) {
    const from = entries.length;
    const entry = known[from];
    if (entry && (entry.uses.size === 0 || [...entry.uses].every(([name, anchor]) => anchors.get(name) === anchor))) {
      take(entry);
      continue;
    }
    let to = from + 1;
    const fitsBatch = (): boolean => (bounds[to + 1] as number) - (bounds[from + 1] as number) <= BATCH_CHARACTERS;
    while (from >= singlyUntil && to < sources.length && !known[to] && fitsBatch()) to++;
    try {
      parseEntries(sources.slice(from, to), anchors)?.forEach(take);
    } catch (error) {
      if (!(error instanceof YamlFault)) throw error;
      // A fault is pinned to one item, so that it reads the same however the items were batched.
      const offset = (bounds[from] as number) + error.offset;
      if (to === from + 1) throw new YamlFault(offset, error.message, error.certain);
    }
    if (entries.length === from) singlyUntil = to;
  }
  return entries;
}
