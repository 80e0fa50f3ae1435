/** Adds, removes and moves the items of the phase list, in the style in which the list is written. */
import { entriesOf, type Json, type JsonObject } from '../../plan/json.js';
import type { ListEdit } from '../../plan/phase.js';
import type { ListItem } from './entries.js';
import { identifyKey } from './phase-fields.js';

/** What a batch of edits does to one item of the phase list. */
export type Row = {
  /** The item's place in the file; absent for a new phase. */
  index: number | undefined;
  /** By canonical key; `undefined` removes the key. */
  changes: Map<string, Json | undefined> | undefined;
  removed: boolean;
  next: Row | undefined;
};

function change(row: Row, fields: JsonObject): void {
  row.changes ??= new Map();
  for (const [key, value] of entriesOf(fields)) row.changes.set(identifyKey(key), value ?? undefined);
}

/** The net effect of the edits, in the order of the resulting list. Rows are linked, so that inserting is cheap. */
export function rowsAfter(entries: readonly ListItem[], edits: readonly ListEdit[]): Row[] {
  const named = new Set(edits.flatMap((edit) => (edit.op === 'add' ? [edit.phase.id, edit.after] : [edit.id])));
  const byId = new Map<string, Row>();
  const head: Row = { index: undefined, changes: undefined, removed: false, next: undefined };
  let last = head;
  const insert = (after: Row, index?: number): Row => {
    const row: Row = { index, changes: undefined, removed: false, next: after.next };
    after.next = row;
    if (after === last) last = row;
    return row;
  };
  entries.forEach(({ phase }, index) => {
    const row = insert(last, index);
    if (phase && named.has(phase.id) && !byId.has(phase.id)) byId.set(phase.id, row);
  });
  for (const edit of edits) {
    const id = edit.op === 'add' ? edit.phase.id : edit.id;
    const row = byId.get(id);
    if (edit.op === 'add' && !row) {
      const added = insert((edit.after === undefined ? undefined : byId.get(edit.after)) ?? last);
      change(added, { id, name: edit.phase.name });
      change(added, edit.phase);
      byId.set(id, added);
    } else if (edit.op === 'remove' && row) {
      row.removed = true;
      byId.delete(id);
    } else if (edit.op === 'set' && row) {
      change(row, edit.fields);
      if (typeof edit.fields.id === 'string' && byId.delete(id)) byId.set(edit.fields.id, row);
    }
  }
  const rows: Row[] = [];
  for (let row = head.next; row; row = row.next) if (row.index !== undefined || !row.removed) rows.push(row);
  return rows;
}

/** The fields of a new phase. */
export function fieldsOfRow(row: Row): JsonObject {
  return Object.fromEntries(entriesOf(Object.fromEntries(row.changes ?? [])));
}
