import type { JsonObject } from '../plan/json.js';
import { newId } from '../plan/names.js';
import { abridge, abridgeText } from './abridge.js';
import { type Jsonl, parseLine } from './jsonl.js';
import { type Found, lastTurn, sealOf, shortcutFor, walkPhases } from './lookup.js';
import { isSeal, type Links, type Pointer, turnRecords } from './records.js';
import type { PendingTurn, TurnInput } from './turn.js';

const MAX_DECISIONS = 100;

/** What is kept of a turn. Changes and capsules are needed whole; the rest is only for people to read. */
export function abridgeTurn({ args, result, label, decisions, ...whole }: TurnInput): TurnInput {
  const kept = { ...whole, args: abridge(args), result: abridge(result), label: abridgeText(label) };
  return decisions ? { ...kept, decisions: abridgeDecisions(decisions) } : kept;
}

/** The turn's records that the file does not have yet: all of them, unless an earlier try was cut short. */
export function missingRecords(file: Jsonl, turn: PendingTurn): JsonObject[] {
  const head = lastTurn(file);
  if (head?.turnId === turn.turnId) return [];
  let written = 0;
  for (const { bytes } of file.forward(turn.offset)) {
    const record = bytes.includes(turn.turnId) ? parseLine(bytes) : undefined;
    if (record?.turnId !== turn.turnId) continue;
    if (isSeal(record)) return [];
    written++;
  }
  const abandoned = turn.input.parent === undefined ? undefined : head?.turnId;
  const records = turnRecords(turn, linksOf(file, turn, head), abandoned);
  return records.slice(Math.min(written, records.length - 1));
}

/** A `status` record with its decisions. It names the head but is no turn, so it may be written without the lock. */
export function statusRecords(
  file: Jsonl,
  timestamp: string,
  fields: JsonObject,
  decisions: readonly string[] = [],
): JsonObject[] {
  const head = lastTurn(file);
  const place = { turnId: head?.turnId ?? null, parentTurnId: head?.parentTurnId ?? null, timestamp };
  return [
    ...abridgeDecisions(decisions).map((content) => ({ type: 'loop_decision', ...place, content, refusal: true })),
    { type: 'status', ...place, ...fields, seen: shortcutFor(file, head) },
  ];
}

function linksOf(file: Jsonl, turn: PendingTurn, head: Found | undefined): Links {
  const { turnId, parentTurnId, parentOffset, offset, input } = turn;
  const parent = parentTurnId === null ? undefined : sealOf(file, [parentTurnId, parentOffset]);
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

/** Turns that are written right after one that is itself still pending. */
export function turnsAfter(before: PendingTurn, [input, ...rest]: readonly TurnInput[]): PendingTurn[] {
  if (!input) return [];
  const turn = {
    ...before,
    turnId: newId(),
    parentTurnId: before.turnId,
    parentOffset: before.offset,
    input: abridgeTurn(input),
  };
  return [turn, ...turnsAfter(turn, rest)];
}
