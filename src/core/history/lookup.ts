// Finds the head, an entry or a capsule in a session's file without reading all of it.
import { createHash } from 'node:crypto';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import { type ClosingRecord, isClosing, type Pointer } from './entry.js';
import { type JsonLine, type Jsonl, parseLine } from './jsonl.js';

const HASH_BITS = 64;

export type ClosingAt = ClosingRecord & { offset: number };

/** On a `status` record: before offset `size`, the last entry was `head`. It spares reading through many refusals. */
type HeadHint = { size: number; head: Pointer | null };

/** The last entry that was written in full. */
export function lastEntry(file: Jsonl): ClosingAt | undefined {
  let hint: HeadHint | undefined;
  for (const { bytes, offset } of file.backward()) {
    const record = parseLine(bytes);
    if (isClosing(record)) return { ...record, offset };
    if (!hint && record?.type === 'status' && isJsonObject(record.seen)) {
      // A record that starts before the size it saw was moved by an edit, which makes its offsets wrong.
      if (Number(record.seen.size) <= offset) hint = record.seen as HeadHint;
    }
    if (hint && offset <= hint.size) {
      const head = hint.head && closingAt(file, hint.head);
      if (head || hint.head === null) return head ?? undefined;
    }
  }
  return undefined;
}

export function headHintFor(file: Jsonl, head: ClosingAt | undefined): HeadHint {
  // The last line may be an entry's that is still being written, so the hint only vouches for those before it.
  const [last] = file.backward();
  return { size: last?.offset ?? 0, head: head ? [head.turnId, head.offset] : null };
}

/** Searches from the end, where the entries that people go back to mostly are. */
export function findClosing(file: Jsonl, entryId: string): ClosingAt | undefined {
  return asClosing(first(file.backward(), 'tool_result', entryId));
}

export function recordAt(file: Jsonl, type: string, [entryId, offset]: Pointer): Match | undefined {
  return first(file.forward(offset), type, entryId) ?? first(file.backward(), type, entryId);
}

/**
 * Capsules of phases form a binary trie over the hash of the phase's id, of which the newest is the root. For each
 * bit, a node points at the newest one whose hash first differs from its own there. So a phase is found in a few reads
 * however many there are, and adding one rewrites nothing. Returns the phase's latest entry, and a new node's forks.
 */
export function walkPhases(file: Jsonl, root: Pointer | undefined, phase: string) {
  const hash = hashOf(phase);
  const forks: Record<string, Pointer> = {};
  let pointer = root;
  for (let from = 0; pointer && from <= HASH_BITS; ) {
    const node = closingAt(file, pointer)?.links.node;
    if (!node) break;
    const difference = hash ^ hashOf(node.phase);
    const bit = difference === 0n ? HASH_BITS : HASH_BITS - difference.toString(2).length;
    for (const [at, fork] of Object.entries(node.forks)) if (Number(at) >= from && Number(at) < bit) forks[at] = fork;
    if (node.phase === phase) return { latest: pointer, node: { phase, forks } };
    forks[bit] = pointer;
    pointer = node.forks[bit];
    from = Math.max(from, bit) + 1;
  }
  return { node: { phase, forks } };
}

type Match = { record: JsonObject; offset: number };

export function closingAt(file: Jsonl, pointer: Pointer): ClosingAt | undefined {
  return asClosing(recordAt(file, 'tool_result', pointer));
}

function asClosing(match: Match | undefined): ClosingAt | undefined {
  return match && isClosing(match.record) ? { ...match.record, offset: match.offset } : undefined;
}

function first(lines: Iterable<JsonLine>, type: string, entryId: string): Match | undefined {
  const [id, kind] = [Buffer.from(entryId), Buffer.from(type)];
  for (const { bytes, offset } of lines) {
    const record = bytes.includes(id) && bytes.includes(kind) ? parseLine(bytes) : undefined;
    if (record?.type === type && record.turnId === entryId) return { record, offset };
  }
  return undefined;
}

function hashOf(phase: string): bigint {
  return createHash('sha256').update(phase).digest().readBigUInt64BE();
}
