/** Parses the items of a block list in batches, reusing those whose text is unchanged. */
import { YamlFault, YamlOverLimit } from '../yaml/faults.js';
import type { List, YamlNode } from '../yaml/nodes.js';
import { type Anchors, checkExpansion, type Parsed, parseYaml } from '../yaml/parse.js';
import { type PhaseReading, readPhase } from './read-phase.js';

/** An item of the phase list. Its offsets count from its own start, so it can be reused wherever its lines move. */
export type ListItem = PhaseReading & {
  source: string;
  end: number;
  defines: Anchors;
  uses: Anchors;
  expansion: number;
};

/** What the YAML above the list hands down to its items, and where it ends. */
type Above = Pick<Parsed, 'defines' | 'expansion'> & { end: number };

/** Each call of the parser has a fixed cost, and holds all its tokens in memory. */
const BATCH_CHARACTERS = 32_000;
/** More messages than this would exhaust memory. */
const MOST_NOTES = 500_000;

/** A slice keeps its whole parent alive, which would be one copy of the file for each edit. */
export const detached = (text: string): string => ` ${text}`.slice(1);

function entryOf(source: string, item: YamlNode, start: number, { defines, uses, expansion }: Parsed): ListItem {
  const { phase, problems, warnings, places } = readPhase(item, start);
  return { phase, problems, warnings, places, source, end: item.end - start, defines, uses, expansion };
}

/** Parses items together. If they have anchors or aliases, nothing: each entry must know its own. */
function parseEntries(sources: readonly string[], anchors: Anchors): ListItem[] | undefined {
  const text = detached(sources.join(''));
  const parsed = parseYaml(text, 0, anchors, 1);
  const items = parsed.root?.kind === 'list' ? parsed.root.items : [];
  if (items.length !== sources.length)
    throw new YamlFault(0, 'This item of the list cannot be read. Check its indentation.');
  if (items.length > 1 && parsed.defines.size + parsed.uses.size > 0) return undefined;
  let end = 0;
  return items.map((item, index) => {
    const start = end;
    end += (sources[index] as string).length;
    return entryOf(text.slice(start, end), item, start, parsed);
  });
}

/** A fault is pinned to one item, so that it reads the same however the items were batched. */
function parseBatch(sources: readonly string[], anchors: Anchors, offset: () => number): ListItem[] | undefined {
  try {
    return parseEntries(sources, anchors);
  } catch (error) {
    if (!(error instanceof YamlFault)) throw error;
    if (sources.length > 1) return undefined;
    throw new YamlFault(offset() + error.offset, error.message, error.certain);
  }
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

function usesSameAnchors({ uses }: ListItem, anchors: Anchors): boolean {
  return uses.size === 0 || [...uses].every(([name, anchor]) => anchors.get(name) === anchor);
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

/** Reads the items of a block list from their lines, parsing only those that `previous` does not have. */
export function readEntries(sources: readonly string[], above: Above, previous: readonly ListItem[]): ListItem[] {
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
    if (entry && usesSameAnchors(entry, anchors)) {
      take(entry);
      continue;
    }
    const to = from < singlyUntil ? from + 1 : batchEnd(sources, known, from);
    const offset = (): number => above.end + sources.slice(0, from).join('').length;
    const batch = parseBatch(sources.slice(from, to), anchors, offset);
    if (batch) batch.forEach(take);
    else singlyUntil = to;
  }
  return entries;
}
