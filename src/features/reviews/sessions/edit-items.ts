import { z } from 'zod';
import { parseIfJson, text } from '../../../core/arguments.js';
import type { Call } from '../../../core/call.js';
import { now, type Project } from '../../../core/project.js';
import { attemptOf } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { transact } from '../../../core/transaction.js';
import { readProject } from '../../../core/view.js';
import { decidedByPerson } from '../../../model/gates.js';
import { isBlank, type Json, type JsonObject } from '../../../model/json.js';
import { quoted } from '../../../model/names.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, type Phase } from '../../../model/phase.js';
import { factorsOf } from '../../../model/readiness.js';
import { advice, Refusal } from '../../../model/refusal.js';
import { countItems, type ItemCounts, type ItemStatus } from '../../../model/review-session.js';
import { maskSecrets } from '../../../platform/secrets/mask.js';
import { type GateDecision, recordDecision, requireValidDecision } from '../../../work/attempt/approval.js';
import { changeFields, decideStatus } from '../../../work/attempt/change-phase.js';
import { askIfGated, withGatePrompt } from '../decisions.js';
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
import { progressOf } from './describe-item.js';
import { defineReviewOperation, ITEM_ARGS, type ItemAddress, itemAt, requireSession, reviewTool } from './find.js';

type Move = { fields?: Record<string, Json>; note?: string };

/** Gives an item a status by decision, with its line in the audit log. Marking an open item in progress is no decision, and is not logged. */
export async function moveItem(tx: Transaction, item: Phase, status: ItemStatus, move: Move = {}): Promise<Phase> {
  const { bytes } = tx.plan;
  const moved = await decideStatus(tx, item, status, 'obo_*', move.fields);
  const reopened = item.status === 'completed' || item.status === 'skipped';
  if (tx.plan.bytes.equals(bytes) || (status === 'in_progress' && !reopened)) return moved;
  const opening = reopened ? 'reopened' : 'set to pending';
  const action = status === 'pending' || status === 'in_progress' ? opening : status;
  tx.logLines({ action, phase: item.id, note: move.note });
  return moved;
}

/** The `run` of a tool that gives an item a status. `reply` is what its reply adds, from the counts afterwards. */
function marking<Input extends ItemAddress, More extends JsonObject>(
  action: ItemStatus,
  moveFor: (input: Input, call: Call) => Move & { reply(tally: ItemCounts): More },
) {
  return (input: Input, project: Project, call: Call) => {
    const move = moveFor(input, call);
    const mark = async (tx: Transaction) => {
      const { id } = await moveItem(tx, itemAt(tx.plan, call, input), action, move);
      const session = requireSession(tx.plan, call, input.session_file);
      const marked = { status: 'ok', item_id: input.item_id, phase_id: id, action } as const;
      return { ...marked, session_status: session.status, ...move.reply(countItems(session, tx.rules)) };
    };
    return withGatePrompt(project, call, () => transact(project, call, mark));
  };
}

export const markInProgress = defineReviewOperation({
  name: 'obo_mark_in_progress',
  description: 'Mark the item under discussion. To change code for it, call start_phase with its phase_id.',
  idempotent: true,
  input: z.strictObject(ITEM_ARGS),
  run: marking('in_progress', () => ({ reply: ({ in_progress }) => ({ total_in_progress: in_progress }) })),
});

export const markComplete = defineReviewOperation({
  name: 'obo_mark_complete',
  description: 'Close an item that has no branch. One that was started needs complete_phase.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, resolution: z.string() }),
  run: marking('completed', ({ resolution }, { tool }) => ({
    fields: { resolution: resolution || null },
    note: resolution,
    reply: (tally) => ({
      resolution,
      progress: tool.startsWith('oboe_') ? progressOf(tally) : `${tally.completed}/${tally.total}`,
    }),
  })),
});

