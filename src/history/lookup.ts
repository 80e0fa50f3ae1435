import { createHash } from 'node:crypto';
import { isJsonObject, type JsonObject } from '../plan/json.js';
import { type JsonLine, type Jsonl, parseLine } from './jsonl.js';
import { isSeal, type Pointer, type TurnSeal } from './records.js';

const HASH_BITS = 64;

export type Found = TurnSeal & { offset: number };

/** On a `status` record: before offset `size`, the last turn was `head`. It spares reading through many refusals. */
export type Shortcut = { size: number; head: Pointer | null };

/** The last turn that was written in full. */
export function lastTurn(file: Jsonl): Found | undefined {
  let shortcut: Shortcut | undefined;
  for (const { bytes, offset } of file.backward()) {
    const record = parseLine(bytes);
    if (isSeal(record)) return { ...record, offset };
    if (!shortcut && record?.type === 'status' && isJsonObject(record.seen)) {
      // A record that starts before the size it saw was moved by an edit, which makes its offsets wrong.
      if (Number(record.seen.size) <= offset) shortcut = record.seen as Shortcut;
    }
    if (shortcut && offset <= shortcut.size) {
      const head = shortcut.head && sealOf(file, shortcut.head);
      if (head || shortcut.head === null) return head ?? undefined;
    }
  }
  return undefined;
}

export function shortcutFor(file: Jsonl, head: Found | undefined): Shortcut {
  // The last line may be a turn's that is still being written, so the shortcut only vouches for those before it.
  const [last] = file.backward();
  return { size: last?.offset ?? 0, head: head ? [head.turnId, head.offset] : null };
}

/** Searches from the end, where the turns that people go back to mostly are. */
export function findSeal(file: Jsonl, turn: string): Found | undefined {
  return asFound(first(file.backward(), 'tool_result', turn));
}

export function recordAt(file: Jsonl, type: string, [turn, offset]: Pointer): Match | undefined {
  return first(file.forward(offset), type, turn) ?? first(file.backward(), type, turn);
}

/**
 * Capsules of phases form a binary trie over the hash of the phase's id, of which the newest is the root. For each
 * bit, a node points at the newest one whose hash first differs from its own there. So a phase is found in a few reads
 * however many there are, and adding one rewrites nothing. Returns the phase's latest turn, and a new node's forks.
 */
export function walkPhases(file: Jsonl, root: Pointer | undefined, phase: string) {
  const hash = hashOf(phase);
  const forks: Record<string, Pointer> = {};
  let pointer = root;
  for (let from = 0; pointer && from <= HASH_BITS; ) {
    const node = sealOf(file, pointer)?.links.node;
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

export function sealOf(file: Jsonl, pointer: Pointer): Found | undefined {
  return asFound(recordAt(file, 'tool_result', pointer));
}

function asFound(match: Match | undefined): Found | undefined {
  return match && isSeal(match.record) ? { ...match.record, offset: match.offset } : undefined;
}

function first(lines: Iterable<JsonLine>, type: string, turn: string): Match | undefined {
  const [id, kind] = [Buffer.from(turn), Buffer.from(type)];
  for (const { bytes, offset } of lines) {
    const record = bytes.includes(id) && bytes.includes(kind) ? parseLine(bytes) : undefined;
    if (record?.type === type && record.turnId === turn) return { record, offset };
  }
  return undefined;
}

function hashOf(phase: string): bigint {
  return createHash('sha256').update(phase).digest().readBigUInt64BE();
}
