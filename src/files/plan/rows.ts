/** Adds, removes and moves the items of the phase list, in the style in which the list is written. */

import { entriesOf, type Json, type JsonObject } from '../../plan/json.js';
import { addTo } from '../../plan/lists.js';
import type { ListEdit } from '../../plan/phase.js';
import type { ListItem } from './entries.js';
import { identifyKey } from './phase-fields.js';

/** New values by canonical key; `undefined` removes the key. */
type FieldChanges = Map<string, Json | undefined>;

/** The net effect of a batch of edits, by the index of each item in the file. */
export type ListChanges = {
  changed: Map<number, FieldChanges>;
  removed: Set<number>;
  /** The new phases that follow an item; -1 is the front of an empty list. */
  added: Map<number, JsonObject[]>;
};

/** An item that the edits name, or a new phase, which has no index. Rows are linked, so that inserting is cheap. */
type Row = { index?: number; changes: FieldChanges; removed?: true; next?: Row };

function change(row: Row, fields: JsonObject): void {
  for (const [key, value] of entriesOf(fields)) row.changes.set(identifyKey(key), value ?? undefined);
}

function firstRowAfter(entries: readonly ListItem[], edits: readonly ListEdit[]): Row | undefined {
  const named = new Set(edits.flatMap((edit) => (edit.op === 'add' ? [edit.phase.id, edit.after] : [edit.id])));
  const byId = new Map<string, Row>();
  const head: Row = { changes: new Map() };
  let last = head;
  const insert = (after: Row, index?: number): Row => {
    const row: Row = { index, changes: new Map(), next: after.next };
    after.next = row;
    if (after === last) last = row;
    return row;
  };
  entries.forEach(({ phase }, index) => {
    if (phase && named.has(phase.id) && !byId.has(phase.id)) byId.set(phase.id, insert(last, index));
    else if (index === entries.length - 1) insert(last, index);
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
  return head.next;
}

export function netChanges(entries: readonly ListItem[], edits: readonly ListEdit[]): ListChanges {
  const net: ListChanges = { changed: new Map(), removed: new Set(), added: new Map() };
  let above = -1;
  for (let row = firstRowAfter(entries, edits); row; row = row.next) {
    const { index, changes, removed } = row;
    above = index ?? above;
    if (index === undefined) {
      if (!removed) addTo(net.added, above, Object.fromEntries(entriesOf(Object.fromEntries(changes))));
    } else if (removed) net.removed.add(index);
    else if (changes.size > 0) net.changed.set(index, changes);
  }
  return net;
}
