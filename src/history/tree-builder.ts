import type { JsonObject } from '../plan/json.js';
import { addToEntry, carriedBy, idOf, stringOf, textOf, timeOf } from './read-record.js';
import { GENERATOR } from './records.js';
import type { HistoryTree } from './tree.js';
import type { HistoryEntry } from './turn.js';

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
