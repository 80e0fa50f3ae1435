import { z } from 'zod';
import { parseIfJson, text } from '../../../core/arguments.js';
import { transact } from '../../../core/transact.js';
import type { Transaction } from '../../../core/transaction.js';
import { advice } from '../../../model/advice.js';
import { decidedByPerson } from '../../../model/gates.js';
import { isBlank, type Json } from '../../../model/json.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, type Phase } from '../../../model/phase.js';
import { factorsOf } from '../../../model/readiness.js';
import { Refusal } from '../../../model/refusal.js';
import { quoted } from '../../../model/wording.js';
import { maskSecrets } from '../../../platform/secrets/mask.js';
import { recordDecision } from '../../../work/attempt/approval.js';
import { changeFields } from '../../../work/attempt/change-fields.js';
import { withGatePrompt } from '../ask-at-gate.js';
import {
  badValue,
  FACTORS,
  isFreeKey,
  itemKey,
  priorityOf,
  readChoice,
  readFactor,
  readItemStatus,
  readLinks,
  readList,
  readParallel,
  readWords,
} from '../oboe/read-items.js';
import { itemRecord } from '../oboe/records.js';
import { defineReviewOperation, ITEM_ARGS, itemAt, reviewTool } from './find.js';
import { moveItem } from './mark-items.js';

function notSettable(field: string): Refusal {
  const hint =
    "It sets title, description, category, status, the four scores, depends_on, file_scope and the item's own keys. Checks and gates are a person's to edit in PLAN.md.";
  return new Refusal('INVALID_ARGUMENT', `${quoted(field)} is not a field that this tool can set.`, hint);
}

/** The phase's fields for a new value of an item's field. A default is written as nothing. */
function fieldsFor(tx: Transaction, item: Phase, field: string, value: Json): Record<string, Json> {
  const key = itemKey(field);
  const orNone = (given: Json): Json => (isBlank(given) ? null : given);
  const factor = FACTORS.find((name) => name === key);
  if (factor) return { priority: priorityOf({ ...factorsOf(item.priority), [factor]: readFactor(factor, value) }) };
  switch (key) {
    case 'title':
      if (readWords(key, value).trim() === '') throw badValue(key, value, 'some text');
      return { name: String(value) };
    case 'category':
      return { category: value === 'General' ? null : orNone(readWords(key, value)) };
    case 'approval_note':
      if (decidedByPerson(item) && !tx.call.isPerson) throw notSettable("The note on a person's decision");
      return { approval_note: orNone(maskSecrets(readWords(key, value))) };
    case 'description':
    case 'blocked_at':
      return { [key]: orNone(readWords(key, value)) };
    case 'resolution':
    case 'skip_reason':
    case 'blocker':
      return { [key]: orNone(maskSecrets(readWords(key, value))) };
    case 'depends_on':
      return { depends_on: orNone(readLinks(parseIfJson(value), item.parent ?? '', (id) => tx.plan.byId.has(id))) };
    case 'file_scope':
      return { file_scope: orNone(readList(key, parseIfJson(value))) };
    case 'parallel':
      return { parallel: readParallel(value) };
    default:
      if (key !== undefined || !isFreeKey(field)) throw notSettable(field);
      return { [field]: orNone(value) };
  }
}

async function change(tx: Transaction, item: Phase, field: string, value: Json): Promise<Phase> {
  const key = itemKey(field);
  if (key === 'status') return moveItem(tx, item, readItemStatus(key, value));
  if (key === 'approval_status') return recordDecision(tx, item, { status: readChoice(key, value, APPROVAL_STATUSES) });
  if (key !== 'approval_mode') return changeFields(tx, item, fieldsFor(tx, item, field, value));
  const mode = readChoice(key, value, APPROVAL_MODES);
  if (item.approval_status === 'approved') return tx.set(item.id, { approval_mode: mode === 'delayed' ? mode : null });
  const hint = advice`Approve it with ${reviewTool(tx.call, 'set_approval', 'approve')}, which takes the mode too.`;
  throw new Refusal('INVALID_ARGUMENT', 'Only an approved item has an approval_mode.', hint);
}

export const updateField = defineReviewOperation({
  name: 'obo_update_field',
  description: 'Change one field of an item, such as title, urgency, status or depends_on. An empty value clears it.',
  idempotent: true,
  // Clients differ on unions, so the schema names the usual form and lists are accepted too.
  input: z.strictObject({ ...ITEM_ARGS, field: text, value: z.unknown().meta({ type: 'string' }).nonoptional() }),
  run: ({ field, value, ...address }, project, call) =>
    withGatePrompt(project, call, () =>
      transact(project, call, async (tx) => {
        const item = await change(tx, itemAt(tx.plan, call, address), field, value as Json);
        const record = itemRecord(item, tx.rules);
        const key = itemKey(field) ?? field;
        const new_value = Object.hasOwn(record, key) ? record[key] : (value as Json);
        const { item_id } = address;
        return { status: 'ok', item_id, phase_id: item.id, field, new_value, priority_score: record.priority_score };
      }),
    ),
});
