// Reads a history file, ours or another tool's, into a tree.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { isJsonObject, type Json, type JsonObject, objectsIn } from '../../model/json.js';
import { Refusal } from '../../model/refusal.js';
import { byteLines, decodeText, encodingProblem, refuseEncoding } from '../../model/text/encoding.js';
import { abridgeText } from './abridge.js';
import { type EntryLanding, GENERATOR, type HandoverNote, type HistoryEntry, type PhaseChange } from './entry.js';
import { Jsonl, parseLine } from './jsonl.js';
import type { HistoryTree } from './tree.js';

const LABEL_LENGTH = 100;

/** Adds what one record says to its entry. The file may be anyone's, so no field is taken on trust. */
function addToEntry(entry: HistoryEntry, record: JsonObject): void {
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
    const isChange = ({ id, before, after }: JsonObject): boolean =>
      typeof id === 'string' && [before, after].every((side) => side === null || isJsonObject(side));
    if (Array.isArray(record.changes)) entry.changes = objectsIn(record.changes).filter(isChange) as PhaseChange[];
    if (typeof record.base === 'string') entry.base = record.base;
    if (isLanding(record.landed)) entry.landed = record.landed;
    if (Array.isArray(record.reverts))
      entry.reverts = record.reverts.filter((move) => isLanding(move) && typeof move.undone === 'boolean');
    if (typeof record.abandoned === 'string') entry.abandoned = record.abandoned;
  }
  entry.label ||= label ?? (firstLine(text) || (entry.tool ?? ''));
}

/** The capsules that a session took over from the one before it. */
export function carriedBy(meta: JsonObject | undefined): HandoverNote[] {
  return objectsIn(meta?.carried).map(({ text, label, turn, timestamp, phase }) => ({
    text: textOf(text),
    label: textOf(label),
    turn: textOf(turn),
    timestamp: timeOf(timestamp),
    phase: idOf(phase),
  }));
}

function isLanding(value: Json | undefined): value is EntryLanding & JsonObject {
  return isJsonObject(value) && typeof value.phase === 'string' && typeof value.commit === 'string';
}

export function stringOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function idOf(value: Json | undefined): string | undefined {
  return typeof value === 'number' ? String(value) : stringOf(value);
}

/** Other tools write times as seconds or milliseconds since 1970. */
function timeOf(value: Json | undefined): string {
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

const ENTRY_RECORDS = new Set(['user', 'assistant', 'tool_result', 'checkpoint', 'capsule']);

/** Gathers records, in the order written, into entries. The records of an entry may share an id or each have their own. */
export class TreeBuilder {
  meta: JsonObject | undefined;
  private readonly byId = new Map<string, HistoryEntry>();
  private readonly statuses: JsonObject[] = [];
  /** For an id that is on a record but is no entry, such as a `status`: the entry that stands for it as a parent. */
  private readonly standIns = new Map<string, string | undefined>();
  /** Our own entries that have neither a result nor a child yet: a crash may have cut them short. */
  private readonly unclosed = new Set<string>();
  private last: HistoryEntry | undefined;

  /** With `partial`, the records are a file's last, so a parent that is not among them is kept. */
  constructor(private readonly partial = false) {}

  add(record: JsonObject): void {
    if (record.type === 'meta') {
      this.meta ??= record;
      return;
    }
    const id = idOf(record.turnId);
    if (record.type === 'status') this.statuses.push(record);
    if (ENTRY_RECORDS.has(stringOf(record.type) ?? '')) {
      const continued = record.type === 'user' ? undefined : this.last;
      const entry = (id === undefined ? continued : this.byId.get(id)) ?? this.open(record, id);
      addToEntry(entry, record);
      if (record.type === 'tool_result') this.unclosed.delete(entry.id);
    } else if (id !== undefined && !this.byId.has(id) && !this.standIns.has(id)) {
      this.standIns.set(id, this.parentOf(record));
    }
    if (record.type === 'loop_decision' && record.refusal !== true) {
      const entry = (id === undefined ? undefined : this.byId.get(id)) ?? this.last;
      entry?.decisions.push(textOf(record.content ?? record.reason ?? record.decision));
    }
  }

  finish(name: string): Omit<HistoryTree, 'damagedLines'> {
    const { byId, meta, statuses } = this;
    for (const id of this.unclosed) byId.delete(id);
    const entries = [...byId.values()];
    return {
      session: idOf(meta?.sessionId) ?? name,
      created: timeOf(meta?.created) || undefined,
      model: entries.findLast(({ model }) => model)?.model ?? stringOf(meta?.model),
      head: entries.at(-1)?.id,
      entries,
      byId,
      statuses,
      carried: carriedBy(meta),
    };
  }

  private open(record: JsonObject, id = `turn-${this.byId.size + 1}`): HistoryEntry {
    const parent = this.standIns.has(id) ? this.standIns.get(id) : this.parentOf(record);
    const timestamp = timeOf(record.timestamp);
    this.last = { id, parent, timestamp, label: '', changes: [], checkpoints: [], capsules: [], decisions: [] };
    this.byId.set(id, this.last);
    if (parent !== undefined) this.unclosed.delete(parent);
    if (this.meta?.generator === GENERATOR || this.partial) this.unclosed.add(id);
    return this.last;
  }

  /** Only an earlier entry can be a parent, so no file can make a cycle. */
  private parentOf({ parentTurnId }: JsonObject): string | undefined {
    if (parentTurnId === undefined) return this.last?.id;
    const id = idOf(parentTurnId);
    return id === undefined || this.byId.has(id) || this.partial ? id : this.standIns.get(id);
  }
}

/** Up to this size a file is read whole, and may be in the UTF-16 that a shell's redirection gave it. */
const SMALL_FILE = 8 * 1024 * 1024;
const HINT = 'Give a history file with one JSON record on each line; `phaseline history list` shows the ones here.';

export function readTree(path: string): HistoryTree {
  const builder = new TreeBuilder();
  const damagedLines: number[] = [];
  let number = 0;
  let blank = true;
  const read = (bytes: Buffer) => {
    const line = bytes.toString();
    number++;
    if (line.trim() === '') return;
    blank = false;
    const record = parseLine(line);
    // A line that a crash tore may end inside a character, and is only damaged.
    if (record && !isUtf8(bytes)) throw refuseEncoding({ ...encodingProblem(path, bytes), line: number });
    if (record) builder.add(record);
    else damagedLines.push(number);
  };
  try {
    if (statSync(path).size <= SMALL_FILE) {
      const bytes = readFileSync(path);
      const wide = bytes.subarray(0, 4).includes(0);
      byteLines(wide ? Buffer.from(decodeText(path, bytes).text) : bytes).forEach(read);
    } else {
      Jsonl.open(path, 'r', (file) => {
        for (const { bytes } of file.forward()) read(bytes);
      });
    }
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new Refusal('INVALID_ARGUMENT', `Cannot read the history file ${path}: ${error.message}.`, HINT);
  }
  const tree = builder.finish(basename(path, '.jsonl'));
  if (!builder.meta && tree.entries.length === 0 && !blank) {
    const message = `${path} has no history records: no line is a \`meta\` record or a turn.`;
    throw new Refusal('INVALID_ARGUMENT', message, HINT);
  }
  return { ...tree, damagedLines };
}
