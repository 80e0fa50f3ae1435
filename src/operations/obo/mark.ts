import { z } from 'zod';
import { askingPerson } from '../../attempt/ask-person.js';
import { decideStatus } from '../../attempt/status-change.js';
import { text } from '../../engine/arguments.js';
import type { Call } from '../../engine/call.js';
import { now, type Project } from '../../engine/project.js';
import { transact } from '../../engine/transact.js';
import type { Transaction } from '../../engine/transaction.js';
import type { Json, JsonObject } from '../../plan/json.js';
import type { Phase } from '../../plan/phase.js';
import { type ItemStatus, type Tally, tallyOf } from '../../plan/session.js';
import { progressOf } from './describe.js';
import { defineReviewOperation, type ItemAddress, itemAt, ofItem, sessionOf } from './find.js';

type Move = { fields?: Record<string, Json>; note?: string };

/** Gives an item a status by decision, with its line in the audit log. Taking an open item up is no decision. */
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

function mark<T extends JsonObject>(
  project: Project,
  call: Call,
  address: ItemAddress,
  action: ItemStatus,
  move: Move,
  more: (tally: Tally) => T,
) {
  const { item_id, session_file } = address;
  return askingPerson(project, call, () =>
    transact(project, call, async (tx) => {
      const { id } = await moveItem(tx, itemAt(tx.plan, call, address), action, move);
      const session = sessionOf(tx.plan, call, session_file);
      const marked = { status: 'ok', item_id, phase_id: id, action, session_status: session.status } as const;
      return { ...marked, ...more(tallyOf(session, tx.rules)) };
    }),
  );
}

export const markInProgress = defineReviewOperation({
  name: 'obo_mark_in_progress',
  description: 'Mark the item under discussion. To change code for it, call start_phase with its phase_id.',
  idempotent: true,
  input: z.strictObject(ofItem),
  run: (address, project, call) =>
    mark(project, call, address, 'in_progress', {}, ({ in_progress }) => ({ total_in_progress: in_progress })),
});

export const markComplete = defineReviewOperation({
  name: 'obo_mark_complete',
  description: 'Close an item that has no branch. One that was started needs complete_phase.',
  idempotent: true,
  input: z.strictObject({ ...ofItem, resolution: z.string() }),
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
  input: z.strictObject({ ...ofItem, reason: z.string().optional() }),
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
  input: z.strictObject({ ...ofItem, blocker: text }),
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
  input: z.strictObject({ ...ofItem, reason: z.string().optional(), deferred_until: z.string().optional() }),
  run({ reason, deferred_until = null, ...address }, project, call) {
    const move = { fields: { defer_reason: reason || null, deferred_until: deferred_until || null }, note: reason };
    return mark(project, call, address, 'deferred', move, () => ({ reason: reason ?? null, deferred_until }));
  },
});
