import { isJsonObject, type JsonObject } from '../plan/json.js';
import type { Capsule, PendingTurn } from './turn.js';

export const GENERATOR = 'phaseline';

/** A turn's id, and an offset at or before its records. The offset is only a hint of where to start looking. */
export type Pointer = readonly [turn: string, offset: number];

/** What a turn's last record says of the turns before it, so that no question needs the whole file. */
export type Links = {
  /** How many turns the session has, with this one. */
  count: number;
  /** The latest capsule without a phase on this turn's line. */
  capsule?: Pointer;
  /** The session's latest capsule with a phase, which is the root of the trie of them all. */
  phases?: Pointer;
  /** This turn's node in that trie. */
  node?: { phase: string; forks: Readonly<Record<string, Pointer>> };
};

/** A turn's `tool_result`. It is written last, and a turn without one did not happen. */
export type TurnSeal = { turnId: string; parentTurnId: string | null; label: string; links: Links };

export function isSeal(record: JsonObject | undefined): record is JsonObject & TurnSeal {
  return record?.type === 'tool_result' && typeof record.turnId === 'string' && isJsonObject(record.links);
}

export function metaRecord(sessionId: string, created: string, model?: string, carried: Capsule[] = []): JsonObject {
  const meta = { type: 'meta', sessionId, created, model: model ?? null, generator: GENERATOR };
  return carried.length > 0 ? { ...meta, carried } : meta;
}

export function turnRecords(turn: PendingTurn, links: Links, abandoned?: string): JsonObject[] {
  const { turnId, parentTurnId, timestamp, input } = turn;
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
