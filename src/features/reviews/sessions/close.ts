// The operations that complete or cancel a review session.

import { z } from 'zod';
import { now } from '../../../core/project.js';
import type { Transaction } from '../../../core/transaction.js';
import { advice } from '../../../model/advice.js';
import { some } from '../../../model/names.js';
import { isFinished } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import {
  countItems,
  handleOf,
  itemIdIn,
  resumeParent,
  type Session,
  sessionsOf,
} from '../../../model/review-session.js';
import { maskSecrets } from '../../../platform/secrets/mask.js';
import { cancelSession } from '../../../work/attempt/status-change.js';
import { transacting } from '../../define-operation.js';
import {
  BASE_DIR_ARG,
  defineReviewOperation,
  pausedRefusal,
  requireSession,
  reviewTool,
  SESSION_ARGS,
  sessionName,
} from './find.js';

function complete(tx: Transaction, session: Session, resolution?: string): void {
  const { id, parent, status, phase } = session;
  if (status === 'paused') throw pausedRefusal(tx.call, session);
  if (status === 'cancelled') {
    const hint = advice`Adding items with ${reviewTool(tx.call, 'merge_items', 'merge')} opens it again.`;
    throw new Refusal('INVALID_TRANSITION', `The session "${id}" was cancelled.`, hint);
  }
  const open = session.items.filter((item) => !isFinished(item));
  if (open.length > 0) {
    const message = `The session "${id}" has open items: ${some(open.map((item) => `${itemIdIn(id, item.id)} (${item.status})`))}.`;
    throw new Refusal('INVALID_TRANSITION', message, 'Complete or skip each of them first.');
  }
  const { bytes } = tx.plan;
  if (phase.status !== 'completed') tx.set(id, { status: 'completed', completed_at: now() });
  tx.edit(resumeParent(tx.plan, session, resolution));
  tx.followSession(parent);
  if (!tx.plan.bytes.equals(bytes)) tx.decide({ action: 'session completed', phase: id, note: resolution });
}

function cancel(tx: Transaction, session: Session, reason?: string, resolution?: string): void {
  if (session.status === 'cancelled') return;
  cancelSession(tx, session, reason, resolution);
  tx.decide({ action: 'session cancelled', phase: session.id, note: reason });
}

export const completeSession = defineReviewOperation({
  name: 'obo_complete_session',
  description: 'Close a session whose items are all completed or skipped.',
  idempotent: true,
  input: z.strictObject(SESSION_ARGS),
  run: transacting(async ({ session_file }, tx) => {
    const session = requireSession(tx.plan, tx.call, session_file);
    complete(tx, session);
    const { completed, skipped, total } = countItems(session, tx.rules);
    const closed = { session_file: handleOf(session.id), session_status: 'completed' };
    return { status: 'ok', action: 'session_completed', ...closed, completed, skipped, total };
  }),
});

const childInput = z.strictObject({
  ...BASE_DIR_ARG,
  child_session_file: sessionName,
  resolution: z.string().optional(),
});
const oboeChildInput = childInput.extend({ disposition: z.enum(['completed', 'cancelled']).optional() });

const finishChild = transacting(async (given: z.output<typeof oboeChildInput>, tx) => {
  const { child_session_file, resolution, disposition = 'completed' } = given;
  const child = requireSession(tx.plan, tx.call, child_session_file);
  if (!sessionsOf(tx.plan).has(child.parent ?? '')) {
    const hint = advice`Close it with ${reviewTool(tx.call, 'complete_session', 'complete-session')}.`;
    throw new Refusal('INVALID_ARGUMENT', `The session "${child.id}" has no parent session in the plan.`, hint);
  }
  if (disposition === 'cancelled') cancel(tx, child, resolution, resolution);
  else complete(tx, child, resolution);
  const parent = requireSession(tx.plan, tx.call, child.parent ?? '');
  return {
    status: 'ok',
    action: `child_${disposition}`,
    child_session_file: handleOf(child.id),
    child_status: disposition,
    parent_session_file: handleOf(parent.id),
    parent_status: parent.status,
    active_child_session: parent.activeChild === undefined ? null : handleOf(parent.activeChild),
  };
});

export const completeChildSession = defineReviewOperation({
  name: 'obo_complete_child_session',
  description: 'Finish a nested session, which resumes its parent and the item that it came from.',
  idempotent: true,
  input: childInput,
  run: finishChild,
});

export const oboeCompleteChild = defineReviewOperation({
  ...completeChildSession,
  name: 'oboe_complete_child_session',
  input: oboeChildInput,
  run: finishChild,
});

export const oboeCancelSession = defineReviewOperation({
  name: 'oboe_cancel_session',
  description: 'Give a session up. Its open items stay in PLAN.md as they are.',
  idempotent: true,
  input: z.strictObject({ ...SESSION_ARGS, cancel_reason: z.string().optional() }),
  run: transacting(async ({ session_file, cancel_reason }, tx) => {
    const session = requireSession(tx.plan, tx.call, session_file);
    cancel(tx, session, cancel_reason && maskSecrets(cancel_reason));
    return {
      status: 'ok',
      action: 'session_cancelled',
      session_file: handleOf(session.id),
      session_status: 'cancelled',
      open_items_remaining: countItems(session, tx.rules).open,
      cancel_reason: cancel_reason ?? null,
    };
  }),
});
