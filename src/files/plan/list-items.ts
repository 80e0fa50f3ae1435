/** Parses the items of a block list in batches, reusing those whose text is unchanged. */
import { YamlFault, YamlOverLimit } from '../yaml/faults.js';
import type { List, YamlNode } from '../yaml/nodes.js';
import { type Anchors, checkExpansion, type Parsed, parseYaml } from '../yaml/parse.js';
import { type PhaseReading, readPhase } from './read-phase.js';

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

/** The item of an entry in an block list, with the file's offsets. */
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

/** Where the run of unknown items that begins at `from` ends, or fills a batch. */
function batchEnd(sources: readonly string[], known: readonly (ListItem | undefined)[], from: number): number {
  let to = from + 1;
  for (let size = 0; to < sources.length && !known[to]; to++) {
    size += (sources[to] as string).length;
    if (size > BATCH_CHARACTERS) break;
  }
  return to;
}

/** What the YAML above the list hands down to its items, and the items that need not be parsed again. */
type Inherited = Pick<Parsed, 'defines' | 'expansion'> & { previous: readonly ListItem[] };

/** Reads the items of a block list, each of which goes from one of the bounds to the next. */
export function readEntries(text: string, bounds: readonly number[], { previous, ...above }: Inherited): ListItem[] {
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
    const to = from < singlyUntil ? from + 1 : batchEnd(sources, known, from);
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
