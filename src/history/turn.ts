import type { Json, JsonObject } from '../plan/json.js';

/** Only the fields that changed; a `null` value is an absent key. `before: null` adds the phase, `after: null` removes it. */
export type PhaseChange = { id: string; before: JsonObject | null; after: JsonObject | null };

/** With `entry`, the work is whatever that entry of the log landed, wherever it is found now. */
export type TurnLanding = { phase: string; commit: string; entry?: string };

/** Landed work that is taken off the base, or put on it. */
export type WorkMove = TurnLanding & { undone: boolean };

export type TurnInput = {
  /** The turn's id, when the reply has to name it. */
  id?: string;
  tool: string;
  args: JsonObject;
  result: JsonObject;
  label: string;
  changes: PhaseChange[];
  /** The base branch's tip after the turn. */
  base?: string;
  landed?: TurnLanding;
  reverts?: WorkMove[];
  /** The new turn's parent, when that is not the head. This is how a rewind branches. */
  parent?: string;
  checkpoint?: { label: string; capsule?: string; phase?: string; model?: string; tokens?: Json };
  /** Why a phase was chosen or refused. */
  decisions?: string[];
};

/** A turn that is decided but perhaps not yet written. Plain JSON, so that it can wait in an intent record. */
export type PendingTurn = {
  session: string;
  turnId: string;
  parentTurnId: string | null;
  /** Where the parent's last record starts. */
  parentOffset: number;
  timestamp: string;
  /** The file's size when the turn was prepared: none of its records can be before that. */
  offset: number;
  input: TurnInput;
};

/** A hand-over note. One with a `phase` belongs to that phase, any other to its line of the tree. */
export type Capsule = { text: string; label: string; turn: string; timestamp: string; phase?: string };

export type Turn = {
  id: string;
  parent: string | undefined;
  timestamp: string;
  label: string;
  tool?: string;
  /** Cut short when long, as is `result`. */
  args?: Json;
  result?: Json;
  changes: PhaseChange[];
  base?: string;
  landed?: TurnLanding;
  reverts?: WorkMove[];
  /** For a rewind: the head that it left. Its `changes` start from there, not from its parent. */
  abandoned?: string;
  /** Labels. */
  checkpoints: string[];
  capsules: Capsule[];
  decisions: string[];
  model?: string;
  tokens?: Json;
};
