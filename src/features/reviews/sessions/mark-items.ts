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
import { readItemStatus } from '../oboe/read-items.js';
import { itemRecord } from '../oboe/records.js';
import { progressOf } from './describe-item.js';
import { defineReviewOperation, ITEM_ARGS, type ItemAddress, itemAt, requireSession } from './find.js';

type Move = { fields?: Record<string, Json>; note?: string };

/** Gives an item a status by decision, with its line in the audit log. Marking an open item in progress is no decision, and is not logged. */
export async function moveItem(tx: Transaction, item: Phase, status: ItemStatus, move: Move = {}): Promise<Phase> {
  const { bytes } = tx.plan;
  const moved = await decideStatus(tx, item, status, 'obo_*', move.fields);
  const reopened = item.status === 'completed' || item.status === 'skipped';
  if (tx.plan.bytes.equals(bytes) || (status === 'in_progress' && !reopened)) return moved;
  const opening = reopened ? 'reopened' : 'set to pending';
  const action = status === 'pending' || status === 'in_progress' ? opening : status;
  tx.decide({ action, phase: item.id, note: move.note });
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

async function setStatusAfter(tx: Transaction, id: string, verdict: GateDecision, asked?: ItemStatus): Promise<void> {
  const isDelayed = verdict.mode === 'delayed';
  const status = asked ?? (isDelayed && attemptOf(tx.state, id)?.stage !== 'running' ? 'deferred' : undefined);
  // The status that an approval or a denial implies needs no log line of its own.
  const approved = isDelayed ? 'deferred' : 'pending';
  const implied = verdict.status === 'denied' ? 'skipped' : approved;
  if (status === implied) await decideStatus(tx, tx.phase(id), status, 'obo_*');
  else if (status) await moveItem(tx, tx.phase(id), status);
}

type ItemDecision = ItemAddress & { lifecycle_status?: string };

/** Approves or denies an item. Where a gate needs a person and the client can ask one, their answer decides. */
export async function approveItem(project: Project, call: Call, address: ItemDecision, verdict: GateDecision) {
  requireValidDecision(verdict);
  const asked = address.lifecycle_status ? readItemStatus('lifecycle_status', address.lifecycle_status) : undefined;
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
  run: ({ approval_status: status, approval_mode: mode, note, ...address }, project, call) =>
    approveItem(project, call, address, { status, mode, note: note || undefined }),
});
