import { isJsonObject, type JsonObject } from '../plan/json.js';
import type { Capsule, PendingEntry } from './turn.js';

export const GENERATOR = 'phaseline';

/** An entry's id, and an offset at or before its records. The offset is only a hint of where to start looking. */
export type Pointer = readonly [entry: string, offset: number];

/** What an entry's last record says of the entries before it, so that no question needs the whole file. */
export type Links = {
  /** How many entries the session has, with this one. */
  count: number;
  /** The latest capsule without a phase on this entry's line. */
  capsule?: Pointer;
  /** The session's latest capsule with a phase, which is the root of the trie of them all. */
  phases?: Pointer;
  /** This entry's node in that trie. */
  node?: { phase: string; forks: Readonly<Record<string, Pointer>> };
};

/** An entry's `tool_result`. It is written last, and an entry without one did not happen. */
export type ClosingRecord = { turnId: string; parentTurnId: string | null; label: string; links: Links };

export function isClosing(record: JsonObject | undefined): record is JsonObject & ClosingRecord {
  return record?.type === 'tool_result' && typeof record.turnId === 'string' && isJsonObject(record.links);
}

export function metaRecord(sessionId: string, created: string, model?: string, carried: Capsule[] = []): JsonObject {
  const meta = { type: 'meta', sessionId, created, model: model ?? null, generator: GENERATOR };
  return carried.length > 0 ? { ...meta, carried } : meta;
}

export function entryRecords(entry: PendingEntry, links: Links, abandoned?: string): JsonObject[] {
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
  return [...records, record('tool_result', { label, result, changes, base, landed, reverts, abandoned, links })];
}
