// Works out the records to append to a session's file for an entry or a refused call.
import type { JsonObject } from '../../model/json.js';
import { newId } from '../../model/names.js';
import { abridge, abridgeText } from './abridge.js';
import type { HistoryEntryInput, PendingEntry } from './entry.js';
import { entryRecords, isClosing, type Links, type Pointer } from './entry.js';
import { type Jsonl, parseLine } from './jsonl.js';
import { type ClosingAt, closingAt, headHintFor, lastEntry, walkPhases } from './lookup.js';

const MAX_DECISIONS = 100;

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
  const abandoned = entry.input.parent === undefined ? undefined : head?.turnId;
  const records = entryRecords(entry, linksOf(file, entry, head), abandoned);
  return records.slice(Math.min(written, records.length - 1));
}

/** A `status` record with its decisions. It names the head but is no entry, so it may be written without the lock. */
export function statusRecords(
  file: Jsonl,
  timestamp: string,
  fields: JsonObject,
  decisions: readonly string[] = [],
): JsonObject[] {
  const head = lastEntry(file);
  const place = { turnId: head?.turnId ?? null, parentTurnId: head?.parentTurnId ?? null, timestamp };
  return [
    ...abridgeDecisions(decisions).map((content) => ({ type: 'loop_decision', ...place, content, refusal: true })),
    { type: 'status', ...place, ...fields, seen: headHintFor(file, head) },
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
  const entry = {
    ...before,
    turnId: newId(),
    parentTurnId: before.turnId,
    parentOffset: before.offset,
    input: abridgeEntry(input),
  };
  return [entry, ...entriesAfter(entry, rest)];
}
