import { type Block, ownRecord, recordsIn } from '../audit/blocks.js';
import { squeeze } from '../audit/quoting.js';
import { digestOf } from '../audit/record.js';
import { redactionsIn } from '../audit/redaction.js';
import { needsNoGap } from '../audit/render.js';
import type { Sides } from './text.js';

/** A block, and the key of the one that it followed. */
type Placed = { block: Block; after: string | undefined };

function keyed(blocks: readonly Block[]): Map<string, Placed> {
  const placed = new Map<string, Placed>();
  const counts = new Map<string, number>();
  let after: string | undefined;
  for (const block of blocks) {
    if (block.links || block.rows) continue;
    const name = block.record ? `record ${block.record.id}` : `note ${squeeze(block.text)}`;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    const key = `${count} ${name}`;
    placed.set(key, { block, after });
    after = key;
  }
  return placed;
}

function contentOf(block: Block | undefined): string | undefined {
  return block && (block.record ? digestOf(block.record) : block.text);
}

/** Theirs, then the records that only we have. A note of ours stays below the block that it followed. */
function orderOf(ours: Map<string, Placed>, theirs: Map<string, Placed>): string[] {
  const runs = new Map<string | undefined, string[]>([[undefined, []]]);
  for (const key of theirs.keys()) runs.set(key, [key]);
  let run = runs.get(undefined);
  for (const [key, { block }] of ours) {
    if (block.record && !runs.has(key)) runs.set(key, [key]);
    if (runs.has(key)) run = runs.get(key);
    else run?.push(key);
  }
  return [...runs.values()].flat();
}

/**
 * The section's records by union and its notes three-way, without the links to archives. Where both sides rewrote a
 * note, both versions stay; where they hold different records under one id, one has to go.
 */
export function mergeBlocks(sides: Sides<readonly Block[]>, lineEnd: string) {
  const ancestor = keyed(sides.ancestor ?? []);
  const ours = keyed(sides.ours);
  const theirs = keyed(sides.theirs);
  const redactions = redactionsIn(recordsIn([...sides.ours, ...sides.theirs]));
  const isRedacted = ({ block: { record } }: Placed) =>
    record && redactions.get(record.id)?.valid.has(digestOf(record));
  const blocks: Block[] = [];
  const ids = new Set<string>();
  let clashed = false;
  let previous: string | undefined;

  function choose(key: string): Placed | undefined {
    const [old, our, their] = [ancestor.get(key), ours.get(key), theirs.get(key)];
    const either = their ?? our;
    if (!our || !their) {
      const deleted = old && either && !ownRecord(old.block) && contentOf(old.block) === contentOf(either.block);
      return deleted ? undefined : either;
    }
    if (Boolean(isRedacted(our)) !== Boolean(isRedacted(their))) return isRedacted(our) ? our : their;
    if (our.block.text === their.block.text || contentOf(our.block) === contentOf(old?.block)) return their;
    if (!our.block.record || [old, our].some((other) => contentOf(other?.block) === contentOf(their.block))) return our;
    clashed = true;
    return ownRecord(their.block) ? their : our;
  }

  for (const key of orderOf(ours, theirs)) {
    const { block, after } = choose(key) ?? {};
    if (!block) continue;
    if (block.record && ids.has(block.record.id)) {
      clashed = true;
      continue;
    }
    if (block.record) ids.add(block.record.id);
    const usualLead = needsNoGap(blocks.at(-1)?.record, block.record) ? '' : lineEnd;
    blocks.push(after === previous ? block : { ...block, lead: usualLead });
    previous = key;
  }
  return { blocks, clashed };
}
