// A session's file: finds the head, an entry or a capsule without reading all of it, and works out the records to append.
import { createHash } from 'node:crypto';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import { newId } from '../../model/names.js';
import { abridge, abridgeText } from './abridge.js';
import type { ClosingRecord, HistoryEntryInput, Links, PendingEntry, Pointer } from './entry.js';
import { isClosing } from './entry.js';
import { type Jsonl, parseLine } from './jsonl.js';

const HASH_BITS = 64;
const MAX_DECISIONS = 100;

type Match = { record: JsonObject; offset: number };
type ClosingAt = ClosingRecord & { offset: number };

/** On a `status` record: before offset `size`, the last entry was `head`. It spares reading through many refusals. */
type HeadHint = { size: number; head: Pointer | null };

/** The last entry that was written in full. */
export function lastEntry(file: Jsonl): ClosingAt | undefined {
  let hint: HeadHint | undefined;
  for (const { bytes, offset } of file.backward()) {
    const record = parseLine(bytes);
    if (isClosing(record)) return { ...record, offset };
    const seen = record?.type === 'status' ? record.seen : undefined;
    // A record that starts before the size it saw was moved by an edit, which makes its offsets wrong.
    if (isJsonObject(seen) && Number(seen.size) <= offset) hint ??= seen as HeadHint;
    if (hint && offset <= hint.size) {
      const head = hint.head && closingAt(file, hint.head);
      if (head || hint.head === null) return head ?? undefined;
    }
  }
  return undefined;
}

/** Searches on from the pointer's offset, and then from the end. */
export function recordAt(file: Jsonl, type: string, [entryId, from]: Pointer): Match | undefined {
  const [id, kind] = [Buffer.from(entryId), Buffer.from(type)];
  for (const lines of [file.forward(from), file.backward()])
    for (const { bytes, offset } of lines) {
      const record = bytes.includes(id) && bytes.includes(kind) ? parseLine(bytes) : undefined;
      if (record?.type === type && record.turnId === entryId) return { record, offset };
    }
  return undefined;
}

export function closingAt(file: Jsonl, pointer: Pointer): ClosingAt | undefined {
  const match = recordAt(file, 'tool_result', pointer);
  return match && isClosing(match.record) ? { ...match.record, offset: match.offset } : undefined;
}

/**
 * Capsules of phases form a binary trie over the hash of the phase's id, of which the newest is the root. For each
 * bit, a node points at the newest one whose hash first differs from its own there. So a phase is found in a few reads
 * however many there are, and adding one rewrites nothing. Returns the phase's latest entry, and a new node's forks.
 */
export function walkPhases(file: Jsonl, root: Pointer | undefined, phase: string) {
  const hashOf = (id: string): bigint => createHash('sha256').update(id).digest().readBigUInt64BE();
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

function entryRecords(file: Jsonl, entry: PendingEntry, head: ClosingAt | undefined): JsonObject[] {
  const { turnId, parentTurnId, timestamp, input } = entry;
  const { tool, args, result, label, changes, base, landed, reverts, checkpoint, decisions = [] } = input;
  const record = (type: string, fields: JsonObject) => ({ type, turnId, parentTurnId, timestamp, ...fields });
  const records = [
    record('user', { content: label }),
    record('assistant', { toolCalls: [{ name: tool, arguments: args }] }),
    ...decisions.map((content) => record('loop_decision', { content })),
  ];
  if (checkpoint) {
    const { label, capsule, phase, model, tokens } = checkpoint;
    records.push(record('checkpoint', { label, model, tokens }));
    if (capsule) records.push(record('capsule', { label, phase, content: capsule }));
  }
  const [abandoned, links] = [input.parent === undefined ? undefined : head?.turnId, linksOf(file, entry, head)];
  return [...records, record('tool_result', { label, result, changes, base, landed, reverts, abandoned, links })];
}

/** What is kept of an entry. Changes and capsules are needed whole; the rest is only for people to read. */
export function abridgeEntry({ args, result, label, decisions, ...whole }: HistoryEntryInput): HistoryEntryInput {
  const kept = { ...whole, args: abridge(args), result: abridge(result), label: abridgeText(label) };
  return decisions ? { ...kept, decisions: abridgeDecisions(decisions) } : kept;
}

/** The entry's records that the file does not have yet: all of them, unless an earlier try was cut short. */
export function missingRecords(file: Jsonl, entry: PendingEntry): JsonObject[] {
  const head = lastEntry(file);
  if (head?.turnId === entry.turnId) return [];
  let written = 0;
  for (const { bytes } of file.forward(entry.offset)) {
    const record = bytes.includes(entry.turnId) ? parseLine(bytes) : undefined;
    if (record?.turnId !== entry.turnId) continue;
    if (isClosing(record)) return [];
    written++;
  }
  const records = entryRecords(file, entry, head);
  return records.slice(Math.min(written, records.length - 1));
}

/** A `status` record with its decisions. It names the head but is no entry, so it may be written without the lock. */
export function statusRecords(file: Jsonl, timestamp: string, fields: JsonObject, why: string[] = []): JsonObject[] {
  const head = lastEntry(file);
  const place = { turnId: head?.turnId ?? null, parentTurnId: head?.parentTurnId ?? null, timestamp };
  // The last line may be an entry's that is still being written, so the hint only vouches for those before it.
  const [last] = file.backward();
  const seen: HeadHint = { size: last?.offset ?? 0, head: head ? [head.turnId, head.offset] : null };
  return [
    ...abridgeDecisions(why).map((content) => ({ type: 'loop_decision', ...place, content, refusal: true })),
    { type: 'status', ...place, ...fields, seen },
  ];
}

function linksOf(file: Jsonl, entry: PendingEntry, head: ClosingAt | undefined): Links {
  const { turnId, parentTurnId, parentOffset, offset, input } = entry;
  const parent = parentTurnId === null ? undefined : closingAt(file, [parentTurnId, parentOffset]);
  const links = { count: (head?.links.count ?? 0) + 1, capsule: parent?.links.capsule, phases: head?.links.phases };
  const { capsule, phase } = input.checkpoint ?? {};
  if (!capsule) return links;
  const self: Pointer = [turnId, Math.min(offset, file.size)];
  if (phase === undefined) return { ...links, capsule: self };
  return { ...links, phases: self, node: walkPhases(file, links.phases, phase).node };
}

function abridgeDecisions(decisions: readonly string[]): string[] {
  const kept = decisions.slice(0, MAX_DECISIONS).map((decision) => abridgeText(decision));
  return kept.length < decisions.length ? [...kept, `… (${decisions.length - kept.length} more)`] : kept;
}

/** Entries that are written right after one that is itself still pending. */
export function entriesAfter(before: PendingEntry, [input, ...rest]: readonly HistoryEntryInput[]): PendingEntry[] {
  if (!input) return [];
  const place = { turnId: newId(), parentTurnId: before.turnId, parentOffset: before.offset };
  const entry = { ...before, ...place, input: abridgeEntry(input) };
  return [entry, ...entriesAfter(entry, rest)];
}
