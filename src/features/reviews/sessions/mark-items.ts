// The operations that set an item's status or approval.

import { z } from 'zod';
import { text } from '../../../core/arguments.js';
import type { Call } from '../../../core/call.js';
import { now, type Project } from '../../../core/project.js';
import { attemptOf } from '../../../core/store/state.js';
import { transact } from '../../../core/transact.js';
import type { Transaction } from '../../../core/transaction.js';
import { readProject } from '../../../core/view.js';
import type { Json, JsonObject } from '../../../model/json.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, type Phase } from '../../../model/phase.js';
import { countItems, type ItemCounts, type ItemStatus } from '../../../model/review-session.js';
import { type GateDecision, recordDecision, requireValidDecision } from '../../../work/attempt/approval.js';
import { decideStatus } from '../../../work/attempt/status-change.js';
import { askIfGated, withGatePrompt } from '../ask-at-gate.js';
import { itemRecord } from '../oboe/records.js';
import { readItemStatus } from '../oboe/values.js';
import { progressOf } from './describe-item.js';
import { defineReviewOperation, ITEM_ARGS, type ItemAddress, itemAt, requireSession } from './find.js';

type StatusDetails = { fields?: Record<string, Json>; note?: string };

/** Gives an item a status by decision, with its line in the audit log. Marking an open item in progress is no decision, and is not logged. */
export async function moveItem(
  tx: Transaction,
  item: Phase,
  status: ItemStatus,
  move: StatusDetails = {},
): Promise<Phase> {
  const { bytes } = tx.plan;
  const moved = await decideStatus(tx, item, status, 'obo_*', move.fields);
  const reopened = item.status === 'completed' || item.status === 'skipped';
  if (tx.plan.bytes.equals(bytes) || (status === 'in_progress' && !reopened)) return moved;
  const opening = reopened ? 'reopened' : 'set to pending';
  const action = status === 'pending' || status === 'in_progress' ? opening : status;
  tx.decide({ action, phase: item.id, note: move.note });
  return moved;
}

function mark<T extends JsonObject>(
  project: Project,
  call: Call,
  address: ItemAddress,
  action: ItemStatus,
  move: StatusDetails,
  more: (tally: ItemCounts) => T,
) {
  const { item_id, session_file } = address;
  return withGatePrompt(project, call, () =>
    transact(project, call, async (tx) => {
      const { id } = await moveItem(tx, itemAt(tx.plan, call, address), action, move);
      const session = requireSession(tx.plan, call, session_file);
      const marked = { status: 'ok', item_id, phase_id: id, action, session_status: session.status } as const;
      return { ...marked, ...more(countItems(session, tx.rules)) };
    }),
  );
}

export const markInProgress = defineReviewOperation({
  name: 'obo_mark_in_progress',
  description: 'Mark the item under discussion. To change code for it, call start_phase with its phase_id.',
  idempotent: true,
  input: z.strictObject(ITEM_ARGS),
  run: (address, project, call) =>
    mark(project, call, address, 'in_progress', {}, ({ in_progress }) => ({ total_in_progress: in_progress })),
});

export const markComplete = defineReviewOperation({
  name: 'obo_mark_complete',
  description: 'Close an item that has no branch. One that was started needs complete_phase.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, resolution: z.string() }),
  run({ resolution, ...address }, project, call) {
    const move = { fields: { resolution: resolution || null }, note: resolution };
    return mark(project, call, address, 'completed', move, (tally) => ({
      resolution,
      progress: call.tool.startsWith('oboe_') ? progressOf(tally) : `${tally.completed}/${tally.total}`,
    }));
  },
});

export const markSkip = defineReviewOperation({
  name: 'obo_mark_skip',
  description: 'Close an item without acting on it.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, reason: z.string().optional() }),
  run({ reason, ...address }, project, call) {
    const move = { fields: { skip_reason: reason || null }, note: reason };
    return mark(project, call, address, 'skipped', move, ({ skipped }) => ({
      reason: reason ?? null,
      total_skipped: skipped,
    }));
  },
});

export const markBlocked = defineReviewOperation({
  name: 'obo_mark_blocked',
  description: 'Set an item aside, saying what blocks it.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, blocker: text }),
  run({ blocker, ...address }, project, call) {
    const move = { fields: { blocker, blocked_at: now() }, note: blocker };
    return mark(project, call, address, 'blocked', move, ({ blocked }) => ({
      blocker: { summary: blocker },
      total_blocked: blocked,
    }));
  },
});

export const markDeferred = defineReviewOperation({
  name: 'oboe_mark_deferred',
  description: 'Put an item off. It is offered again once nothing else is left.',
  idempotent: true,
  input: z.strictObject({ ...ITEM_ARGS, reason: z.string().optional(), deferred_until: z.string().optional() }),
  run({ reason, deferred_until = null, ...address }, project, call) {
    const move = { fields: { defer_reason: reason || null, deferred_until: deferred_until || null }, note: reason };
    return mark(project, call, address, 'deferred', move, () => ({ reason: reason ?? null, deferred_until }));
  },
});

/** The status that an approval or a denial implies, and that therefore needs no log line of its own. */
function impliedStatus({ status, mode }: GateDecision): ItemStatus {
  if (status === 'denied') return 'skipped';
  return mode === 'delayed' ? 'deferred' : 'pending';
}

async function setStatusAfter(
  tx: Transaction,
  id: string,
  verdict: GateDecision,
  asked: ItemStatus | undefined,
): Promise<void> {
  const defers = verdict.mode === 'delayed' && attemptOf(tx.state, id)?.stage !== 'running';
  const status = asked ?? (defers ? 'deferred' : undefined);
  if (status === impliedStatus(verdict)) await decideStatus(tx, tx.phase(id), status, 'obo_*');
  else if (status) await moveItem(tx, tx.phase(id), status);
}

/** Approves or denies an item. Where a gate needs a person and the client can ask one, their answer decides. */
export async function recordItemApproval(
  project: Project,
  call: Call,
  address: ItemAddress,
  verdict: GateDecision,
  lifecycle?: string,
) {
  requireValidDecision(verdict);
  const asked = lifecycle ? readItemStatus('lifecycle_status', lifecycle) : undefined;
  const item = call.caller.ask && itemAt((await readProject(project, call)).plan, call, address);
  const answered = item && verdict.status === 'approved' && (await askIfGated(project, call, item.id, verdict.mode));
  return transact(project, call, async (tx) => {
    const { id } = itemAt(tx.plan, call, address);
    if (!answered) await recordDecision(tx, tx.phase(id), verdict);
    const overruled =
      answered &&
      (answered.running ? answered.running.state === 'changes requested' : answered.approval_status === 'denied');
    if (!overruled) await setStatusAfter(tx, id, verdict, asked);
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
  run: ({ approval_status: status, approval_mode: mode, note, lifecycle_status, ...address }, project, call) =>
    recordItemApproval(project, call, address, { status, mode, note: note || undefined }, lifecycle_status),
});
