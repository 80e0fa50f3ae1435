// A history entry, and the records that hold one in a session's file. Files and replies call an entry a `turn`.
import { isJsonObject, type Json, type JsonObject } from '../../model/json.js';

/** Only the fields that changed; a `null` value is an absent key. `before: null` adds the phase, `after: null` removes it. */
export type PhaseChange = { id: string; before: JsonObject | null; after: JsonObject | null };

/** `entry` is the id of an audit record. With it, the work is whatever that record landed, wherever it is found now. */
export type EntryLanding = { phase: string; commit: string; entry?: string };

/** Landed work that is taken off the base, or put on it. */
export type WorkMove = EntryLanding & { undone: boolean };

export type HistoryEntryInput = {
  /** The entry's id, when the reply has to name it. */
  id?: string;
  tool: string;
  args: JsonObject;
  result: JsonObject;
  label: string;
  changes: PhaseChange[];
  /** The base branch's tip after the entry. */
  base?: string;
  landed?: EntryLanding;
  reverts?: WorkMove[];
  /** The new entry's parent, when that is not the head. This is how a rewind branches. */
  parent?: string;
  checkpoint?: { label: string; capsule?: string; phase?: string; model?: string; tokens?: Json };
  /** Why a phase was chosen or refused. */
  decisions?: string[];
};

/** An entry that is decided but perhaps not yet written. Plain JSON, so that it can wait in an intent record. */
export type PendingEntry = {
  session: string;
  turnId: string;
  parentTurnId: string | null;
  /** Where the parent's last record starts. */
  parentOffset: number;
  timestamp: string;
  /** The file's size when the entry was prepared: none of its records can be before that. */
  offset: number;
  input: HistoryEntryInput;
};

/** A hand-over note. One with a `phase` belongs to that phase, any other to its line of the tree. */
export type HandoverNote = { text: string; label: string; turn: string; timestamp: string; phase?: string };

/** One node of the history tree: a call that changed the project. */
export type HistoryEntry = Pick<HistoryEntryInput, 'label' | 'changes' | 'base' | 'landed' | 'reverts'> & {
  id: string;
  parent: string | undefined;
  timestamp: string;
  tool?: string;
  /** Cut short when long, as is `result`. */
  args?: Json;
  result?: Json;
  /** For a rewind: the head that it left. Its `changes` start from there, not from its parent. */
  abandoned?: string;
  /** Labels. */
  checkpoints: string[];
  capsules: HandoverNote[];
  decisions: string[];
  model?: string;
  tokens?: Json;
};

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