export const markSkip = defineReviewOperation({
  name: 'obo_mark_skip',
  description: 'Close an item without acting on it.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, reason: z.string().optional() }),
  run: marking('skipped', ({ reason }) => ({
    fields: { skip_reason: reason || null },
    note: reason,
    reply: ({ skipped }) => ({ reason: reason ?? null, total_skipped: skipped }),
  })),
});

export const markBlocked = defineReviewOperation({
  name: 'obo_mark_blocked',
  description: 'Set an item aside, saying what blocks it.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, blocker: text }),
  run: marking('blocked', ({ blocker }) => ({
    fields: { blocker, blocked_at: now() },
    note: blocker,
    reply: ({ blocked }) => ({ blocker: { summary: blocker }, total_blocked: blocked }),
  })),
});

export const markDeferred = defineReviewOperation({
  name: 'oboe_mark_deferred',
  description: 'Put an item off. It is offered again once nothing else is left.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, reason: z.string().optional(), deferred_until: z.string().optional() }),
  run: marking('deferred', ({ reason, deferred_until = null }) => ({
    fields: { defer_reason: reason || null, deferred_until: deferred_until || null },
    note: reason,
    reply: () => ({ reason: reason ?? null, deferred_until }),
  })),
});

async function setStatusAfter(tx: Transaction, id: string, decision: GateDecision, asked?: ItemStatus): Promise<void> {
  const isDelayed = decision.mode === 'delayed';
  const status = asked ?? (isDelayed && attemptOf(tx.state, id)?.stage !== 'running' ? 'deferred' : undefined);
  // The status that an approval or a denial implies needs no log line of its own.
  const approved = isDelayed ? 'deferred' : 'pending';
  const implied = decision.status === 'denied' ? 'skipped' : approved;
  if (status === implied) await decideStatus(tx, tx.phase(id), status, 'obo_*');
  else if (status) await moveItem(tx, tx.phase(id), status);
}

type ItemDecision = ItemAddress & { lifecycle_status?: string };

/** Approves or denies an item. Where a gate needs a person and the client can ask one, their answer decides. */
export async function approveItem(project: Project, call: Call, address: ItemDecision, decision: GateDecision) {
  requireValidDecision(decision);
  const asked = address.lifecycle_status ? readItemStatus('lifecycle_status', address.lifecycle_status) : undefined;
  const item = call.caller.ask && itemAt((await readProject(project, call)).plan, call, address);
  const answered = item && decision.status === 'approved' && (await askIfGated(project, call, item.id, decision.mode));
  return transact(project, call, async (tx) => {
    const { id } = itemAt(tx.plan, call, address);
    if (!answered) await recordDecision(tx, tx.phase(id), decision);
    const overruled =
      answered &&
      (answered.running ? answered.running.state === 'changes requested' : answered.approval_status === 'denied');
    if (!overruled) await setStatusAfter(tx, id, decision, asked);
    const phase = tx.phase(id);
    const { approval_status, approval_mode, approved_at, approval_note, status } = itemRecord(phase, tx.rules);
    const review = attemptOf(tx.state, id)?.review;
    return {
      status: 'ok',
      item_id: address.item_id,
      phase_id: id,
      action: 'approval_updated',
      approval_status,
      approval_mode,
      approved_at,
      approval_note,
      approved_via: phase.approved_via,
      lifecycle_status: status,
      review: review && { status: review.status, commit: review.commit, note: review.note },
    };
  });
}

export const setItemApproval = defineReviewOperation({
  name: 'obo_set_approval',
  description: "Record the person's decision on an item. An agent's word does not open a gate.",
  idempotent: true,
  input: z.strictObject({
    ...ITEM_ARGS,
    approval_status: z.enum(APPROVAL_STATUSES),
    approval_mode: z.enum(APPROVAL_MODES).optional().describe('delayed defers the item'),
    note: z.string().optional(),
    lifecycle_status: z.string().optional().describe('A status to set too, such as skipped'),
  }),
  run: ({ approval_status: status, approval_mode: mode, note, ...address }, project, call) =>
    approveItem(project, call, address, { status, mode, note: note || undefined }),
});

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
