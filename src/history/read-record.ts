// Reads a history file, ours or another tool's, into a tree.
import { isJsonObject, type Json, type JsonObject, objectsIn } from '../plan/json.js';
import { abridgeText } from './abridge.js';
import type { Capsule, EntryLanding, HistoryEntry, PhaseChange, WorkMove } from './turn.js';

const LABEL_LENGTH = 100;

/** Adds what one record says to its entry. The file may be anyone's, so no field is taken on trust. */
export function addToEntry(entry: HistoryEntry, record: JsonObject): void {
  const text = textOf(record.content ?? record.text ?? record.summary);
  const label = stringOf(record.label) ?? stringOf(record.name);
  const model = stringOf(record.model);
  if (model) entry.model = model;
  if (record.tokens ?? record.usage) entry.tokens = record.tokens ?? record.usage;
  if (record.type === 'assistant' && Array.isArray(record.toolCalls) && isJsonObject(record.toolCalls[0])) {
    const call = isJsonObject(record.toolCalls[0].function) ? record.toolCalls[0].function : record.toolCalls[0];
    entry.tool ??= stringOf(call.name);
    entry.args ??= call.arguments ?? call.args ?? call.input;
  } else if (record.type === 'checkpoint') {
    const name = label ?? firstLine(text);
    if (name && !entry.checkpoints.includes(name)) entry.checkpoints.push(name);
  } else if (record.type === 'capsule' && !entry.capsules.some((capsule) => capsule.text === text)) {
    const phase = idOf(record.phase);
    const capsule = { text, label: label ?? entry.checkpoints.at(-1) ?? '', turn: entry.id };
    entry.capsules.push({ ...capsule, timestamp: timeOf(record.timestamp), ...(phase && { phase }) });
  } else if (record.type === 'tool_result') {
    if (record.links && label) entry.label = label;
    entry.result = record.result ?? record.content;
    if (Array.isArray(record.changes)) entry.changes = record.changes.filter(isChange);
    if (typeof record.base === 'string') entry.base = record.base;
    if (isLanding(record.landed)) entry.landed = record.landed;
    if (Array.isArray(record.reverts)) entry.reverts = record.reverts.filter(isMove);
    if (typeof record.abandoned === 'string') entry.abandoned = record.abandoned;
  }
  entry.label ||= label ?? (firstLine(text) || (entry.tool ?? ''));
}

/** The capsules that a session took over from the one before it. */
export function carriedBy(meta: JsonObject | undefined): Capsule[] {
  return objectsIn(meta?.carried).map(({ text, label, turn, timestamp, phase }) => ({
    text: textOf(text),
    label: textOf(label),
    turn: textOf(turn),
    timestamp: timeOf(timestamp),
    phase: idOf(phase),
  }));
}

function isChange(value: Json): value is PhaseChange {
  if (!isJsonObject(value) || typeof value.id !== 'string') return false;
  return [value.before, value.after].every((side) => side === null || isJsonObject(side));
}

function isLanding(value: Json | undefined): value is EntryLanding {
  return isJsonObject(value) && typeof value.phase === 'string' && typeof value.commit === 'string';
}

function isMove(value: Json): value is WorkMove {
  return isLanding(value) && 'undone' in value && typeof value.undone === 'boolean';
}

export function stringOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function idOf(value: Json | undefined): string | undefined {
  return typeof value === 'number' ? String(value) : stringOf(value);
}

/** Other tools write times as seconds or milliseconds since 1970. */
export function timeOf(value: Json | undefined): string {
  if (typeof value !== 'number') return stringOf(value) ?? '';
  return new Date(value < 1e11 ? value * 1000 : value).toJSON() ?? '';
}

/** Other tools write text as a list of blocks, or a capsule as an object. */
export function textOf(value: Json | undefined): string {
  if (typeof value === 'string') return value;
  if (value === undefined || value === null) return '';
  if (!Array.isArray(value)) return JSON.stringify(value);
  return value.flatMap((block: Json) => stringOf(isJsonObject(block) ? block.text : block) ?? []).join('\n');
}

function firstLine(text: string): string {
  return abridgeText(/\S.*/.exec(text)?.[0].trimEnd() ?? '', LABEL_LENGTH);
}
